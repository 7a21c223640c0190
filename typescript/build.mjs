// Builds the npm package: copies the shared SQL into a module, then compiles to ESM and CommonJS.

import { execFileSync } from "node:child_process";
import { chmodSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

function compile(...flags) {
  const tsc = createRequire(import.meta.url).resolve("typescript/bin/tsc");
  execFileSync(process.execPath, [tsc, "--project", here("."), ...flags], { stdio: "inherit" });
}

const sql = readdirSync(here("../schema/ledger"))
  .filter((file) => file !== "README.md")
  .map((file) => [file, readFileSync(here(`../schema/ledger/${file}`), "utf8")]);
writeFileSync(
  here("src/ledger/stores/sql.generated.ts"),
  `export const SQL_FILES = ${JSON.stringify(Object.fromEntries(sql), null, 2)};\n`,
);

rmSync(here("dist"), { recursive: true, force: true });
compile();
compile(
  "--module",
  "commonjs",
  "--moduleResolution",
  "node10",
  "--esModuleInterop",
  "--noCheck",
  "--outDir",
  here("dist/cjs"),
);
// tsc wraps each lazy `require` in a callback, where bundlers no longer see the `try` around it.
for (const script of [
  "agent/chat",
  "frameworks/openai_agents",
  "ledger/stores/postgres/url",
  "ledger/stores/sqlite/driver",
]) {
  const name = here(`dist/cjs/${script}.js`);
  const lazy = /Promise\.resolve\(\)\.then\(\(\) => (__importStar\(require\("[^"]+"\)\))\)/g;
  writeFileSync(name, readFileSync(name, "utf8").replace(lazy, "$1"));
}
const versions = here("dist/cjs/frameworks/versions.js");
writeFileSync(versions, readFileSync(versions, "utf8").replace("import.meta.url", "__filename"));
writeFileSync(here("dist/cjs/package.json"), '{ "type": "commonjs" }\n');
chmodSync(here("dist/esm/adapter/main.js"), 0o755);
