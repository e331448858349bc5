import type { DescMessage, MessageShape } from "@bufbuild/protobuf";

/** A position or a direction, in world units. Y is up. */
export interface Vec3 {
  x: number;
  y: number;
  z: number;
}

/**
 * One unbroken run of snapshots from one shard. A new one starts when the player changes shards,
 * when its shard moves or is restored, and when the client resumes. Ticks mean nothing across views.
 */
export interface View {
  /** A running copy of the scene, such as `arena/3`. */
  readonly shard: string;
  readonly scene: string;
  /** The node that runs the shard. */
  readonly node: string;
  /** The id of the player's own entity. */
  readonly entity: number;
  /** Ticks a second, and so how many inputs the shard applies. */
  readonly tickRate: number;
  /** How far the player sees, or 0 if all see all. */
  readonly viewRadius: number;
}

/** One thing in a shard, as a client sees it. It is the caller's to change. */
export interface Entity {
  readonly id: number;
  pos: Vec3;
  /** Units a second. */
  vel: Vec3;
  /** Radians, from -π to π. */
  yaw: number;
  /** Radians, from -π to π. */
  pitch: number;
  /** It has just come into sight. */
  readonly entered: boolean;
  /** It has just jumped to `pos`, without passing the places between. */
  readonly teleported: boolean;
  /** Reads the game's part of the entity, or returns undefined if that is of another type. */
  look<D extends DescMessage>(schema: D): MessageShape<D> | undefined;
}

/**
 * What the player sees at one moment. It is the caller's to keep.
 *
 * `left`, `entered` and `teleported` compare it with the picture that the same method of the client
 * returned last, so none is missed however seldom the game draws.
 */
export interface Picture {
  readonly view: View;
  /** The fractional tick that is shown. Within a view it never decreases. */
  readonly tick: number;
  /** The number of the player's last input that the shard had applied by then. */
  readonly lastInput: number;
  /** All that is in sight, in order of id. */
  readonly entities: readonly Entity[];
  /**
   * The ids of those that are no longer in sight. After a change of shard that is all of them, and
   * an id may be in `entities` too, for another entity: handle these first.
   */
  readonly left: readonly number[];
  /** Returns the entity with an id, if it is in sight. */
  entity(id: number): Entity | undefined;
  /** Returns the player's own entity, which is always in sight. */
  self(): Entity;
}
