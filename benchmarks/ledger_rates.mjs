// Node's rates for the workload of ledger_rates.py: ledger_rates.mjs TARGET DURABLE ROWS

import { RunTerminal } from "run-terminal";
import { openLedger } from "run-terminal/ledger";
import { inTurns } from "./measuring.mjs";

const BATCH = 1000;
const [target, durable, rows] = process.argv.slice(2);
const terminals = JSON.parse(rows).map(RunTerminal.fromDict);
const ledger = await openLedger(target, { durable: durable === "True" });

let sent = 0;
const nextBatch = () =>
  Array.from({ length: BATCH }, () => [
    `run-${String(sent >> 2).padStart(8, "0")}`,
    terminals[(sent++ * 7) % 24],
  ]);

async function oneByOne() {
  for (const signal of nextBatch()) await ledger.observe(...signal);
}

const times = await inTurns([oneByOne, () => ledger.observeMany(nextBatch())], 15);
console.log(JSON.stringify(times.map((time) => BATCH / time)));
await ledger.close();
