import { list, make, show } from "./dom.js";
import { count, ms, percent, perSecond } from "./format.js";
import { isLive, span } from "./model.js";

/** @typedef {import("./model.js").Member} Member */

/** @param {number[]} values */
const sum = (values) => values.reduce((a, b) => a + b, 0);
/** @param {number[]} values */
const worst = (values) => values.reduce((a, b) => Math.max(a, b), 0);

/**
 * `least` is the lowest top of the axis, so that noise around zero looks like nothing.
 * @type {[title: string, figure: import("./model.js").Figure, format: (n: number) => string, total: typeof sum, least: number][]}
 */
const charts = [
  ["Players", "players", count, sum, 10],
  ["Tick p99", "tick_p99_ms", ms, worst, 1],
  ["Round trip", "round_trip_p50_ms", ms, worst, 10],
  ["Sent to clients", "sent_bytes_per_second", perSecond, sum, 10_000],
  ["Connections", "connections", count, sum, 10],
  ["Confirmation p99", "confirmation_p99_ms", ms, worst, 10],
  ["Dirty pages", "dirty_pages", count, sum, 10],
  ["Packet loss", "loss", percent, worst, 0.05],
];

const svg = "http://www.w3.org/2000/svg";
/** A longer pause between two reports, in milliseconds, breaks the line. */
const gap = 3_000;

/** The next of 1, 2, 5, 10, 20 and so on. @param {number} value */
function roundUp(value) {
  const unit = 10 ** Math.floor(Math.log10(value));
  return unit * ([1, 2, 5].find((step) => step * unit >= value * 0.999) ?? 10);
}

/** @param {string} name */
function line(name) {
  const element = document.createElementNS(svg, "path");
  element.appendChild(document.createElementNS(svg, "title")).textContent = name;
  return {
    element,
    /** @param {{ hue: string, path: string }} value */
    update({ hue, path }) {
      element.style.setProperty("--hue", hue);
      element.setAttribute("d", path);
    },
  };
}

/**
 * @param {HTMLElement} parent
 * @returns {(nodes: Map<string, Member>, now: number) => void}
 */
export function addCharts(parent) {
  const updates = charts.map(([title, figure, format, total, least]) => {
    const latest = make("b", "");
    const scale = make("small", "");
    const plot = document.createElementNS(svg, "svg");
    plot.setAttribute("viewBox", "0 0 100 100");
    plot.setAttribute("preserveAspectRatio", "none");
    parent.append(make("figure", "", make("figcaption", "", title, latest), scale, plot));
    const draw = list(plot, line);

    return (/** @type {Map<string, Member>} */ nodes, /** @type {number} */ now) => {
      const members = [...nodes.values()];
      const shown = (/** @type {Member} */ member) => member.past.filter(({ at }) => now - at <= span);
      const top = roundUp(worst([least, ...members.flatMap((member) => shown(member).map(({ report }) => report[figure]))]));
      show(latest, format(total(members.filter(isLive).map(({ report }) => report[figure]))));
      show(scale, format(top));
      const path = (/** @type {Member} */ member) =>
        shown(member).map(({ at, report }, i, all) => {
          const pen = at - (all[i - 1]?.at ?? -Infinity) > gap ? "M" : "L";
          return `${pen}${(100 - (100 * (now - at)) / span).toFixed(2)} ${(100 - (100 * report[figure]) / top).toFixed(2)}`;
        });
      draw(new Map(members.map((member) => [member.report.node, { hue: member.hue, path: path(member).join("") }])));
    };
  });
  return (nodes, now) => {
    for (const update of updates) update(nodes, now);
  };
}
