/** Appends to stored logs, reads them for any number of readers at once, and lets them expire. */

import { newEvent } from "../../contract/event.js";
import { RunOutcome } from "../../contract/outcome.js";
import { deleted, type LedgerError } from "../errors.js";
import { EVENTS_IN_A_ROW, type Page, type Position } from "../model/event_pages.js";
import { type Ask, idsOf, rowsOf } from "../stores/store.js";
import { sealExpired } from "./leases.js";
import { readEach, toOutcome } from "./rows.js";
import { EVENTS, type EventsWrite } from "./writes/events.js";
import { USAGE, type UsageWrite } from "./writes/usage.js";

// So that no call keeps a lease or a stop waiting for long.
const EVENTS_AT_ONCE = 20_000;
const OUTCOMES_AT_ONCE = 20;

export type Pages = Map<Position, Page | LedgerError>;
/** An id alone may come to name another key's run, once its own has been pruned. */
export type IdAndKey = { runId: string; key: string | undefined };
/** For each run that still takes events: how many its log now has, and whether it is read. */
export type Appended = Map<string, { stored: number; isRead: boolean }>;

/** It waits for no run's lock, and also tells for which of the `usages` it had that. */
export async function append(
  ask: Ask,
  writes: EventsWrite[],
  usages: UsageWrite[],
): Promise<[Appended, Set<string>]> {
  const steps = [...EVENTS.steps(writes)];
  const run_ids = usages.map(({ runId }) => runId);
  if (usages.length > 0) steps.unshift(["lock_unlocked", { run_ids }], ...USAGE.steps(usages));
  const answers = await ask("write", steps);
  const appended: Appended = new Map(
    answers("append_events").map((row) => [
      row.run_id as string,
      { stored: Number(row.stored), isRead: Boolean(row.is_read) },
    ]),
  );
  return [appended, new Set(idsOf(answers("lock_unlocked")))];
}

/** The positions that have a page, and the runs that are due for `attend`. */
export async function read(ask: Ask, positions: Position[]): Promise<[Pages, string[]]> {
  const asked = positions.map(({ runId, after }, place) => ({ place, run_id: runId, seen: after }));
  const window = EVENTS_IN_A_ROW + Math.max(50, Math.floor(EVENTS_AT_ONCE / positions.length));
  const answers = await ask("read", [
    ["look_at_read", { run_ids: [...new Set(idsOf(asked))] }],
    ["read_events", { positions: asked, window }],
  ]);
  const runs = new Map(answers("look_at_read").map((row) => [row.run_id, row]));
  const rowsAt: Page["rows"][] = [];
  for (const row of answers("read_events")) {
    const place = row.place as number;
    rowsAt[place] ??= [];
    rowsAt[place].push([row.last_number as number, row.events as string]);
  }
  const [pages, endNumbers]: [Pages, Map<Position, number>] = [new Map(), new Map()];
  for (const [place, position] of positions.entries()) {
    const [run, rows] = [runs.get(position.runId), rowsAt[place]?.sort(([a], [b]) => a - b)];
    if (!run) pages.set(position, deleted(position.runId));
    else if (rows && !run.has_expired) {
      const lastNumber = rows.at(-1)?.[0] as number;
      const isFull = lastNumber + EVENTS_IN_A_ROW > position.after + window;
      pages.set(position, {
        position,
        key: (run.run_key as string | null) ?? undefined,
        rows,
        lastNumber,
        hasMore: isFull || Boolean(run.end_number),
      });
    } else if (run.end_number) endNumbers.set(position, run.end_number as number);
  }
  const found = await outcomes(ask, [
    ...new Set(Array.from(endNumbers.keys(), (each) => each.runId)),
  ]);
  for (const [position, lastNumber] of endNumbers) {
    const outcome = found.has(position.runId) ? found.get(position.runId) : deleted(position.runId);
    if (outcome instanceof Error) pages.set(position, outcome);
    else if (outcome) {
      pages.set(position, {
        position,
        key: outcome.key,
        rows: [],
        lastNumber,
        end: newEvent(lastNumber, "end", { outcome }),
      });
    }
  }
  return [pages, idsOf([...runs.values()].filter((run) => run.needs_attention))];
}

/** Seals those whose owners are dead, and asks the others' owners for word of all they do. */
export async function attend(ask: Ask, run_ids: string[]): Promise<void> {
  await ask("write", [
    ["mark_awaited", { run_ids }],
    sealExpired("if_listed", { run_ids }),
    ["mark_read", { run_ids }],
  ]);
}

export async function findRun(
  ask: Ask,
  run_id: string | undefined,
  key: string | undefined,
  ended_within_ms: number | undefined,
): Promise<IdAndKey | undefined> {
  const [row] = run_id
    ? await rowsOf(ask, "read", "started_run", { run_id })
    : await rowsOf(ask, "read", "reply_of_key", { key, ended_within_ms });
  return row && { runId: row.run_id as string, key: (row.run_key as string | null) ?? undefined };
}

/** Deletes a page of the logs that have expired, and tells how many. */
export async function expire(ask: Ask): Promise<number> {
  const [run_ids, ownerless]: [string[], string[]] = [[], []];
  let room = EVENTS_AT_ONCE;
  for (const row of await rowsOf(ask, "read", "expired_logs")) {
    if (room <= 0 || ownerless.length === OUTCOMES_AT_ONCE) break;
    run_ids.push(row.run_id as string);
    room -= Number(row.stored);
    if (row.stored && row.event_count === null) ownerless.push(row.run_id as string);
  }
  const outputs = [...(await outcomes(ask, ownerless))].flatMap(([run_id, each]) =>
    each instanceof RunOutcome && typeof each.output === "string"
      ? { run_id, output: each.output, is_cut: Number(each.outputCut) }
      : [],
  );
  return run_ids.length && (await rowsOf(ask, "write", "expire_logs", { run_ids, outputs })).length;
}

async function outcomes(ask: Ask, runIds: string[]) {
  const found = new Map<string, RunOutcome | LedgerError | null>();
  for (let first = 0; first < runIds.length; first += OUTCOMES_AT_ONCE) {
    const run_ids = runIds.slice(first, first + OUTCOMES_AT_ONCE);
    const rows = await rowsOf(ask, "read", "outcomes", { run_ids });
    for (const [runId, outcome] of readEach(toOutcome, rows)) found.set(runId, outcome);
  }
  return found;
}
