import type { Controls, Spot } from "../controls.js";
import { fitted } from "../dom.js";
import type { Game } from "../game.js";
import { LookSchema } from "../gen/frontier_pb.js";
import { type Point, wilds, wildsSide } from "../land.js";
import { drawName, drawPlayer, drawStones, type Figure } from "./figures.js";
import { circle, colours, disc, type Pen } from "./shapes.js";
import { type Bounds, drawTerrain } from "./terrain.js";

/** Units from corner to corner. Half of it is within the wilds' view radius, so nobody pops into sight. */
const diagonal = 64;
/** Pixels a unit on a small screen, below which a player is too small to tap. */
const minZoom = 17;
const stickRadius = 44;

/** Draws the world around the player. */
export class Screen {
  private centre: Point = { x: wildsSide / 2, z: wildsSide / 2 };
  private zoom = minZoom;
  /** When the scenery was last drawn without a game. It holds still, so once in a while is enough. */
  private idleAt = -Infinity;

  constructor(private readonly canvas: HTMLCanvasElement) {}

  pointAt({ x, y }: Spot): Point {
    const { centre, zoom, canvas } = this;
    return { x: centre.x + (x - canvas.clientWidth / 2) / zoom, z: centre.z + (y - canvas.clientHeight / 2) / zoom };
  }

  draw(now: number, game: Game | undefined, stick: Controls["stick"]): void {
    if (!game && now - this.idleAt < 500) return;
    this.idleAt = game ? -Infinity : now;
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const pen = fitted(this.canvas);
    this.zoom = Math.max(minZoom, Math.hypot(width, height) / diagonal);
    this.centre = game?.walker.position ?? this.centre;
    const [near, far] = [this.pointAt({ x: 0, y: 0 }), this.pointAt({ x: width, y: height })];
    const seen = { left: near.x, top: near.z, right: far.x, bottom: far.z };

    pen.fillStyle = colours.night;
    pen.fillRect(0, 0, width, height);
    pen.save();
    pen.scale(this.zoom, this.zoom);
    pen.translate(-seen.left, -seen.top);
    const scene = game?.picture.view.scene ?? wilds;
    drawTerrain(pen, scene, seen);
    if (scene === wilds) drawStones(pen, now, game?.stones ?? new Map(), seen);
    if (game) {
      const figures = figuresOf(game, seen);
      for (const figure of figures) drawPlayer(pen, figure);
      for (const figure of figures) drawName(pen, figure, this.zoom);
      game.effects.draw(pen, now, this.zoom);
    }
    pen.restore();
    if (game && stick) drawStick(pen, stick.from, stick.to);
  }
}

/** Others are drawn where they were a moment ago, and the player, on top, where it is about to be. */
function figuresOf({ picture, walker }: Game, seen: Bounds): Figure[] {
  const margin = 4;
  const others = picture.entities
    .filter(({ id }) => id !== picture.view.entity)
    .filter(({ pos }) => pos.x > seen.left - margin && pos.x < seen.right + margin && pos.z > seen.top - margin && pos.z < seen.bottom + margin)
    .map((entity) => ({ at: entity.pos, heading: entity.yaw, look: entity.look(LookSchema), isSelf: false }));
  return [...others, { at: walker.position, heading: walker.heading, look: picture.self().look(LookSchema), isSelf: true }];
}

function drawStick(pen: Pen, from: Spot, to: Spot): void {
  const share = Math.min(1, stickRadius / Math.hypot(to.x - from.x, to.y - from.y));
  circle(pen, from.x, from.y, stickRadius, "#ffffff50", 2);
  disc(pen, from.x + (to.x - from.x) * share, from.y + (to.y - from.y) * share, stickRadius / 2, "#ffffff50");
}
