// eslint-disable-next-line @typescript-eslint/triple-slash-reference -- An ambient module cannot be imported.
/// <reference path="./ws.d.ts" />
import { create, type MessageInitShape, toBinary } from "@bufbuild/protobuf";
import type { Network, Socket } from "./api/options.js";
import { bigEndian, ByteReader, concat } from "./bytes.js";
import { tryDecode } from "./catalog.js";
import { asError, closeFrom } from "./codes.js";
import { CloseError } from "./errors.js";
import { ClosedSchema, HelloSchema } from "./gen/waystone/v1/client_pb.js";
import { protocolVersion } from "./link/limits.js";
import { Deferred, onAbort } from "./waits.js";

/** What gets a client through a handshake. */
export interface Pass {
  readonly ticket: Uint8Array;
  readonly secret: Uint8Array;
}

export type Hello = MessageInitShape<typeof HelloSchema>;

export interface Listener {
  packet(data: Uint8Array): void;
  lost(cause: Error): void;
}

export function versionError(version: number): CloseError {
  return new CloseError("protocol", `the node speaks protocol ${version}, and this client ${protocolVersion}: update the older one`);
}

export function encodeOpening({ ticket, secret }: Pass, hello: Hello): Uint8Array {
  return concat(bigEndian(protocolVersion, 2), bigEndian(ticket.length, 2), ticket, secret, toBinary(HelloSchema, create(HelloSchema, hello)));
}

/** Returns why the node did not accept the link, if it did not. */
export function readAnswer(answer: Uint8Array): Error | undefined {
  const rest = answer.subarray(1);
  if (answer[0] === 0 && rest.length === 0) return undefined;
  if (answer[0] === 2 && rest.length === 2) return versionError(new ByteReader(rest).bigEndian(2));
  const closed = answer[0] === 1 ? tryDecode(ClosedSchema, rest) : undefined;
  return closed ? closeFrom(closed) : new Error("the answer to the handshake is not a node's");
}

async function openSocket(url: string, network: Network | undefined): Promise<Socket> {
  if (network?.openSocket) return network.openSocket(url);
  // Node has a WebSocket of its own only from version 22.
  return "WebSocket" in globalThis ? new WebSocket(url) : new (await import("ws")).WebSocket(url);
}

/**
 * Opens a socket to a node, and shakes hands. `accepted` is called before any packet can be missed,
 * and returns who takes them.
 */
export async function shakeHands<L extends Listener>(
  address: string,
  opening: Uint8Array,
  network: Network | undefined,
  signal: AbortSignal,
  accepted: (socket: Socket) => L,
): Promise<L> {
  const socket = await openSocket(`${address.replace(/^http/, "ws")}/v1/connect`, network);
  const outcome = new Deferred<L>();
  const fail = (cause: Error) => {
    listener = { packet: () => undefined, lost: () => undefined };
    outcome.reject(cause);
    socket.close();
  };
  let listener: Listener = {
    lost: fail,
    packet(answer) {
      const refusal = readAnswer(answer);
      if (refusal) fail(refusal);
      else outcome.resolve((listener = accepted(socket)));
    },
  };

  socket.binaryType = "arraybuffer";
  socket.addEventListener("open", () => socket.send(opening));
  socket.addEventListener("message", ({ data }) => {
    if (typeof data === "string") listener.lost(new Error("the node sent a text message"));
    else listener.packet(new Uint8Array(data as ArrayBuffer));
  });
  socket.addEventListener("error", () => listener.lost(new Error(`the socket to ${address} failed`)));
  socket.addEventListener("close", ({ code, reason }) => listener.lost(new Error(`the socket to ${address} closed: ${code} ${reason}`.trim())));

  const release = onAbort(signal, () => listener.lost(asError(signal.reason)));
  return outcome.promise.finally(release);
}
