// Runs the checks on Stryker's active mutant, and prints a verdict.

import { readFileSync } from "node:fs";

const isObject = (value) => typeof value === "object" && value !== null;

/** The rules of `first_difference` in the runner's compare.py. */
function matches(expected, actual, partial) {
  if (!isObject(expected)) return expected === actual;
  if (expected.$anything) return true;
  if (!isObject(actual) || Array.isArray(expected) !== Array.isArray(actual)) return false;
  const keys = Object.keys(expected);
  const mayHaveMore = partial && !Array.isArray(expected);
  if (!mayHaveMore && keys.length !== Object.keys(actual).length) return false;
  return keys.every(
    (key) =>
      Object.hasOwn(actual, key) && matches(expected[key], actual[key], partial || key === "error"),
  );
}

async function load() {
  const { answer } = await import("./bundle/serve.mjs");
  const { OPERATIONS } = await import("./bundle/contract.mjs");
  const ledger = async (given) => (await import("./bundle/ledger.mjs")).runSteps(given);
  const operations = { ...OPERATIONS, ledger };
  return async ({ op, input }) => JSON.parse(JSON.stringify(await answer(operations[op], input)));
}

async function judge() {
  const ask = await load().catch(() => null);
  if (!ask) return "did not load";
  for (const check of JSON.parse(readFileSync("checks.json", "utf8"))) {
    // Where this fails, the real adapter would have died without an answer.
    const actual = await ask(check).catch(() => null);
    if (!matches(check.expected, actual, check.partial))
      return `failed ${check.op} in ${check.case}`;
  }
  return "survived";
}

const verdict = await judge();
console.log(`verdict: ${verdict}`);
process.exitCode = verdict === "survived" ? 0 : 1;
