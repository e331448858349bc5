import { ByteReader, Malformed, unlessMalformed } from "../bytes.js";
import { BitReader, unzigzag } from "./bits.js";
import { baselineSlack, maxCosmetic, maxDistance, maxSnapshot, maxUint32 } from "./limits.js";
import { type Row, RowReader, type State } from "./rows.js";

export interface Snapshot {
  readonly tick: number;
  readonly lastInput: number;
  /** All that is shown, in order of id. */
  readonly entities: readonly State[];
  readonly cosmetics: readonly { readonly type: number; readonly payload: Uint8Array }[];
  /** A newer one has come already, so only the cosmetics are news. */
  readonly late: boolean;
}

/** After "noBaseline" or "malformed" the packet must not be confirmed. */
export type Decoded = Snapshot | "ignored" | "noBaseline" | "malformed";

interface Table {
  readonly tick: number;
  readonly lastInput: number;
  readonly rows: readonly Row[];
}

const partialFlag = 0x40;

/** Decodes the snapshots of one view. */
export class Decoder {
  private tables: Table[] = [];
  private shown: readonly State[] = [];
  private newest = -Infinity;
  private newestBaseline = -Infinity;

  constructor(private readonly view: number) {}

  decode(body: Uint8Array): Decoded {
    if (body[0] !== (this.view & 0xff)) return "ignored";
    if (body.length > maxSnapshot) return "malformed";
    return unlessMalformed(() => this.read(new ByteReader(body.subarray(1)))) ?? "malformed";
  }

  private read(reader: ByteReader): Decoded {
    const flags = reader.byte();
    const distance = flags & maxDistance;
    if (flags >= 0x80) throw new Malformed("a reserved flag is set");

    let baseline, tick, lastInput;
    if (distance === 0) {
      tick = reader.varint(Number.MAX_SAFE_INTEGER);
      lastInput = reader.varint(maxUint32);
    } else {
      const low = reader.littleEndian(2);
      const drift = unzigzag(reader.varint(maxUint32));
      baseline = this.tables.find((table) => (table.tick + distance) % 0x10000 === low);
      if (!baseline) return "noBaseline";
      tick = baseline.tick + distance;
      lastInput = (baseline.lastInput + distance + drift) >>> 0;
      if (!Number.isSafeInteger(tick)) throw new Malformed("its tick is out of range");
    }
    if (this.tables.some((table) => table.tick === tick)) return "ignored";

    const rows = new RowReader(new BitReader(reader), tick, (flags & partialFlag) !== 0).read(baseline?.rows ?? []);
    const cosmetics = [];
    while (reader.remaining > 0) cosmetics.push({ type: reader.littleEndian(4), payload: reader.bytes(reader.varint(maxCosmetic)) });

    const late = tick < this.newest;
    if (!late) this.show(tick, rows);
    this.keep({ tick, lastInput, rows }, baseline);
    return { tick, lastInput, entities: this.shown, cosmetics, late };
  }

  private show(tick: number, rows: readonly Row[]): void {
    const before = new Map(this.shown.map((state) => [state.id, state]));
    this.newest = tick;
    this.shown = rows.flatMap((row) => {
      if (row.tick === tick) return row;
      const was = before.get(row.id);
      if (!was) return [];
      return row.tick !== undefined && row.tick > was.tick ? row : was;
    });
  }

  private keep(table: Table, baseline: Table | undefined): void {
    this.newestBaseline = Math.max(this.newestBaseline, baseline?.tick ?? -Infinity);
    const oldest = Math.max(this.newest - maxDistance, this.newestBaseline - baselineSlack);
    this.tables = [...this.tables, table].filter(({ tick }) => tick >= oldest);
  }
}
