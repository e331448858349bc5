import { create, type MessageInitShape, toBinary } from "@bufbuild/protobuf";
import type { Impairment, Socket } from "./api/options.js";
import { noBytes } from "./bytes.js";
import { tryDecode } from "./catalog.js";
import { closeFrom } from "./codes.js";
import type { Counters } from "./counters.js";
import { CloseError } from "./errors.js";
import { type ToClient, ToClientSchema, ToServerSchema } from "./gen/waystone/v1/client_pb.js";
import type { Listener } from "./handshake.js";
import { maxBacklog, silenceLimit } from "./limits.js";
import { Endpoint, type Handler } from "./link/endpoint.js";
import { maxMessage } from "./link/limits.js";
import { Path } from "./path.js";
import { Decoder, type Snapshot } from "./snapshot/decoder.js";
import type { Inputs } from "./snapshot/inputs.js";
import { Deferred } from "./waits.js";

/** What a line needs of its login. */
export interface LineOwner {
  readonly inputs: Inputs;
  readonly counters: Counters;
  readonly impairment: Required<Impairment>;
  takeMessage(line: Line, body: ToClient["body"]): void;
  takeSnapshot(snapshot: Snapshot): void;
  /** The line has read a packet, or is lost. */
  lineChanged(line: Line): void;
}

/** The client's end of one link. It is a candidate until it is welcomed, and then the login's own until another is. */
export class Line implements Listener, Handler {
  readonly endpoint = new Endpoint();
  readonly opened = performance.now();
  /** Settles when it is welcomed, or is lost before that. */
  readonly decided = new Deferred<void>();
  /** The node's name, once it is welcomed. */
  node: string | undefined;
  /** Why it is over. */
  failure: Error | undefined;
  /** Set while the login's view is this link's. */
  view: { readonly number: number; readonly decoder: Decoder } | undefined;

  private readonly up = new Path(() => this.owner.impairment);
  private readonly down = new Path(() => this.owner.impairment);
  /** Of the packet being read: a body whose View may follow it, and the node's last word. */
  private early = noBytes;
  private closing: Error | undefined;

  constructor(
    private readonly owner: LineOwner,
    private readonly socket: Socket,
    readonly address: string,
  ) {}

  silence(): number {
    return performance.now() - (this.endpoint.lastHeard ?? this.opened);
  }

  works(): boolean {
    return !this.failure && this.silence() < silenceLimit;
  }

  startView(number: number): void {
    this.view = { number, decoder: new Decoder(number) };
    this.body(this.early);
  }

  /** Queues a reliable message, unless there is no room for it. */
  send(body: NonNullable<MessageInitShape<typeof ToServerSchema>["body"]>, urgent: boolean): boolean {
    return this.endpoint.outbox.add(toBinary(ToServerSchema, create(ToServerSchema, { body })), urgent);
  }

  /** Sends a packet, with the inputs that wait, unless the window is full. */
  write(): void {
    if (this.failure) return;
    const { inputs, counters } = this.owner;
    const now = performance.now();
    const body = this.view ? inputs.encode(this.view.number, this.endpoint.room(now)) : noBytes;
    const packet = this.endpoint.write(now, body, body.length > 0 ? inputs.last : 0);
    if (!packet) return;
    counters.sent(packet);
    this.up.carry(() => {
      if (this.socket.bufferedAmount <= maxBacklog) this.socket.send(packet);
    });
  }

  /** Sends the packets that are due. */
  flush(): void {
    while (!this.failure && this.endpoint.due(performance.now())) this.write();
  }

  /** Ends the link. The first cause stands. */
  drop(cause: Error): void {
    if (this.failure) return;
    this.failure = cause;
    this.up.clear();
    this.down.clear();
    this.socket.close();
    this.decided.reject(cause);
    this.owner.lineChanged(this);
  }

  packet(data: Uint8Array): void {
    if (this.failure) return;
    this.owner.counters.received(data);
    this.down.carry(() => this.read(data));
  }

  lost(cause: Error): void {
    if (!this.failure) this.down.follow(() => this.drop(cause));
  }

  private read(data: Uint8Array): void {
    const reading = this.endpoint.read(performance.now(), data, this);
    this.early = noBytes;
    if (reading === "tooLarge") {
      this.drop(new CloseError("protocol", `the node sent a message of over ${maxMessage} bytes`));
    } else if (this.closing) {
      this.write(); // The node lingers until it has the ack.
      this.drop(this.closing);
    } else {
      // A hidden tab's timers hardly run, so each packet does their work too.
      this.owner.lineChanged(this);
      this.flush();
    }
  }

  acked(note: number): void {
    this.owner.inputs.settle(note);
  }

  body(body: Uint8Array): boolean {
    const decoded = this.view?.decoder.decode(body) ?? "ignored";
    if (typeof decoded === "object") this.owner.takeSnapshot(decoded);
    else if (decoded === "ignored") this.early = body;
    else return false;
    return true;
  }

  message(data: Uint8Array): void {
    if (this.failure || this.closing) return;
    const body = tryDecode(ToClientSchema, data)?.body;
    if (body?.case === undefined) this.owner.counters.unknownMessages++;
    else if (body.case === "closed") this.closing = closeFrom(body.value);
    else if (this.node === undefined && body.case !== "welcome") this.drop(new Error("the node spoke before its welcome"));
    else this.owner.takeMessage(this, body);
  }
}
