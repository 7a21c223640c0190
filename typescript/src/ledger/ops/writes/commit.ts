/**
 * Commits any mix of writes in one transaction. One call is a set of one.
 * A write that is refused, or whose row is unreadable, changes nothing and costs the others nothing.
 */

import type { RunRecord } from "../../model/record.js";
import type { Answers, Ask, Step } from "../../stores/store.js";
import { readEach, toRecord, toStanding } from "../rows.js";
import { BEGIN } from "./begin.js";
import { EVENTS } from "./events.js";
import { HAND_OVER } from "./hand_over.js";
import { JOURNAL } from "./journal.js";
import { REWRITE } from "./rewrite.js";
import { SIGNAL } from "./signal.js";
import { START } from "./start.js";
import { STOP } from "./stop.js";
import { TAGS } from "./tags.js";
import { USAGE } from "./usage.js";
import type { Answer, WriteKind } from "./write.js";

/** The order in which they are applied. The writes of one kind keep their given order. */
const KINDS = [STOP, EVENTS, REWRITE, TAGS, USAGE, JOURNAL, SIGNAL, HAND_OVER, BEGIN, START];

export type Write = Parameters<(typeof KINDS)[number]["steps"]>[0][number];
type Group = [kind: WriteKind<Write>, writes: Write[]];

/** One answer for each write. It throws only if the whole transaction failed. */
export async function commit(ask: Ask, writes: Write[]): Promise<Answer[]> {
  return (await commitAnd(ask, writes))[0];
}

/** Its run's whole record, as the write leaves it. */
export async function commitAndGet(ask: Ask, write: Write): Promise<RunRecord | null> {
  const [[answer], answers] = await commitAnd(
    ask,
    [write],
    ["records", { run_ids: [write.runId] }],
  );
  const [record = null] = answers("records").map(toRecord);
  if (answer instanceof Error) throw answer;
  return record;
}

async function commitAnd(ask: Ask, writes: Write[], ...last: Step[]): Promise<[Answer[], Answers]> {
  const all = KINDS.map((kind): Group => [kind, writes.filter(({ type }) => type === kind.type)]);
  const groups = all.filter(([, group]) => group.length > 0);
  const steps = [...lock(groups)];
  for (const [kind, group] of groups) steps.push(...kind.steps(group));
  const readBack = groups.flatMap(([kind, group]) => (kind.isReadBack ? group : []));
  const run_ids = [...new Set(readBack.map(({ runId }) => runId))];
  if (run_ids.length > 0) steps.push(["written", { run_ids }]);
  const answers = await ask("write", [...steps, ...last]);
  const runs = readEach(toStanding, answers("written"));
  const answered = new Map(
    groups.map(([kind, group]) => [kind.type, kind.answer(group, answers, runs).values()]),
  );
  return [writes.map(({ type }) => answered.get(type)?.next().value as Answer), answers];
}

function* lock(groups: Group[]): Generator<Step> {
  const [keys, run_ids]: [string[], string[]] = [[], []];
  const reached = { all: new Set(), rivals: new Set(), none: new Set() };
  for (const [kind, writes] of groups) {
    for (const write of writes) {
      for (const runId of [write.runId, ...(kind.alsoLocks?.(write) ?? [])])
        if (runId) run_ids.push(runId);
      if (write.key) keys.push(write.key);
      if (write.key) reached[kind.reach?.(write) ?? "all"].add(write.key);
    }
  }
  if (keys.length > 0) yield ["lock_keys", { keys }];
  yield ["lock_runs", { run_ids, keys: [...reached.all], keys_of_rivals: [...reached.rivals] }];
}
