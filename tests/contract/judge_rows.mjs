// For each `[schema, row]` line, prints whether ajv accepts the row and whether the SDK does.

import { readdirSync, readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import Ajv from "ajv/dist/2020.js";
import { AgentRunOutcome, Observation, RunOutcome, RunTerminal } from "run-terminal";
import { RunRecord } from "run-terminal/ledger";

const folder = new URL("../../schema/", import.meta.url);
const files = readdirSync(folder).filter((name) => name.endsWith(".json"));
const schemas = files.map((name) => JSON.parse(readFileSync(new URL(name, folder))));
const ajv = new Ajv({ schemas, strictTypes: false });
for (const name of files) ajv.getSchema(name); // Compiles each one, in strict mode.

const READERS = {
  terminal: RunTerminal,
  observation: Observation,
  outcome: RunOutcome,
  "agent-outcome": AgentRunOutcome,
  "ledger-row": RunRecord,
};

function reads(schema, row) {
  try {
    return Boolean(READERS[schema].fromDict(row));
  } catch (error) {
    if (error.name !== "ContractError") throw error;
    return false;
  }
}

for await (const line of createInterface({ input: process.stdin })) {
  const [schema, row] = JSON.parse(line);
  console.log(JSON.stringify([ajv.validate(`${schema}.schema.json`, row), reads(schema, row)]));
}
