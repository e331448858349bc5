export const noBytes: Uint8Array = new Uint8Array(0);

/** Bytes from the network break the protocol. It never leaves the package. */
export class Malformed extends Error {}

/** Reads fields in order, and throws {@link Malformed} past the end. */
export class ByteReader {
  private at = 0;

  constructor(private readonly data: Uint8Array) {}

  get remaining(): number {
    return this.data.length - this.at;
  }

  byte(): number {
    const value = this.data[this.at];
    if (value === undefined) throw new Malformed("it ends inside a field");
    this.at++;
    return value;
  }

  bigEndian(size: number): number {
    let value = 0;
    for (let i = 0; i < size; i++) value = value * 256 + this.byte();
    return value;
  }

  littleEndian(size: number): number {
    let value = 0;
    for (let i = 0; i < size; i++) value += this.byte() * 256 ** i;
    return value;
  }

  varint(max: number): number {
    for (let i = 0, value = 0; i < 10; i++) {
      const byte = this.byte();
      value += (byte & 0x7f) * 128 ** i;
      if (value > max) break;
      if (byte < 0x80) return value;
    }
    throw new Malformed(`a number is over ${max}`);
  }

  /** The result shares the memory that is being read. */
  bytes(length: number): Uint8Array {
    if (length > this.remaining) throw new Malformed("it ends inside a field");
    return this.data.subarray(this.at, (this.at += length));
  }
}

/** Returns undefined if what is read is malformed. */
export function unlessMalformed<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof Malformed) return undefined;
    throw error;
  }
}

export function varint(value: number): number[] {
  const bytes = [];
  for (; value >= 0x80; value = Math.floor(value / 0x80)) bytes.push(value % 0x80 | 0x80);
  return [...bytes, value];
}

export function bigEndian(value: number, size: number): number[] {
  return Array.from({ length: size }, (_, i) => (value >>> (8 * (size - 1 - i))) & 0xff);
}

export function concat(...parts: ArrayLike<number>[]): Uint8Array {
  const whole = new Uint8Array(parts.reduce((sum, part) => sum + part.length, 0));
  let at = 0;
  for (const part of parts) {
    whole.set(part, at);
    at += part.length;
  }
  return whole;
}
