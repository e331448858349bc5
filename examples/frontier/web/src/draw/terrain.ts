// The ground is only scenery: the server knows none of it, and every page makes up the same.
import { penOf } from "../dom.js";
import { arena, clamp, distance, type Point, reach, sideOf, spacing } from "../land.js";
import { circle, disc, type Pen, polygon } from "./shapes.js";

/** The part of the world that is on the screen. */
export interface Bounds {
  readonly left: number;
  readonly top: number;
  readonly right: number;
  readonly bottom: number;
}

type Shade = readonly [number, number, number];

const wildsShades: readonly Shade[] = [[18, 48, 50], [26, 66, 56], [44, 88, 60], [78, 108, 64], [118, 120, 76]];
const arenaShades: readonly Shade[] = [[52, 38, 44], [72, 50, 48], [94, 66, 54], [110, 80, 60]];
const pixelsPerUnit = 2;
/** Each square of this side has at most one tree, rock or tuft. */
const cell = 2.5;

function random(x: number, z: number, salt: number): number {
  let hash = Math.imul(x, 0x27d4eb2f) ^ Math.imul(z, 0x165667b1) ^ Math.imul(salt, 0x9e3779b9);
  hash = Math.imul(hash ^ (hash >>> 15), 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  return ((hash ^ (hash >>> 16)) >>> 0) / 2 ** 32;
}

function noise(x: number, z: number, size: number): number {
  const [column, row] = [Math.floor(x / size), Math.floor(z / size)];
  const mix = (a: number, b: number, t: number) => a + (b - a) * t * t * (3 - 2 * t);
  const across = (at: number) => mix(random(column, at, size), random(column + 1, at, size), x / size - column);
  return mix(across(row), across(row + 1), z / size - row);
}

/** From 0 in the deepest wood to 1 on the driest heath. */
function height(x: number, z: number): number {
  return clamp(noise(x, z, 37) * 0.75 + noise(x, z, 11) * 0.4 + noise(x, z, 3) * 0.13 - 0.14, 0, 0.999);
}

const grounds = new Map<boolean, HTMLCanvasElement>();

/** The whole of a scene's ground, as a small picture. */
export function groundOf(scene: string): HTMLCanvasElement {
  let ground = grounds.get(scene === arena);
  if (!ground) grounds.set(scene === arena, (ground = paint(sideOf(scene) * pixelsPerUnit, scene === arena ? arenaShades : wildsShades)));
  return ground;
}

function paint(size: number, shades: readonly Shade[]): HTMLCanvasElement {
  const image = new ImageData(size, size);
  image.data.fill(255);
  for (let i = 0; i < size * size; i++) {
    const level = height((i % size) / pixelsPerUnit, Math.floor(i / size) / pixelsPerUnit) * (shades.length - 1);
    const [low, high] = [shades[Math.floor(level)], shades[Math.ceil(level)]];
    low?.forEach((value, channel) => (image.data[4 * i + channel] = value + ((high?.[channel] ?? value) - value) * (level % 1)));
  }
  const canvas = Object.assign(document.createElement("canvas"), { width: size, height: size });
  penOf(canvas).putImageData(image, 0, 0);
  return canvas;
}

export function drawTerrain(pen: Pen, scene: string, seen: Bounds): void {
  const side = sideOf(scene);
  pen.drawImage(groundOf(scene), 0, 0, side, side);
  Object.assign(pen, { strokeStyle: "#ffffff30", lineWidth: 0.2 });
  pen.strokeRect(0, 0, side, side);
  if (scene === arena) for (let radius = 5; radius < side / 2; radius += 10) circle(pen, side / 2, side / 2, radius, "#ffd9a018", 0.3);

  const cells = (at: number) => clamp(Math.floor(at / cell), 0, side / cell - 1);
  for (let row = cells(seen.top - 1); row <= cells(seen.bottom + 3); row++) {
    for (let column = cells(seen.left - 1); column <= cells(seen.right + 1); column++) {
      const at = { x: (column + random(column, row, 1)) * cell, z: (row + random(column, row, 2)) * cell };
      const [kind, size] = [random(column, row, 4), 0.7 + 0.6 * random(column, row, 5)];
      if (kind > 0.94) rock(pen, at, size * 0.45);
      else if (scene !== arena) plant(pen, at, kind, size);
    }
  }
}

function plant(pen: Pen, at: Point, kind: number, size: number): void {
  const clearing = distance({ x: at.x % spacing, z: at.z % spacing }, { x: spacing / 2, z: spacing / 2 }) < reach + 0.6;
  if (!clearing && kind < 0.95 - 1.5 * height(at.x, at.z)) {
    disc(pen, at.x + 0.2, at.z, size * 0.8, "#00000030", 0.4);
    polygon(pen, at, "#2c6650", [[0, -2.3], [0.5, -1.3], [0.3, -1.3], [0.8, -0.2], [0.1, -0.2], [0.1, 0.1], [-0.1, 0.1], [-0.1, -0.2], [-0.8, -0.2], [-0.3, -1.3], [-0.5, -1.3]], size);
    polygon(pen, at, "#17403a", [[0, -2.3], [0.5, -1.3], [0.3, -1.3], [0.8, -0.2], [0.1, -0.2], [0.1, 0.1], [0, 0.1]], size);
  } else if (kind > 0.86) {
    for (const [x, z] of [[0, 0], [0.35, 0.15], [0.1, -0.3]] as const) disc(pen, at.x + x, at.z + z, 0.07, size > 1 ? "#f0dca0b0" : "#d9b8f0b0");
  } else if (kind > 0.55) {
    polygon(pen, at, "#b4dc8c38", [[-0.2, 0], [-0.3, -0.35], [-0.08, -0.1], [0, -0.5], [0.08, -0.1], [0.3, -0.35], [0.2, 0]], size);
  }
}

function rock(pen: Pen, at: Point, size: number): void {
  polygon(pen, at, "#ffffff2c", [[-1, 0.3], [-0.6, -0.5], [0.3, -0.7], [1, -0.1], [0.8, 0.4]], size);
  polygon(pen, at, "#00000030", [[0.3, -0.7], [1, -0.1], [0.8, 0.4], [0, 0.35]], size);
}
