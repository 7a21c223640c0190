/** Starts a run at the end of its key's line, unless its id is taken or a condition of it fails. */

import { randomInt } from "node:crypto";
import { ContractError } from "../../../contract/errors.js";
import { countCodePoints } from "../../../contract/text.js";
import { AlreadyResumedError, KeyBusyError } from "../../errors.js";
import { MAX_COUNT, MAX_SIZE, tooManyInputs } from "../../model/inputs.js";
import type { Tags } from "../../model/tags.js";
import { type Answers, idsOf, type Step } from "../../stores/store.js";
import { type Found, inputsByHeir, tagRows, tagsColumn } from "../rows.js";
import { heirs, PASSED } from "./begin.js";
import type { Answer, Member, WriteKind } from "./write.js";

export interface StartWrite {
  type: "start";
  runId: string;
  key: string | undefined;
  leaseMs: number;
  supersedes: boolean;
  rejects?: boolean;
  asksIfBehind?: boolean;
  parent: string | undefined;
  tags: Tags;
  delivers: boolean;
  token: number;
  /** An earlier try with this token may have landed. */
  isInDoubt?: boolean;
  /** It makes no run, and answers with no record unless that try landed. */
  onlyAsks?: boolean;
  keepEventsMs: number | undefined;
  /** As JSON. */
  input: string | undefined;
  resumes: string | undefined;
  /** It supersedes only the runs that are waiting. */
  collects: boolean;
  /** Also with `asksIfBehind`, if it turns out to be behind. */
  waits: boolean;
  owner?: string;
  /** By a run that resumes another. It then waits. */
  asksIfHeldUp?: boolean;
  /** An earlier run whose inputs the caller has, and need not be sent. */
  known?: string | undefined;
}

const COLLECT = "signal_and_list(rivals(is_waiting))";

export const START: WriteKind<StartWrite> = {
  type: "start",
  isReadBack: true,
  alsoLocks: (start) => [start.resumes, start.parent],
  reach: (start) => (start.supersedes || start.collects ? "rivals" : "none"),
  steps,
  answer,
};

export function newToken(): number {
  return randomInt(1, 2 ** 48);
}

function tokens(starts: { runId: string; token: number }[]) {
  return { starts: starts.map(({ runId, token }) => ({ run_id: runId, token })) };
}

function* steps(starts: StartWrite[]): Generator<Step> {
  const repeated = starts.filter((each) => each.isInDoubt);
  const rejecting = starts.filter((each) => each.rejects).map((each) => each.key);
  const tags = starts.flatMap((each) => tagRows(each.runId, each.tags, each.token));
  const keyed = starts.filter((each) => each.key);
  const taking = keyed.filter((each) => each.supersedes || each.collects);
  const inputs = starts
    .filter((each) => each.input !== undefined)
    .map(({ runId, token, input }) => ({ run_id: runId, token, input }));
  const asking = keyed.filter((each) => each.asksIfBehind);
  const unsure = asking.filter((each) => each.waits).map((each) => each.runId);
  const resumed = starts.flatMap((each) => each.resumes ?? []);
  if (repeated.length > 0) yield ["renew_repeated", tokens(repeated)];
  if (rejecting.length > 0) yield ["signal(expired_of_keys)", { keys: rejecting }];
  for (const set of inSets(starts.filter((each) => !each.onlyAsks)))
    yield ["start", toBindings(set)];
  if (inputs.length > 0) yield ["keep_inputs", { inputs }];
  if (tags.length > 0) yield ["index_tags", { tags }];
  for (const [block, chosen] of [
    ["signal(rivals(any_run))", keyed.filter((each) => each.supersedes)],
    ["mark_waiting(any_run)", starts.filter((each) => each.waits)],
    ["mark_waiting(is_behind)", asking],
    ["wait_for_resumers", keyed.filter((each) => each.asksIfHeldUp)],
    [COLLECT, keyed.filter((each) => each.collects)],
  ] as const) {
    if (chosen.length > 0) yield [block, tokens(chosen)];
  }
  if (taking.length > 0) yield [PASSED, heirs(taking)];
  if (rejecting.length > 0)
    yield ["holders", { keys: rejecting, tokens: starts.map(({ token }) => String(token)) }];
  if (unsure.length > 0) yield ["blockers", { run_ids: unsure }];
  if (resumed.length > 0) yield ["resumers", { run_ids: resumed }];
}

