import { CloseError, connect, LoginError } from "@waystone/client";
import { find, onSubmit, show } from "./dom.js";
import { Game } from "./game.js";
import { file_frontier } from "./gen/frontier_pb.js";

/** Milliseconds for one try at logging in, and between two. */
const patience = 15_000;
const retryPause = 1000;

const form = find("join", HTMLFormElement);
const field = find("name", HTMLInputElement);

/** Asks for a name, and then keeps the player in the game for as long as the server will have it. */
export class Login {
  game: Game | undefined;

  constructor() {
    onSubmit("join", () => void this.play(field.value.trim()));
    addEventListener("pagehide", () => {
      const client = this.game?.client;
      this.game = undefined;
      void client?.close();
    });
    const name = remembered();
    field.value = name ?? `wanderer${Math.floor(Math.random() * 9000) + 1000}`;
    if (name) void this.play(name);
    else field.select();
  }

  private async play(name: string): Promise<void> {
    form.hidden = true;
    show("status", "Connecting…");
    for (;;) {
      const cause = await this.playOnce(name).catch((error: unknown) => error);
      this.game = undefined;
      const refusal = finalReason(cause);
      if (refusal !== undefined) {
        this.askAgain(refusal);
        return;
      }
      show("status", "The server cannot be reached. Trying again…");
      console.warn(cause);
      await new Promise((resume) => setTimeout(resume, retryPause * (0.5 + Math.random())));
    }
  }

  /** Resolves with why the login ended. */
  private async playOnce(name: string): Promise<Error> {
    const client = await connect({
      urls: [new URL(".", location.href).href],
      guest: name,
      messages: [file_frontier],
      signal: AbortSignal.timeout(patience),
      onEvent: (event) => this.game?.hear(event),
      onUnlocked: (scene, index) => this.game?.discovered(scene, index, "unlocked"),
      onSaved: (scene, index) => this.game?.discovered(scene, index, "saved"),
    });
    remember(name);
    this.game = new Game(client);
    return client.done;
  }

  private askAgain(reason: string): void {
    remember("");
    show("status", "");
    show("problem", reason);
    form.hidden = false;
    field.select();
  }
}

/** Returns what to tell the player, if logging in again unasked would be wrong or useless. */
function finalReason(cause: unknown): string | undefined {
  if (cause instanceof LoginError && cause.code !== "") return cause.reason;
  if (!(cause instanceof CloseError)) return undefined;
  if (cause.code === "displaced") return "This character is now playing somewhere else.";
  return ["expired", "shutdown", "tooSlow"].includes(cause.code) ? undefined : cause.reason || cause.message;
}

// The name lasts through a reload, and each tab has its own. A browser may forbid the storage.

function remembered(): string | undefined {
  try {
    return sessionStorage.getItem("name") ?? undefined;
  } catch {
    return undefined;
  }
}

function remember(name: string): void {
  try {
    if (name) sessionStorage.setItem("name", name);
    else sessionStorage.removeItem("name");
  } catch {
    // A reload will ask for the name again.
  }
}
