// FUZZ_ROUNDS and FUZZ_SEED search further.
import assert from "node:assert/strict";
import { test } from "node:test";
import { readAnswer } from "../src/handshake.js";
import { Endpoint } from "../src/link/endpoint.js";
import { maxMessage } from "../src/link/limits.js";
import { Decoder } from "../src/snapshot/decoder.js";
import { maxLook, maxPosition, maxRows } from "../src/snapshot/limits.js";
import { fromHex, link, seeded, snapshots, toHex } from "./fixtures.js";

const rounds = Number(process.env.FUZZ_ROUNDS ?? 2000);
const random = seeded(Number(process.env.FUZZ_SEED ?? 1));

/** Flips, replaces, adds or cuts off a few bytes, or none. */
function mutate(hex: string): Uint8Array {
  const bytes = [...fromHex(hex)];
  for (let changes = random(3); changes > 0; changes--) {
    const at = random(bytes.length + 1);
    const kind = random(8);
    if (kind < 4) bytes[at] = (bytes[at] ?? 0) ^ (1 << random(8));
    else if (kind < 7) bytes.splice(at, random(2), ...Array.from({ length: 1 + random(6) }, () => [0, 0xff, random(256)][kind - 4] ?? 0));
    else bytes.length = at;
  }
  return Uint8Array.from(bytes);
}

test("no snapshot throws, or shows what is out of bounds", () => {
  const outcomes = new Set<string>();
  for (let round = 0; round < rounds; round++) {
    for (const { view, steps } of snapshots.snapshots) {
      const decoder = new Decoder(view);
      for (const body of steps.map((step) => mutate(step.body))) {
        const decoded = decoder.decode(body);
        outcomes.add(typeof decoded === "string" ? decoded : "shown");
        if (typeof decoded === "string") continue;
        const { entities } = decoded;
        const sound = entities.every(
          ({ id, pos, look }, i) => id > (entities[i - 1]?.id ?? -1) && look.length <= maxLook && pos.every((n) => Number.isInteger(n) && Math.abs(n) <= maxPosition),
        );
        assert.ok(sound && entities.length <= maxRows, toHex(body));
      }
    }
  }
  assert.equal(outcomes.size, 4);
});

test("no packet or answer throws, or makes a message that is too large", () => {
  let messages = 0;
  for (let round = 0; round < rounds; round++) {
    const endpoint = new Endpoint();
    for (const { hex } of [...link.reassembly, ...link.packets, ...link.malformed]) {
      readAnswer(mutate(hex));
      endpoint.write(round);
      endpoint.read(round, mutate(hex), {
        acked: () => undefined,
        body: () => true,
        message(message) {
          messages++;
          assert.ok(message.length <= maxMessage);
        },
      });
    }
  }
  assert.ok(messages > 0);
});
