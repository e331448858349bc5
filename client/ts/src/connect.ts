import { fromBinary } from "@bufbuild/protobuf";
import type { Client } from "./api/client.js";
import type { Options } from "./api/options.js";
import { dial, establish } from "./attempt.js";
import { noBytes } from "./bytes.js";
import { newClient } from "./client.js";
import { asError } from "./codes.js";
import { ClientError, CloseError, LoginError } from "./errors.js";
import { firstWelcomeTimeout, lastPause } from "./limits.js";
import { Logins } from "./login.js";
import { Session } from "./session.js";
import { checkOptions } from "./settings.js";
import { handshakeTime, onAbort, pauseAfter } from "./waits.js";

/**
 * Logs a player in, and resolves once its character has spawned and the first snapshot has come.
 *
 * It rejects with a `LoginError` if a node refuses the player, a `CloseError` if the game does, and
 * a `ClientError` with the code `unreachable` if no URL answers at all. While nodes answer but are
 * busy, starting or draining, it keeps trying until `options.signal` aborts, and then rejects with
 * that code too.
 *
 * @example
 * ```ts
 * const client = await connect({ urls: ["http://127.0.0.1:7780"], guest: "ada" });
 * console.log(client.view().shard, client.self().pos);
 * await client.close();
 * ```
 */
export async function connect(options: Options): Promise<Client> {
  const session = new Session(checkOptions(options));
  const joining = new Joining(session);
  const release = onAbort(options.signal, () => session.leave());
  try {
    await joining.logIn();
    await session.ready.promise;
    options.signal?.throwIfAborted();

    const client = newClient(session);
    const { sheet = noBytes, waypoints = new Map<string, number[]>() } = session.deliveries.spawn ?? {};
    options.onSpawn?.({ client, character: client.character, waypoints, sheet: (schema) => fromBinary(schema, sheet) });
    // By the next task the caller has the client, so callbacks can use its variable.
    setTimeout(() => session.callbacks.open());
    return client;
  } catch (error) {
    session.leave();
    if (!options.signal?.aborted) throw error;
    const state = session.resumer ? "logged in, but not yet spawned" : (joining.worst?.error.message ?? "no answer yet");
    throw new ClientError("unreachable", `gave up connecting: ${state}`, { cause: options.signal.reason });
  } finally {
    release();
  }
}

/** What a failure means for further attempts. A higher one says more. */
enum Outlook {
  /** Nobody is at this URL. */
  Unanswered,
  /** This URL will not do, but another may. */
  Misplaced,
  /** The same may work in a moment. */
  Passing,
  /** No node will take this player. */
  Final,
}

interface Failure {
  readonly error: Error;
  readonly outlook: Outlook;
}

/** Goes round the URLs until a link is welcomed. */
class Joining {
  worst: Failure | undefined;
  private readonly logins: Logins;

  constructor(private readonly session: Session) {
    this.logins = new Logins(session.options);
  }

  async logIn(): Promise<void> {
    const { signal } = this.session.hungUp;
    for (let round = 0; ; round++) {
      let hopeful = false;
      for (const url of this.session.options.urls) {
        signal.throwIfAborted();
        const failure = await this.logInAt(url, round);
        if (!failure) return;
        signal.throwIfAborted();
        if (failure.outlook === Outlook.Final) throw failure.error;
        if (!this.worst || failure.outlook >= this.worst.outlook) this.worst = failure;
        // A node that has answered once may be restarting.
        hopeful ||= failure.outlook === Outlook.Passing || (failure.outlook === Outlook.Unanswered && round > 0);
      }
      if (!hopeful && this.worst) throw this.worst.error;
      await pauseAfter(round, lastPause, signal);
    }
  }

  private async logInAt(address: string, round: number): Promise<Failure | undefined> {
    const { session } = this;
    const { signal } = session.hungUp;
    let linked = false;
    try {
      const pass = await this.logins.ask(address, signal);
      const attempt = { address, pass, handshake: handshakeTime(round + 2, 2 * session.impairment.latency), welcome: firstWelcomeTimeout };
      const line = await dial(session, attempt, signal);
      linked = true;
      await establish(line, attempt, signal);
      return undefined;
    } catch (error) {
      return { error: asError(error), outlook: outlookOf(error, linked) };
    }
  }
}

function outlookOf(error: unknown, linked: boolean): Outlook {
  if (error instanceof ClientError) return Outlook.Unanswered;
  // Before there is a link, a node speaks only for itself.
  if (error instanceof CloseError) return linked ? Outlook.Final : Outlook.Misplaced;
  if (error instanceof LoginError && error.status !== 429 && error.status < 500) return error.code ? Outlook.Final : Outlook.Misplaced;
  return Outlook.Passing;
}
