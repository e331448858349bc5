import { penOf } from "../dom.js";
import type { Point } from "../land.js";

export type Pen = CanvasRenderingContext2D;

export const colours = {
  night: "#0b1517",
  self: "#fff6dc",
  shot: "#ffb070",
  others: "#f58cff",
  bad: "#ff8a7a",
  undiscovered: "#6b7d84",
  unlocked: "#ffc257",
  saved: "#5ff0dc",
};

export function disc(pen: Pen, x: number, y: number, radius: number, fill: string, squash = 1): void {
  pen.fillStyle = fill;
  pen.beginPath();
  pen.ellipse(x, y, radius, radius * squash, 0, 0, 2 * Math.PI);
  pen.fill();
}

export function circle(pen: Pen, x: number, y: number, radius: number, stroke: string, width: number): void {
  pen.strokeStyle = stroke;
  pen.lineWidth = width;
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.stroke();
}

/** Fills a polygon whose corners are given from a point. */
export function polygon(pen: Pen, at: Point, fill: string, corners: readonly (readonly [number, number])[], size = 1): void {
  pen.fillStyle = fill;
  pen.beginPath();
  for (const [x, y] of corners) pen.lineTo(at.x + x * size, at.z + y * size);
  pen.fill();
}

export const diamond = [[0, -1], [0.7, 0], [0, 1], [-0.7, 0]] as const;

/** Writes at a point of the world, in a size that does not depend on the zoom. */
export function label(pen: Pen, at: Point, text: string, fill: string, zoom: number): void {
  pen.save();
  pen.translate(at.x, at.z);
  pen.scale(1 / zoom, 1 / zoom);
  Object.assign(pen, { font: "600 12px system-ui, sans-serif", textAlign: "center", lineJoin: "round", lineWidth: 3, strokeStyle: "#0b1517b0", fillStyle: fill });
  pen.strokeText(text, 0, 0);
  pen.fillText(text, 0, 0);
  pen.restore();
}

const glows = new Map<string, HTMLCanvasElement>();

/** A gradient is slow to draw, so each colour's is drawn once. */
export function glow(pen: Pen, at: Point, radius: number, colour: string): void {
  let image = glows.get(colour);
  if (!image) {
    glows.set(colour, (image = Object.assign(document.createElement("canvas"), { width: 128, height: 128 })));
    const brush = penOf(image);
    const fade = brush.createRadialGradient(64, 64, 0, 64, 64, 64);
    fade.addColorStop(0, `${colour}90`);
    fade.addColorStop(0.4, `${colour}30`);
    fade.addColorStop(1, `${colour}00`);
    brush.fillStyle = fade;
    brush.fillRect(0, 0, 128, 128);
  }
  pen.drawImage(image, at.x - radius, at.z - radius, 2 * radius, 2 * radius);
}
