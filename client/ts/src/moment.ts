import type { DescMessage, MessageShape } from "@bufbuild/protobuf";
import type { Entity, Picture, Vec3, View } from "./api/picture.js";
import { noBytes } from "./bytes.js";
import { tryDecode, typeId } from "./catalog.js";
import type { Triple } from "./snapshot/bits.js";
import { angleSteps, velocitySteps } from "./snapshot/limits.js";
import type { State } from "./snapshot/rows.js";

/** What all pictures of one view share. Its identity tells views apart, whose numbers start again with each link. */
export interface Stage {
  readonly view: View;
  readonly quantum: number;
  /** Milliseconds of interpolation delay. */
  readonly delay: number;
  /** Inputs up to this one were for another view. */
  readonly earlierInputs: number;
}

function scaled([x, y, z]: Triple, by: number): Vec3 {
  return { x: x * by, y: y * by, z: z * by };
}

function radians(steps: number): number {
  return ((steps > angleSteps / 2 ? steps - angleSteps : steps) * 2 * Math.PI) / angleSteps;
}

/** An entity in world units. */
export class Sighting implements Entity {
  readonly id: number;
  pos: Vec3;
  vel: Vec3;
  yaw: number;
  pitch: number;
  entered = false;
  teleported = false;
  readonly #state: State;

  constructor(state: State, { view, quantum }: Stage) {
    this.#state = state;
    this.id = state.id;
    this.pos = scaled(state.pos, quantum);
    this.vel = scaled(state.vel, (quantum / velocitySteps) * view.tickRate);
    this.yaw = radians(state.yaw);
    this.pitch = radians(state.pitch);
  }

  /** Stands in for the player's entity if a node leaves it out. */
  static missing(stage: Stage): Sighting {
    const zero = [0, 0, 0] as const;
    return new Sighting({ id: stage.view.entity, tick: 0, pos: zero, vel: zero, yaw: 0, pitch: 0, teleports: 0, lookType: 0, look: noBytes }, stage);
  }

  get teleports(): number {
    return this.#state.teleports;
  }

  look<D extends DescMessage>(schema: D): MessageShape<D> | undefined {
    return this.#state.lookType === typeId(schema) ? tryDecode(schema, this.#state.look) : undefined;
  }
}

/** Searches a list that is in order of id. */
export function findById<T extends { readonly id: number }>(list: readonly T[], id: number): T | undefined {
  for (let low = 0, high = list.length; low < high; ) {
    const middle = (low + high) >> 1;
    const item = list[middle];
    if (!item || item.id === id) return item;
    if (item.id < id) low = middle + 1;
    else high = middle;
  }
  return undefined;
}

/** A picture, with what a claim must say of it. */
export class Moment implements Picture {
  readonly view: View;
  left: number[] = [];

  constructor(
    readonly stage: Stage,
    readonly tick: number,
    readonly lastInput: number,
    readonly entities: readonly Sighting[],
    /** Milliseconds that it is behind the newest snapshot. */
    readonly delay: number,
  ) {
    this.view = stage.view;
  }

  entity(id: number): Entity | undefined {
    return findById(this.entities, id);
  }

  self(): Entity {
    return this.entity(this.view.entity) ?? Sighting.missing(this.stage);
  }
}

/** Remembers the last picture that was handed out, to say how the next one differs. */
export class Onlooker {
  private shard = "";
  private teleports = new Map<number, number>();

  /** A new view of the same shard keeps its entities, so that a resume does not make the game build them again. */
  compare(moment: Moment): Moment {
    const before = this.teleports;
    const sameShard = this.shard === moment.view.shard;
    this.shard = moment.view.shard;
    this.teleports = new Map();
    for (const entity of moment.entities) {
      const was = sameShard ? before.get(entity.id) : undefined;
      entity.entered = was === undefined;
      entity.teleported = !entity.entered && was !== entity.teleports;
      this.teleports.set(entity.id, entity.teleports);
    }
    moment.left = [...before.keys()].filter((id) => !sameShard || !this.teleports.has(id));
    return moment;
  }
}
