/**
 * Why a command was refused.
 *
 * - `game`: its handler returned an error, whose text is the reason.
 * - `rate`: the client sends commands too fast.
 * - `rewindBudget`: the rewind budget cannot pay for the claim.
 * - `claimTime`: the claim is from the future, too old, or before the last one.
 * - `invalid`: no handler takes it, or it is malformed or too large.
 * - `moved`: it was meant for a shard or view that the player has left.
 * - `failed`: its handler panicked.
 * - `other`: the server is newer than this client.
 */
export type RefusalCode = "game" | "rate" | "rewindBudget" | "claimTime" | "invalid" | "moved" | "failed" | "other";

/** A command had no effect. */
export class Refusal extends Error {
  override readonly name = "Refusal";

  constructor(
    readonly code: RefusalCode,
    readonly reason: string,
    /** Milliseconds after which trying again can succeed, or 0 if waiting does not help. */
    readonly retryAfter = 0,
  ) {
    super(`the command was refused (${code}): ${reason}`);
  }
}

/**
 * Why a login ended.
 *
 * - `displaced`: the character logged in somewhere else. Log in again only if the player asks.
 * - `kicked`: the game or an operator removed the player.
 * - `shutdown`: the last node stopped.
 * - `refused`: the game, or a limit, refused the login.
 * - `expired`: it ended before the client could resume, as when a tab was frozen. Log in again.
 * - `tooSlow`: the client did not keep up with its events.
 * - `protocol`: one end broke the protocol, or they speak different versions.
 * - `other`: the server is newer than this client.
 */
export type CloseCode = "displaced" | "kicked" | "shutdown" | "refused" | "expired" | "tooSlow" | "protocol" | "other";

/** The server ended a login. */
export class CloseError extends Error {
  override readonly name = "CloseError";

  constructor(
    readonly code: CloseCode,
    readonly reason: string,
  ) {
    super(`the login ended (${code}): ${reason}`);
  }
}

/** A node refused to log the player in. */
export class LoginError extends Error {
  override readonly name = "LoginError";

  constructor(
    readonly url: string,
    /** The HTTP status. */
    readonly status: number,
    /** The node's short name for the cause, such as `bad_name`. Empty if the answer was not a node's. */
    readonly code: string,
    /** Text for the player. */
    readonly reason: string,
  ) {
    super(`logging in at ${url} (HTTP ${status}): ${reason}`);
  }
}

/**
 * What went wrong on the client's side.
 *
 * - `unknown`: a command may or may not have run: its actor crashed, or the login ended first.
 * - `busy`: a command was not sent, because too many others have no result yet.
 * - `closed`: the game has called `close`.
 * - `unreachable`: no URL answers, or no link has worked for a minute.
 */
export type ClientErrorCode = "unknown" | "busy" | "closed" | "unreachable";

/** A failure that is not the server's answer. */
export class ClientError extends Error {
  override readonly name = "ClientError";

  constructor(
    readonly code: ClientErrorCode,
    message: string,
    options?: { cause?: unknown },
  ) {
    super(message, options);
  }
}
