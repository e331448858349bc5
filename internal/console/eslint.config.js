import { defineConfig, globalIgnores } from "eslint/config";
import typescript from "../../eslint.config.js";

// The console is JavaScript with types in comments, held to the rules of the TypeScript.
export default defineConfig(
  globalIgnores(["eslint.config.js"]),
  typescript.filter((config) => config.files).map((config) => ({ ...config, files: ["**/*.js"] })),
);
