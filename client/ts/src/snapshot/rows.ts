import { Malformed, noBytes } from "../bytes.js";
import { type BitReader, type Triple, unzigzag } from "./bits.js";
import { maxAge, maxLook, maxPosition, maxRows, maxUint32, maxVelocity, velocitySteps } from "./limits.js";

/** An entity as the server quantised it. */
export interface State {
  readonly id: number;
  readonly tick: number;
  readonly pos: Triple;
  readonly vel: Triple;
  readonly yaw: number;
  readonly pitch: number;
  readonly teleports: number;
  readonly lookType: number;
  readonly look: Uint8Array;
}

/** A row is blank if it has only an id. */
export type Row = State | { readonly id: number; readonly tick?: undefined };

const nudges: readonly Triple[] = [[-1, 0, -1], [-1, 0, 0], [-1, 0, 1], [0, 0, -1], [0, 0, 1], [1, 0, -1], [1, 0, 0], [1, 0, 1]];

function eachAxis(value: (axis: 0 | 1 | 2) => number): Triple {
  return [value(0), value(1), value(2)];
}

function sum(a: Triple, b: Triple | undefined, limit: number): Triple {
  const total = eachAxis((axis) => a[axis] + (b?.[axis] ?? 0));
  if (total.some((value) => Math.abs(value) > limit)) throw new Malformed("a position or velocity is out of range");
  return total;
}

/** Moves a row at its own velocity for `before` ticks, and then at `vel` for `after` ticks. */
function predict(row: State, before: number, vel: Triple, after: number): Triple {
  return eachAxis((axis) => {
    const moved = Math.floor((row.vel[axis] * before + vel[axis] * after + velocitySteps / 2) / velocitySteps);
    return Math.max(-maxPosition, Math.min(maxPosition, row.pos[axis] + moved));
  });
}

/** Reads the table of one snapshot, as a difference from its baseline. */
export class RowReader {
  private lookType = 0;

  constructor(
    private readonly bits: BitReader,
    private readonly tick: number,
    private readonly partial: boolean,
  ) {}

  read(baseline: readonly Row[]): Row[] {
    const { bits } = this;
    const rows: Row[] = [];
    for (let i = 0; i < baseline.length; i++) {
      const skipped = baseline.slice(i, (i += bits.golomb(baseline.length - i)));
      for (const row of skipped) rows.push(this.partial ? row : this.advance(row));
      const next = baseline[i];
      const row = next && this.record(next);
      if (row) rows.push(row);
    }
    for (let next = 0; bits.flag(); ) {
      const id = next + bits.golomb(maxUint32 - next);
      next = id + 1;
      if (rows.push(!this.partial || bits.flag() ? this.full(id) : { id }) > maxRows) throw new Malformed("too many rows");
    }
    bits.align();
    rows.sort((a, b) => a.id - b.id);
    if (rows.some((row, i) => row.id === rows[i + 1]?.id)) throw new Malformed("an entity enters twice");
    return rows;
  }

  /** Returns undefined for a row that leaves. */
  private record(row: Row): State | undefined {
    if (!this.bits.flag()) {
      const advanced = this.advance(row);
      return { ...advanced, pos: sum(advanced.pos, nudges[this.bits.bits(3)], maxPosition) };
    }
    if (!this.bits.flag()) return row.tick === undefined ? this.full(row.id) : this.change(row);
    return this.bits.flag() ? this.advance(row) : undefined;
  }

  private age(row: State): number {
    return Math.min(this.tick - row.tick, maxAge);
  }

  private advance(row: Row): State {
    if (row.tick === undefined) throw new Malformed("a blank row has no course");
    return { ...row, tick: this.tick, pos: predict(row, this.age(row), row.vel, 0) };
  }

  private full(id: number): State {
    const { bits, tick } = this;
    const pos = sum(bits.vector(), undefined, maxPosition);
    const vel = sum(bits.vector(), undefined, maxVelocity);
    return { id, tick, pos, vel, yaw: bits.angle(0), pitch: bits.angle(0), teleports: bits.golomb(255), ...this.look() };
  }

  private change(was: State): State {
    const { bits, tick } = this;
    let row = was;
    let teleported = false;
    if (bits.flag()) {
      teleported = bits.flag();
      if (teleported) row = { ...row, teleports: (row.teleports + bits.golomb(254) + 1) % 256 };
      if (bits.flag()) row = { ...row, ...this.look() };
    }
    const turned = bits.flag();
    const vel = turned ? sum(was.vel, bits.vector(), maxVelocity) : was.vel;
    let pos;
    if (teleported) {
      pos = sum(bits.vector(), undefined, maxPosition);
    } else {
      const age = this.age(was);
      const before = turned ? bits.golomb(age) : age;
      pos = sum(predict(was, before, vel, age - before), eachAxis(() => unzigzag(bits.golomb())), maxPosition);
    }
    return { ...row, tick, pos, vel, yaw: bits.angle(was.yaw), pitch: bits.angle(was.pitch) };
  }

  private look(): Pick<State, "lookType" | "look"> {
    if (this.bits.flag()) this.lookType = this.bits.bits(32);
    const length = this.bits.golomb(maxLook);
    return { lookType: this.lookType, look: length === 0 ? noBytes : Uint8Array.from({ length }, () => this.bits.bits(8)) };
  }
}
