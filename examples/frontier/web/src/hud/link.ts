import type { Client, Stats } from "@waystone/client";
import { find, show } from "../dom.js";

/** Milliseconds over which bytes are averaged. */
const ratePeriod = 1000;
/** A silence after which the player is told. A resume is usually over by then. */
const worryAfter = 2000;

/** The panel that shows the link's figures, and makes the link worse. */
export class LinkPanel {
  private sample: { client: Client; at: number; stats: Stats } | undefined;

  constructor() {
    find("link", HTMLDetailsElement).open = matchMedia("(min-width: 641px) and (min-height: 561px)").matches;
  }

  update(now: number, client: Client): void {
    const stats = client.stats();
    show("status", stats.silence > worryAfter ? "The server cannot be reached. Trying again…" : "");
    show("node", stats.node);
    show("shard", client.view().shard);
    show("shard-node", client.view().node);
    show("round-trip", `${Math.round(stats.roundTrip)} ms`);
    show("loss", `${Math.round(stats.loss * 100)}%`);
    show("budget-text", `${Math.floor(stats.rewindBudget)} / ${Math.floor(stats.rewindCapacity)}`);
    find("budget", HTMLMeterElement).value = stats.rewindBudget / stats.rewindCapacity || 0;
    this.showRates(now, client, stats);

    const latency = find("add-latency", HTMLInputElement).valueAsNumber;
    const loss = find("add-loss", HTMLInputElement).valueAsNumber;
    client.impair({ latency, loss: loss / 100 });
    show("latency-text", `${latency} ms each way`);
    show("loss-text", `${loss}% each way`);
  }

  private showRates(now: number, client: Client, stats: Stats): void {
    const before = this.sample?.client === client ? this.sample : undefined;
    if (before && now - before.at < ratePeriod) return;
    const rate = (bytes: "bytesDown" | "bytesUp") => (before ? `${Math.round(((stats[bytes] - before.stats[bytes]) * 1000) / (now - before.at))} B/s` : "…");
    show("down", rate("bytesDown"));
    show("up", rate("bytesUp"));
    this.sample = { client, at: now, stats };
  }
}
