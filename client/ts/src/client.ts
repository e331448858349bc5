import { create, type DescMessage, fromBinary, type MessageInitShape, toBinary } from "@bufbuild/protobuf";
import type { Call, Client, Stats } from "./api/client.js";
import type { Picture } from "./api/picture.js";
import { typeId } from "./catalog.js";
import { asError } from "./codes.js";
import { Counters } from "./counters.js";
import { Refusal } from "./errors.js";
import { ClaimSchema, type Command, CommandSchema } from "./gen/waystone/v1/client_pb.js";
import { maxPayload, maxTarget } from "./limits.js";
import type { Line } from "./line.js";
import { Moment, Onlooker } from "./moment.js";
import { newPredictor } from "./predictor.js";
import type { Session } from "./session.js";
import { checkImpairment } from "./settings.js";
import { maxInput } from "./snapshot/limits.js";
import { Deferred } from "./waits.js";

/** Returns the game's handle on a login that has spawned. */
export function newClient(session: Session): Client {
  const shown = () => spawned(session.views.shown);
  const [drawn, newest] = [new Onlooker(), new Onlooker()];
  const client: Client = {
    character: session.character,
    done: session.ended.promise,
    get err() {
      return session.err;
    },

    input(schema, input) {
      session.hungUp.signal.throwIfAborted();
      const bytes = toBinary(schema, create(schema, input));
      if (bytes.length > maxInput) throw new RangeError(`${schema.typeName} has ${bytes.length} bytes: an input takes at most ${maxInput}`);
      const number = session.inputs.push(bytes);
      lineOf(session).write();
      return number;
    },
    command: (schema, command) => submit(session, () => pack(schema, command)),
    commandTo: (actor, schema, command) => submit(session, () => ({ ...pack(schema, command), target: checkActor(actor) })),
    claim: (seen, schema, claim) => submit(session, () => ({ ...pack(schema, claim), claim: claimOn(session, seen) })),

    picture: (now = performance.now()) => drawn.compare(shown().picture(checkTime(now))),
    latest: () => newest.compare(shown().latest()),
    self: () => shown().self(),
    newPredictor: (schema, step) => newPredictor(client, shown, schema, step),

    view: () => spawned(session.views.newest).view,
    sheet: (schema) => fromBinary(schema, session.deliveries.sheet),
    waypoints: (scene) => session.deliveries.waypoints.list(scene),

    stats: () => statsOf(session),
    resetStats() {
      session.counters = new Counters(performance.now());
    },
    impair(impairment) {
      session.impairment = checkImpairment(impairment);
    },

    async close() {
      session.leave();
      await client.done;
    },
  };
  return client;
}

function spawned<T>(part: T | undefined): T {
  if (part === undefined) throw new Error("the player has not spawned");
  return part;
}

function lineOf(session: Session): Line {
  return spawned(session.resumer).line;
}

/** The clock never goes back, so one time from another origin would spoil it for the whole view. */
function checkTime(now: number): number {
  if (!(now < performance.now() + 60_000)) throw new RangeError(`${now} is not a time of this program: use performance.now(), not Date.now()`);
  return now;
}

function submit(session: Session, build: () => Command): Call {
  try {
    session.hungUp.signal.throwIfAborted();
    const call = session.pending.add({ ...build(), visit: session.views.visit });
    session.service();
    return call;
  } catch (error) {
    const failed = new Deferred<undefined>();
    failed.reject(asError(error));
    return failed.promise;
  }
}

function pack<D extends DescMessage>(schema: D, message: MessageInitShape<D>): Command {
  let payload;
  try {
    payload = toBinary(schema, create(schema, message));
  } catch (error) {
    throw new Refusal("invalid", asError(error).message);
  }
  if (payload.length > maxPayload) throw new Refusal("invalid", `${schema.typeName} has ${payload.length} bytes: send at most ${maxPayload}`);
  return create(CommandSchema, { type: typeId(schema), payload });
}

function checkActor(actor: string): string {
  if (typeof actor === "string" && actor !== "" && new TextEncoder().encode(actor).length <= maxTarget) return actor;
  throw new Refusal("invalid", `${JSON.stringify(actor).slice(0, 40)} is not an actor: use kind/name, in at most ${maxTarget} bytes`);
}

function claimOn(session: Session, seen: Picture): NonNullable<Command["claim"]> {
  if (!(seen instanceof Moment)) throw new Refusal("invalid", "a claim needs the picture that the player saw, from picture() or latest()");
  const { view } = lineOf(session);
  if (!view || seen.stage !== session.views.newest) throw new Refusal("moved", "the picture is of a view that the player has left");
  return create(ClaimSchema, { view: view.number, tick: seen.tick, delayMs: Math.round(seen.delay) });
}

function statsOf(session: Session): Stats {
  const now = performance.now();
  const line = lineOf(session);
  const { roundTrip, jitter, loss } = line.endpoint.flight;
  const { snapshots, bytesDown, bytesUp, resumes, unknownMessages } = session.counters;
  const { remaining = 0, capacity = 0, refillPerSecond = 0 } = session.budget.report ?? {};
  return {
    node: line.node ?? "",
    roundTrip,
    jitter,
    loss,
    silence: line.silence(),
    rewindBudget: Math.min(capacity, remaining + (refillPerSecond * (now - session.budget.at)) / 1000),
    rewindCapacity: capacity,
    snapshots,
    longestGap: session.counters.longestGap(now),
    bytesDown,
    bytesUp,
    resumes,
    unknownMessages,
  };
}
