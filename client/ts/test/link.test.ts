import assert from "node:assert/strict";
import { test } from "node:test";
import { Endpoint } from "../src/link/endpoint.js";
import { seeded, toHex } from "./fixtures.js";

test("messages arrive once and in order through loss, repeats and reordering, across the wrap", () => {
  const random = seeded(7);
  const ends = [new Endpoint(), new Endpoint()];
  const [sent, got] = [[] as string[], [] as string[]];
  let onTheWay: { due: number; to: number; packet: Uint8Array }[] = [];
  for (let tick = 0; tick < 70_000; tick++) {
    const now = tick * 33;
    if (tick % 500 === 0 && tick < 69_000) {
      const message = Uint8Array.from({ length: tick % 20_000 === 0 ? 200_000 : random(3000) }, () => random(256));
      assert.ok(ends[0]?.outbox.add(message, tick % 1000 === 0));
      sent.push(toHex(message));
    }
    ends.forEach((end, from) => {
      do {
        const packet = end.write(now);
        for (let copies = [0, 0, 1, 1, 1, 1, 1, 1, 1, 2][random(10)] ?? 0; packet && copies > 0; copies--) {
          onTheWay.push({ due: now + random(120), to: 1 - from, packet });
        }
      } while (end.due(now));
    });
    for (const { to, packet } of onTheWay.filter(({ due }) => due <= now)) {
      ends[to]?.read(now, packet, { acked: () => undefined, body: () => true, message: (message) => got.push(toHex(message)) });
    }
    onTheWay = onTheWay.filter(({ due }) => due > now);
  }
  assert.deepEqual(got, sent);
  assert.equal(ends[0]?.outbox.queued, 0);
});
