import type { Client } from "@waystone/client";
import { find, isForGame, onSubmit } from "../dom.js";
import type { Game } from "../game.js";
import { BroadcastSchema, JoinChannelSchema, SaySchema } from "../gen/frontier_pb.js";
import { complain, note } from "./log.js";

export function wireChat(current: () => Game | undefined): void {
  const field = find("line", HTMLInputElement);
  addEventListener("keydown", (event) => {
    if (event.key === "Escape") field.blur();
    if (event.key !== "Enter" || !isForGame(event) || event.target !== document.body) return;
    event.preventDefault();
    field.focus();
  });
  onSubmit("say", () => {
    const client = current()?.client;
    const line = field.value.trim();
    if (client && line) send(client, line).catch(complain);
    field.value = "";
    field.blur();
  });
}

async function send(client: Client, line: string): Promise<void> {
  const [, verb, text = ""] = /^\/(\S*)\s*(.*)$/.exec(line) ?? [];
  if (verb === undefined) {
    await client.command(SaySchema, { text: line });
  } else if (verb === "c") {
    await client.command(BroadcastSchema, { text });
  } else if (verb === "join") {
    await client.command(JoinChannelSchema, { name: text });
    note(text ? `You are in the channel ${text}. Speak to it with /c.` : "You have left the channel.");
  } else {
    note("/join NAME joins a channel, which reaches every shard. /c TEXT speaks to it, and /join leaves it.");
  }
}
