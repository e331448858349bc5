// What waystone.js exports: the whole client, and enough of protobuf-es to use it with no build step.
import { createFileRegistry, type DescMessage, type FileRegistry, fromBinary } from "@bufbuild/protobuf";
import { FileDescriptorSetSchema } from "@bufbuild/protobuf/wkt";

export * from "../src/index.js";
export { create, fromBinary, fromJson, isMessage, toBinary, toJson } from "@bufbuild/protobuf";

/** A game's message types. It can be given as one of `Options.messages`. */
export interface Messages extends FileRegistry {
  /** Returns the type with a full name, such as `frontier.v1.Move`, or throws. */
  schema(name: string): DescMessage;
}

/** Loads a binary `FileDescriptorSet`, as `buf build` writes it, from a URL or from its bytes. */
export async function loadMessages(source: string | URL | Uint8Array): Promise<Messages> {
  const bytes = source instanceof Uint8Array ? source : await download(source);
  let registry;
  try {
    registry = createFileRegistry(fromBinary(FileDescriptorSetSchema, bytes));
  } catch (cause) {
    throw new Error(`the messages are not a FileDescriptorSet with all its imports: make one with "buf build -o FILE.binpb"`, { cause });
  }
  return Object.assign(registry, {
    schema(name: string) {
      const found = registry.getMessage(name);
      if (found) return found;
      const names = [...registry].filter((type) => type.kind === "message").map((type) => type.typeName);
      throw new Error(`there is no message "${name}": use one of ${names.join(", ")}`);
    },
  });
}

async function download(url: string | URL): Promise<Uint8Array> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`loading the messages from ${String(url)}: HTTP ${response.status}`);
  return new Uint8Array(await response.arrayBuffer());
}
