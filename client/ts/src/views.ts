import { CloseError } from "./errors.js";
import type { View } from "./gen/waystone/v1/client_pb.js";
import { defaultDelay, maxTickRate, minDelayTicks } from "./limits.js";
import type { Stage } from "./moment.js";
import type { Snapshot } from "./snapshot/decoder.js";
import { Timeline } from "./timeline.js";

/** The newest view of a login, and the one being drawn, which is older until the newest has a snapshot. */
export class Views {
  visit = 0n;
  epoch = 0n;
  newest: Stage | undefined;
  shown: Timeline | undefined;

  /** @param delay Milliseconds of interpolation delay, or 0 for the default. */
  constructor(private readonly delay: number) {}

  /** Whether a view comes from an older owner than one that has been seen. */
  isStale({ visit, epoch }: View): boolean {
    return visit < this.visit || (visit === this.visit && epoch < this.epoch);
  }

  start({ shard, node, entity, scene, visit, epoch }: View, earlierInputs: number): Stage | CloseError {
    const { name = "", tickRate = 0, quantum = 0, viewRadius = 0 } = scene ?? {};
    if (tickRate < 1 || tickRate > maxTickRate || !(quantum > 0 && quantum < Infinity)) {
      return new CloseError("protocol", `scene "${name}" has a tick rate of ${tickRate} and a quantum of ${quantum}`);
    }
    this.visit = visit;
    this.epoch = epoch;
    const delay = this.delay || Math.max(defaultDelay, (minDelayTicks * 1000) / tickRate);
    return (this.newest = { view: { shard, scene: name, node, entity, tickRate, viewRadius }, quantum, delay, earlierInputs });
  }

  add(now: number, snapshot: Snapshot): void {
    if (!this.newest) return;
    if (this.shown?.stage === this.newest) this.shown.add(now, snapshot);
    else this.shown = new Timeline(this.newest, now, snapshot);
  }
}
