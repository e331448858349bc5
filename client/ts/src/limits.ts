// Sizes, in bytes, and counts.

/** The commands without a result that a node holds. Past either, a call fails as busy. */
export const maxPending = 64;
export const maxPendingBytes = 1 << 20;
/** The largest command and actor name that a node takes. */
export const maxPayload = 256 << 10;
export const maxTarget = 512;
/** Callbacks that wait for the spawn. Past it the login ends as too slow. */
export const maxHeldCallbacks = 16 << 10;
/** Scenes whose waypoints are kept, and pages of 64 in each. Further ones are ignored. */
export const maxScenes = 4096;
export const maxPages = 16;
/** Addresses from a node that are tried. */
export const maxFallbacks = 16;
export const secretSize = 32;
/** How much of a login's answer is read. */
export const maxLoginAnswer = 64 << 10;
/** What a socket may have unsent before packets are skipped: a full window of them. */
export const maxBacklog = 32 << 10;
/** Packets that simulated latency holds each way. Further ones are lost. */
export const maxDelayed = 256;
/** Unapplied inputs that a predictor replays: 4 s at 30 Hz. */
export const maxPredicted = 128;
/** Snapshots that interpolation keeps, which covers the longest delay at 120 Hz. */
export const maxBuffered = 128;
export const maxTickRate = 1000;

// Logging in and resuming, in milliseconds.

export const loginTimeout = 10_000;
export const maxRetryAfter = 60_000;
/** Four keep-alives. After it, a link is taken for lost. */
export const silenceLimit = 1000;
/** How long a login goes without any working link. */
export const giveUpAfter = 60_000;
/**
 * What a dead address costs, besides five round trips. It doubles with each round, to past the 5 s
 * for which Chromium holds back a new WebSocket after many have failed.
 */
export const handshakeTimeout = 400;
export const maxHandshakeTimeout = 6400;
/** Just longer than a node waits for a character; and enough to take over a crashed node's. */
export const firstWelcomeTimeout = 12_000;
export const resumeWelcomeTimeout = 5000;
/** The wait between rounds doubles from the first to the last, or to the idle one while the old link works. */
export const firstPause = 50;
export const lastPause = 1000;
export const lastIdlePause = 8000;
/** How long `close` waits for its goodbye to be confirmed, besides two round trips. */
export const goodbyeWait = 500;
/** The most latency that can be simulated. */
export const maxLatency = 2000;

// The interpolation clock, in milliseconds and shares.

/** Three ticks at 30 Hz, so that two lost snapshots in a row go unseen. */
export const defaultDelay = 100;
export const minDelayTicks = 2;
export const maxDelay = 1000;
/** How far an entity that snapshots had no room for is carried along its course. */
export const maxCoast = 250;
/** The error past which the clock is set instead of steered. */
export const clockJump = 250;
/** The share of a snapshot's error that the clock takes. The network only adds delay, so an early one says more. */
export const clockGainEarly = 0.2;
export const clockGainLate = 0.05;
/** The time in which the clock means to close its error, and how fast or slow it may run to do so. */
export const clockSettle = 500;
export const clockSlew = 0.1;
