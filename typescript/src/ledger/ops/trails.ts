/** Reads a run's place in its chat, its changes of owner and its marks of tools (OPERATOR-11). */

import type { Json } from "../../contract/json_value.js";
import type { Entry } from "../model/journal.js";
import type { Ask } from "../stores/store.js";
import { toEntries, toValues } from "./rows.js";

/** `events` is how many the run had by then. */
type When = { at: string; events: number };

export interface Trail {
  input: Json;
  before: string | null;
  after: string | null;
  superseded_by: string | null;
  owners: (When & { type: "handed_over" | "taken_over"; from: string | null; to: string })[];
  tools: (When & { id: string; released: boolean })[];
}

export async function readTrail(ask: Ask, runId: string): Promise<Trail | null> {
  const answers = await ask("read", [
    ["trail", { run_id: runId }],
    ["marks", { run_id: runId }],
  ]);
  const [row] = answers("trail");
  if (!row) return null;
  const journal = toEntries(answers("marks"));
  const released = journal.filter(({ type }) => type === "tool_released").map(({ value }) => value);
  return {
    input: toValues(runId, [row.input])[0] ?? null,
    before: row.run_before as string | null,
    after: row.run_after as string | null,
    superseded_by: row.superseded_by as string | null,
    owners: [...changesOfOwner(journal)],
    tools: journal
      .filter(({ type }) => type === "tool" || type === "untold_tool")
      .map((each) => ({
        ...when(each),
        id: each.value as string,
        released: released.includes(each.number),
      })),
  };
}

function* changesOfOwner(journal: Entry[]): Generator<Trail["owners"][number]> {
  let owner: string | null = null;
  for (const each of journal) {
    const { type, value } = each;
    if (type === "options") owner = (value as { owner?: string } | null)?.owner ?? null;
    else if (type === "handed_over" || type === "taken_over") {
      yield { ...when(each), type, from: owner, to: value as string };
      owner = value as string;
    }
  }
}

function when({ written_at, events }: Entry): When {
  return { at: new Date(written_at).toISOString(), events };
}
