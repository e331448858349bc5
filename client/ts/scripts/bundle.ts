import { pack } from "./pack.js";

await pack("bundle/entry.ts", "bundle/waystone.js");
