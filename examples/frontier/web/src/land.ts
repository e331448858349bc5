// The rules of the ground, as the server has them in ../../land/land.go.

export interface Point {
  readonly x: number;
  readonly z: number;
}

export const wilds = "wilds";
export const arena = "arena";
export const market = "market/square";

export const wildsSide = 320;
export const arenaSide = 100;
/** Units a second. */
export const speed = 5;
/** How near a waypoint must be to unlock it. */
export const reach = 3;
export const range = 60;
export const bodyRadius = 0.6;

export const spacing = 10;
export const perRow = wildsSide / spacing;

export function sideOf(scene: string): number {
  return scene === arena ? arenaSide : wildsSide;
}

export function clamp(value: number, low: number, high: number): number {
  return Math.min(Math.max(value, low), high);
}

export function distance(a: Point, b: Point): number {
  return Math.hypot(a.x - b.x, a.z - b.z);
}

export function heading(from: Point, to: Point): number {
  return Math.atan2(to.z - from.z, to.x - from.x);
}

export function along(from: Point, angle: number, length: number): Point {
  return { x: from.x + Math.cos(angle) * length, z: from.z + Math.sin(angle) * length };
}

export function walk(from: Point, move: { heading: number; walking: boolean }, seconds: number, side: number): Point {
  const to = along(from, move.heading, move.walking ? speed * seconds : 0);
  return { x: clamp(to.x, 0, side), z: clamp(to.z, 0, side) };
}

export function waypoint(index: number): Point {
  return { x: ((index % perRow) + 0.5) * spacing, z: (Math.floor(index / perRow) + 0.5) * spacing };
}

/** How far a shot goes before it meets a body. */
export function shotLength(from: Point, angle: number, bodies: readonly Point[]): number {
  return bodies.reduce((nearest, body) => {
    const [away, off] = [distance(from, body), heading(from, body) - angle];
    const ahead = away * Math.cos(off);
    return ahead > 0 && Math.abs(away * Math.sin(off)) < bodyRadius ? Math.min(nearest, ahead) : nearest;
  }, range);
}
