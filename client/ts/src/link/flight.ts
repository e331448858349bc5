import { type AckHeader, confirms } from "./ack.js";
import { firstResend, overtakenBy, remembered, resendSlack, unknownDelay } from "./limits.js";
import type { Outbox } from "./outbox.js";
import type { Span } from "./spans.js";

interface Sent {
  readonly number: number;
  readonly at: number;
  readonly note: number;
  /** Unset once it has been queued again. */
  chunk: Span | undefined;
  readonly carried: Span | undefined;
  confirmed: boolean;
  judged: boolean;
}

/** The last packets sent, numbered without wrapping, and what their acks say of the path. */
export class Flight {
  roundTrip = 0;
  jitter = 0;
  loss = 0;

  private readonly sent: Sent[] = [];
  private next = 0;
  /** One past the newest packet that the peer has confirmed. */
  private reached = 0;
  private measured = false;

  constructor(private readonly outbox: Outbox) {}

  get count(): number {
    return this.next - this.reached;
  }

  /** Remembers a packet, and returns its sequence. */
  add(now: number, chunk: Span | undefined, note: number): number {
    const oldest = this.sent.length === remembered ? this.sent.shift() : undefined;
    if (oldest) this.judge(oldest);
    this.sent.push({ number: this.next, at: now, note, chunk, carried: chunk, confirmed: false, judged: false });
    return this.next++ & 0xffff;
  }

  /** Takes a header, unless it confirms a packet that was never sent. */
  takeAcks(now: number, ack: AckHeader & { delay: number }, acked: (note: number) => void): boolean {
    const back = (this.next - 1 - ack.latest) & 0xffff;
    const latest = this.next - 1 - back;
    if (latest < 0 || back >= 0x8000 || ack.bits >= 2 ** latest) return false;

    for (const packet of this.sent) {
      if (!packet.confirmed && confirms(ack, packet.number & 0xffff)) {
        packet.confirmed = true;
        if (packet.number === latest && latest >= this.reached && ack.delay !== unknownDelay) {
          this.measure(Math.max(0, now - packet.at - ack.delay));
        }
        if (packet.carried) this.outbox.confirm(packet.carried);
        acked(packet.note);
      }
      if (packet.number <= latest - overtakenBy) this.judge(packet);
    }
    this.reached = Math.max(this.reached, latest + 1);
    return true;
  }

  /** Queues again the chunks that should have been confirmed by now. */
  expire(now: number): void {
    if (this.outbox.queued === 0) return;
    const patience = this.measured ? this.roundTrip + 4 * this.jitter + resendSlack : firstResend;
    for (const packet of this.sent) if (now - packet.at >= patience) this.giveUp(packet);
  }

  private judge(packet: Sent): void {
    if (packet.judged) return;
    packet.judged = true;
    this.loss += ((packet.confirmed ? 0 : 1) - this.loss) / 64;
    this.giveUp(packet);
  }

  private giveUp(packet: Sent): void {
    if (packet.chunk && !packet.confirmed) this.outbox.lose(packet.chunk);
    packet.chunk = undefined;
  }

  private measure(sample: number): void {
    if (!this.measured) this.roundTrip = sample;
    this.measured = true;
    this.jitter += (Math.abs(sample - this.roundTrip) - this.jitter) / 4;
    this.roundTrip += (sample - this.roundTrip) / 8;
  }
}
