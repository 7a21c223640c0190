/** Appends a signal to a run's history and merges it, and perhaps seals the run. */

import type { RunTerminal } from "../../../contract/terminal.js";
import { isWithin, MAX_OUTPUT, storable } from "../../../contract/text.js";
import type { Usage } from "../../../contract/usage.js";
import { asStored } from "../../model/signals.js";
import type { Ask, Bindings, Step } from "../../stores/store.js";
import { type Found, usageColumns } from "../rows.js";
import { byRunId, just, type Member, type WriteKind } from "./write.js";

export interface SignalWrite {
  type: "signal";
  runId: string;
  key?: never;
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
  /** The result is the text of a JSON value. */
  isJson?: boolean;
  eventCount?: number;
  usage?: Usage;
  /** Kept like the code. */
  retryAfterMs?: number | undefined;
  /** As JSON, and kept like the code. */
  requests?: string | undefined;
  isAbandoned?: boolean;
  outputIsMissing?: boolean;
  /** Then the delivery of a run that takes its inputs answers it too. */
  neverBegan?: boolean;
  /** Then it is left out if it could no longer change the run. */
  isRepeat?: boolean;
}

export const SIGNAL: WriteKind<SignalWrite> = {
  type: "signal",
  isReadBack: true,
  isSafeAlone: true,
  steps,
  answer: (signals, _, records) => signals.map(({ runId }) => just(records.get(runId) as Found)),
};

/** Like a set of signals, but nothing is read back. */
export async function observeAll(ask: Ask, pairs: [string, RunTerminal][]): Promise<void> {
  const members = pairs.map(([runId, terminal]) => toMember(runId, terminal));
  await ask("write", inRounds("listed_signals", members, { reads_nothing: 1 }));
}

export function toMember(run_id: string, terminal: RunTerminal): Member {
  const { kind, source, detail } = terminal.detail ? asStored(terminal) : terminal;
  return { run_id, kind, source, detail };
}

/** A statement takes each run once, so a run's second signal goes into a second one. */
export function inRounds(selection: string, members: Member[], others: Bindings = {}): Step[] {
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

function* steps(signals: SignalWrite[]): Generator<Step> {
  const [members, repeats, outputs]: [Member[], Member[], Bindings[]] = [[], [], []];
  for (const each of signals) {
    if (each.note) members.push({ ...toMember(each.runId, each.note), is_known: 1 });
    const own = toMember(each.runId, each.terminal);
    if (each.seals) outputs.push(...outputsOf(each, own));
    (each.isRepeat ? repeats : members).push({
      ...own,
      is_known: Number(each.isKnown ?? 0),
      seals: Number(each.seals ?? 0),
      code: each.code,
      requests: each.requests,
      event_count: each.eventCount || undefined,
      ...usageColumns(each),
    });
  }
  function* forRuns(block: string, isChosen: (signal: SignalWrite) => unknown): Generator<Step> {
    const run_ids = signals.filter(isChosen).map(({ runId }) => runId);
    if (run_ids.length > 0) yield [block, { run_ids }];
  }
  yield* forRuns("pass_deliveries", (each) => each.neverBegan);
  yield* inRounds("repeated_signals", repeats);
  yield* inRounds("listed_signals", members);
  if (outputs.length > 0) yield ["keep_outputs", { outputs }];
  const inJson = outputs.filter((each) => each.is_json).map((each) => ({ ...each, output: null }));
  if (inJson.length > 0) yield ["mark_json", { outputs: inJson }];
  yield* forRuns("lapse_overtaken", (each) => each.code === "input_required");
  yield* forRuns("mark(is_abandoned)", (each) => each.isAbandoned);
  yield* forRuns("mark(output_is_missing)", (each) => each.outputIsMissing);
}

function* outputsOf({ result, emitted, isJson }: SignalWrite, own: Member): Generator<Bindings> {
  const isEither = result === undefined || (result === emitted && !isJson);
  for (const [index, text] of (isEither ? [emitted] : [emitted, result]).entries()) {
    if (text === undefined) continue;
    const is_cut = Number(!isWithin(text, MAX_OUTPUT));
    const if_it_stands = isEither ? undefined : index;
    const is_json = isJson ? if_it_stands : undefined;
    yield { ...own, output: storable(text, MAX_OUTPUT), is_cut, if_it_stands, is_json };
  }
}
