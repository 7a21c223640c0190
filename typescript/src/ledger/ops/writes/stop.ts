/** Signals one run, or the open runs of a key, and tells whether that decided any ending. */

import type { RunTerminal } from "../../../contract/terminal.js";
import { compareCodePoints } from "../../../contract/text.js";
import type { RunRecord } from "../../model/record.js";
import { asStored } from "../../model/signals.js";
import type { Answers, Row, Step } from "../../stores/store.js";
import { sealExpired } from "../leases.js";
import { readEach, toRecord } from "../rows.js";
import { inRounds, toMember } from "./signal.js";
import type { Answer, Member, WriteKind } from "./write.js";

export interface StopWrite {
  type: "stop";
  runId?: string | undefined;
  key?: string | undefined;
  terminal: RunTerminal;
  /** Only for a repeat: the time since it was asked for. */
  ageMs?: number;
  /** An earlier try may have landed. */
  isInDoubt?: boolean;
  /** Also runs without a name, which a supervisor leaves to its recovery. */
  recovers?: boolean;
}

export const STOP: WriteKind<StopWrite> = { type: "stop", steps, answer };

function* steps(stops: StopWrite[]): Generator<Step> {
  const [firsts, repeats, byKey]: [Member[], Member[], Member[]] = [[], [], []];
  for (const { runId = "", key, terminal, ageMs } of stops) {
    const members = key ? byKey : ageMs === undefined ? firsts : repeats;
    members.push({ ...toMember(runId, terminal), run_key: key, age_ms: ageMs });
  }
  const targets = {
    run_ids: [...firsts, ...repeats].map((each) => each.run_id),
    keys: byKey.map((each) => each.run_key),
  };
  yield ["before_stops", targets];
  yield* inRounds("repeat_signals", repeats);
  yield* inRounds("send_signals", firsts);
  if (byKey.length > 0) yield ["stop_keys", { stops: byKey }];
  yield ["stop_targets", targets];
  const only = stops.every((each) => each.recovers) ? "" : " if_named";
  // A stopped run that has no owner is sealed at once.
  if (targets.run_ids.length > 0) yield sealExpired(`if_listed${only}`, targets);
  if (byKey.length > 0) yield sealExpired(`if_of_keys${only}`, targets);
  if (stops.some((each) => each.isInDoubt)) yield ["sealed_since_stops", { stops: byKey }];
}

function answer(stops: StopWrite[], answers: Answers): Answer[] {
  const before = new Map(answers("before_stops").map((row) => [row.run_id, row]));
  const after = readEach(toRecord, answers("stop_targets"));
  const open = [...after.values()]
    .filter((found): found is RunRecord => !(found instanceof Error || found.sealed))
    .sort((a, b) => compareCodePoints(a.runId, b.runId));
  return stops.map(({ runId, key, terminal, isInDoubt }) => {
    const own = runId ? after.get(runId) : undefined;
    if (own instanceof Error) return own;
    const stopped = own ? [own] : open.filter((run) => run.key === key);
    const stored = asStored(terminal);
    const haveIt = stopped.filter((run) => stored.equals(run.terminal));
    const isNew = (run: RunRecord) => !(run.sealed || has(before.get(run.runId), stored));
    if (!isInDoubt) return { stopped, tookEffect: haveIt.some(isNew) };
    // What the earlier try did counts too, even in an ended run.
    const rows = answers("sealed_since_stops").filter((row) => row.run_key === key);
    return { stopped, tookEffect: haveIt.length > 0 || rows.some((row) => has(row, stored)) };
  });
}

function has(row: Row | undefined, { kind, source, detail }: RunTerminal): boolean {
  return row?.kind === kind && row.source === source && row.detail === (detail ?? null);
}
