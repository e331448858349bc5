/**
 * Connects a browser or a Node program to a Waystone game.
 *
 * {@link connect} logs a player in. The game then sends one input a tick and any commands, draws
 * {@link Client.picture}, and hears of the rest through the callbacks in {@link Options}.
 *
 * @packageDocumentation
 */
export type { Call, Client, Predictor, Stats } from "./api/client.js";
export type { Impairment, Network, Options, Socket, Spawn } from "./api/options.js";
export type { Entity, Picture, Vec3, View } from "./api/picture.js";
export { connect } from "./connect.js";
export { ClientError, type ClientErrorCode, type CloseCode, CloseError, LoginError, Refusal, type RefusalCode } from "./errors.js";
