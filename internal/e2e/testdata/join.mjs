// Joins the example game from Node, through the packed client alone. Usage: node join.mjs URL MESSAGES
import { readFileSync } from "node:fs";
import { createFileRegistry, fromBinary } from "@bufbuild/protobuf";
import { FileDescriptorSetSchema } from "@bufbuild/protobuf/wkt";
import { connect } from "@waystone/client";

const messages = createFileRegistry(fromBinary(FileDescriptorSetSchema, readFileSync(process.argv[3])));
const type = (name) => messages.getMessage(`frontier.${name}`);
const client = await connect({ urls: [process.argv[2]], guest: "ada", messages: [messages] });

await client.command(type("Leave"), { place: 2, to: "bob", gold: 30n });
const refusal = await client.command(type("Leave"), { place: 2, to: "bob", gold: 71n }).catch((error) => error);
const seen = client.picture();
const shot = await client.claim(seen, type("Shoot"), seen.self().pos);
console.log(client.view().shard, client.sheet(type("Sheet")).gold, refusal.reason, shot.$typeName);
await client.close();
