// The cluster as its subjects describe it. docs/monitoring.md lists every field.

/**
 * @typedef {"players" | "connections" | "characters" | "tick_p99_ms" | "round_trip_p50_ms" | "loss" |
 *   "sent_bytes_per_second" | "mailbox_depth" | "dirty_pages" | "confirmation_p99_ms"} Figure
 * @typedef {{ node: string, state: string, game: string } & Record<Figure, number>} NodeReport
 * @typedef {{ shard: string, node: string } & Record<"epoch" | "players" | "entities" | "tick_p99_ms", number>} ShardReport
 * @typedef {{ worker: string, ready: boolean } & Record<"pages_written" | "saves" | "errors" | "queue_depth" |
 *   "commit_max_ms" | "posts_waiting" | "posts_parked", number>} WorkerReport
 * @typedef {{ kind: string, time: string, node: string } & Partial<Record<"shard" | "epoch" | "from" | "to" |
 *   "actor" | "reason" | "character", string>>} ClusterEvent
 * @typedef {{ report: NodeReport, heard: number, state: string, hue: string, past: { at: number, report: NodeReport }[] }} Member
 */

/** How much of the past the charts show, in milliseconds. */
export const span = 60_000;
/** Two missed reports make a node silent, and three remove a shard or a worker. */
const silentAfter = 2_500;
const staleAfter = 3_500;
/** How long the card of a node that has gone stays. */
export const lingerFor = 10_000;
const hues = ["#14b8a6", "#818cf8", "#f59e0b", "#f472b6", "#38bdf8", "#84cc16", "#c084fc", "#fb7c4c"];

/** @param {Member} member */
export const isLive = (member) => !["left", "lost", "silent"].includes(member.state);

export class Cluster {
  /** @type {Map<string, Member>} */
  nodes = new Map();
  /** @type {Map<string, { report: ShardReport, heard: number }>} */
  shards = new Map();
  /** @type {Map<string, { report: WorkerReport, heard: number }>} */
  workers = new Map();
  #seen = 0;

  /** @param {NodeReport} report @param {number} now */
  takeNode(report, now) {
    const old = this.nodes.get(report.node);
    // A node's last report can follow the event that it has left.
    if (old?.state === "left" && report.state === "draining") return;
    const past = (old?.past ?? []).filter(({ at }) => now - at < span);
    past.push({ at: now, report });
    const hue = old?.hue ?? hues[this.#seen++ % hues.length] ?? "";
    this.nodes.set(report.node, { report, heard: now, state: report.state, hue, past });
  }

  /** @param {ShardReport} report @param {number} now */
  takeShard(report, now) {
    // An owner that was cut off may still report a shard that has moved on.
    if (report.epoch >= (this.shards.get(report.shard)?.report.epoch ?? 0)) this.shards.set(report.shard, { report, heard: now });
  }

  /** @param {WorkerReport} report @param {number} now */
  takeWorker(report, now) {
    this.workers.set(report.worker, { report, heard: now });
  }

  /** Shows what an event says without waiting for the next report. @param {ClusterEvent} event */
  takeEvent(event) {
    const member = this.nodes.get(event.node);
    const shard = this.shards.get(event.shard ?? "")?.report;
    if (member && ["node_draining", "node_left", "node_lost"].includes(event.kind)) member.state = event.kind.slice("node_".length);
    if (shard && event.kind === "shard_started" && Number(event.epoch) > shard.epoch) {
      shard.node = event.node;
      shard.epoch = Number(event.epoch);
    }
  }

  /** @param {number} now */
  age(now) {
    for (const [name, member] of this.nodes) {
      if (now - member.heard > span) this.nodes.delete(name);
      else if (now - member.heard > silentAfter && isLive(member)) member.state = "silent";
    }
    for (const rows of [this.shards, this.workers]) {
      for (const [name, { heard }] of rows) if (now - heard > staleAfter) rows.delete(name);
    }
  }
}
