import { readFile, writeFile } from "node:fs/promises";
import { build } from "esbuild";

/** Bundles a module for browsers. The same sources always give the same bytes. */
export async function pack(entry: string, outfile: string): Promise<void> {
  const { outputFiles, metafile } = await build({
    entryPoints: [entry],
    outfile,
    bundle: true,
    minify: true,
    format: "esm",
    target: "es2022",
    external: ["ws"], // Only Node 20 loads it.
    write: false,
    metafile: true,
  });
  const header = `// Code generated from ${entry} by "make generate". DO NOT EDIT.\n`;
  await writeFile(outfile, header + outputFiles.map((file) => file.text).join("") + (await notices(Object.keys(metafile.inputs))));
}

/** protobuf-es has its licences in line comments at the top of each file, which esbuild drops. */
async function notices(inputs: string[]): Promise<string> {
  const found = new Set<string>();
  for (const path of inputs.filter((input) => input.includes("node_modules")).sort()) {
    const notice = /^\/\/ Copyright.*\n(\/\/.*\n)+/.exec(await readFile(path, "utf8"))?.[0];
    if (notice) found.add(notice.replace(/^\/\/ ?/gm, ""));
  }
  return `/*! This file includes @bufbuild/protobuf, under these terms.\n\n${[...found].join("\n")}*/\n`;
}
