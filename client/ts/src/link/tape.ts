import { noBytes } from "../bytes.js";

/** The part of a stream that is still needed, addressed by position in the whole stream. */
export class Tape {
  private memory = noBytes;
  private start = 0;

  write(position: number, data: Uint8Array): void {
    const needed = position - this.start + data.length;
    if (needed > this.memory.length) {
      const larger = new Uint8Array(2 * needed);
      larger.set(this.memory);
      this.memory = larger;
    }
    this.memory.set(data, position - this.start);
  }

  /** Nothing is ever moved, so the result holds for as long as those positions are not written. */
  read(start: number, end: number): Uint8Array {
    return this.memory.subarray(start - this.start, end - this.start);
  }

  forgetBefore(position: number): void {
    this.memory = this.memory.subarray(position - this.start);
    this.start = position;
  }
}
