// The bounds of docs/snapshots.md.

export const maxUint32 = 2 ** 32 - 1;
/** In quanta, and in sixteenths of a quantum a tick. */
export const maxPosition = 2 ** 30 - 1;
export const maxVelocity = 2 ** 24 - 1;
export const velocitySteps = 16;
/** Steps in a whole turn. */
export const angleSteps = 4096;
/** Ticks for which a row is carried along its course. */
export const maxAge = 1023;
/** Entities in view. */
export const maxRows = 1024;
/** Bytes in a snapshot, a look, a cosmetic event and an input. */
export const maxSnapshot = 1200;
export const maxLook = 256;
export const maxCosmetic = 256;
export const maxInput = 128;
/** Ticks from a snapshot back to its baseline. */
export const maxDistance = 63;
/** Ticks of tables kept before the newest baseline, for packets that were overtaken. */
export const baselineSlack = 3;
/** Inputs that wait to be confirmed. An older one would be too late to matter. */
export const maxWaitingInputs = 16;
