import { nodeCard, workerCard } from "./cards.js";
import { addCharts } from "./charts.js";
import { Controls } from "./controls.js";
import { find, list, show } from "./dom.js";
import { plural } from "./format.js";
import { Log } from "./log.js";
import { Cluster, isLive, lingerFor } from "./model.js";

const drawEvery = 250;
const refreshEvery = 2_000;

const cluster = new Cluster();
const controls = new Controls();
const log = new Log(find("events", HTMLElement));
const showNodes = list(find("nodes", HTMLElement), (name) => nodeCard(name, controls));
const showWorkers = list(find("workers", HTMLElement), workerCard);
const showCharts = addCharts(find("charts", HTMLElement));

function draw() {
  const now = performance.now();
  cluster.age(now);
  const live = [...cluster.nodes.values()].filter(isLive);
  /** @type {Map<string, import("./cards.js").NodeView>} */
  const views = new Map();
  for (const [name, member] of cluster.nodes) {
    const hasPeers = live.some((other) => other !== member && other.state === "ready");
    if (now - member.heard < lingerFor) views.set(name, { member, hasPeers, shards: new Map() });
  }
  for (const [name, { report }] of cluster.shards) views.get(report.node)?.shards.set(name, report);
  showNodes(views);
  showWorkers(cluster.workers);
  showCharts(cluster.nodes, now);
  const players = live.reduce((sum, { report }) => sum + report.players, 0);
  show(find("totals", HTMLElement), [plural(live.length, "node"), plural(cluster.shards.size, "shard"), plural(players, "player")].join(" · "));
  show(find("cluster", HTMLElement), [live[0]?.report.game, controls.cluster && `cluster ${controls.cluster}`].filter(Boolean).join(" · "));
}

/** @param {boolean} up */
function showLink(up) {
  show(find("link", HTMLElement), up ? "live" : "disconnected", up ? "good" : "bad");
  document.body.classList.toggle("offline", !up);
}

function connect() {
  const feed = new EventSource("api/feed");
  /** @param {string} topic @param {(message: never, now: number) => void} take */
  const on = (topic, take) => {
    feed.addEventListener(topic, (/** @type {MessageEvent<string>} */ { data }) => {
      /** @type {unknown} */
      const message = JSON.parse(data);
      take(/** @type {never} */ (message), performance.now());
    });
  };
  on("node", cluster.takeNode.bind(cluster));
  on("shard", cluster.takeShard.bind(cluster));
  on("worker", cluster.takeWorker.bind(cluster));
  on("event", (/** @type {import("./model.js").ClusterEvent} */ event) => {
    if (log.add(event)) cluster.takeEvent(event);
  });
  feed.onopen = () => {
    showLink(true);
    void controls.refresh();
  };
  feed.onerror = () => {
    showLink(false);
    // The browser tries again by itself, except after an error status.
    if (feed.readyState === EventSource.CLOSED) setTimeout(connect, refreshEvery);
  };
}

connect();
setInterval(draw, drawEvery);
setInterval(() => {
  if (controls.panel) void controls.refresh();
}, refreshEvery);
