import assert from "node:assert/strict";
import { test } from "node:test";
import { type AckHeader, confirms, withReceived } from "../src/link/ack.js";
import { Endpoint } from "../src/link/endpoint.js";
import { protocolVersion } from "../src/link/limits.js";
import { encodePacket, parsePacket } from "../src/link/packet.js";
import { type Decoded, Decoder } from "../src/snapshot/decoder.js";
import { Inputs } from "../src/snapshot/inputs.js";
import { ackVectors, fromHex, link, snapshots, toHex } from "./fixtures.js";

test("ack headers match the vectors", () => {
  assert.ok(ackVectors.length > 0);
  for (const { latest, received, bits, acked, not_acked } of ackVectors) {
    const header = received.reduce<AckHeader>(withReceived, { latest, bits: 0 });
    assert.deepEqual(header, { latest, bits });
    assert.deepEqual([...acked, ...not_acked].filter((seq) => confirms(header, seq)), acked);
  }
});

test("golden packets are read and written", () => {
  assert.equal(link.version, protocolVersion);
  for (const { name, hex, chunk, unreliable, ...header } of link.packets) {
    const packet = { ...header, ...(chunk && { chunk: { offset: chunk.offset, data: fromHex(chunk.data) } }), body: fromHex(unreliable) };
    assert.deepEqual(parsePacket(fromHex(hex)), packet, name);
    assert.equal(toHex(encodePacket(packet)), hex, name);
  }
  for (const { name, hex } of link.malformed) assert.equal(parsePacket(fromHex(hex)), undefined, name);
});

test("golden chunks become messages", () => {
  const endpoint = new Endpoint();
  for (const { name, hex, messages = [], ack } of link.reassembly) {
    const got: string[] = [];
    endpoint.read(0, fromHex(hex), { acked: () => undefined, body: () => true, message: (message) => got.push(toHex(message)) });
    assert.deepEqual(got, messages, name);
    assert.deepEqual(parsePacket(endpoint.write(0) ?? fromHex())?.ack, { ...ack, delay: 0 }, name);
  }
});

/** Writes what was decoded as the golden file does, which leaves out what is empty. */
function asGolden(decoded: Decoded): object {
  if (typeof decoded === "string") return { result: decoded === "noBaseline" ? "no_baseline" : decoded };
  const entities = (decoded.late ? [] : decoded.entities).map(({ lookType, look, ...rest }) => ({ ...rest, look_type: lookType, look: toHex(look) }));
  const cosmetics = decoded.cosmetics.map(({ type, payload }) => ({ type, payload: toHex(payload) }));
  const fields = { result: decoded.late ? "late" : "shown", tick: decoded.tick, last_input: decoded.lastInput, entities, cosmetics };
  return Object.fromEntries(Object.entries(JSON.parse(JSON.stringify(fields)) as object).filter(([, value]) => value !== 0 && String(value) !== ""));
}

test("golden snapshots decode", () => {
  for (const { name, view, steps } of snapshots.snapshots) {
    const decoder = new Decoder(view);
    for (const { about, body, ...want } of steps) assert.deepEqual(asGolden(decoder.decode(fromHex(body))), want, `${name}: ${about}`);
  }
});

test("golden inputs are written", () => {
  for (const { about, body, view = 0, first = 1, inputs = [] } of snapshots.inputs.filter(({ malformed }) => !malformed)) {
    const queue = new Inputs(first - 1);
    for (const input of inputs) queue.push(fromHex(input));
    assert.equal(toHex(queue.encode(view, 1000)), body, about);
  }
});
