import { clone, create, type DescMessage, type MessageShape } from "@bufbuild/protobuf";
import type { Client, Predictor } from "./api/client.js";
import type { Entity } from "./api/picture.js";
import { maxPredicted } from "./limits.js";
import type { Timeline } from "./timeline.js";

export function newPredictor<D extends DescMessage>(
  client: Pick<Client, "input">,
  shown: () => Timeline,
  schema: D,
  step: (self: Entity, input: MessageShape<D>, seconds: number) => void,
): Predictor<D> {
  let unapplied: { number: number; input: MessageShape<D> }[] = [];
  return {
    input(init) {
      const number = client.input(schema, init);
      if (unapplied.push({ number, input: clone(schema, create(schema, init)) }) > maxPredicted) unapplied.shift();
      return number;
    },
    self() {
      const timeline = shown();
      const applied = Math.max(timeline.newest.lastInput, timeline.stage.earlierInputs);
      unapplied = unapplied.filter(({ number }) => number > applied);
      const self = timeline.self();
      for (const { input } of unapplied) step(self, input, 1 / timeline.stage.view.tickRate);
      return self;
    },
  };
}