/** A statement cannot see its own rows, and a run that resumes must see those before it. */
function inSets(starts: StartWrite[]): StartWrite[][] {
  const sets: StartWrite[][] = [];
  for (const each of starts) {
    if (each.resumes || sets.length === 0) sets.push([]);
    sets.at(-1)?.push(each);
  }
  return sets;
}

function toBindings(starts: StartWrite[]) {
  const counts = new Map<string | undefined, number>();
  const members = starts.map((each): Member => {
    const behind = counts.get(each.key) ?? 0;
    counts.set(each.key, behind + 1);
    const takes = each.key && !each.resumes && (each.supersedes || each.collects);
    return {
      run_id: each.runId,
      run_key: each.key,
      lease_ms: each.leaseMs,
      parent: each.parent,
      tags: tagsColumn(each.tags),
      delivers: Number(each.delivers),
      rejects: Number(each.rejects ?? 0),
      behind,
      token: each.token,
      keep_events_ms: each.keepEventsMs,
      resumes: each.resumes,
      owner: each.owner,
      takes: takes ? (each.supersedes ? "all" : "waiting") : undefined,
      own_count: Number(each.input !== undefined),
      own_size: countCodePoints(each.input ?? ""),
    };
  });
  return {
    starts: members,
    keys_of_rivals: [...new Set(members.filter((each) => each.takes).map((each) => each.run_key))],
    max_count: MAX_COUNT,
    max_size: MAX_SIZE,
  };
}

function answer(starts: StartWrite[], answers: Answers, records: Map<string, Found>): Answer[] {
  const stored = new Map(answers("written").map((row) => [row.run_id, row.start_token]));
  const behind = new Set(idsOf(answers("blockers").filter((row) => row.blocker !== null)));
  const waiting = new Set(idsOf(answers("written").filter((row) => row.is_waiting)));
  const [inputs, collected] = [inputsByHeir(answers(PASSED)), idsOf(answers(COLLECT))];
  const heldUp = new Set(idsOf(answers("wait_for_resumers")));
  return starts.map((start) => {
    const [{ runId, token }, record] = [start, records.get(start.runId)];
    if (record instanceof Error) return record;
    if (record && stored.get(runId) === token) {
      const passed = { inputs: inputs.get(runId), collected: collected.splice(0) }; // Each once.
      // What it was behind may have ended since it was marked. It must still `begin`.
      const isBehind = (start.waits ? behind : waiting).has(runId);
      return { records: [record], isBehind, mustWait: heldUp.has(runId), ...passed };
    }
    if (start.onlyAsks) return { records: [] };
    if (record?.startedAt) return new ContractError("already_started", "run_id", runId);
    return refusalOf(start, answers);
  });
}

function refusalOf({ runId, key, resumes, rejects }: StartWrite, answers: Answers): Error {
  const ofItsKey = (block: string) => answers(block).filter((row) => row.run_key === (key ?? null));
  const holders = rejects ? idsOf(ofItsKey("holders")) : [];
  if (resumes) {
    const [first] = idsOf(ofItsKey("resumers").filter((row) => row.resumes === resumes));
    if (first) return new AlreadyResumedError(resumes, first);
    if (holders.length === 0) return new ContractError("not_resumable", "resumes", resumes);
  }
  if (key === undefined) return new ContractError("already_started", "run_id", runId);
  return rejects ? new KeyBusyError(key, holders) : tooManyInputs(key);
}
