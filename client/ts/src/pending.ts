import type { Message } from "@bufbuild/protobuf";
import type { Call } from "./api/client.js";
import { ClientError } from "./errors.js";
import type { Command } from "./gen/waystone/v1/client_pb.js";
import { maxPending, maxPendingBytes } from "./limits.js";
import { Deferred } from "./waits.js";

type Outcome = Deferred<Message | undefined>;

/** The commands of a login that have no result yet, in the order of their ids. */
export class Pending {
  private readonly commands = new Map<bigint, { command: Command; outcome: Outcome; sent?: number }>();
  private last = 0n;
  /** The highest id that the current link has. */
  private handed = 0n;
  private bytes = 0;

  /** Numbers a command and keeps it. */
  add(command: Command): Call {
    if (this.commands.size >= maxPending || this.bytes + command.payload.length > maxPendingBytes) {
      const held = `${this.commands.size} commands with ${this.bytes} bytes`;
      throw new ClientError("busy", `${held} have no result, and the limits are ${maxPending} and ${maxPendingBytes}: wait for some to end`);
    }
    const outcome: Outcome = new Deferred();
    command.id = ++this.last;
    this.bytes += command.payload.length;
    this.commands.set(command.id, { command, outcome });
    return outcome.promise;
  }

  /** Passes on the commands that the link lacks, until `send` refuses one. It returns whether any went. */
  hand(now: number, send: (command: Command) => boolean): boolean {
    const before = this.handed;
    let lowest: bigint | undefined;
    for (const [id, entry] of this.commands) {
      lowest ??= id;
      if (id <= this.handed) continue;
      entry.command.settled = lowest - 1n;
      if (entry.sent !== undefined) entry.command.ageMs = Math.max(1, Math.min(Math.floor(now - entry.sent), 0xffffffff));
      if (!send(entry.command)) break;
      this.handed = id;
      entry.sent ??= now;
    }
    return this.handed > before;
  }

  /** Starts again from the oldest command. Claims lose their view, whose number means something else on a new link. */
  relink(): void {
    this.handed = 0n;
    for (const { command } of this.commands.values()) if (command.claim) command.claim.view = 0;
  }

  /** Forgets a command. It returns undefined if that has had a result already. */
  take(id: bigint): Outcome | undefined {
    const entry = this.commands.get(id);
    this.commands.delete(id);
    this.bytes -= entry?.command.payload.length ?? 0;
    return entry?.outcome;
  }

  abandon(cause: Error): void {
    const unknown = new ClientError("unknown", `the command's outcome is unknown: ${cause.message}`, { cause });
    for (const id of this.commands.keys()) this.take(id)?.reject(unknown);
  }
}
