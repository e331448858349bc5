// Compares the package's declarations with api.d.ts, or with --update rewrites that file.
import { deepStrictEqual } from "node:assert";
import { readFileSync, writeFileSync } from "node:fs";
import { generateDtsBundle } from "dts-bundle-generator";
import ts from "typescript";

const entries = [{ filePath: "src/index.ts", output: { noBanner: true, sortNodes: true } }];
const [declarations = ""] = generateDtsBundle(entries, { preferredConfigPath: "tsconfig.build.json" });
const bare = ts.createPrinter({ removeComments: true }).printFile(ts.createSourceFile("api.d.ts", declarations, ts.ScriptTarget.Latest));
const surface = `// The public API. Games depend on every line: add to it, and change nothing. "npm run api" rewrites it.\n${bare}`;

if (process.argv.includes("--update")) {
  writeFileSync("api.d.ts", surface);
} else {
  try {
    deepStrictEqual(surface, readFileSync("api.d.ts", "utf8"));
  } catch (difference) {
    console.error(`${String(difference)}\nThe public API differs from api.d.ts. If that breaks no game, run "npm run api" in client/ts.`);
    process.exitCode = 1;
  }
}
