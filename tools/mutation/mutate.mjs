// node mutate.mjs SOURCES FILE BUNDLE
// Bundles an adapter that has all of Stryker's mutants of the file, each behind a switch, and prints
// their numbers and texts. Nothing checks types, so a mutant counts even if the compiler refuses it.

import { readFileSync } from "node:fs";
import { Instrumenter } from "@stryker-mutator/instrumenter";
import { build } from "esbuild";
import ts from "typescript";

// Unlike the adapter's own `main`, this does not look for PostgreSQL's driver, which is slow to load.
const MAIN = `
  import * as contract from "./adapter/contract.js";
  import { runSteps } from "./adapter/ledger.js";
  import { serve } from "./adapter/serve.js";
  import * as timeline from "./adapter/timeline.js";
  function reached() {
    const coverage = globalThis.__stryker__?.mutantCoverage ?? { static: {} };
    const numbers = Object.keys(coverage.static).map(Number);
    coverage.static = {};
    return numbers;
  }
  serve({}, { ...contract.OPERATIONS, ledger: runSteps, ...timeline.OPERATIONS, reached });
`;

function* casts(node) {
  for (const child of node.getChildren()) yield* casts(child);
  if (ts.isAsExpression(node)) yield node;
}

/** Stryker takes all of `value as Type` for a type, and would leave every `as const` table alone. */
function withoutCasts(file) {
  let text = readFileSync(file, "utf8");
  const tree = ts.createSourceFile(file, text, ts.ScriptTarget.Latest, true);
  // From the end, so that the places of the others hold.
  for (const cast of [...casts(tree)].reverse()) {
    text = text.slice(0, cast.expression.end) + text.slice(cast.end);
  }
  return text;
}

function mutate(text, { location, replacement }) {
  const offset = ({ line, column }) =>
    text.split("\n", line).reduce((sum, each) => sum + each.length + 1, column);
  return text.slice(0, offset(location.start)) + replacement + text.slice(offset(location.end));
}

const [sources, file, outfile] = process.argv.slice(2);
const content = withoutCasts(file);
const silent = { debug() {}, info() {}, isDebugEnabled: () => false };
const { files, mutants } = await new Instrumenter(silent).instrument(
  [{ name: file, content, mutate: true }],
  { plugins: null, excludedMutations: [], ignorers: [] },
);
const substitute = ({ path }) =>
  path === file ? { contents: files[0].content, loader: "ts" } : undefined;
await build({
  stdin: { contents: MAIN, resolveDir: sources },
  plugins: [{ name: "substitute", setup: ({ onLoad }) => onLoad({ filter: /\.ts$/ }, substitute) }],
  outfile,
  bundle: true,
  keepNames: true, // Messages name classes.
  packages: "external",
  platform: "node",
  target: "es2022",
  banner: { js: '"use strict";' }, // As a module is.
  logLevel: "error",
});
const variants = mutants.map((mutant) => [mutant.id, mutate(content, mutant)]);
console.log(JSON.stringify([["none", content], ...variants]));
