import type { Discovery } from "../game.js";
import type { Look } from "../gen/frontier_pb.js";
import { along, bodyRadius, clamp, perRow, type Point, reach, spacing, waypoint } from "../land.js";
import { circle, colours, diamond, disc, glow, label, type Pen, polygon } from "./shapes.js";
import type { Bounds } from "./terrain.js";

export function drawStones(pen: Pen, now: number, stones: ReadonlyMap<number, Discovery>, seen: Bounds): void {
  const cells = (at: number) => clamp(Math.floor(at / spacing), 0, perRow - 1);
  for (let row = cells(seen.top); row <= cells(seen.bottom); row++) {
    for (let column = cells(seen.left); column <= cells(seen.right); column++) {
      const index = row * perRow + column;
      drawStone(pen, waypoint(index), stones.get(index), Math.sin(now / 500 + index));
    }
  }
}

/** The three states differ in shape too: no rune, a hollow one, and a whole one. */
function drawStone(pen: Pen, at: Point, state: Discovery | undefined, pulse: number): void {
  if (state) glow(pen, { x: at.x, z: at.z - 0.6 }, 3.6 + 0.3 * pulse, colours[state]);
  circle(pen, at.x, at.z, reach, state ? `${colours[state]}48` : "#ffffff0e", 0.07);
  disc(pen, at.x + 0.15, at.z + 0.25, 0.85, "#00000040", 0.4);
  polygon(pen, at, state ? "#a9bcc4" : "#66777c", [[-0.55, 0.3], [-0.4, -1.3], [0, -1.8], [0.4, -1.3], [0.55, 0.3]]);
  polygon(pen, at, state ? "#6c838f" : "#47575d", [[0, 0.4], [0, -1.8], [0.4, -1.3], [0.55, 0.3]]);
  if (!state) return;
  const rune = { x: at.x, z: at.z - 0.65 };
  polygon(pen, rune, "#12302f", diamond, 0.54);
  polygon(pen, rune, colours[state], diamond, 0.42);
  if (state === "unlocked") polygon(pen, rune, "#12302f", diamond, 0.2);
}

export interface Figure {
  readonly at: Point;
  readonly heading: number;
  readonly look: Look | undefined;
  readonly isSelf: boolean;
}

function colourOf(name: string): string {
  let hue = 0;
  for (let i = 0; i < name.length; i++) hue = (hue * 31 + name.charCodeAt(i) * 47) % 360;
  return `hsl(${hue} 75% 68%)`;
}

export function drawPlayer(pen: Pen, { at, heading, look, isSelf }: Figure): void {
  const colour = isSelf ? colours.self : colourOf(look?.name ?? "");
  if (isSelf) glow(pen, at, 2.6, colours.self);
  disc(pen, at.x + 0.1, at.z + 0.35, bodyRadius * 1.1, "#00000048", 0.55);
  const corners = [[0, 1.1], [0.6, 0.62], [-0.6, 0.62]] as const;
  polygon(pen, at, colour, corners.map(([turn, length]) => [Math.cos(heading + turn) * length, Math.sin(heading + turn) * length]));
  disc(pen, at.x, at.z, bodyRadius, colour);
  circle(pen, at.x, at.z, bodyRadius, colours.night, 0.1);
  for (const turn of [-0.6, 0.6]) {
    const eye = along(at, heading + turn, 0.32);
    disc(pen, eye.x, eye.z, 0.09, colours.night);
  }
  if (look && look.health < 100) {
    pen.fillStyle = colours.night;
    pen.fillRect(at.x - 0.8, at.z + 0.95, 1.6, 0.22);
    pen.fillStyle = look.health > 30 ? "#8fdc7a" : colours.bad;
    pen.fillRect(at.x - 0.8, at.z + 0.95, (1.6 * look.health) / 100, 0.22);
  }
}

export function drawName(pen: Pen, { at, look, isSelf }: Figure, zoom: number): void {
  if (look) label(pen, { x: at.x, z: at.z - 1.2 }, look.name, isSelf ? colours.self : "#d5e3df", zoom);
}
