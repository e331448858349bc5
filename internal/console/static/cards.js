import { facts, list, make, show } from "./dom.js";
import { count, ms, plural } from "./format.js";
import { isLive } from "./model.js";

/**
 * @typedef {import("./model.js").ShardReport} ShardReport
 * @typedef {import("./model.js").WorkerReport} WorkerReport
 * @typedef {{ member: import("./model.js").Member, shards: Map<string, ShardReport>, hasPeers: boolean }} NodeView
 */

/** @type {Record<string, string>} */
const tones = { ready: "good", draining: "warn", unready: "bad", silent: "bad", lost: "bad" };

/** @param {string} name */
function shardChip(name) {
  const figures = make("small", "");
  const element = make("li", "shard", make("b", "", name), figures);
  return {
    element,
    /** @param {ShardReport} shard */
    update(shard) {
      show(figures, `${plural(shard.players, "player")} · ${ms(shard.tick_p99_ms)}`);
      element.title = `${name}: epoch ${count(shard.epoch)}, ${count(shard.entities)} entities, tick p99 ${ms(shard.tick_p99_ms)}`;
    },
  };
}

/**
 * @param {string} name
 * @param {import("./controls.js").Controls} controls
 */
export function nodeCard(name, controls) {
  const state = make("span", "badge");
  const drain = make("button", "", "Drain");
  const kill = make("button", "", "Kill");
  kill.dataset.tone = "bad";
  kill.title = "Stop the node with no save, as a crash would";
  drain.onclick = () => void controls.press("drain", { node: name });
  kill.onclick = () => void controls.press("kill", { node: name });
  const figures = facts(
    /** @type {[string, (node: import("./model.js").NodeReport) => string][]} */ ([
      ["Players", (node) => count(node.players)],
      ["Connections", (node) => count(node.connections)],
      ["Characters", (node) => count(node.characters)],
      ["Mailbox", (node) => count(node.mailbox_depth)],
    ]),
  );
  const chips = make("ul", "shards");
  chips.dataset.empty = "No shards";
  const showShards = list(chips, shardChip);
  const title = make("div", "title", make("h3", "", name), state, make("span", "group", drain, kill));
  const element = make("article", "node", title, figures.element, chips);
  element.ariaLabel = `Node ${name}`;
  return {
    element,
    /** @param {NodeView} view */
    update({ member, shards, hasPeers }) {
      const live = isLive(member);
      element.style.setProperty("--hue", member.hue);
      element.classList.toggle("gone", !live);
      show(state, member.state, tones[member.state]);
      figures.element.hidden = !live;
      figures.update(member.report);
      showShards(shards);
      drain.hidden = !live || !controls.panel;
      drain.disabled = !hasPeers || member.state === "draining";
      drain.title = hasPeers ? "Move its shards and players away, then stop it" : "Add a node first, to take its shards";
      kill.hidden = !live || !controls.panel?.local.includes(name);
    },
  };
}

/** @param {string} name */
export function workerCard(name) {
  const state = make("span", "badge");
  const figures = facts(
    /** @type {[string, (worker: WorkerReport) => string, ((worker: WorkerReport) => boolean)?][]} */ ([
      ["Pages written", (worker) => count(worker.pages_written)],
      ["Saves", (worker) => count(worker.saves)],
      ["Slowest commit", (worker) => ms(worker.commit_max_ms)],
      ["Queue", (worker) => count(worker.queue_depth)],
      ["Posts waiting", (worker) => count(worker.posts_waiting)],
      ["Posts parked", (worker) => count(worker.posts_parked), (worker) => worker.posts_parked > 0],
      ["Errors", (worker) => count(worker.errors), (worker) => worker.errors > 0],
    ]),
  );
  return {
    element: make("article", "worker", make("div", "title", make("h3", "", name), state), figures.element),
    /** @param {{ report: WorkerReport }} worker */
    update({ report }) {
      show(state, report.ready ? "ready" : "unready", report.ready ? "good" : "bad");
      figures.update(report);
    },
  };
}
