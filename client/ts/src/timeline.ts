import type { Vec3 } from "./api/picture.js";
import { Clock } from "./clock.js";
import { maxBuffered, maxCoast } from "./limits.js";
import { findById, Moment, Sighting, type Stage } from "./moment.js";
import type { Snapshot } from "./snapshot/decoder.js";
import type { State } from "./snapshot/rows.js";

function lerp(a: Vec3, b: Vec3, fraction: number): Vec3 {
  return { x: a.x + (b.x - a.x) * fraction, y: a.y + (b.y - a.y) * fraction, z: a.z + (b.z - a.z) * fraction };
}

function signed(angle: number): number {
  return angle - 2 * Math.PI * Math.round(angle / (2 * Math.PI));
}

function turn(from: number, to: number, fraction: number): number {
  return signed(from + signed(to - from) * fraction);
}

/** The interpolation buffer of one view: its recent snapshots, and the clock that moves through them. */
export class Timeline {
  private readonly clock: Clock;
  /** The last snapshot at or before the tick being drawn, and those after it. */
  private current: Snapshot;
  private readonly later: Snapshot[] = [];

  constructor(
    readonly stage: Stage,
    now: number,
    first: Snapshot,
  ) {
    this.clock = new Clock(stage.view.tickRate, stage.delay, now, first.tick);
    this.current = first;
  }

  get newest(): Snapshot {
    return this.later.at(-1) ?? this.current;
  }

  add(now: number, snapshot: Snapshot): void {
    this.clock.observe(now, snapshot.tick);
    this.later.push(snapshot);
    this.passTo(this.clock.drawing);
  }

  self(): Sighting {
    const state = findById(this.newest.entities, this.stage.view.entity);
    return state ? new Sighting(state, this.stage) : Sighting.missing(this.stage);
  }

  latest(): Moment {
    const { tick, lastInput, entities } = this.newest;
    return new Moment(this.stage, tick, lastInput, entities.map((state) => new Sighting(state, this.stage)), 0);
  }

  picture(now: number): Moment {
    const tick = Math.max(this.clock.at(now), this.current.tick);
    this.passTo(tick);
    const { lastInput, entities } = this.current;
    return new Moment(this.stage, tick, lastInput, entities.map((state) => this.place(state, tick)), this.stage.delay);
  }

  private passTo(tick: number): void {
    for (let next = this.later[0]; next && (next.tick <= tick || this.later.length > maxBuffered); next = this.later[0]) {
      this.current = next;
      this.later.shift();
    }
  }

  /** Goes by the states' own ticks, because a crowded snapshot carries an older state for some entities. */
  private place(from: State, tick: number): Sighting {
    for (const snapshot of this.later) {
      const to = findById(snapshot.entities, from.id);
      if (to?.teleports !== from.teleports) return this.coast(from, this.current.tick);
      if (to.tick > tick) return this.blend(from, to, (tick - from.tick) / (to.tick - from.tick));
      from = to;
    }
    return this.coast(from, tick);
  }

  private blend(from: State, to: State, fraction: number): Sighting {
    const entity = new Sighting(from, this.stage);
    const next = new Sighting(to, this.stage);
    entity.pos = lerp(entity.pos, next.pos, fraction);
    entity.vel = lerp(entity.vel, next.vel, fraction);
    entity.yaw = turn(entity.yaw, next.yaw, fraction);
    entity.pitch = turn(entity.pitch, next.pitch, fraction);
    return entity;
  }

  /** Carries an old state a little way towards a tick, and then holds it. */
  private coast(from: State, tick: number): Sighting {
    const entity = new Sighting(from, this.stage);
    const seconds = Math.max(0, Math.min((tick - from.tick) / this.stage.view.tickRate, maxCoast / 1000));
    for (const axis of ["x", "y", "z"] as const) entity.pos[axis] += entity.vel[axis] * seconds;
    return entity;
  }
}
