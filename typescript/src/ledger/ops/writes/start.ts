/** Starts a run at the end of its key's line, unless its id is taken or it rejects a busy key. */

import { randomInt } from "node:crypto";
import { ContractError } from "../../../contract/errors.js";
import { KeyBusyError } from "../../errors.js";
import type { Tags } from "../../model/tags.js";
import { type Answers, idsOf, type Step } from "../../stores/store.js";
import { type Found, tagRows, tagsColumn } from "../rows.js";
import { type Answer, byRunId, just, type WriteKind } from "./write.js";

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
  keepEventsMs: number | undefined;
}

export const START: WriteKind<StartWrite> = {
  type: "start",
  isReadBack: true,
  reach: (start) => (start.supersedes ? "rivals" : "none"),
  steps,
  answer,
};

export function newToken(): number {
  return randomInt(1, 2 ** 48);
}

export function tokens(starts: { runId: string; token: number }[]) {
  return { starts: starts.map(({ runId, token }) => ({ run_id: runId, token })) };
}

function* steps(starts: StartWrite[]): Generator<Step> {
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
    keep_events_ms: each.keepEventsMs,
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

function answer(starts: StartWrite[], answers: Answers, records: Map<string, Found>): Answer[] {
  const stored = new Map(answers("written").map((row) => [row.run_id, row.start_token]));
  const behind = new Set(idsOf(answers("blockers").filter((row) => row.blocker !== null)));
  return starts.map(({ runId, key, token }) => {
    const record = records.get(runId);
    if (record instanceof Error || (record && stored.get(runId) === token))
      return just(record, behind.has(runId));
    if (key === undefined || record?.startedAt)
      return new ContractError("already_started", "run_id", runId);
    return new KeyBusyError(key, idsOf(answers("holders").filter((row) => row.run_key === key)));
  });
}
