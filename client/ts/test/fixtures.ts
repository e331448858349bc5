import { readFileSync } from "node:fs";

export const fromHex = (hex = ""): Uint8Array => Uint8Array.from(Buffer.from(hex, "hex"));
export const toHex = (bytes: Uint8Array): string => Buffer.from(bytes).toString("hex");

const read = (path: string) => readFileSync(new URL(`../../../${path}`, import.meta.url), "utf8");

export const link = JSON.parse(read("testdata/golden/link.json")) as {
  version: number;
  packets: { name: string; hex: string; seq?: number; ack?: { latest: number; bits: number; delay: number }; chunk?: { offset: number; data: string }; unreliable?: string }[];
  malformed: { name: string; hex: string }[];
  reassembly: { name: string; hex: string; messages?: string[]; ack: { latest: number; bits: number } }[];
};

export const snapshots = JSON.parse(read("testdata/golden/snapshots.json")) as {
  snapshots: { name: string; view: number; steps: { about: string; body: string }[] }[];
  inputs: { about: string; body: string; malformed?: boolean; view?: number; first?: number; inputs?: string[] }[];
};

export const ackVectors = read("ack/testdata/ack.jsonl")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line) as { latest: number; received: number[]; bits: number; acked: number[]; not_acked: number[] });

/** Returns whole numbers below a bound, the same ones for the same seed. */
export function seeded(seed: number): (below: number) => number {
  return (below) => {
    seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0;
    return Math.floor((seed / 2 ** 32) * below);
  };
}
