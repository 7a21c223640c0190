/** Appends a signal to a run's history and merges it, and perhaps seals the run. */

import type { RunTerminal } from "../../../contract/terminal.js";
import { isWithin, MAX_OUTPUT, storable } from "../../../contract/text.js";
import type { Usage } from "../../../contract/usage.js";
import { asStored } from "../../model/signals.js";
import { type Ask, type Bindings, byRunId, type Step } from "../../stores/store.js";
import { usageColumns } from "../rows.js";
import { type Member, readBack, type WriteKind } from "./write.js";

export interface SignalWrite {
  type: "signal";
  runId: string;
  key?: never;
  /** That of a named run's owner. With another's, it does nothing. */
  token?: number | undefined;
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
  steps,
  answer: readBack,
};

/** Like a set of signals, but nothing is read back. */
export async function observeAll(ask: Ask, pairs: [string, RunTerminal][]): Promise<void> {
  const members = pairs.map(([runId, terminal]) => toMember(runId, terminal));
  await ask("write", inRounds("send_signals", members, { even_if_unreadable: 1 }));
}

export function toMember(run_id: string, terminal: RunTerminal, token?: number): Member {
  const { kind, source, detail } = terminal.detail ? asStored(terminal) : terminal;
  return { run_id, token, kind, source, detail };
}

/** A statement takes each run once, so a run's second signal goes into a second one. */
export function inRounds(block: string, members: Member[], others: Bindings = {}): Step[] {
  const rounds: Member[][] = [];
  let [number, last] = [0, ""];
  // The order in which runs are locked. The sort is stable, so a run's signals keep theirs.
  for (const each of members.sort(byRunId)) {
    [number, last] = [each.run_id === last ? number + 1 : 0, each.run_id];
    if (number === rounds.length) rounds.push([]);
    rounds[number]?.push(each);
  }
  return rounds.map((signals) => [block, { signals, ...others }]);
}

function* steps(signals: SignalWrite[]): Generator<Step> {
  const [firsts, repeats]: [Member[], Member[]] = [[], []];
  const [endings, outputs, requests]: [Bindings[], Bindings[], Bindings[]] = [[], [], []];
  for (const each of signals) {
    if (each.note)
      firsts.push({ ...toMember(each.runId, each.note), is_known: 1, token: each.token });
    const own = toMember(each.runId, each.terminal, each.token);
    const flags = { is_known: Number(each.isKnown ?? 0), seals: Number(each.seals ?? 0) };
    const ofItsTry = each.isRepeat ? repeats : firsts;
    ofItsTry.push({ ...own, ...flags });
    outputs.push(...outputsOf(each, own));
    const ending = endingOf(each);
    if (Object.values(ending).some((value) => value != null)) endings.push({ ...own, ...ending });
    if (each.requests) requests.push({ ...own, requests: each.requests });
  }
  const run_ids = signals.filter((each) => each.neverBegan).map(({ runId }) => runId);
  if (run_ids.length > 0) yield ["pass_deliveries", { run_ids }];
  yield* inRounds("repeat_signals", repeats);
  yield* inRounds("send_signals", firsts);
  const paused = endings.filter(({ code }) => code === "input_required");
  if (endings.length > 0) yield ["keep_endings", { endings }];
  if (paused.length > 0) yield ["lapse_overtaken", { endings: paused }];
  if (outputs.length > 0) yield ["keep_outputs", { outputs }];
  if (requests.length > 0) yield ["keep_requests", { requests }];
}

function endingOf(signal: SignalWrite): Bindings {
  return {
    code: signal.code,
    event_count: signal.eventCount || undefined,
    is_abandoned: signal.isAbandoned ? 1 : undefined,
    output_is_missing: signal.outputIsMissing ? 1 : undefined,
    ...usageColumns(signal),
  };
}

function* outputsOf({ result, emitted, isJson }: SignalWrite, own: Member): Generator<Bindings> {
  const isEither = result === undefined || (result === emitted && !isJson);
  for (const [index, text] of (isEither ? [emitted] : [emitted, result]).entries()) {
    if (text === undefined) continue;
    const is_cut = Number(!isWithin(text, MAX_OUTPUT));
    const is_result = isEither ? undefined : index;
    const is_json = isJson && is_result ? 1 : undefined;
    yield { ...own, output: storable(text, MAX_OUTPUT), is_cut, is_result, is_json };
  }
}
