import { dial, establish } from "./attempt.js";
import { asError } from "./codes.js";
import { ClientError } from "./errors.js";
import type { Resume } from "./gen/waystone/v1/client_pb.js";
import { giveUpAfter, lastIdlePause, lastPause, maxFallbacks, resumeWelcomeTimeout } from "./limits.js";
import type { Line } from "./line.js";
import type { Session } from "./session.js";
import { reachable } from "./settings.js";
import { handshakeTime, onAbort, pauseAfter } from "./waits.js";

/** Looks for a new link whenever the login needs one. */
export class Resumer {
  /** A new link is needed even if the old one works: the node has asked for it, or an attempt may have attached. */
  owed = false;
  private searching = false;
  private downSince: number | undefined;
  private failure: Error | undefined;
  /** These cut short the handshake, or the pause, that is under way. */
  private dialing: AbortController | undefined;
  private pausing: AbortController | undefined;

  constructor(
    private readonly session: Session,
    /** Where the player logged in. */
    private readonly loginUrl: string,
    public line: Line,
    public pass: Resume | undefined,
  ) {}

  /** Starts a search when one is needed, and ends the login when that has taken too long. */
  watch(): void {
    const now = performance.now();
    if (this.line.works()) {
      this.downSince = this.failure = undefined;
      if (!this.owed) this.dialing?.abort();
    } else if (this.downSince === undefined) {
      this.downSince = now;
      this.pausing?.abort();
    } else if (now - this.downSince >= giveUpAfter) {
      const cause = this.failure ?? this.line.failure;
      const message = `the server is unreachable: no link has worked for ${giveUpAfter / 1000} s: ${cause?.message ?? "the node is silent"}`;
      this.session.end(new ClientError("unreachable", message, { cause }));
    }
    if (!this.searching && this.wanted()) void this.search();
  }

  private wanted(): boolean {
    return !this.session.hungUp.signal.aborted && (this.owed || !this.line.works());
  }

  private async search(): Promise<void> {
    this.searching = true;
    for (let round = 0; this.wanted(); round++) {
      const linked = await this.tryEach(round);
      if (!this.wanted()) break;
      const pausing = (this.pausing = new AbortController());
      await this.untilHungUp(pausing, (signal) => pauseAfter(linked ? 0 : round, this.line.works() ? lastIdlePause : lastPause, signal));
      // A link that has only just failed is no reason to be slow.
      if (linked || pausing.signal.aborted) round = -1;
    }
    this.searching = false;
  }

  private async tryEach(round: number): Promise<boolean> {
    const { session } = this;
    for (const address of this.addresses()) {
      if (!this.wanted() || !this.pass) break;
      const roundTrip = Math.max(this.line.endpoint.flight.roundTrip, 2 * session.impairment.latency);
      const attempt = { address, pass: this.pass, handshake: handshakeTime(round, roundTrip), welcome: resumeWelcomeTimeout };
      try {
        const line = await this.untilHungUp((this.dialing = new AbortController()), (signal) => dial(session, attempt, signal));
        // The link may attach at any moment, which ends the one before: there is no way back.
        this.owed ||= line !== this.line;
        await establish(line, attempt, session.hungUp.signal);
        return true;
      } catch (error) {
        this.failure = asError(error);
      }
    }
    return false;
  }

  /** Other nodes come before the present one, which is the likeliest to be the trouble. That may be a balancer, so it is tried too. */
  private addresses(): Set<string> {
    const advertised = (this.pass?.http ?? []).slice(0, maxFallbacks).flatMap((address) => reachable(address, this.loginUrl) ?? []);
    const others = [...advertised, this.loginUrl].filter((address) => address !== this.line.address);
    return new Set([...others, this.line.address, ...this.session.options.urls]);
  }

  private untilHungUp<T>(step: AbortController, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const release = onAbort(this.session.hungUp.signal, () => step.abort());
    return work(step.signal).finally(release);
  }
}
