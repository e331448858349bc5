import { firstPause, handshakeTimeout, maxHandshakeTimeout } from "./limits.js";

/** Calls `react` when a signal aborts, or now if it has. It returns what stops that. */
export function onAbort(signal: AbortSignal | undefined, react: () => void): () => void {
  if (signal?.aborted) react();
  else signal?.addEventListener("abort", react, { once: true });
  return () => signal?.removeEventListener("abort", react);
}

/** Runs `work` with a signal that aborts with `parent`, or when the time is up. */
export async function within<T>(milliseconds: number, parent: AbortSignal, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(new Error(`no answer in ${Math.round(milliseconds)} ms`)), milliseconds);
  const release = onAbort(parent, () => deadline.abort(parent.reason));
  try {
    return await work(deadline.signal);
  } finally {
    clearTimeout(timer);
    release();
  }
}

/** Waits after a round of attempts, unless the signal cuts that short. The time is spread, so that a node's clients do not come as one. */
export function pauseAfter(round: number, longest: number, signal: AbortSignal): Promise<void> {
  const pause = (Math.min(firstPause * 2 ** round, longest) * (1 + Math.random())) / 2;
  return within(pause, signal, (over) => new Promise((resolve) => onAbort(over, resolve)));
}

/** What one address may cost in a round. The trips are for TCP, TLS, the upgrade, the handshake and luck. */
export function handshakeTime(round: number, roundTrip: number): number {
  return Math.min(handshakeTimeout * 2 ** round, maxHandshakeTimeout) + 5 * roundTrip;
}

/** A promise, and the means to settle it. */
export class Deferred<T> {
  resolve!: (value: T) => void;
  reject!: (error: Error) => void;
  readonly promise = new Promise<T>((resolve, reject) => {
    this.resolve = resolve;
    this.reject = reject;
  });

  constructor() {
    // Nobody has to wait for it, so a rejection must not count as unhandled.
    this.promise.catch(() => undefined);
  }
}
