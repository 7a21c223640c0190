/** Starts a run at the end of its key's line, unless its id is taken or a condition of it fails. */

import { randomInt } from "node:crypto";
import { ContractError } from "../../../contract/errors.js";
import { countCodePoints } from "../../../contract/text.js";
import { AlreadyResumedError, KeyBusyError } from "../../errors.js";
import { MAX_COUNT, MAX_SIZE, tooManyInputs } from "../../model/inputs.js";
import type { Tags } from "../../model/tags.js";
import { type Answers, byRunId, idsOf, type Step } from "../../stores/store.js";
import { sealExpired } from "../leases.js";
import { inputsBySuccessor, tagRows, tagsColumn } from "../rows.js";
import { passedInputs } from "./begin.js";
import { appendJournal } from "./journal.js";
import type { Answer, Member, Standings, WriteKind } from "./write.js";

export interface StartWrite {
  type: "start";
  runId: string;
  key: string | undefined;
  leaseMs: number;
  supersedes: boolean;
  rejects?: boolean;
  parent: string | undefined;
  tags: Tags;
  delivers: boolean;
  token: number;
  /** It makes no run, and answers with none unless an earlier try landed. */
  onlyAsks?: boolean;
  keepEventsMs: number | undefined;
  /** As JSON. */
  input: string | undefined;
  resumes: string | undefined;
  /** It supersedes only the runs that are waiting. */
  collects: boolean;
  waits: boolean;
  /** It also waits if such a run is ahead. */
  waitsFor?: "any" | "resumer" | undefined;
  owner?: string;
  /** An earlier run whose inputs the caller has, and need not be sent. */
  known?: string | undefined;
  replaces?: string | undefined;
  /** The name under which it is registered. */
  work?: string | undefined;
  /** As JSON, for the later owners of a named run. */
  options?: string | undefined;
}

export const START: WriteKind<StartWrite> = {
  type: "start",
  isReadBack: true,
  alsoLocks: (start) => [start.resumes, start.parent],
  reach(start) {
    if (start.replaces) return "all";
    return start.supersedes || start.collects ? "rivals" : "none";
  },
  steps,
  answer,
};

export function newToken(): number {
  return randomInt(1, 2 ** 48);
}

function tokens(starts: { runId: string; token: number }[]) {
  return { starts: starts.map(({ runId, token }) => ({ run_id: runId, token })) };
}

function leases(starts: StartWrite[]) {
  const members = starts.map(({ runId, token, waits, waitsFor, input }) => ({
    run_id: runId,
    token,
    waits: waits ? 1 : undefined,
    waits_for: waitsFor,
    input_size: input && countCodePoints(input),
  }));
  return { starts: members };
}

function* steps(starts: StartWrite[]): Generator<Step> {
  const rejecting = starts.filter((each) => each.rejects).map((each) => each.key);
  const delivering = starts.filter((each) => each.delivers);
  const inputs = starts
    .filter((each) => each.input !== undefined)
    .map(({ runId, token, input }) => ({ run_id: runId, token, input }));
  const tags = starts.flatMap((each) => tagRows(each.runId, each.tags, each.token));
  const asking = starts.filter((each) => each.waitsFor);
  const resumed = starts.flatMap((each) => each.resumes ?? []);
  if (rejecting.length > 0) yield sealExpired("if_of_keys", { keys: rejecting });
  for (const set of inSets(starts)) {
    yield ["start", toBindings(set.filter((each) => !each.onlyAsks))];
    yield ["take_leases", leases(set)];
  }
  if (delivering.length > 0) yield ["owe_deliveries", tokens(delivering)];
  if (inputs.length > 0) yield ["keep_inputs", { inputs }];
  if (tags.length > 0) yield ["index_tags", { tags }];
  const named = starts.flatMap(({ runId, token, options: value }) =>
    value
      ? { runId, token, entries: [{ number: 1, type: "options" as const, events: 0, value }] }
      : [],
  );
  if (named.length > 0) yield appendJournal(named);
  yield* replace(starts.filter((each) => each.replaces));
  yield* takeFromRivals(starts.filter((each) => each.key && (each.supersedes || each.collects)));
  if (rejecting.length > 0) {
    yield ["holders", { keys: rejecting, tokens: starts.map(({ token }) => String(token)) }];
  }
  if (asking.length > 0) yield ["held_up", leases(asking)];
  if (resumed.length > 0) yield ["resumers", { run_ids: resumed }];
}

