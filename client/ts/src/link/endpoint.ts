import { noBytes } from "../bytes.js";
import { type AckHeader, isNew, withReceived } from "./ack.js";
import { Flight } from "./flight.js";
import { Inbox } from "./inbox.js";
import { ackAfterPackets, ackDelay, chunkHeader, keepAlive, maxBody, maxBulkInFlight, maxInFlight, unknownDelay } from "./limits.js";
import { Outbox } from "./outbox.js";
import { encodePacket, type Packet, parsePacket } from "./packet.js";

/** Takes what a packet holds, in the order of these methods. */
export interface Handler {
  /** Gets the note of each own packet that is newly confirmed. */
  acked(note: number): void;
  /** Returns false to refuse the body, which leaves the packet unconfirmed. */
  body(body: Uint8Array): boolean;
  message(message: Uint8Array): void;
}

/** A packet that is "dropped" has changed nothing. After "tooLarge" the link cannot go on. */
export type Reading = "accepted" | "refused" | "dropped" | "tooLarge";

/**
 * One end of a link, without a socket or a clock. Its owner gives each packet to `read` and calls
 * `write` once a tick, and again for as long as a packet is `due`.
 */
export class Endpoint {
  readonly outbox = new Outbox();
  readonly flight = new Flight(this.outbox);
  lastHeard: number | undefined;

  private readonly inbox = new Inbox();
  private received: AckHeader | undefined;
  private latestAt = 0;
  private unanswered = 0;
  private answerBy = Infinity;
  private keepAliveAt = -Infinity;

  read(now: number, data: Uint8Array, handler: Handler): Reading {
    const packet = parsePacket(data);
    if (!packet) return "dropped";
    const { seq, ack, chunk, body } = packet;
    const start = chunk ? this.inbox.locate(chunk.offset, chunk.data.length) : 0;
    if (start === undefined || (seq !== undefined && !isNew(this.received, seq))) return "dropped";
    if (ack && !this.flight.takeAcks(now, ack, (note) => handler.acked(note))) return "dropped";
    this.lastHeard = now;
    if (seq === undefined) return "accepted";

    const taken = body.length === 0 || handler.body(body);
    if (chunk) this.inbox.store(start, chunk.data);
    if (!this.inbox.deliver((message) => handler.message(message))) return "tooLarge";
    if (!taken) return "refused";

    this.received = withReceived(this.received, seq);
    if (this.received.latest === seq) this.latestAt = now;
    this.unanswered++;
    if (chunk) this.answerBy = Math.min(this.answerBy, now + ackDelay);
    return "accepted";
  }

  /** Bytes that the next packet has for a body. Reliable data that waits gets up to half. */
  room(now: number): number {
    this.flight.expire(now);
    const chunk = this.outbox.choose(maxBody / 2 - chunkHeader);
    return chunk ? maxBody - chunkHeader - (chunk.end - chunk.start) : maxBody;
  }

  /** Whether a packet should go now, even with no body. A few writes make this false. */
  due(now: number): boolean {
    if (now >= this.keepAliveAt || this.owesAck(now)) return true;
    this.flight.expire(now);
    return this.flight.count < maxBulkInFlight && this.outbox.waiting() !== undefined;
  }

  /** Returns the next packet, or undefined if the window is full and nothing is due. */
  write(now: number, body = noBytes, note = 0): Uint8Array | undefined {
    const packet: Packet = { body: noBytes };
    if (this.flight.count < maxInFlight || now >= this.keepAliveAt) {
      this.flight.expire(now);
      const span = this.outbox.choose(maxBody - chunkHeader - body.length);
      if (span) packet.chunk = { offset: span.start >>> 0, data: this.outbox.take(span) };
      packet.seq = this.flight.add(now, span, note);
      packet.body = body;
      this.keepAliveAt = now + keepAlive;
    } else if (!this.owesAck(now)) {
      return undefined;
    }
    if (this.received) packet.ack = { ...this.received, delay: Math.min(Math.floor(now - this.latestAt), unknownDelay) };
    this.unanswered = 0;
    this.answerBy = Infinity;
    return encodePacket(packet);
  }

  private owesAck(now: number): boolean {
    return this.unanswered >= ackAfterPackets || now >= this.answerBy;
  }
}
