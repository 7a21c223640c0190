/**
 * Commits any mix of signals, starts and stops in one transaction. One call is a set of one.
 *
 * Stops are applied first, then signals, then starts, each kind in its given order. A write that is
 * refused, or whose row is unreadable, changes nothing and costs the others nothing.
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
}

export interface Stop {
  type: "stop";
  runId?: string | undefined;
  key?: string | undefined;
  terminal: RunTerminal;
}

export interface Written {
  records: RunRecord[];
  /** A start that has open runs ahead of it. */
  isBehind?: boolean;
  /** A stop that became some run's terminal. */
  tookEffect?: boolean;
}

export type Write = Signal | Start | Stop;
export type Answer = Written | Error;
type Member = Bindings & { run_id: string };

const byRunId = (a: Member, b: Member) => compareCodePoints(a.run_id, b.run_id);

/** One answer for each write. It throws only if the whole transaction failed. */
export async function commit(ask: Ask, writes: Write[]): Promise<Answer[]> {
  const signals = writes.filter((write) => write.type === "signal");
  const starts = writes.filter((write) => write.type === "start");
  const stops = writes.filter((write) => write.type === "stop");
  const token = randomInt(1, 2 ** 48);
  const run_ids = [...new Set([...signals, ...starts].map((write) => write.runId))];
  const steps = [
    ...(writes.length > 1 || signals.length === 0 ? lock(writes) : []),
    ...(stops.length > 0 ? stop(stops) : []),
    ...signal(signals),
    ...(starts.length > 0 ? start(starts, token) : []),
  ];
  if (run_ids.length > 0) steps.push(["written", { run_ids }]);
  const answers = await ask("write", steps);
  const records = toRecords(answers("written"));
  const [started, stopped] = [
    startsAnswers(starts, token, records, answers),
    stopsAnswers(stops, answers),
  ];
  return writes.map((write) =>
    write.type === "signal"
      ? just(records.get(write.runId) as Found)
      : ((write.type === "start" ? started : stopped).next().value as Answer),
  );
}

/** Like a set of signals, but nothing is read back. */
export async function observeAll(ask: Ask, pairs: [string, RunTerminal][]): Promise<void> {
  const members = pairs.map(([runId, terminal]) => member(runId, terminal));
  await ask("write", inRounds(members, { reads_nothing: 1 }));
}

function* lock(writes: Write[]): Generator<Step> {
  const keyed = writes.filter((write) => write.type !== "signal").filter(({ key }) => key);
  if (keyed.length > 0) yield ["lock_keys", { keys: keyed.map(({ key }) => key) }];
  const signalled = keyed.filter((write) => write.type === "stop" || write.supersedes);
  const run_ids = writes.flatMap(({ runId }) => runId ?? []);
  yield ["lock_runs", { run_ids, keys: signalled.map(({ key }) => key) }];
}

function member(run_id: string, terminal: RunTerminal): Member {
  const { kind, source, detail } = terminal.detail ? asStored(terminal) : terminal;
  return { run_id, kind, source, detail };
}

/** A statement takes each run once, so a run's second signal goes into a second one. */
function inRounds(members: Member[], others: Bindings = {}): Step[] {
  const rounds: Member[][] = [];
  let [number, last] = [0, ""];
  // The order in which runs are locked. The sort is stable, so a run's signals keep theirs.
  for (const each of members.sort(byRunId)) {
    [number, last] = [each.run_id === last ? number + 1 : 0, each.run_id];
    if (number === rounds.length) rounds.push([]);
    rounds[number]?.push(each);
  }
  return rounds.map((signals) => ["signal(listed_signals)", { signals, ...others }]);
}

function* signal(signals: Signal[]): Generator<Step> {
  const [members, outputs]: [Member[], Bindings[]] = [[], []];
  for (const each of signals) {
    if (each.note) members.push({ ...member(each.runId, each.note), is_known: 1 });
    const own = member(each.runId, each.terminal);
    if (each.seals) outputs.push(...outputsOf(each, own));
    members.push({
      ...own,
      is_known: Number(each.isKnown ?? 0),
      seals: Number(each.seals ?? 0),
      code: each.code,
    });
  }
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

function* start(starts: Start[], token: number): Generator<Step> {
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
  }));
  const rejecting = starts.filter((each) => each.rejects).map((each) => each.key);
  const tags = starts.flatMap((each) => tagRows(each.runId, each.tags));
  const newer = starts.filter((each) => each.supersedes && each.key).map((each) => each.runId);
  const asking = starts.filter((each) => each.asksIfBehind).map((each) => each.runId);
  if (rejecting.length > 0) yield ["signal(expired_of_keys)", { keys: rejecting }];
  yield ["start", { starts: members.sort(byRunId), token }];
  if (tags.length > 0) yield ["index_tags", { tags, token }];
  if (newer.length > 0) yield ["signal(rivals)", { run_ids: newer, token }];
  if (rejecting.length > 0) yield ["holders", { keys: rejecting, token }];
  if (asking.length > 0) yield ["blockers", { run_ids: asking }];
}

function* stop(stops: Stop[]): Generator<Step> {
  const byId = stops.flatMap(({ runId, terminal }) => (runId ? member(runId, terminal) : []));
  const byKey = stops.flatMap(({ key, terminal }) =>
    key ? { run_key: key, detail: asStored(terminal).detail } : [],
  );
  const targets = {
    run_ids: byId.map((each) => each.run_id),
    keys: byKey.map((each) => each.run_key),
  };
  yield ["before_stops", targets];
  yield* inRounds(byId);
  if (byKey.length > 0) yield ["signal(stops_of_keys)", { stops: byKey }];
  yield ["stop_targets", targets];
}

function just(record: Found, isBehind = false): Answer {
  return record instanceof Error ? record : { records: [record], isBehind };
}

function* startsAnswers(
  starts: Start[],
  token: number,
  records: Map<string, Found>,
  answers: Answers,
): Generator<Answer> {
  const ours = new Set(idsOf(answers("written").filter((row) => row[RECORD_WIDTH] === token)));
  const behind = new Set(idsOf(answers("blockers").filter(([, blocker]) => blocker !== null)));
  for (const { runId, key } of starts) {
    const record = records.get(runId);
    if (record instanceof Error || (record && ours.has(runId)))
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
  for (const { runId, key, terminal } of stops) {
    const answer = runId
      ? just(after.get(runId) as Found)
      : { records: open.filter((run) => run.key === key) };
    if (answer instanceof Error) {
      yield answer;
      continue;
    }
    const stored = asStored(terminal);
    const tookEffect = answer.records.some(
      (run) =>
        stored.equals(run.terminal) &&
        !run.sealed &&
        !stored.equals(Object(before.get(run.runId)).terminal),
    );
    yield { records: answer.records, tookEffect };
  }
}
