import { concat, noBytes, varint } from "../bytes.js";
import { maxInput, maxWaitingInputs } from "./limits.js";

/** Numbers a login's inputs, and keeps those that no confirmed packet has carried. */
export class Inputs {
  private waiting: Uint8Array[] = [];

  /** @param last The number of the newest input. */
  constructor(public last = 0) {}

  push(input: Uint8Array): number {
    if (this.waiting.push(input) > maxWaitingInputs) this.waiting.shift();
    return ++this.last;
  }

  /** Stops repeating the inputs up to a number. */
  settle(number: number): void {
    this.waiting.splice(0, Math.max(0, this.waiting.length - (this.last - number)));
  }

  /** Returns the newest inputs that fit, as a packet's body. */
  encode(view: number, room: number): Uint8Array {
    for (let count = this.waiting.length; count > 0; count--) {
      const body = concat([view & 0xff], varint(this.last - count + 1), entries(this.waiting.slice(-count)));
      if (body.length <= room) return body;
    }
    return noBytes;
  }
}

function entries(inputs: readonly Uint8Array[]): number[] {
  const bytes: number[] = [];
  let repeats = 0;
  inputs.forEach((input, i) => {
    const previous = inputs[i - 1];
    if (previous?.length === input.length && previous.every((byte, at) => byte === input[at])) {
      if (repeats++ > 0) bytes.pop();
      bytes.push(maxInput + repeats);
    } else {
      repeats = 0;
      bytes.push(input.length, ...input);
    }
  });
  return bytes;
}
