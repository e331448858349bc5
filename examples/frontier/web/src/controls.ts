import { isForGame } from "./dom.js";

/** In CSS pixels. */
export interface Spot {
  readonly x: number;
  readonly y: number;
}

/** By physical key, so that it is the same shape on any layout. */
const directions = new Map([
  ["KeyW", [0, -1]], ["ArrowUp", [0, -1]],
  ["KeyA", [-1, 0]], ["ArrowLeft", [-1, 0]],
  ["KeyS", [0, 1]], ["ArrowDown", [0, 1]],
  ["KeyD", [1, 0]], ["ArrowRight", [1, 0]],
] as [string, [number, number]][]);

/** A finger that moves further than this is a stick, and not a tap. */
const tapSlack = 12;

/** Turns keys, the mouse and fingers into a heading and shots. */
export class Controls {
  /** The finger that is steering. */
  stick: { readonly from: Spot; to: Spot } | undefined;
  /** Where the mouse is. */
  pointer: Spot | undefined;
  private readonly held = new Set<string>();
  private readonly fingers = new Map<number, { readonly from: Spot; to: Spot }>();

  /** @param shoot Gets the spot aimed at, or undefined for straight ahead. */
  constructor(canvas: HTMLCanvasElement, shoot: (at: Spot | undefined) => void) {
    addEventListener("keydown", (event) => {
      if (!isForGame(event)) return;
      if (directions.has(event.code)) {
        this.held.add(event.code);
        event.preventDefault(); // Or an arrow would also move the slider that was touched last.
      } else if (event.code === "Space" && !event.repeat && event.target === document.body) {
        shoot(this.pointer);
      }
    });
    addEventListener("keyup", (event) => this.held.delete(event.code));
    // A key that is released in another window is never reported.
    addEventListener("blur", () => this.held.clear());

    canvas.addEventListener("pointerdown", (event) => {
      const at = { x: event.clientX, y: event.clientY };
      if (event.pointerType !== "mouse") this.fingers.set(event.pointerId, { from: at, to: at });
      else if (event.button === 0) shoot(at);
    });
    canvas.addEventListener("pointermove", (event) => this.move(event));
    for (const type of ["pointerup", "pointercancel"] as const) {
      addEventListener(type, ({ pointerId }) => {
        const finger = this.fingers.get(pointerId);
        this.fingers.delete(pointerId);
        if (finger === this.stick) this.stick = undefined;
        else if (finger && type === "pointerup") shoot(finger.to);
      });
    }
  }

  /** Where the player wants to walk, if anywhere. */
  heading(): number | undefined {
    let [x, y] = this.stick ? [this.stick.to.x - this.stick.from.x, this.stick.to.y - this.stick.from.y] : [0, 0];
    for (const code of this.held) {
      x += directions.get(code)?.[0] ?? 0;
      y += directions.get(code)?.[1] ?? 0;
    }
    return x === 0 && y === 0 ? undefined : Math.atan2(y, x);
  }

  private move(event: PointerEvent): void {
    const at = { x: event.clientX, y: event.clientY };
    const finger = this.fingers.get(event.pointerId);
    if (event.pointerType === "mouse") this.pointer = at;
    if (!finger) return;
    finger.to = at;
    if (Math.hypot(at.x - finger.from.x, at.y - finger.from.y) > tapSlack) this.stick ??= finger;
  }
}
