import type { Point } from "../land.js";
import { circle, label, type Pen } from "./shapes.js";

/** A hidden tab draws nothing, so without a bound they would pile up. */
const maxEffects = 128;

interface Effect {
  readonly born: number;
  readonly lasts: number;
  /** @param age From 0 to 1. */
  draw(pen: Pen, age: number, zoom: number): void;
}

/** Things that show for a moment, and fade. */
export class Effects {
  private effects: Effect[] = [];

  tracer(from: Point, to: Point, colour: string): void {
    this.add(280, (pen, age) => {
      Object.assign(pen, { strokeStyle: colour, lineWidth: 0.16 * (1 - age) + 0.02, lineCap: "round" });
      pen.beginPath();
      pen.moveTo(from.x + (to.x - from.x) * age * age, from.z + (to.z - from.z) * age * age);
      pen.lineTo(to.x, to.z);
      pen.stroke();
    });
  }

  ring(at: Point, colour: string, radius: number): void {
    this.add(600, (pen, age) => circle(pen, at.x, at.z, radius * Math.sqrt(age), colour, 0.18));
  }

  caption(at: Point, text: string, colour: string): void {
    this.add(1800, (pen, age, zoom) => label(pen, { x: at.x, z: at.z - 2.2 - age }, text, colour, zoom));
  }

  draw(pen: Pen, now: number, zoom: number): void {
    this.effects = this.effects.filter(({ born, lasts }) => now < born + lasts);
    for (const effect of this.effects) {
      const age = Math.max(0, now - effect.born) / effect.lasts;
      pen.globalAlpha = 1 - age * age;
      effect.draw(pen, age, zoom);
    }
    pen.globalAlpha = 1;
  }

  private add(lasts: number, draw: Effect["draw"]): void {
    if (this.effects.push({ born: performance.now(), lasts, draw }) > maxEffects) this.effects.shift();
  }
}
