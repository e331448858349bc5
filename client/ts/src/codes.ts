import { type CloseCode, CloseError, Refusal, type RefusalCode } from "./errors.js";
import * as wire from "./gen/waystone/v1/client_pb.js";

const refusalCodes = new Map<wire.RefusalCode | undefined, RefusalCode>([
  [wire.RefusalCode.GAME, "game"],
  [wire.RefusalCode.RATE, "rate"],
  [wire.RefusalCode.REWIND_BUDGET, "rewindBudget"],
  [wire.RefusalCode.CLAIM_TIME, "claimTime"],
  [wire.RefusalCode.INVALID, "invalid"],
  [wire.RefusalCode.MOVED, "moved"],
  [wire.RefusalCode.FAILED, "failed"],
]);

const closeCodes = new Map<wire.CloseCode, CloseCode>([
  [wire.CloseCode.DISPLACED, "displaced"],
  [wire.CloseCode.KICKED, "kicked"],
  [wire.CloseCode.SHUTDOWN, "shutdown"],
  [wire.CloseCode.REFUSED, "refused"],
  [wire.CloseCode.EXPIRED, "expired"],
  [wire.CloseCode.TOO_SLOW, "tooSlow"],
  [wire.CloseCode.PROTOCOL, "protocol"],
]);

export function refusalFrom(refusal: wire.Refusal | undefined): Refusal {
  return new Refusal(refusalCodes.get(refusal?.code) ?? "other", refusal?.reason ?? "", refusal?.retryAfterMs);
}

/** Returns a {@link CloseError} if the login is over, and a plain error if only the link is. */
export function closeFrom({ code, reason }: wire.Closed): Error {
  if (code === wire.CloseCode.NODE_UNAVAILABLE) return new Error(`the node is unavailable: ${reason}`);
  return new CloseError(closeCodes.get(code) ?? "other", reason);
}

export function asError(thrown: unknown): Error {
  return thrown instanceof Error ? thrown : new Error(String(thrown));
}
