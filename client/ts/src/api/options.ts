import type { DescFile, DescMessage, Message, MessageShape, Registry } from "@bufbuild/protobuf";
import type { Client } from "./client.js";
import type { View } from "./picture.js";

/** A simulated bad network. Each part applies in both directions, to all packets after the handshake. */
export interface Impairment {
  /** The share of packets to lose, from 0 to below 1. */
  readonly loss?: number;
  /** Milliseconds to hold each packet, up to 2,000. */
  readonly latency?: number;
}

/**
 * Where and as whom to log in, and what to call when something happens.
 *
 * Callbacks run in the order of their causes, and may call any method of the client. All but
 * `onSpawn` run after `connect` has resolved. One that throws is reported as an uncaught error,
 * and does not disturb the client.
 */
export interface Options extends Impairment {
  /** The HTTP addresses of nodes, or of a balancer before them, tried in order. */
  readonly urls: readonly string[];
  /** The name to play under, where the game takes guests. Set it or `token`. */
  readonly guest?: string;
  /** Proves the player's account. */
  readonly token?: string;
  /** Names one of that account's characters. */
  readonly character?: string;
  /** The types of the game's events and replies. A file brings the files that it imports. */
  readonly messages?: readonly (DescFile | DescMessage | Registry)[];
  /**
   * Milliseconds for which {@link Client.picture} stays behind the newest snapshot, at most 1,000.
   * The default is 100, or two ticks if that is longer.
   */
  readonly interpolationDelay?: number;
  /** Gives up connecting. It has no effect once `connect` has resolved. */
  readonly signal?: AbortSignal;
  /** Replaces the platform's network, as in a test. */
  readonly network?: Network;

  /** The first callback. It runs once, before `connect` resolves. */
  readonly onSpawn?: (spawn: Spawn) => void;
  /** A waypoint has been discovered. If a server crashes before that is saved, it can be lost, and discovered again. */
  readonly onUnlocked?: (scene: string, waypoint: number) => void;
  /** The database has committed a waypoint. Each is told once. */
  readonly onSaved?: (scene: string, waypoint: number) => void;
  /** Gets each event whose type is in `messages`, cosmetic ones too. Tell them apart with `isMessage`. */
  readonly onEvent?: (event: Message) => void;
  /** Gets each view, the first included. */
  readonly onView?: (view: View) => void;
  /** {@link Client.latest} has changed. */
  readonly onSnapshot?: () => void;
}

/** What a character has as it enters the game. */
export interface Spawn {
  /** The client that `connect` is about to resolve with. */
  readonly client: Client;
  readonly character: string;
  /** The unlocked waypoints by scene, in rising order. */
  readonly waypoints: ReadonlyMap<string, readonly number[]>;
  /** Reads the character's sheet as it was at the spawn. */
  sheet<D extends DescMessage>(schema: D): MessageShape<D>;
}

/** All that a client needs of the outside world. A part that is left out is the platform's own. */
export interface Network {
  readonly fetch?: (url: string, request: RequestInit) => Promise<Response>;
  readonly openSocket?: (url: string) => Socket;
}

/** The part of a WebSocket that a client uses. */
export interface Socket {
  binaryType: string;
  readonly bufferedAmount: number;
  send(data: Uint8Array): void;
  close(): void;
  addEventListener(type: "open" | "error", listener: () => void): void;
  addEventListener(type: "message", listener: (event: { readonly data: unknown }) => void): void;
  addEventListener(type: "close", listener: (event: { readonly code: number; readonly reason: string }) => void): void;
}
