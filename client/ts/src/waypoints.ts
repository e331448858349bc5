import type { WaypointPage } from "./gen/waystone/v1/client_pb.js";
import { maxPages, maxScenes } from "./limits.js";

/** Is told of each bit that a page sets for the first time. */
export type WaypointNews = (scene: string, waypoint: number, saved: boolean) => void;

/** What a character has discovered. A scene's mask is one bigint, because a number holds only 53 bits. */
export class Waypoints {
  private readonly masks = new Map<string, { unlocked: bigint; saved: bigint }>();

  /** Adds the pages that changed. It ignores those past a bound. */
  merge(pages: readonly WaypointPage[], tell?: WaypointNews): void {
    for (const page of pages) {
      const was = this.masks.get(page.scene);
      if (page.index >= maxPages || (!was && this.masks.size >= maxScenes)) continue;
      const { unlocked, saved } = was ?? { unlocked: 0n, saved: 0n };
      const shift = BigInt(page.index * 64);
      const now = { unlocked: unlocked | ((page.unlocked | page.saved) << shift), saved: saved | (page.saved << shift) };
      this.masks.set(page.scene, now);
      for (const waypoint of setBits(now.unlocked ^ unlocked)) tell?.(page.scene, waypoint, false);
      for (const waypoint of setBits(now.saved ^ saved)) tell?.(page.scene, waypoint, true);
    }
  }

  /** Takes all the pages of a character. An unsaved bit that they lack was lost in a crash; a saved one is never taken back. */
  replace(pages: readonly WaypointPage[], tell?: WaypointNews): void {
    this.merge(pages, tell);
    for (const mask of this.masks.values()) mask.unlocked = mask.saved;
    this.merge(pages);
  }

  list(scene: string): { unlocked: number[]; saved: number[] } {
    const mask = this.masks.get(scene);
    return { unlocked: setBits(mask?.unlocked ?? 0n), saved: setBits(mask?.saved ?? 0n) };
  }

  unlockedByScene(): Map<string, number[]> {
    return new Map([...this.masks].filter(([, mask]) => mask.unlocked > 0n).map(([scene, mask]) => [scene, setBits(mask.unlocked)]));
  }
}

function setBits(mask: bigint): number[] {
  const digits = mask.toString(2);
  const bits = [];
  for (let bit = 0; bit < digits.length; bit++) if (digits[digits.length - 1 - bit] === "1") bits.push(bit);
  return bits;
}
