import type { Impairment, Options } from "./api/options.js";
import { Callbacks } from "./callbacks.js";
import { Counters } from "./counters.js";
import { Deliveries } from "./deliveries.js";
import { ClientError, CloseError } from "./errors.js";
import type { Budget, ToClient, View, Welcome } from "./gen/waystone/v1/client_pb.js";
import type { Hello } from "./handshake.js";
import { goodbyeWait, maxHeldCallbacks } from "./limits.js";
import type { Line, LineOwner } from "./line.js";
import { ackDelay } from "./link/limits.js";
import { Pending } from "./pending.js";
import { Resumer } from "./resume.js";
import { checkImpairment } from "./settings.js";
import type { Snapshot } from "./snapshot/decoder.js";
import { Inputs } from "./snapshot/inputs.js";
import { Views } from "./views.js";
import { Deferred } from "./waits.js";

/** One login: all that outlasts a link. It routes what the links read, and decides when the login is over. */
export class Session implements LineOwner {
  readonly inputs = new Inputs();
  readonly pending = new Pending();
  readonly callbacks = new Callbacks();
  readonly deliveries: Deliveries;
  readonly views: Views;
  counters = new Counters();
  impairment: Required<Impairment>;
  budget: { readonly report: Budget | undefined; readonly at: number } = { report: undefined, at: 0 };
  character = "";
  /** Set by the first welcome. It holds the login's own link. */
  resumer: Resumer | undefined;
  err: Error | undefined;

  /** Aborts once no new link is wanted, with the reason. */
  readonly hungUp = new AbortController();
  /** Settles with the spawn and the first snapshot, or with the end. */
  readonly ready = new Deferred<void>();
  readonly ended = new Deferred<Error>();

  private handshakes = 0;
  private beat: ReturnType<typeof setInterval> | undefined;
  /** When to stop waiting for a goodbye to be confirmed. */
  private leaveBy: number | undefined;

  constructor(readonly options: Options) {
    this.impairment = checkImpairment(options);
    this.views = new Views(options.interpolationDelay ?? 0);
    this.deliveries = new Deliveries(options, this.callbacks, this.pending, () => this.counters.unknownMessages++);
  }

  nextHello(): Hello {
    return { link: ++this.handshakes, received: this.deliveries.cursor, visit: this.views.visit, epoch: this.views.epoch };
  }

  takeMessage(line: Line, body: ToClient["body"]): void {
    const { resumer } = this;
    if (body.case === "welcome") this.switchTo(line, body.value);
    else if (body.case === "view") this.takeView(line, body.value);
    else if (body.case === "delivery") this.deliveries.take(body.value);
    else if (body.case === "refused") this.deliveries.takeResult(body.value);
    else if (body.case === "budget") this.budget = { report: body.value, at: performance.now() };
    else if (body.case === "resume" && resumer) resumer.pass = body.value;
    else if (body.case === "redirect" && resumer) resumer.owed = true;
  }

  takeSnapshot(snapshot: Snapshot): void {
    if (!snapshot.late) {
      const now = performance.now();
      this.views.add(now, snapshot);
      this.counters.snapshot(now);
      this.callbacks.add(this.options.onSnapshot);
    }
    for (const cosmetic of snapshot.cosmetics) this.deliveries.takeEvent(cosmetic);
  }

  lineChanged(line: Line): void {
    const own = this.resumer?.line;
    if (!own) return; // Until the first welcome, connect decides.
    // A link that works would be told of the end itself, and until then is not given up.
    if (line.failure instanceof CloseError && (line === own || (line.node === undefined && !own.works()))) this.end(line.failure);
    else if (this.callbacks.overflowed) this.end(new CloseError("tooSlow", `${maxHeldCallbacks} events came before the spawn`));
    else if (this.deliveries.spawn && this.views.shown) this.ready.resolve();
    this.service();
  }

  /** Does all that is due. */
  service(): void {
    if (this.err || !this.resumer) return;
    const { line } = this.resumer;
    const now = performance.now();
    if (this.leaveBy !== undefined) {
      if (line.failure || line.endpoint.outbox.queued === 0 || now >= this.leaveBy) this.end(this.hungUp.signal.reason as Error);
      return;
    }
    if (!line.failure && this.pending.hand(now, (value) => line.send({ case: "command", value }, value.claim !== undefined))) line.write();
    line.flush();
    this.resumer.watch();
  }

  /** Starts to log out. */
  leave(): void {
    if (this.hungUp.signal.aborted) return;
    const closed = new ClientError("closed", "the client is closed");
    const line = this.resumer?.line;
    if (!line?.works() || !line.send({ case: "goodbye", value: {} }, true)) return this.end(closed);
    this.leaveBy = performance.now() + goodbyeWait + 2 * line.endpoint.flight.roundTrip;
    this.hungUp.abort(closed);
    line.write();
  }

  end(cause: Error): void {
    if (this.err) return;
    this.err = cause;
    clearInterval(this.beat);
    this.hungUp.abort(cause);
    this.resumer?.line.drop(cause);
    this.pending.abandon(cause);
    this.ready.reject(cause);
    this.callbacks.add(this.ended.resolve, cause);
  }

  private switchTo(line: Line, { character, node, resume, budget }: Welcome): void {
    if (line.node !== undefined) return;
    if (this.hungUp.signal.aborted) return line.drop(new Error("the login is over"));
    const old = this.resumer?.line;
    line.node = node;
    line.decided.resolve();
    this.budget = { report: budget, at: performance.now() };
    this.pending.relink();
    if (this.resumer) {
      Object.assign(this.resumer, { line, pass: resume, owed: false });
      this.counters.resumes++;
      old?.drop(new Error("a newer link has replaced it"));
    } else {
      this.character = character;
      this.resumer = new Resumer(this, line.address, line, resume);
      this.beat = setInterval(() => this.onBeat(), ackDelay);
    }
  }

  private onBeat(): void {
    if (this.leaveBy !== undefined) this.resumer?.line.write(); // The goodbye rides in every packet.
    this.service();
  }

  private takeView(line: Line, view: View): void {
    line.view = undefined;
    if (this.views.isStale(view)) return;
    const stage = this.views.start(view, this.inputs.last);
    if (stage instanceof Error) return this.end(stage);
    this.inputs.settle(this.inputs.last);
    this.callbacks.add(this.options.onView, stage.view);
    line.startView(view.number);
  }
}
