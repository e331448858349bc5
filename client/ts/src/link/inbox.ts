import { ByteReader, unlessMalformed } from "../bytes.js";
import { maxMessage, maxRuns, streamWindow } from "./limits.js";
import { Spans } from "./spans.js";
import { Tape } from "./tape.js";

const longestPrefix = 10;

/** The receiving half of the reliable channel. */
export class Inbox {
  private readonly tape = new Tape();
  private readonly waiting = new Spans();
  /** Where the next message starts. */
  private handed = 0;
  /** All before this has arrived. */
  private complete = 0;

  /** Returns where a chunk starts, or undefined if it is out of bounds. */
  locate(offset: number, length: number): number | undefined {
    const start = this.complete + ((offset - this.complete) | 0);
    const scattered = start > this.complete && this.waiting.runs.length >= maxRuns;
    return start < 0 || start + length > this.complete + streamWindow || scattered ? undefined : start;
  }

  store(start: number, data: Uint8Array): void {
    const fresh = { start: Math.max(start, this.complete), end: start + data.length };
    if (fresh.start >= fresh.end) return;
    this.tape.write(fresh.start, data.subarray(fresh.start - start));
    this.waiting.add(fresh);
    this.complete = this.waiting.advance(this.complete);
  }

  /** Hands over each whole message. It returns false at one that is too large, which is final. */
  deliver(take: (message: Uint8Array) => void): boolean {
    while (this.handed < this.complete) {
      const reader = new ByteReader(this.tape.read(this.handed, this.complete));
      const length = unlessMalformed(() => reader.varint(Infinity));
      if (length === undefined) return this.complete - this.handed < longestPrefix;
      if (length > maxMessage) return false;
      if (length > reader.remaining) break;
      const message = reader.bytes(length);
      this.handed = this.complete - reader.remaining;
      this.tape.forgetBefore(this.handed);
      take(message);
    }
    return true;
  }
}
