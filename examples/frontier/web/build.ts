import { copyFile } from "node:fs/promises";
import { build } from "esbuild";
import { pack } from "../../../client/ts/scripts/pack.js";

await pack("src/main.ts", "dist/frontier.js");
await build({ entryPoints: ["src/style.css"], outfile: "dist/style.css", minify: true });
await copyFile("src/index.html", "dist/index.html");
await copyFile("src/icon.svg", "dist/icon.svg");
