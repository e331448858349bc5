import { make } from "./dom.js";
import { plural } from "./format.js";

/** @typedef {import("./model.js").ClusterEvent} ClusterEvent */

const maxLines = 300;

/**
 * @param {ClusterEvent} event
 * @returns {[text: string, tone: string]}
 */
function describe({ kind, node, shard = "", from = "", to = "", actor = "", reason = "", character = "" }) {
  const why = reason && `: ${reason}`;
  /** @type {Map<string, [string, string]>} */
  const known = new Map([
    ["node_joined", [`Node ${node} joined`, "good"]],
    ["node_draining", [`Node ${node} is draining`, "warn"]],
    ["node_left", [`Node ${node} left`, "warn"]],
    ["node_lost", [`Node ${node} was lost`, "bad"]],
    ["shard_started", [`Shard ${shard} started on ${node}`, "good"]],
    ["shard_moved", [`Shard ${shard} moved from ${from} to ${to}`, "good"]],
    ["shard_stopped", [`Shard ${shard} stopped on ${node}`, ""]],
    ["save_refused", [`A save of ${actor} on ${node} was refused${why}`, "bad"]],
    ["panic", [`${actor} panicked on ${node}${why}`, "bad"]],
    ["post_parked", [`A post to ${actor} was parked${why}`, "bad"]],
    ["player_joined", [`${character} joined`, ""]],
    ["player_left", [`${character} left`, ""]],
  ]);
  return known.get(kind) ?? [`${kind} on ${node}`, ""];
}

/** The event log, newest first. Players who join or leave one after another share a line. */
export class Log {
  #list;
  /** The events that are shown, because a stream that reconnects repeats the latest. @type {Set<string>} */
  #shown = new Set();
  /** @type {{ kind: string, others: number, line: HTMLElement } | undefined} */
  #last;

  /** @param {HTMLElement} list */
  constructor(list) {
    this.#list = list;
  }

  /** Returns whether the event is new. @param {ClusterEvent} event */
  add(event) {
    const key = JSON.stringify(event);
    if (this.#shown.has(key)) return false;
    const ofPlayer = event.kind.startsWith("player_");
    if (!ofPlayer) this.#shown.add(key);
    for (const old of this.#shown) if (this.#shown.size > maxLines) this.#shown.delete(old);

    const run = ofPlayer && this.#last?.kind === event.kind ? this.#last : undefined;
    const others = run ? run.others + 1 : 0;
    run?.line.remove();
    const [text, tone] = describe(run ? { ...event, character: `${event.character ?? ""} and ${plural(others, "other")}` } : event);
    const time = make("time", "", new Date(event.time).toLocaleTimeString([], { hourCycle: "h23" }));
    const line = make("li", "", time, make("i", ""), make("span", "", text));
    line.dataset.tone = tone;
    this.#list.prepend(line);
    this.#last = { kind: event.kind, others, line };
    if (this.#list.childElementCount > maxLines) this.#list.lastElementChild?.remove();
    return true;
  }
}
