// The public API. Games depend on every line: add to it, and change nothing. "npm run api" rewrites it.
import { DescFile, DescMessage, Message, MessageInitShape, MessageShape, Registry } from "@bufbuild/protobuf";
export declare class ClientError extends Error {
    readonly code: ClientErrorCode;
    readonly name = "ClientError";
    constructor(code: ClientErrorCode, message: string, options?: {
        cause?: unknown;
    });
}
export declare class CloseError extends Error {
    readonly code: CloseCode;
    readonly reason: string;
    readonly name = "CloseError";
    constructor(code: CloseCode, reason: string);
}
export declare class LoginError extends Error {
    readonly url: string;
    readonly status: number;
    readonly code: string;
    readonly reason: string;
    readonly name = "LoginError";
    constructor(url: string, status: number, code: string, reason: string);
}
export declare class Refusal extends Error {
    readonly code: RefusalCode;
    readonly reason: string;
    readonly retryAfter: number;
    readonly name = "Refusal";
    constructor(code: RefusalCode, reason: string, retryAfter?: number);
}
export declare function connect(options: Options): Promise<Client>;
export interface Client {
    readonly character: string;
    readonly err: Error | undefined;
    readonly done: Promise<Error>;
    input<D extends DescMessage>(schema: D, input: MessageInitShape<D>): number;
    command<D extends DescMessage>(schema: D, command: MessageInitShape<D>): Call;
    commandTo<D extends DescMessage>(actor: string, schema: D, command: MessageInitShape<D>): Call;
    claim<D extends DescMessage>(seen: Picture, schema: D, claim: MessageInitShape<D>): Call;
    picture(now?: number): Picture;
    latest(): Picture;
    self(): Entity;
    newPredictor<D extends DescMessage>(schema: D, step: (self: Entity, input: MessageShape<D>, seconds: number) => void): Predictor<D>;
    view(): View;
    sheet<D extends DescMessage>(schema: D): MessageShape<D>;
    waypoints(scene: string): {
        unlocked: number[];
        saved: number[];
    };
    stats(): Stats;
    resetStats(): void;
    impair(impairment: Impairment): void;
    close(): Promise<void>;
}
export interface Entity {
    readonly id: number;
    pos: Vec3;
    vel: Vec3;
    yaw: number;
    pitch: number;
    readonly entered: boolean;
    readonly teleported: boolean;
    look<D extends DescMessage>(schema: D): MessageShape<D> | undefined;
}
export interface Impairment {
    readonly loss?: number;
    readonly latency?: number;
}
export interface Network {
    readonly fetch?: (url: string, request: RequestInit) => Promise<Response>;
    readonly openSocket?: (url: string) => Socket;
}
export interface Options extends Impairment {
    readonly urls: readonly string[];
    readonly guest?: string;
    readonly token?: string;
    readonly character?: string;
    readonly messages?: readonly (DescFile | DescMessage | Registry)[];
    readonly interpolationDelay?: number;
    readonly signal?: AbortSignal;
    readonly network?: Network;
    readonly onSpawn?: (spawn: Spawn) => void;
    readonly onUnlocked?: (scene: string, waypoint: number) => void;
    readonly onSaved?: (scene: string, waypoint: number) => void;
    readonly onEvent?: (event: Message) => void;
    readonly onView?: (view: View) => void;
    readonly onSnapshot?: () => void;
}
export interface Picture {
    readonly view: View;
    readonly tick: number;
    readonly lastInput: number;
    readonly entities: readonly Entity[];
    readonly left: readonly number[];
    entity(id: number): Entity | undefined;
    self(): Entity;
}
export interface Predictor<D extends DescMessage> {
    input(input: MessageInitShape<D>): number;
    self(): Entity;
}
export interface Socket {
    binaryType: string;
    readonly bufferedAmount: number;
    send(data: Uint8Array): void;
    close(): void;
    addEventListener(type: "open" | "error", listener: () => void): void;
    addEventListener(type: "message", listener: (event: {
        readonly data: unknown;
    }) => void): void;
    addEventListener(type: "close", listener: (event: {
        readonly code: number;
        readonly reason: string;
    }) => void): void;
}
export interface Spawn {
    readonly client: Client;
    readonly character: string;
    readonly waypoints: ReadonlyMap<string, readonly number[]>;
    sheet<D extends DescMessage>(schema: D): MessageShape<D>;
}
export interface Stats {
    readonly node: string;
    readonly roundTrip: number;
    readonly jitter: number;
    readonly loss: number;
    readonly silence: number;
    readonly rewindBudget: number;
    readonly rewindCapacity: number;
    readonly snapshots: number;
    readonly longestGap: number;
    readonly bytesDown: number;
    readonly bytesUp: number;
    readonly resumes: number;
    readonly unknownMessages: number;
}
export interface Vec3 {
    x: number;
    y: number;
    z: number;
}
export interface View {
    readonly shard: string;
    readonly scene: string;
    readonly node: string;
    readonly entity: number;
    readonly tickRate: number;
    readonly viewRadius: number;
}
export type Call = Promise<Message | undefined>;
export type ClientErrorCode = "unknown" | "busy" | "closed" | "unreachable";
export type CloseCode = "displaced" | "kicked" | "shutdown" | "refused" | "expired" | "tooSlow" | "protocol" | "other";
export type RefusalCode = "game" | "rate" | "rewindBudget" | "claimTime" | "invalid" | "moved" | "failed" | "other";
export {};
