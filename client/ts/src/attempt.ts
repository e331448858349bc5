import { asError } from "./codes.js";
import { encodeOpening, type Pass, shakeHands } from "./handshake.js";
import { silenceLimit } from "./limits.js";
import { Line } from "./line.js";
import { ackDelay } from "./link/limits.js";
import type { Session } from "./session.js";
import { onAbort, within } from "./waits.js";

/** Where and how to try for a link. */
export interface Attempt {
  readonly address: string;
  readonly pass: Pass;
  /** Milliseconds for the handshake, and then for the node to reach the character. */
  readonly handshake: number;
  readonly welcome: number;
}

/** Makes a link, which {@link establish} must then run. */
export function dial(session: Session, { address, pass, handshake }: Attempt, signal: AbortSignal): Promise<Line> {
  const opening = encodeOpening(pass, session.nextHello());
  return within(handshake, signal, (deadline) =>
    shakeHands(address, opening, session.options.network, deadline, (socket) => new Line(session, socket, address)),
  );
}

/** Runs a link as a candidate. If this resolves, it has become the login's own. */
export async function establish(line: Line, { handshake, welcome }: Attempt, signal: AbortSignal): Promise<void> {
  const tend = () => {
    if (performance.now() - line.opened > welcome || line.silence() > silenceLimit + handshake) {
      line.drop(new Error("the node took the link, but did not welcome the player"));
    } else if (line.endpoint.lastHeard === undefined) {
      line.write(); // A lost first packet must not wait for a keep-alive.
    } else {
      line.flush();
    }
  };
  const release = onAbort(signal, () => line.drop(asError(signal.reason)));
  const beat = setInterval(tend, ackDelay);
  tend();
  try {
    await line.decided.promise;
  } finally {
    clearInterval(beat);
    release();
  }
}
