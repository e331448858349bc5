import type { Client, Predictor } from "@waystone/client";
import { MoveSchema } from "./gen/frontier_pb.js";
import { distance, type Point, sideOf, walk } from "./land.js";

/** After a stall, inputs for more ticks than this would only queue up at the shard. */
const maxCatchUp = 5;
/** A correction of more units than this is a jump, and is not smoothed. */
const maxCorrection = 3;
/** Milliseconds in which a correction shrinks to about a third. */
const correctionTime = 100;

/** Sends one input a tick, and says where to draw the player between ticks. */
export class Walker {
  heading = 0;
  private readonly predictor: Predictor<typeof MoveSchema>;
  /** The predicted place after the last input, and before it. */
  private to: Point;
  private from: Point;
  /** What is left to smooth away of the server's corrections. */
  private error: Point = { x: 0, z: 0 };
  /** Ticks since the last input. */
  private owed = 0;

  constructor(private readonly client: Client) {
    this.from = this.to = client.self().pos;
    this.predictor = client.newPredictor(MoveSchema, (self, move, seconds) => {
      Object.assign(self.pos, walk(self.pos, move, seconds, sideOf(client.view().scene)));
    });
  }

  get position(): Point {
    const { from, to, error, owed } = this;
    return { x: from.x + (to.x - from.x) * owed + error.x, z: from.z + (to.z - from.z) * owed + error.z };
  }

  advance(milliseconds: number, heading: number | undefined): void {
    this.correct(this.predictor.self().pos, Math.exp(-milliseconds / correctionTime));
    // The message holds 32 bits, and the prediction must walk as the server will.
    this.heading = Math.fround(heading ?? this.heading);
    this.owed = Math.min(this.owed + (milliseconds * this.client.view().tickRate) / 1000, maxCatchUp);
    for (; this.owed >= 1; this.owed--) {
      this.predictor.input({ heading: this.heading, walking: heading !== undefined });
      this.from = this.to;
      this.to = this.predictor.self().pos;
    }
  }

  private correct(predicted: Point, decay: number): void {
    const [x, z] = [predicted.x - this.to.x, predicted.z - this.to.z];
    const jumped = distance(predicted, this.to) > maxCorrection;
    this.error = jumped ? { x: 0, z: 0 } : { x: (this.error.x - x) * decay, z: (this.error.z - z) * decay };
    this.from = { x: this.from.x + x, z: this.from.z + z };
    this.to = predicted;
  }
}
