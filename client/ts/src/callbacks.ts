import { maxHeldCallbacks } from "./limits.js";

/**
 * Runs the game's callbacks in order, each in a microtask of its own: so none sees a packet half
 * read, and one that throws harms no other. It holds them until it is opened.
 */
export class Callbacks {
  private held: (() => void)[] | undefined = [];

  get overflowed(): boolean {
    return (this.held?.length ?? 0) >= maxHeldCallbacks;
  }

  add<A extends unknown[]>(callback: ((...args: A) => void) | undefined, ...args: A): void {
    if (!callback) return;
    const run = () => callback(...args);
    if (this.held) this.held.push(run);
    else queueMicrotask(run);
  }

  open(): void {
    this.held?.forEach((run) => queueMicrotask(run));
    this.held = undefined;
  }
}
