import { base64Decode } from "@bufbuild/protobuf/wire";
import type { Options } from "./api/options.js";
import { concat, noBytes } from "./bytes.js";
import { asError } from "./codes.js";
import { ClientError, LoginError } from "./errors.js";
import { type Pass, versionError } from "./handshake.js";
import { loginTimeout, maxLoginAnswer, maxRetryAfter, secretSize } from "./limits.js";
import { protocolVersion } from "./link/limits.js";
import { within } from "./waits.js";

/** Asks nodes for tickets, and keeps away from each for as long as it has asked. */
export class Logins {
  private readonly resting = new Map<string, { until: number; refusal: Error }>();

  constructor(private readonly options: Options) {}

  /** Logs in at one URL. That changes nothing on the server until the ticket is used. */
  async ask(url: string, signal: AbortSignal): Promise<Pass> {
    const rest = this.resting.get(url);
    if (rest && performance.now() < rest.until) throw rest.refusal;

    const { response, body } = await within(loginTimeout, signal, (deadline) => this.post(url, deadline)).catch((cause: unknown) => {
      // A browser does not tell a page whether it was the network or the node's check of its origin.
      const hint = "document" in globalThis ? " (if this page is another site's, the node's --origins must list it)" : "";
      throw new ClientError("unreachable", `the server is unreachable at ${url}: ${asError(cause).message}${hint}`, { cause });
    });
    const answer = parseAnswer(url, response.status, body);
    if (!(answer instanceof Error)) return answer;
    this.resting.set(url, { until: performance.now() + retryAfter(response.headers.get("Retry-After") ?? ""), refusal: answer });
    throw answer;
  }

  private async post(url: string, signal: AbortSignal): Promise<{ response: Response; body: string }> {
    const { guest, token, character, network } = this.options;
    const response = await (network?.fetch ?? fetch)(`${url}/v1/login`, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify({ guest, token, character }),
      redirect: "manual", // Following one would take the token to a host that the game did not name.
      signal,
    });
    return { response, body: await readText(response) };
  }
}

async function readText(response: Response): Promise<string> {
  const reader = response.body?.getReader();
  let bytes = noBytes;
  while (reader && bytes.length <= maxLoginAnswer) {
    const { value } = await reader.read();
    if (!value) return new TextDecoder().decode(bytes);
    bytes = concat(bytes, value);
  }
  await reader?.cancel();
  return "";
}

function parseAnswer(url: string, status: number, body: string): Pass | Error {
  try {
    const { error, code, ticket, secret, protocol } = JSON.parse(body) as Record<string, unknown>;
    if (status !== 200 && typeof error === "string" && typeof code === "string") return new LoginError(url, status, code, error);
    if (status === 200 && typeof ticket === "string" && typeof secret === "string" && typeof protocol === "number") {
      if (protocol !== protocolVersion) return versionError(protocol);
      const pass = { ticket: base64Decode(ticket), secret: base64Decode(secret) };
      if (pass.secret.length === secretSize) return pass;
    }
  } catch {
    // It is not JSON or not base64, so it is not a node's either.
  }
  return new LoginError(url, status, "", "the answer is not a node's: use the address of its --http flag");
}

/** Reads the header in either of its forms, as milliseconds. */
function retryAfter(header: string): number {
  const wait = /^\d+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return wait > 0 ? Math.min(wait, maxRetryAfter) : 0;
}
