/** A run together with its history, output and events: what is exported and imported. */

import { isDeepStrictEqual as same } from "node:util";
import {
  checkBoolean,
  checkCount,
  checkOptionalId,
  checkOptionalText,
} from "../../contract/checks.js";
import { ContractError } from "../../contract/errors.js";
import { checkJson, checkJsonText, type Json, sameJson } from "../../contract/json_value.js";
import { mergeRunTerminal } from "../../contract/merge.js";
import { type InputRequest, storedRequests } from "../../contract/request.js";
import type { RunTerminal } from "../../contract/terminal.js";
import { MAX_OUTPUT, quote, storable } from "../../contract/text.js";
import { compareSizes } from "../../contract/usage.js";
import { areConsecutive, checkEventRow, type EventRow } from "./event_pages.js";
import { MAX_LEASE_MS, UNTIL_PRUNED_MS } from "./fields.js";
import { type Entry, entryToDict, readJournal } from "./journal.js";
import { HistoryEntry, type LedgerRow, RunRecord } from "./record.js";

// An import never moves a delivery back, since it would then be sent again.
const STAGES = [null, "owed", "parked", "passed", "discarded", "delivered"];

export class WholeRun {
  constructor(
    readonly record: RunRecord,
    readonly history: HistoryEntry[],
    /** Only with a delivery, an input or a journal, whose order it keeps. */
    readonly turn: number | null,
    readonly output: string | null,
    readonly outputCut: boolean,
    readonly outputJson: boolean,
    readonly keepEventsMs: number | null,
    readonly eventCount: number,
    readonly events: EventRow[],
    readonly input: Json,
    readonly passedTo: string | null,
    readonly requests: readonly InputRequest[],
    readonly progress: Json,
    readonly outputMissing: boolean,
    /** A run that has resumed or overtaken it, and may be pruned. */
    readonly closedBy: string | null,
    readonly journal: Entry[],
    /** Else its row has only a total, which includes its children's. */
    readonly hasOwnUsage: boolean,
  ) {}

  /** Read an exported row, and refuse one whose parts disagree (LEDGER-15). */
  static fromDict(data: unknown): WholeRun {
    const record = readConsistentRecord(data as LedgerRow);
    const { history, turn, output, output_cut, ...rest } = data as LedgerRow;
    const [events, keep] = [rest.events ?? [], rest.keep_events_ms];
    if (!Array.isArray(history)) throw new ContractError("not_a_list", "history", history);
    if (!Array.isArray(events)) throw new ContractError("not_a_list", "events", events);
    const run = new WholeRun(
      record,
      history.map(HistoryEntry.fromDict),
      turn == null ? null : checkCount("turn", turn, 0, Number.MAX_SAFE_INTEGER),
      checkOptionalText("output", output) ?? null,
      checkBoolean("output_cut", output_cut ?? false),
      checkBoolean("output_json", rest.output_json ?? false),
      keep == null || keep === UNTIL_PRUNED_MS
        ? (keep ?? null)
        : checkCount("keep_events_ms", keep, 1, MAX_LEASE_MS),
      checkCount("event_count", rest.event_count ?? 0, 0),
      events.map((each, at) => checkEventRow(`events[${at}]`, each)),
      checkJson("input", rest.input ?? null),
      checkOptionalId("passed_to", rest.passed_to) ?? null,
      storedRequests(checkJson("requests", rest.requests ?? [])),
      checkJson("progress", rest.progress ?? null),
      checkBoolean("output_missing", rest.output_missing ?? false),
      checkOptionalId("closed_by", rest.closed_by) ?? null,
      readJournal(rest.journal ?? []),
      rest.own_usage != null,
    );
    run.#checkHistory();
    run.#checkOutput();
    run.#checkEvents();
    return run;
  }

