import { isMessage } from "@bufbuild/protobuf";
import type { Client } from "@waystone/client";
import { find, onClick, onSubmit, show } from "../dom.js";
import type { Game } from "../game.js";
import { CollectSchema, LeaveSchema, PaymentSchema, Place } from "../gen/frontier_pb.js";
import { market } from "../land.js";
import { explain } from "./log.js";

export function wireMarket(current: () => Game | undefined): void {
  const trade = (deal: (client: Client) => Promise<string>) => async () => {
    const client = current()?.client;
    show("receipt", "");
    if (client) show("receipt", await deal(client).catch(explain));
  };
  onClick("open-market", () => find("market", HTMLDialogElement).showModal());
  onSubmit("leave", () => void trade(leave)());
  onClick("collect", () => void trade(collect)());
}

async function leave(client: Client): Promise<string> {
  const to = find("recipient", HTMLInputElement).value.trim();
  const gold = BigInt(find("amount", HTMLInputElement).valueAsNumber);
  await client.command(LeaveSchema, { place: Place.MARKET, to, gold });
  return `You left ${gold} gold for ${to}.`;
}

async function collect(client: Client): Promise<string> {
  const payment = await client.commandTo(market, CollectSchema, {});
  return isMessage(payment, PaymentSchema) && payment.gold > 0n ? `You collected ${payment.gold} gold.` : "Nothing is waiting for you.";
}
