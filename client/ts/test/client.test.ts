import assert from "node:assert/strict";
import { test } from "node:test";
import { create } from "@bufbuild/protobuf";
import { WaypointPageSchema } from "../src/gen/waystone/v1/client_pb.js";
import { connect } from "../src/index.js";
import { Timeline } from "../src/timeline.js";
import { Waypoints } from "../src/waypoints.js";

const urls = ["http://game.test"];
const answering = (status: number, body: string) => ({ fetch: () => Promise.resolve(new Response(body, { status })) });

test("waypoints 0, 63, 64 and 1023 survive, and each is told once", () => {
  const pages = [[0, (1n << 63n) | 1n], [1, 1n], [15, 1n << 63n]] as const;
  const [waypoints, told] = [new Waypoints(), [] as number[]];
  for (let repeat = 0; repeat < 2; repeat++) {
    waypoints.merge(
      pages.map(([index, bits]) => create(WaypointPageSchema, { scene: "wilds", index, unlocked: bits, saved: bits })),
      (_, waypoint, saved) => saved && told.push(waypoint),
    );
  }
  assert.deepEqual(told, [0, 63, 64, 1023]);
  assert.deepEqual(waypoints.list("wilds"), { unlocked: told, saved: told });
});

test("a failure to connect names its cause", async () => {
  const down = { fetch: () => Promise.reject(new Error("connection refused")) };
  await assert.rejects(connect({ urls, guest: "ada", network: down }), { code: "unreachable", message: /game\.test: connection refused/ });
  await assert.rejects(connect({ urls, guest: "ada", network: answering(400, '{"code":"bad_name","error":"no"}') }), { code: "bad_name", reason: "no" });
  await assert.rejects(connect({ urls, guest: "ada", network: answering(404, "<html>") }), /not a node's/);
  await assert.rejects(connect({ urls: ["game.test"], guest: "ada" }), /is not a node's URL/);
  await assert.rejects(connect({ urls }), /set one of the options guest and token/);
  await assert.rejects(connect({ urls, guest: "ada", loss: 1 }), RangeError);
});

test("a busy node is tried until the caller gives up", async () => {
  const giveUp = new AbortController();
  let tries = 0;
  const fetch = () => {
    if (++tries === 3) giveUp.abort();
    return answering(503, '{"code":"node_unavailable","error":"full"}').fetch();
  };
  await assert.rejects(connect({ urls, guest: "ada", signal: giveUp.signal, network: { fetch } }), /gave up connecting: .*full/);
  assert.equal(tries, 3);
});

test("a picture moves evenly between snapshots, and catches up after a minute without one", () => {
  const view = { shard: "wilds/1", scene: "wilds", node: "a", entity: 1, tickRate: 10, viewRadius: 0 };
  const at = (tick: number) => ({
    tick, lastInput: 0, cosmetics: [], late: false,
    entities: [{ id: 1, tick, pos: [tick, 0, 0], vel: [16, 0, 0], yaw: 0, pitch: 0, teleports: 0, lookType: 0, look: new Uint8Array() } as const],
  });
  const timeline = new Timeline({ view, quantum: 1, delay: 200, earlierInputs: 0 }, 0, at(0));
  for (const tick of [1, 2, 4, 5]) timeline.add(tick * 100, at(tick));
  assert.deepEqual([500, 525, 550].map((now) => timeline.picture(now).self().pos.x.toFixed(2)), ["3.00", "3.25", "3.50"]);

  for (let tick = 605; tick <= 610; tick++) timeline.add(tick * 100, at(tick));
  assert.equal(timeline.picture(61_000).self().pos.x.toFixed(0), "608");
});
