/** The size of the WebSocket frame around a packet, without the mask that a client adds. */
function framed({ length }: Uint8Array): number {
  return length + (length > 125 ? 4 : 2);
}

const maskSize = 4;

/** The part of a client's stats that can be reset. */
export class Counters {
  snapshots = 0;
  bytesDown = 0;
  bytesUp = 0;
  resumes = 0;
  unknownMessages = 0;
  private longest = 0;

  /** @param gapSince Unset before the first snapshot, since joining is not a gap. */
  constructor(private gapSince?: number) {}

  longestGap(now: number): number {
    return Math.max(this.longest, now - (this.gapSince ?? now));
  }

  snapshot(now: number): void {
    this.snapshots++;
    this.longest = this.longestGap(now);
    this.gapSince = now;
  }

  sent(packet: Uint8Array): void {
    this.bytesUp += framed(packet) + maskSize;
  }

  received(packet: Uint8Array): void {
    this.bytesDown += framed(packet);
  }
}