  toDict(): LedgerRow {
    return {
      ...this.record.toDict(),
      ...(this.turn !== null && { turn: this.turn }),
      ...(this.output !== null && { output: this.output }),
      ...(this.outputCut && { output_cut: true }),
      ...(this.outputJson && { output_json: true }),
      ...(this.keepEventsMs && { keep_events_ms: this.keepEventsMs }),
      ...(this.eventCount && { event_count: this.eventCount }),
      ...(this.events.length > 0 && { events: this.events }),
      ...(this.input !== null && { input: this.input }),
      ...(this.passedTo && { passed_to: this.passedTo }),
      ...(this.requests.length > 0 && { requests: [...this.requests] }),
      ...(this.progress !== null && { progress: this.progress }),
      ...(this.outputMissing && { output_missing: true }),
      ...(this.closedBy && { closed_by: this.closedBy }),
      ...(this.journal.length > 0 && { journal: this.journal.map(entryToDict) }),
      ...(this.hasOwnUsage && { own_usage: this.record.ownUsage.toDict() }),
      history: this.history.map((entry) => entry.toDict()),
    };
  }

  /** Whether this is the same run as `earlier`, at the same moment or a later one. */
  continues(earlier: WholeRun): boolean {
    const [now, then] = [this.record, earlier.record];
    // An older export must not bring its texts back.
    if (now.erasedAt)
      return same(now.createdAt, then.createdAt) && [null, now.key].includes(then.key);
    return (
      same(now.createdAt, then.createdAt) &&
      !then.erasedAt &&
      (then.startedAt === null || same(startOf(now), startOf(then))) &&
      (then.sealedAt === null || same(now.sealedAt, then.sealedAt)) &&
      same(this.history.slice(0, earlier.history.length), earlier.history) &&
      [null, now.code].includes(then.code) &&
      [null, now.retryAfterMs].includes(then.retryAfterMs) &&
      this.#hasUsedAsMuchAs(earlier) &&
      [null, this.output].includes(earlier.output) &&
      this.outputJson >= earlier.outputJson &&
      [0, this.eventCount].includes(earlier.eventCount) &&
      this.#hasOrHad(earlier.events) &&
      [null, now.parent].includes(then.parent) &&
      (same(then.tags, {}) || same(then.tags, now.tags) || hasBeenTaggedSince(then, now)) &&
      [null, now.resumes].includes(then.resumes) &&
      (earlier.input === null || sameJson(earlier.input, this.input)) &&
      [null, this.passedTo].includes(earlier.passedTo) &&
      (earlier.closedBy === null || this.closedBy !== null) &&
      (earlier.requests.length === 0 || sameJson(earlier.requests, this.requests)) &&
      [null, now.replacedBy].includes(then.replacedBy) &&
      sameJson(this.journal.slice(0, earlier.journal.length), earlier.journal) &&
      STAGES.indexOf(then.delivery) <= STAGES.indexOf(now.delivery)
    );
  }

  /** A call under way is unmeasured only until it ends, so that count decides last. */
  #hasUsedAsMuchAs(earlier: WholeRun): boolean {
    const areOwn = this.hasOwnUsage && earlier.hasOwnUsage;
    const used = ({ usage, ownUsage }: RunRecord) =>
      areOwn || compareSizes(ownUsage, usage) > 0 ? ownUsage : usage;
    const [now, then] = [used(this.record), used(earlier.record)];
    const age = (run: WholeRun) =>
      run.record.sealed ? Number.MAX_VALUE : run.journal.length + run.events.length;
    return (
      (compareSizes(now, then) || age(this) - age(earlier) || now.unmeasured - then.unmeasured) >= 0
    );
  }

  #hasOrHad(events: EventRow[]): boolean {
    if (this.keepEventsMs === null) return this.eventCount >= events.length;
    return sameJson(this.events.slice(0, events.length), events);
  }

  #checkEvents(): void {
    const { events, eventCount, record } = this;
    if (events.length > 0 && !(this.keepEventsMs && areConsecutive(events, 0))) {
      const expected = "events that are numbered from 1, without the end, and keep_events_ms";
      throw inconsistent("events", events, expected);
    }
    if (eventCount && !(record.sealed && eventCount >= events.length)) {
      const expected = "a count only in a sealed run, and no less than that of its events";
      throw inconsistent("event_count", eventCount, expected);
    }
  }

  #checkOutput(): void {
    const { output, record } = this;
    if (this.outputJson) checkJsonText("output", output);
    if (this.outputMissing && !(record.sealed && output === null)) {
      throw inconsistent("output_missing", true, "true only in a sealed run with no output");
    }
    if (output === null) {
      if (this.outputCut) throw inconsistent("output_cut", true, "true only with an output");
    } else if (!record.sealed || storable(output, MAX_OUTPUT) !== output) {
      throw inconsistent("output", output, "text that a sealed run can hold (MEMORY-4)");
    }
  }

  #checkHistory(): void {
    const late = this.history.map((entry) => entry.late);
    if (late.includes(true) && (!this.record.sealed || late.includes(false, late.indexOf(true)))) {
      throw inconsistent("history", late, "late entries only after a seal");
    }
    for (const { detail } of this.history.map((entry) => entry.terminal)) {
      if (detail && storable(detail) !== detail) {
        throw inconsistent("detail", detail, "text that a ledger can hold (LEDGER-10)");
      }
    }
    const folded = this.history
      .filter((entry) => !entry.late)
      .map((entry) => entry.terminal)
      .reduce<RunTerminal | null>(mergeRunTerminal, null);
    if (!same(folded, this.record.terminal)) {
      const expected = `${quote(brief(folded))}, which is the fold of the history`;
      throw inconsistent("terminal", brief(this.record.terminal), expected);
    }
  }
}

