import type { Message } from "@bufbuild/protobuf";
import type { Options } from "./api/options.js";
import { noBytes } from "./bytes.js";
import type { Callbacks } from "./callbacks.js";
import { Catalog } from "./catalog.js";
import { refusalFrom } from "./codes.js";
import { ClientError } from "./errors.js";
import { type Delivery, Outcome, type Result, type Spawn } from "./gen/waystone/v1/client_pb.js";
import type { Pending } from "./pending.js";
import { type WaypointNews, Waypoints } from "./waypoints.js";

interface Packed {
  readonly type: number;
  readonly payload: Uint8Array;
}

/** Follows the character's stream: its sheet, waypoints, events and results. */
export class Deliveries {
  cursor = { stream: 0n, seq: 0n };
  sheet = noBytes;
  readonly waypoints = new Waypoints();
  /** What the login's first spawn had. */
  spawn: { readonly sheet: Uint8Array; readonly waypoints: Map<string, number[]> } | undefined;
  private readonly catalog: Catalog;

  constructor(
    private readonly options: Options,
    private readonly callbacks: Callbacks,
    private readonly pending: Pending,
    private readonly countUnknown: () => void,
  ) {
    this.catalog = new Catalog(options.messages ?? []);
  }

  take({ cursor, body }: Delivery): void {
    const { stream, seq } = this.cursor;
    if (!cursor || cursor.stream < stream || (cursor.stream === stream && cursor.seq <= seq)) return;
    this.cursor = { stream: cursor.stream, seq: cursor.seq };
    switch (body.case) {
      case "spawn":
        return this.takeSpawn(body.value);
      case "waypoints":
        return this.waypoints.merge(body.value.pages, this.tellWaypoint);
      case "sheet":
        this.sheet = body.value;
        return;
      case "event":
        return this.takeEvent(body.value);
      case "result":
        return this.takeResult(body.value);
      case undefined:
        return this.countUnknown();
    }
  }

  takeEvent(packed: Packed): void {
    const event = this.options.onEvent && this.decode(packed);
    if (event) this.callbacks.add(this.options.onEvent, event);
  }

  takeResult({ id, outcome, refusal, reply }: Result): void {
    const call = this.pending.take(id);
    if (outcome === Outcome.DONE) call?.resolve(reply && this.decode(reply));
    else if (outcome === Outcome.REFUSED) call?.reject(refusalFrom(refusal));
    else call?.reject(new ClientError("unknown", "the command's outcome is unknown: its actor crashed"));
  }

  private takeSpawn({ sheet, pages }: Spawn): void {
    this.sheet = sheet;
    // A later spawn follows a crash, in which the news of some waypoints may have been lost.
    this.waypoints.replace(pages, this.spawn && this.tellWaypoint);
    this.spawn ??= { sheet, waypoints: this.waypoints.unlockedByScene() };
  }

  private readonly tellWaypoint: WaypointNews = (scene, waypoint, saved) => {
    this.callbacks.add(saved ? this.options.onSaved : this.options.onUnlocked, scene, waypoint);
  };

  private decode({ type, payload }: Packed): Message | undefined {
    const message = this.catalog.decode(type, payload);
    if (!message) this.countUnknown();
    return message;
  }
}
