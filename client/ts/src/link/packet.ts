import { bigEndian, ByteReader, concat, Malformed, noBytes, unlessMalformed } from "../bytes.js";
import type { AckHeader } from "./ack.js";
import { maxPacket } from "./limits.js";

export interface Packet {
  /** A bare packet has none, and carries only its ack. */
  seq?: number;
  ack?: AckHeader & { readonly delay: number };
  chunk?: { readonly offset: number; readonly data: Uint8Array };
  body: Uint8Array;
}

const formMask = 3;
const hasChunk = 4;
const bare = 8;
const allBits = 0xffffffff;
const highBits = 0xffffff00;

/** Returns undefined for a malformed packet. */
export function parsePacket(data: Uint8Array): Packet | undefined {
  return data.length > maxPacket ? undefined : unlessMalformed(() => read(new ByteReader(data)));
}

function read(reader: ByteReader): Packet {
  const flags = reader.byte();
  const form = flags & formMask;
  if (flags > 0x0f) throw new Malformed("a reserved flag is set");

  const packet: Packet = { body: noBytes };
  if (!(flags & bare)) packet.seq = reader.bigEndian(2);
  if (form > 0) {
    const latest = reader.bigEndian(2);
    const delay = reader.byte();
    const bits = form === 1 ? allBits : form === 2 ? highBits + reader.byte() : reader.bigEndian(4);
    packet.ack = { latest, bits, delay };
  }
  if (flags & hasChunk) {
    packet.chunk = { offset: reader.bigEndian(4), data: reader.bytes(reader.bigEndian(2)) };
    if (packet.chunk.data.length === 0) throw new Malformed("its chunk is empty");
  }
  packet.body = reader.bytes(reader.remaining);
  if (flags & bare && (!packet.ack || packet.chunk || packet.body.length > 0)) {
    throw new Malformed("a bare packet has an ack and nothing else");
  }
  return packet;
}

export function encodePacket({ seq, ack, chunk, body }: Packet): Uint8Array {
  let flags = seq === undefined ? bare : 0;
  const header = seq === undefined ? [] : bigEndian(seq, 2);
  if (ack) {
    const [form, size] = ack.bits === allBits ? [1, 0] : ack.bits >= highBits ? [2, 1] : [3, 4];
    flags |= form;
    header.push(...bigEndian(ack.latest, 2), ack.delay, ...bigEndian(ack.bits, size));
  }
  if (chunk) {
    flags |= hasChunk;
    header.push(...bigEndian(chunk.offset, 4), ...bigEndian(chunk.data.length, 2));
  }
  return concat([flags], header, chunk?.data ?? noBytes, body);
}
