import { createRegistry, type DescFile, type DescMessage, fromBinary, type Message, type MessageShape } from "@bufbuild/protobuf";
import type { Options } from "./api/options.js";

const ids = new WeakMap<DescMessage, number>();

/** A message type's id on the wire: the FNV-1a hash of its full name. */
export function typeId(schema: DescMessage): number {
  let id = ids.get(schema);
  if (id === undefined) {
    id = new TextEncoder().encode(schema.typeName).reduce((hash, byte) => Math.imul(hash ^ byte, 0x01000193), 0x811c9dc5) >>> 0;
    ids.set(schema, id);
  }
  return id;
}

/** Returns undefined if the bytes are not a message of this type. */
export function tryDecode<D extends DescMessage>(schema: D, bytes: Uint8Array): MessageShape<D> | undefined {
  try {
    return fromBinary(schema, bytes);
  } catch {
    return undefined;
  }
}

/** The game's message types, by id. */
export class Catalog {
  private readonly schemas = new Map<number, DescMessage>();

  constructor(sources: NonNullable<Options["messages"]>) {
    const files = new Set(sources.filter((source): source is DescFile => source.kind === "file"));
    for (const file of files) for (const imported of file.dependencies) files.add(imported);
    for (const type of createRegistry(...files, ...sources)) {
      if (type.kind === "message") this.schemas.set(typeId(type), type);
    }
  }

  decode(type: number, payload: Uint8Array): Message | undefined {
    const schema = this.schemas.get(type);
    return schema && tryDecode(schema, payload);
  }
}
