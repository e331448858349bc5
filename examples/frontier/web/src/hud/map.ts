import { find, isForGame, onClick, onSubmit } from "../dom.js";
import { drawChart } from "../draw/chart.js";
import type { Game } from "../game.js";
import { FastTravelSchema } from "../gen/frontier_pb.js";
import { distance, spacing, waypoint, wilds, wildsSide } from "../land.js";
import { complain, note } from "./log.js";

/** A finger is wider than a waypoint on the map, so the nearest within this many units counts. */
const aimSlack = 2.5 * spacing;

/** The small map, and the large one from which the player travels. */
export class TravelMap {
  private readonly dialog = find("map", HTMLDialogElement);
  private readonly chart = find("chart", HTMLCanvasElement);
  private readonly list = find("waypoint", HTMLSelectElement);

  constructor(private readonly current: () => Game | undefined) {
    onClick("open-map", () => this.open());
    onClick("minimap", () => this.open());
    onClick("chart", (event) => this.pick(event));
    onSubmit("travel", () => this.travel(Number(this.list.value)));
    addEventListener("keydown", (event) => {
      if (event.key.toLowerCase() !== "m" || event.repeat) return;
      if (this.dialog.open) this.dialog.close();
      else if (isForGame(event)) this.open();
    });
  }

  update(game: Game): void {
    drawChart(find("minimap", HTMLCanvasElement), game, false);
    find("open-map", HTMLButtonElement).disabled = game.picture.view.scene !== wilds;
    if (this.dialog.open) drawChart(this.chart, game, true);
  }

  private open(): void {
    const game = this.current();
    if (game?.picture.view.scene !== wilds) return;
    const options = [...game.stones].map(([index, state]) => new Option(`Waystone ${index}, ${state}`, String(index)));
    this.list.replaceChildren(...(options.length > 0 ? options : [new Option("Walk up to a waystone first", "")]));
    this.dialog.showModal();
    this.update(game);
  }

  private pick({ offsetX, offsetY }: MouseEvent): void {
    const unit = wildsSide / this.chart.clientWidth;
    const away = (index: number) => distance(waypoint(index), { x: offsetX * unit, z: offsetY * unit });
    const [nearest] = [...(this.current()?.stones.keys() ?? [])].sort((a, b) => away(a) - away(b));
    if (nearest !== undefined && away(nearest) <= aimSlack) this.travel(nearest);
  }

  private travel(index: number): void {
    this.dialog.close();
    this.current()?.client.command(FastTravelSchema, { waypoint: index }).then(() => note(`You travel to waystone ${index}.`), complain);
  }
}
