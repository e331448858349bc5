import type { Impairment } from "./api/options.js";
import { maxDelayed } from "./limits.js";

/** One direction of a link, with the loss and latency that the game has asked for. It keeps the order. */
export class Path {
  private readonly held: { due: number; arrive: () => void }[] = [];
  private timer: ReturnType<typeof setTimeout> | undefined;

  constructor(private readonly impairment: () => Required<Impairment>) {}

  /** Lets a packet arrive: now, later or never. */
  carry(arrive: () => void): void {
    if (Math.random() >= this.impairment().loss && this.held.length < maxDelayed) this.follow(arrive);
  }

  /** Lets something that cannot be lost arrive, behind the packets that are on their way. */
  follow(arrive: () => void): void {
    this.held.push({ due: performance.now() + this.impairment().latency, arrive });
    this.release();
  }

  clear(): void {
    this.held.length = 0;
    clearTimeout(this.timer);
  }

  private release(): void {
    while (this.held[0] && this.held[0].due <= performance.now()) this.held.shift()?.arrive();
    clearTimeout(this.timer);
    if (this.held[0]) this.timer = setTimeout(() => this.release(), Math.ceil(this.held[0].due - performance.now()));
  }
}
