// An app for bundlers. It has the ESM and the CommonJS copy of the package, and no `pg`.

import OpenAI from "openai";
import * as esm from "run-terminal";
import { Agent } from "run-terminal/agent";
import { follow } from "run-terminal/frameworks/openai";
import { LedgerError, openLedger } from "run-terminal/ledger";
import commonjs from "./bundled.cjs";

async function main() {
  const ledger = await openLedger(":memory:");
  const supervisor = new esm.Supervisor({ ledger, strict: false }); // Names must survive bundling.
  const ask = (input, options) =>
    new OpenAI({ maxRetries: 0 }).responses.create({ model: "m", input, stream: true }, options);
  const fail = () => Promise.reject(new commonjs.RunFailedError("no credit", { code: "quota" }));
  const outcomes = [
    await supervisor.run((run) => follow(run, ask("Hi"))),
    await supervisor.run((run) => follow(run, ask("429"))),
    await supervisor.run(() => ask("Hi", { signal: AbortSignal.abort() })),
    await new Agent({ supervisor }).run("length", { returnOutcome: true }),
    await supervisor.run((parent) => new commonjs.Supervisor().run(fail, { parent })),
    await new commonjs.Supervisor({ ledger }).run(
      () => new esm.RunTerminal({ kind: "timeout", source: "run_budget" }),
    ),
  ];
  for (const outcome of outcomes) {
    console.log(outcome.reason, outcome.code, outcome instanceof commonjs.RunOutcome);
  }
  const missing = await commonjs.openLedger("postgresql://127.0.0.1:1/x").catch((error) => error);
  console.log(esm.Supervisor === commonjs.Supervisor, missing instanceof LedgerError, missing.code);
  console.error(missing.message);
  await ledger.close();
}

main();
