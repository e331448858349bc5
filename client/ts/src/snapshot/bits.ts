import { type ByteReader, Malformed } from "../bytes.js";
import { angleSteps, maxUint32 } from "./limits.js";

export type Triple = readonly [x: number, y: number, z: number];

export function unzigzag(n: number): number {
  return n % 2 === 0 ? n / 2 : -(n + 1) / 2;
}

/** Reads the fields of a snapshot's entities. Values pass 31 bits, so it multiplies instead of shifting. */
export class BitReader {
  private byte = 0;
  private left = 0;

  constructor(private readonly source: ByteReader) {}

  flag(): boolean {
    if (this.left === 0) {
      this.byte = this.source.byte();
      this.left = 8;
    }
    return ((this.byte >> --this.left) & 1) === 1;
  }

  bits(count: number): number {
    let value = 0;
    for (let i = 0; i < count; i++) value = value * 2 + Number(this.flag());
    return value;
  }

  golomb(max = maxUint32): number {
    let zeros = 0;
    while (zeros <= 32 && !this.flag()) zeros++;
    const value = 2 ** zeros + this.bits(zeros) - 1;
    if (value > max) throw new Malformed(`a number is over ${max}`);
    return value;
  }

  vector(): Triple {
    const width = this.bits(5);
    const x = unzigzag(this.bits(width));
    const z = unzigzag(this.bits(width));
    return [x, this.flag() ? unzigzag(this.bits(width)) : 0, z];
  }

  angle(was: number): number {
    if (!this.flag()) return was;
    return this.flag() ? this.bits(12) : (was + this.bits(7) - 64 + angleSteps) % angleSteps;
  }

  /** Reads to the end of the byte. */
  align(): void {
    if (this.bits(this.left) !== 0) throw new Malformed("its padding is not 0");
  }
}
