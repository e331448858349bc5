import { find, onClick, show } from "../dom.js";
import type { Game } from "../game.js";
import { GoToSchema, LookSchema, SheetSchema } from "../gen/frontier_pb.js";
import { arena, distance, wilds } from "../land.js";
import { wireChat } from "./chat.js";
import { LinkPanel } from "./link.js";
import { complain } from "./log.js";
import { TravelMap } from "./map.js";
import { wireMarket } from "./market.js";

/** Milliseconds between updates. Figures that change faster cannot be read. */
const period = 125;

/** All that lies over the world. */
export class Hud {
  private readonly link = new LinkPanel();
  private readonly map: TravelMap;
  private updated = -Infinity;

  constructor(private readonly current: () => Game | undefined) {
    this.map = new TravelMap(current);
    wireChat(current);
    wireMarket(current);
    onClick("go", () => {
      const client = current()?.client;
      client?.command(GoToSchema, { scene: client.view().scene === arena ? wilds : arena }).catch(complain);
    });
    // After a click, Space and Enter must go on shooting and chatting, and not press the button again.
    find("hud", HTMLElement).addEventListener("mousedown", (event) => {
      if (event.target instanceof Element && event.target.closest("button, summary")) event.preventDefault();
    });
  }

  update(now: number): void {
    if (now - this.updated < period) return;
    this.updated = now;
    const game = this.current();
    find("hud", HTMLElement).hidden = !game;
    if (!game) {
      for (const dialog of document.querySelectorAll("dialog")) dialog.close();
      return;
    }
    game.readStones();
    showPlayer(game);
    showSurroundings(game);
    this.map.update(game);
    this.link.update(now, game.client);
  }
}

function showPlayer({ client, stones, picture }: Game): void {
  const { gold, kills } = client.sheet(SheetSchema);
  show("character", client.character);
  show("gold", gold);
  show("kills", kills);
  show("unlocked", stones.size);
  show("saved", [...stones.values()].filter((state) => state === "saved").length);
  show("go", picture.view.scene === arena ? "Wilds" : "Arena");
  find("health", HTMLMeterElement).value = client.self().look(LookSchema)?.health ?? 0;
}

function showSurroundings({ client, picture }: Game): void {
  // This is the shard's word, where the drawing is the prediction.
  const here = client.self().pos;
  const others = picture.entities.filter(({ id }) => id !== picture.view.entity);
  const [nearest] = others.sort((a, b) => distance(a.pos, here) - distance(b.pos, here));
  const name = nearest?.look(LookSchema)?.name;
  show("position", `${picture.view.scene} ${here.x.toFixed(0)}, ${here.z.toFixed(0)}`);
  show("nearby", name === undefined ? "Nobody in sight" : others.length > 1 ? `${others.length} in sight` : `${name} in sight`);
  if (picture.lastInput > 20 * picture.view.tickRate) find("hint", HTMLElement).classList.add("read");
}
