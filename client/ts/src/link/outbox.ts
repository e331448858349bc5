import { concat, varint } from "../bytes.js";
import { maxQueued, streamWindow } from "./limits.js";
import { type Span, Spans } from "./spans.js";
import { Tape } from "./tape.js";

/** The sending half of the reliable channel. */
export class Outbox {
  private readonly tape = new Tape();
  private readonly arrived = new Spans();
  /** Bytes that no packet in flight carries: those that are lost, and those never sent. */
  private readonly unsent = new Spans();
  /** The peer has all before this. */
  private base = 0;
  private end = 0;
  private urgentEnd = 0;

  /** Bytes that the peer has yet to confirm. */
  get queued(): number {
    return this.end - this.base;
  }

  /** Queues a message, unless there is no room for it. */
  add(message: Uint8Array, urgent: boolean): boolean {
    const framed = concat(varint(message.length), message);
    if (this.queued + framed.length > maxQueued) return false;
    this.tape.write(this.end, framed);
    this.unsent.add({ start: this.end, end: (this.end += framed.length) });
    if (urgent) this.urgentEnd = this.end;
    return true;
  }

  /** The first run that needs a packet, and that the peer has room for. */
  waiting(): Span | undefined {
    const first = this.unsent.runs[0];
    const limit = this.base + streamWindow;
    return first && first.start < limit ? { start: first.start, end: Math.min(first.end, limit) } : undefined;
  }

  /** Picks the chunk for a packet with this much room. */
  choose(room: number): Span | undefined {
    const run = this.waiting();
    // Behind a backlog, repeats would keep the rest from being sent.
    if (this.urgentEnd > this.base && this.queued <= room) return { start: this.base, end: run ? this.end : this.urgentEnd };
    return run && room > 0 ? { start: run.start, end: Math.min(run.end, run.start + room) } : undefined;
  }

  take(span: Span): Uint8Array {
    this.unsent.remove(span);
    return this.tape.read(span.start, span.end);
  }

  confirm(span: Span): void {
    this.unsent.remove(span);
    this.arrived.add({ start: Math.max(span.start, this.base), end: span.end });
    this.base = this.arrived.advance(this.base);
    this.tape.forgetBefore(this.base);
  }

  lose(span: Span): void {
    this.unsent.add({ start: Math.max(span.start, this.base), end: span.end });
    for (const run of this.arrived.runs) this.unsent.remove(run);
  }
}
