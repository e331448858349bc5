import { clockGainEarly, clockGainLate, clockJump, clockSettle, clockSlew } from "./limits.js";

/**
 * Maps local time to the fractional tick to draw, for one view. It follows the arrival of snapshots
 * by running a little fast or slow, never runs backwards, and stops at the newest tick.
 */
export class Clock {
  /** The tick being drawn when the newest snapshot came. */
  drawing: number;
  /** Ticks a millisecond. */
  private readonly rate: number;
  /** The smoothed tick that was due to arrive then. */
  private arriving: number;
  private speed = 1;
  private floor: number;

  /** Starts with a view's first snapshot. */
  constructor(
    tickRate: number,
    private readonly delay: number,
    private since: number,
    private newest: number,
  ) {
    this.rate = tickRate / 1000;
    this.arriving = this.floor = newest;
    this.drawing = newest - delay * this.rate;
  }

  /** Takes the arrival of a snapshot that is the newest. */
  observe(now: number, tick: number): void {
    this.drawing = this.running(now);
    this.arriving += (now - this.since) * this.rate;
    this.since = now;
    this.newest = tick;

    const jump = clockJump * this.rate;
    const early = tick - this.arriving;
    this.arriving += early * (Math.abs(early) > jump ? 1 : early > 0 ? clockGainEarly : clockGainLate);

    const target = this.arriving - this.delay * this.rate;
    if (target - this.drawing > jump) this.drawing = target;
    this.speed = 1 + Math.max(-clockSlew, Math.min(clockSlew, (target - this.drawing) / this.rate / clockSettle));
  }

  at(now: number): number {
    return (this.floor = Math.max(this.floor, this.running(now)));
  }

  private running(now: number): number {
    return Math.min(this.newest, this.drawing + (now - this.since) * this.rate * this.speed);
  }
}
