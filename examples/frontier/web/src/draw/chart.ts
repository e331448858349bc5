import { fitted } from "../dom.js";
import type { Game } from "../game.js";
import { perRow, sideOf, waypoint, wilds } from "../land.js";
import { circle, colours, diamond, disc, polygon } from "./shapes.js";
import { groundOf } from "./terrain.js";

/** Draws the whole scene on a square canvas. A large one has room for the undiscovered waypoints too. */
export function drawChart(canvas: HTMLCanvasElement, { picture, walker, stones }: Game, large: boolean): void {
  const { scene, entity } = picture.view;
  const side = sideOf(scene);
  const pixel = side / canvas.clientWidth;
  const pen = fitted(canvas);
  pen.scale(1 / pixel, 1 / pixel);
  pen.drawImage(groundOf(scene), 0, 0, side, side);
  pen.fillStyle = `${colours.night}70`;
  pen.fillRect(0, 0, side, side);

  for (let index = 0; scene === wilds && index < perRow * perRow; index++) {
    const state = stones.get(index);
    if (state || large) polygon(pen, waypoint(index), colours[state ?? "undiscovered"], diamond, state ? 5.5 : 1.8);
  }
  for (const { id, pos } of picture.entities) if (id !== entity) disc(pen, pos.x, pos.z, 1.5 * pixel, colours.others);
  disc(pen, walker.position.x, walker.position.z, 2.5 * pixel, colours.self);
  circle(pen, walker.position.x, walker.position.z, 6 * pixel, colours.self, pixel);
}
