/**
 * Commits any mix of signals, starts and stops in one transaction. One call is a set of one.
 *
 * Withdrawals are applied first, then stops, signals and starts, each kind in its given order. A
 * write that is refused, or whose row is unreadable, changes nothing and costs the others nothing.
 */

import { randomInt } from "node:crypto";
import { ContractError } from "../contract/errors.js";
import type { RunTerminal } from "../contract/terminal.js";
import { compareCodePoints, isWithin, MAX_OUTPUT, storable } from "../contract/text.js";
import { type Found, RECORD_WIDTH, tagRows, tagsColumn, toRecords } from "./columns.js";
import { KeyBusyError } from "./errors.js";
import type { RunRecord } from "./record.js";
import { asStored } from "./signals.js";
import { type Answers, type Ask, type Bindings, idsOf, type Step } from "./store.js";
import type { Tags } from "./tags.js";

export interface Signal {
  type: "signal";
  runId: string;
  terminal: RunTerminal;
  seals?: boolean;
  /** To the run's owner, who then needs no wake-up. */
  isKnown?: boolean;
  /** Observed first. */
  note?: RunTerminal | undefined;
  /** Kept if this terminal stands. */
  code?: string | undefined;
  /** The output if this terminal stands, or if the run has completed. */
  result?: string | undefined;
  /** The output otherwise. */
  emitted?: string | undefined;
  /** Then it is left out if it could no longer change the run. */
  isRepeat?: boolean;
}

export interface Start {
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
}

/** Takes back the start with this token, if that has landed. */
export interface Withdrawal {
  type: "withdrawal";
  runId: string;
  key: string | undefined;
  token: number;
}

export interface Stop {
  type: "stop";
  runId?: string | undefined;
  key?: string | undefined;
  terminal: RunTerminal;
  /** Only for a repeat: the time since it was asked for. */
  ageMs?: number;
  /** An earlier try may have landed. */
  isInDoubt?: boolean;
}

export interface Written {
  records: RunRecord[];
  /** A start that has open runs ahead of it. */
  isBehind?: boolean;
  /** A stop that became some run's terminal. */
  tookEffect?: boolean;
}

export type Write = Signal | Start | Stop | Withdrawal;
export type Answer = Written | Error;
type Member = Bindings & { run_id: string };

const byRunId = (a: Member, b: Member) => compareCodePoints(a.run_id, b.run_id);

export function newToken(): number {
  return randomInt(1, 2 ** 48);
}

/** One answer for each write. It throws only if the whole transaction failed. */
export async function commit(ask: Ask, writes: Write[]): Promise<Answer[]> {
  const signals = writes.filter((write) => write.type === "signal");
  const starts = writes.filter((write) => write.type === "start");
  const stops = writes.filter((write) => write.type === "stop");
  const withdrawals = writes.filter((write) => write.type === "withdrawal");
  const run_ids = [...new Set([...signals, ...starts, ...withdrawals].map((write) => write.runId))];
  const steps: Step[] = [
    ...(writes.length > 1 || signals.length === 0 ? lock(writes) : []),
    ...(withdrawals.length > 0 ? [["withdraw", tokens(withdrawals)] satisfies Step] : []),
    ...(stops.length > 0 ? stop(stops) : []),
    ...signal(signals),
    ...(starts.length > 0 ? start(starts) : []),
  ];
  if (run_ids.length > 0) steps.push(["written", { run_ids }]);
  const answers = await ask("write", steps);
  const records = toRecords(answers("written"));
  const [started, stopped] = [
    startsAnswers(starts, records, answers),
    stopsAnswers(stops, answers),
  ];
  return writes.map((write) => {
    if (write.type === "signal") return just(records.get(write.runId) as Found);
    if (write.type === "withdrawal") return { records: [] };
    return (write.type === "start" ? started : stopped).next().value as Answer;
  });
}

/** Like a set of signals, but nothing is read back. */
export async function observeAll(ask: Ask, pairs: [string, RunTerminal][]): Promise<void> {
  const members = pairs.map(([runId, terminal]) => member(runId, terminal));
  await ask("write", inRounds(members, "listed_signals", { reads_nothing: 1 }));
}

function* lock(writes: Write[]): Generator<Step> {
  const keyed = writes.filter((write) => write.type !== "signal").filter(({ key }) => key);
  if (keyed.length > 0) yield ["lock_keys", { keys: keyed.map(({ key }) => key) }];
  const signalled = keyed.filter((write) => write.type !== "start" || write.supersedes);
  const run_ids = writes.flatMap(({ runId }) => runId ?? []);
  yield ["lock_runs", { run_ids, keys: [...new Set(signalled.map(({ key }) => key))] }];
}

function member(run_id: string, terminal: RunTerminal): Member {
  const { kind, source, detail } = terminal.detail ? asStored(terminal) : terminal;
  return { run_id, kind, source, detail };
}

/** A statement takes each run once, so a run's second signal goes into a second one. */
function inRounds(members: Member[], selection = "listed_signals", others: Bindings = {}): Step[] {
  const rounds: Member[][] = [];
  let [number, last] = [0, ""];
  // The order in which runs are locked. The sort is stable, so a run's signals keep theirs.
  for (const each of members.sort(byRunId)) {
    [number, last] = [each.run_id === last ? number + 1 : 0, each.run_id];
    if (number === rounds.length) rounds.push([]);
    rounds[number]?.push(each);
  }
  return rounds.map((signals) => [`signal(${selection})`, { signals, ...others }]);
}