/** It comes before `takeFromRivals`, so that the replaced runs pass no inputs on. */
function* replace(starts: StartWrite[]): Generator<Step> {
  for (const { runId: run_id, key, token, replaces } of starts) {
    yield ["mark_replaced", { run_id, token, replaces }];
    yield ["supersede_replaced", { run_id, key }];
  }
}

function* takeFromRivals(starts: StartWrite[]): Generator<Step> {
  if (starts.length === 0) return;
  for (const onlyQueued of [false, true]) {
    const chosen = tokens(starts.filter((each) => each.collects === onlyQueued));
    if (chosen.starts.length === 0) continue;
    yield ["pass_inputs", { ...chosen, only_queued: Number(onlyQueued) }];
    yield [onlyQueued ? "collect" : "supersede", chosen];
  }
  yield ["count_inputs", tokens(starts)];
  yield passedInputs(starts);
}

/** A statement cannot see its own rows, so a start that names another run goes alone. */
function inSets(starts: StartWrite[]): StartWrite[][] {
  const sets: StartWrite[][] = [];
  for (const [at, each] of starts.entries()) {
    const pair = [starts[at - 1], each];
    if (at === 0 || pair.some((start) => start?.resumes || start?.replaces)) sets.push([]);
    sets.at(-1)?.push(each);
  }
  return sets;
}

function toBindings(starts: StartWrite[]) {
  const ofKeys = new Map<string | undefined, { behind: number; count: number; size: number }>();
  const members = starts.map((each): Member => {
    const ofKey = ofKeys.get(each.key) ?? { behind: 0, count: 0, size: 0 };
    ofKeys.set(each.key, ofKey);
    const member: Member = {
      run_id: each.runId,
      run_key: each.key,
      parent: each.parent,
      resumes: each.resumes,
      tags: tagsColumn(each.tags),
      owner: each.owner,
      token: each.token,
      lease_ms: each.leaseMs,
      keep_events_ms: each.keepEventsMs,
      work: each.work,
      replaces: each.replaces,
      behind: ofKey.behind++,
      rejects: each.rejects ? 1 : undefined,
    };
    if (!each.key || each.input === undefined || each.resumes) return member; // It is never refused.
    ofKey.count++;
    ofKey.size += countCodePoints(each.input);
    if (!(each.supersedes || each.collects) || each.replaces) return member;
    const room = { room_in_count: MAX_COUNT - ofKey.count, room_in_size: MAX_SIZE - ofKey.size };
    return { ...member, ...room, takes: each.collects ? "queued" : "all" };
  });
  const keys_with_inputs = [...ofKeys].filter(([, { count }]) => count > 0).map(([key]) => key);
  return { starts: members.sort(byRunId), keys_with_inputs };
}

function answer(starts: StartWrite[], answers: Answers, runs: Standings): Answer[] {
  const rows = new Map(answers("written").map((row) => [row.run_id, row]));
  const inputs = inputsBySuccessor(answers("passed_inputs"));
  const heldUp = new Set(idsOf(answers("held_up")));
  const collected = idsOf([...answers("collect"), ...answers("supersede_replaced")]);
  return starts.map((start) => {
    const { runId, token } = start;
    const [run, row] = [runs.get(runId), rows.get(runId)];
    if (run instanceof Error) return run;
    if (row?.start_token === token) {
      const passed = { inputs: inputs.get(runId), collected: collected.splice(0) }; // Each once.
      return { run, isHeldUp: heldUp.has(runId), ...passed };
    }
    if (start.onlyAsks) return {};
    if (row?.started_at != null) return new ContractError("already_started", "run_id", runId);
    return refusalOf(start, answers);
  });
}

function refusalOf(
  { runId, key, resumes, rejects, replaces }: StartWrite,
  answers: Answers,
): Error {
  const ofItsKey = (block: string) => answers(block).filter((row) => row.run_key === (key ?? null));
  const holders = rejects ? idsOf(ofItsKey("holders")) : [];
  if (resumes) {
    const [first] = idsOf(ofItsKey("resumers").filter((row) => row.resumes === resumes));
    if (first) return new AlreadyResumedError(resumes, first);
    if (holders.length === 0) return new ContractError("not_resumable", "resumes", resumes);
  }
  if (replaces) return new ContractError("not_replaceable", "replaces", replaces);
  if (key === undefined) return new ContractError("already_started", "run_id", runId);
  return rejects ? new KeyBusyError(key, holders) : tooManyInputs(key);
}
