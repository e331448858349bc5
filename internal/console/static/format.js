const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const rough = new Intl.NumberFormat("en", { maximumSignificantDigits: 2 });

/** @param {number} n */
const short = (n) => (n < 10 ? rough : whole).format(n);

/** @param {number} n */
export const count = (n) => whole.format(n);

/** @param {number} n */
export const ms = (n) => `${short(n)} ms`;

/** @param {number} ratio */
export const percent = (ratio) => `${short(100 * ratio)}%`;

/** @param {number} bytes */
export const perSecond = (bytes) => (bytes < 1e6 ? `${short(bytes / 1e3)} kB/s` : `${short(bytes / 1e6)} MB/s`);

/**
 * @param {number} n
 * @param {string} noun
 */
export const plural = (n, noun) => `${count(n)} ${noun}${n === 1 ? "" : "s"}`;
