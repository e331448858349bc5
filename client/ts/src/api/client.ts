import type { DescMessage, Message, MessageInitShape, MessageShape } from "@bufbuild/protobuf";
import type { Impairment } from "./options.js";
import type { Entity, Picture, View } from "./picture.js";

/**
 * A command on its way. It resolves with what the handler replied: undefined if that was nothing,
 * or of a type that is not in `Options.messages`. It rejects with
 *
 * - a `Refusal` if the command had no effect;
 * - a `ClientError` with the code `unknown` if nobody can tell whether it ran;
 * - any other error if it was never sent.
 *
 * A game that does not care may drop it: that is not an unhandled rejection.
 */
export type Call = Promise<Message | undefined>;

/**
 * One player's login. When a node drains or crashes, or the network path dies, it makes a new link
 * by itself: commands and events are neither lost nor repeated.
 */
export interface Client {
  /** The id of the player's character. */
  readonly character: string;
  /** Why the login ended: a `CloseError` or a `ClientError`. It is undefined while the login lasts. */
  readonly err: Error | undefined;
  /** Resolves with `err` once the login has ended and the last callback has run. It never rejects. */
  readonly done: Promise<Error>;

  /**
   * Sends the player's input for one tick, and returns its number. Call it once a tick. It is
   * repeated for a short while if it is lost, and dropped if it would be late.
   *
   * @throws `err` if the login has ended, or a `RangeError` if the input has over 128 bytes.
   */
  input<D extends DescMessage>(schema: D, input: MessageInitShape<D>): number;
  /** Asks the player's character or shard to run a handler. Commands run in order, and at most once. */
  command<D extends DescMessage>(schema: D, command: MessageInitShape<D>): Call;
  /** Sends a command to a gameplay actor, named as `kind/name`. */
  commandTo<D extends DescMessage>(actor: string, schema: D, command: MessageInitShape<D>): Call;
  /**
   * Sends a command that the shard judges against the picture in which the player aimed, such as a
   * shot. It is charged to the rewind budget, by its depth.
   */
  claim<D extends DescMessage>(seen: Picture, schema: D, claim: MessageInitShape<D>): Call;

  /**
   * Returns what to draw: the world a little in the past, moving smoothly between snapshots.
   *
   * @param now A time from `performance.now` or `requestAnimationFrame`. The default is the present.
   */
  picture(now?: number): Picture;
  /** Returns the newest snapshot as it came. */
  latest(): Picture;
  /** Returns the player's entity in the newest snapshot, without the cost of a whole picture. */
  self(): Entity;
  /**
   * Returns a predictor for inputs of one type.
   *
   * @param step Changes `self` as the scene's input handler does in a tick of that many seconds. It
   * is called again and again for the same input, so it must change nothing else.
   */
  newPredictor<D extends DescMessage>(schema: D, step: (self: Entity, input: MessageShape<D>, seconds: number) => void): Predictor<D>;

  /** Returns the newest view. Pictures show the one before until its first snapshot has come. */
  view(): View;
  /** Reads the character's sheet as it is now. */
  sheet<D extends DescMessage>(schema: D): MessageShape<D>;
  /** Returns the waypoints of a scene that are unlocked, and those of them that are saved, in rising order. */
  waypoints(scene: string): { unlocked: number[]; saved: number[] };

  /** Returns the figures of this moment. */
  stats(): Stats;
  /** Starts the counts of `stats` again from zero. */
  resetStats(): void;
  /**
   * Replaces the simulated loss and latency. A part that is left out becomes 0.
   *
   * @throws A `RangeError` if either is out of range.
   */
  impair(impairment: Impairment): void;

  /** Logs the player out, and waits briefly for the node to confirm that. Closing twice is harmless. */
  close(): Promise<void>;
}

/**
 * Shows the effect of the player's inputs a round trip before the server does. It replays those that
 * the shard has yet to apply over the newest snapshot, so the server's word always wins.
 */
export interface Predictor<D extends DescMessage> {
  /** Is {@link Client.input}, and keeps a copy of the input to replay. */
  input(input: MessageInitShape<D>): number;
  /** Returns the player's entity as it will be once the shard has applied every input so far. */
  self(): Entity;
}

/** Describes a client's link. Times are in milliseconds. */
export interface Stats {
  /** Where the link ends, which need not be where the shard runs. */
  readonly node: string;
  /** Smoothed. */
  readonly roundTrip: number;
  /** The mean deviation of the round trip. */
  readonly jitter: number;
  /** The recent share of the client's packets that did not arrive, from 0 to 1. */
  readonly loss: number;
  /** The time since the last packet. A second or more means that the client is resuming. */
  readonly silence: number;
  /** What is left of `rewindCapacity` to pay for claims. */
  readonly rewindBudget: number;
  readonly rewindCapacity: number;

  /** This and the rest are counted since `connect` or `resetStats`. */
  readonly snapshots: number;
  /** The longest wait for a snapshot, the one under way included. */
  readonly longestGap: number;
  /** Whole WebSocket frames, those that simulated loss drops included. */
  readonly bytesDown: number;
  readonly bytesUp: number;
  /** Links made after the first. */
  readonly resumes: number;
  /** Events, replies and other messages that could not be read, most likely because the server is newer. */
  readonly unknownMessages: number;
}