function* signal(signals: Signal[]): Generator<Step> {
  const [members, repeats, outputs]: [Member[], Member[], Bindings[]] = [[], [], []];
  for (const each of signals) {
    if (each.note) members.push({ ...member(each.runId, each.note), is_known: 1 });
    const own = member(each.runId, each.terminal);
    if (each.seals) outputs.push(...outputsOf(each, own));
    (each.isRepeat ? repeats : members).push({
      ...own,
      is_known: Number(each.isKnown ?? 0),
      seals: Number(each.seals ?? 0),
      code: each.code,
    });
  }
  yield* inRounds(repeats, "repeated_signals");
  yield* inRounds(members);
  if (outputs.length > 0) yield ["keep_outputs", { outputs }];
}

function* outputsOf({ result, emitted }: Signal, own: Member): Generator<Bindings> {
  const isEither = result === undefined || result === emitted;
  const texts: [string | undefined, number?][] = isEither
    ? [[emitted]]
    : [
        [result, 1],
        [emitted, 0],
      ];
  for (const [text, if_it_stands] of texts) {
    if (text === undefined) continue;
    const is_cut = Number(!isWithin(text, MAX_OUTPUT));
    yield { ...own, output: storable(text, MAX_OUTPUT), is_cut, if_it_stands };
  }
}

function tokens(writes: (Start | Withdrawal)[]) {
  return { starts: writes.map(({ runId, token }) => ({ run_id: runId, token })) };
}

function* start(starts: Start[]): Generator<Step> {
  const counts = new Map<string | undefined, number>();
  const members = starts.map((each) => ({
    run_id: each.runId,
    run_key: each.key,
    lease_ms: each.leaseMs,
    parent: each.parent,
    tags: tagsColumn(each.tags),
    delivers: Number(each.delivers),
    rejects: Number(each.rejects ?? 0),
    behind: counts.set(each.key, (counts.get(each.key) ?? -1) + 1).get(each.key),
    token: each.token,
  }));
  const repeated = starts.filter((each) => each.isInDoubt);
  const rejecting = starts.filter((each) => each.rejects).map((each) => each.key);
  const tags = starts.flatMap((each) => tagRows(each.runId, each.tags, each.token));
  const newer = starts.filter((each) => each.supersedes && each.key);
  const asking = starts.filter((each) => each.asksIfBehind).map((each) => each.runId);
  if (repeated.length > 0) yield ["renew_repeated", tokens(repeated)];
  if (rejecting.length > 0) yield ["signal(expired_of_keys)", { keys: rejecting }];
  yield ["start", { starts: members.sort(byRunId) }];
  if (tags.length > 0) yield ["index_tags", { tags }];
  if (newer.length > 0) yield ["signal(rivals)", tokens(newer)];
  if (rejecting.length > 0)
    yield ["holders", { keys: rejecting, tokens: starts.map(({ token }) => String(token)) }];
  if (asking.length > 0) yield ["blockers", { run_ids: asking }];
}

function* stop(stops: Stop[]): Generator<Step> {
  const [firsts, repeats, byKey]: [Member[], Member[], Member[]] = [[], [], []];
  for (const { runId = "", key, terminal, ageMs } of stops) {
    const members = key ? byKey : ageMs === undefined ? firsts : repeats;
    members.push({ ...member(runId, terminal), run_key: key, age_ms: ageMs });
  }
  const targets = {
    run_ids: [...firsts, ...repeats].map((each) => each.run_id),
    keys: byKey.map((each) => each.run_key),
  };
  yield ["before_stops", targets];
  yield* inRounds(repeats, "repeated_signals");
  yield* inRounds(firsts);
  if (byKey.length > 0) yield ["signal(stops_of_keys)", { stops: byKey }];
  yield ["stop_targets", targets];
  if (stops.some((each) => each.isInDoubt)) yield ["sealed_since_stops", { stops: byKey }];
}

function just(record: Found, isBehind = false): Answer {
  return record instanceof Error ? record : { records: [record], isBehind };
}

function* startsAnswers(
  starts: Start[],
  records: Map<string, Found>,
  answers: Answers,
): Generator<Answer> {
  const stored = new Map(answers("written").map((row) => [row[0], row[RECORD_WIDTH]]));
  const behind = new Set(idsOf(answers("blockers").filter(([, blocker]) => blocker !== null)));
  for (const { runId, key, token } of starts) {
    const record = records.get(runId);
    if (record instanceof Error || (record && stored.get(runId) === token))
      yield just(record, behind.has(runId));
    else if (key === undefined || record?.startedAt)
      yield new ContractError("already_started", "run_id", runId);
    else {
      const holders = answers("holders").filter(([itsKey]) => itsKey === key);
      yield new KeyBusyError(
        key,
        holders.map(([, id]) => id as string),
      );
    }
  }
}

function* stopsAnswers(stops: Stop[], answers: Answers): Generator<Answer> {
  const [before, after] = [toRecords(answers("before_stops")), toRecords(answers("stop_targets"))];
  const open = [...after.values()]
    .filter((found): found is RunRecord => !(found instanceof Error || found.sealed))
    .sort((a, b) => compareCodePoints(a.runId, b.runId));
  for (const { runId, key, terminal, isInDoubt } of stops) {
    const answer = runId
      ? just(after.get(runId) as Found)
      : { records: open.filter((run) => run.key === key) };
    if (answer instanceof Error) {
      yield answer;
      continue;
    }
    const stored = asStored(terminal);
    const hasIt = (found: Found | undefined) => stored.equals(Object(found).terminal);
    const sealed = isInDoubt ? answers("sealed_since_stops").filter((row) => row[1] === key) : [];
    // What an earlier try did counts too, though the run may have ended.
    const tookEffect = isInDoubt
      ? [...answer.records, ...toRecords(sealed).values()].some(hasIt)
      : answer.records.some((run) => hasIt(run) && !run.sealed && !hasIt(before.get(run.runId)));
    yield { records: answer.records, tookEffect };
  }
}
