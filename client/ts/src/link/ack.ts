/** Confirms `latest`, and `latest - 1 - i` for each set bit `i` of `bits`. */
export interface AckHeader {
  readonly latest: number;
  readonly bits: number;
}

const reach = 32;

/** How far sequence `a` is ahead of `b`, modulo 2^16. */
function ahead(a: number, b: number): number {
  return (a - b) & 0xffff;
}

function isNewer(a: number, b: number): boolean {
  return a !== b && ahead(a, b) < 0x8000;
}

export function confirms(header: AckHeader, seq: number): boolean {
  const back = ahead(header.latest, seq);
  return back === 0 || (back <= reach && ((header.bits >>> (back - 1)) & 1) === 1);
}

/** Whether a packet is neither a repeat, nor too old for a header to confirm. */
export function isNew(header: AckHeader | undefined, seq: number): boolean {
  return !header || isNewer(seq, header.latest) || (ahead(header.latest, seq) <= reach && !confirms(header, seq));
}

/** Returns the header that confirms `seq` too, as far as a header can. */
export function withReceived(header: AckHeader | undefined, seq: number): AckHeader {
  if (!header) return { latest: seq, bits: 0 };
  if (isNewer(seq, header.latest)) {
    // JavaScript shifts modulo 32, so a shift by the whole reach is made in two steps.
    const by = ahead(seq, header.latest);
    return { latest: seq, bits: by > reach ? 0 : (((header.bits << 1) | 1) << (by - 1)) >>> 0 };
  }
  const back = ahead(header.latest, seq);
  return back === 0 || back > reach ? header : { latest: header.latest, bits: (header.bits | (1 << (back - 1))) >>> 0 };
}
