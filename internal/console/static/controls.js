import { find, show } from "./dom.js";
import { plural } from "./format.js";

/**
 * @typedef {{ local: string[], scenarios: { name: string, summary: string }[], bots: number, bots_error: string, play: string }} Panel
 * @typedef {{ node?: string, scenario?: string, count?: number }} Order
 */

/** The buttons of a node that runs its own NATS. */
export class Controls {
  cluster = "";
  /** It is null on a node with no buttons. @type {Panel | null} */
  panel = null;
  #notice = find("notice", HTMLElement);
  #scenario = find("scenario", HTMLSelectElement);
  #stopBots = find("stop-bots", HTMLButtonElement);

  constructor() {
    const count = find("count", HTMLInputElement);
    find("add-node", HTMLButtonElement).onclick = () => void this.press("add-node", {});
    find("add-bots", HTMLButtonElement).onclick = () => {
      if (count.reportValidity()) void this.press("add-bots", { scenario: this.#scenario.value, count: Number(count.value) });
    };
    this.#stopBots.onclick = () => void this.press("stop-bots", {});
  }

  /** @param {string} button @param {Order} order */
  async press(button, order) {
    this.#complain("");
    try {
      const response = await fetch(`api/${button}`, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(order) });
      if (!response.ok) this.#complain(await response.text());
    } catch {
      this.#complain("The node does not answer.");
    }
    await this.refresh();
  }

  async refresh() {
    /** @type {unknown} */
    let body;
    try {
      body = await (await fetch("api/panel")).json();
    } catch {
      return; // The header shows that the link is down.
    }
    const { cluster, panel } = /** @type {{ cluster: string, panel: Panel | null }} */ (body);
    if (panel?.bots_error && panel.bots_error !== this.panel?.bots_error) this.#complain(`The bots stopped: ${panel.bots_error}`);
    this.cluster = cluster;
    this.panel = panel;
    find("controls", HTMLElement).hidden = !panel;
    if (panel) this.#showPanel(panel);
  }

  /** @param {Panel} panel */
  #showPanel({ scenarios, bots, play }) {
    find("bots", HTMLElement).hidden = scenarios.length === 0;
    if (scenarios.map(({ name }) => name).join() !== [...this.#scenario.options].map(({ value }) => value).join()) {
      this.#scenario.replaceChildren(...scenarios.map(({ name, summary }) => Object.assign(new Option(name), { title: summary })));
    }
    this.#stopBots.hidden = bots === 0;
    show(this.#stopBots, `Stop ${plural(bots, "bot")}`);
    const link = find("play", HTMLAnchorElement);
    link.hidden = !play;
    link.href = play.replace(/\/\/(0\.0\.0\.0|\[::\])/, `//${location.hostname}`);
  }

  /** @param {string} text */
  #complain(text) {
    this.#notice.hidden = !text;
    this.#notice.textContent = text;
  }
}