/** The part of LEDGER-15 that needs no history. */
function readConsistentRecord(row: LedgerRow): RunRecord {
  const record = RunRecord.fromDict(row);
  if ((row.status ?? null) !== record.status) {
    const expected = `${quote(record.status)}, which follows from the terminal`;
    throw inconsistent("status", row.status, expected);
  }
  if (row.sealed !== record.sealed || (record.sealed && record.terminal === null)) {
    const expected = "true exactly when there is a sealed_at, and then also a terminal";
    throw inconsistent("sealed", row.sealed, expected);
  }
  const started = record.startedAt !== null;
  if ((record.leaseMs !== null) !== started) {
    throw inconsistent("lease_ms", record.leaseMs, "a value exactly when the run has started");
  }
  if ((record.leaseExpiresAt !== null) !== (started && !record.sealed)) {
    const expected = "a value exactly when the run has started and is open";
    throw inconsistent("lease_expires_at", row.lease_expires_at, expected);
  }
  const { code, sealed, delivery, deliveryError } = record;
  if (code && !sealed) throw inconsistent("code", code, "a code only in a sealed run");
  if (record.abandoned && !sealed)
    throw inconsistent("abandoned", true, "true only in a sealed run");
  if (record.retryAfterMs !== null && !sealed) {
    throw inconsistent("retry_after_ms", record.retryAfterMs, "a value only in a sealed run");
  }
  if (delivery && !(started && (sealed || delivery === "owed"))) {
    const expected = "a delivery only in a started run, which stays owed until that is sealed";
    throw inconsistent("delivery", delivery, expected);
  }
  if (deliveryError && storable(deliveryError) !== deliveryError) {
    throw inconsistent("delivery_error", deliveryError, "text that a ledger can hold (LEDGER-10)");
  }
  const { owner, phase, lastActiveAt } = record;
  if (owner && !record.startedAt) {
    throw inconsistent("owner", owner, "an owner only in a run that has started");
  }
  const isOwned = owner && !record.sealed;
  if (phase && !(isOwned && (phase === "ending") === Boolean(record.terminal))) {
    const expected = "a phase only in an open run with an owner, and `ending` only with a terminal";
    throw inconsistent("phase", phase, expected);
  }
  if (lastActiveAt && !isOwned) {
    const expected = "a value only in an open run with an owner";
    throw inconsistent("last_active_at", lastActiveAt.toISOString(), expected);
  }
  return record;
}

function hasBeenTaggedSince(then: RunRecord, now: RunRecord): boolean {
  const [names, later] = [Object.keys(then.tags), Object.keys(now.tags)];
  const hasThemAll = names.every((name) => later.includes(name));
  return !then.sealed && hasThemAll && (now.sealed || later.length > names.length);
}

function startOf(record: RunRecord): unknown[] {
  return [record.startedAt, record.key, record.leaseMs];
}

function brief(terminal: RunTerminal | null): string | null {
  if (terminal === null) return null;
  const detail = terminal.detail === undefined ? "" : ` (${terminal.detail})`;
  return `${terminal.kind}/${terminal.source}${detail}`;
}

function inconsistent(field: string, value: unknown, expected: string): ContractError {
  return new ContractError("inconsistent_row", field, value, expected);
}
