import type { Impairment, Options } from "./api/options.js";
import { maxDelay, maxLatency } from "./limits.js";

/** Checks the options, and returns them with their URLs in one form. */
export function checkOptions(options: Options): Options {
  const { urls, guest, token, interpolationDelay = 0 } = options;
  if (!Array.isArray(urls) || urls.length === 0) {
    throw new TypeError('no URL to log in at: give a list of nodes\' HTTP addresses, such as urls: ["http://127.0.0.1:7780"]');
  }
  if (!guest === !token) throw new TypeError("set one of the options guest and token");
  checkMilliseconds("an interpolation delay", interpolationDelay, maxDelay);
  return { ...options, urls: options.urls.map(checkUrl) };
}

export function checkImpairment({ loss = 0, latency = 0 }: Impairment): Required<Impairment> {
  if (!(Number.isFinite(loss) && loss >= 0 && loss < 1)) {
    throw new RangeError(`a loss of ${loss} is out of range: use a number from 0 to below 1`);
  }
  checkMilliseconds("a latency", latency, maxLatency);
  return { loss, latency };
}

function checkMilliseconds(what: string, value: number, max: number): void {
  if (!(Number.isFinite(value) && value >= 0 && value <= max)) {
    throw new RangeError(`${what} of ${value} is out of range: use a number from 0 to ${max} milliseconds`);
  }
}

function checkUrl(text: string): string {
  const url = parseUrl(text);
  if (!url || url.search || url.hash) throw new TypeError(`"${text}" is not a node's URL: use the form http://127.0.0.1:7780`);
  if (url.username || url.password) throw new TypeError(`the URL of ${url.host} holds credentials: log in with a token instead`);
  return baseOf(url);
}

function parseUrl(text: string): URL | undefined {
  try {
    const url = new URL(text);
    return url.protocol === "http:" || url.protocol === "https:" ? url : undefined;
  } catch {
    return undefined;
  }
}

function baseOf(url: URL): string {
  return url.origin + url.pathname.replace(/\/+$/, "");
}

/**
 * Completes an address that a node has advertised, with the host of the login if it has none. It
 * returns undefined if that is no URL, or would take the secret of a secure login off TLS.
 */
export function reachable(address: string, login: string): string | undefined {
  const { hostname, protocol } = new URL(login);
  const url = parseUrl(address.replace(/^(https?:\/\/)(?:|0\.0\.0\.0|\[::\])(?=:\d|\/|$)/, (_, scheme: string) => scheme + hostname));
  return url && (protocol === "http:" || url.protocol === "https:") ? baseOf(url) : undefined;
}
