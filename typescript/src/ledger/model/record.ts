/** A stored run and its history, and their form as a ledger row (LEDGER-13). */

import { brand } from "../../contract/brand.js";
import { checkBoolean, checkId, checkObject, checkWord } from "../../contract/checks.js";
import type { Json } from "../../contract/json_value.js";
import { type RunOutcome, reasonAndError } from "../../contract/outcome.js";
import { nameEnding } from "../../contract/project.js";
import type { InputRequest } from "../../contract/request.js";
import { Observation, type ObservationDict } from "../../contract/resolve.js";
import {
  collapse,
  type RunStatus,
  RunTerminal,
  STATUS_OF_KIND,
  type TerminalDict,
} from "../../contract/terminal.js";
import { parseTime } from "../../contract/times.js";
import { isSameUsage, type Usage, type UsageDict } from "../../contract/usage.js";
import type { EventRow } from "./event_pages.js";
import { type DeliveryState, FIELDS, type Field, type RunPhase, toJson } from "./fields.js";
import type { EntryDict } from "./journal.js";
import type { Tags } from "./tags.js";

export type LedgerRow = {
  run_id: string;
  key: string | null;
  terminal: TerminalDict | null;
  status: RunStatus | null;
  sealed: boolean;
  created_at: string;
  started_at: string | null;
  updated_at: string;
  sealed_at: string | null;
  lease_ms: number | null;
  lease_expires_at: string | null;
  code?: string;
  parent?: string;
  tags?: Tags;
  delivery?: DeliveryState;
  attempts?: number;
  delivery_error?: string;
  resumes?: string;
  owner?: string;
  phase?: RunPhase;
  last_active_at?: string;
  abandoned?: boolean;
  erased_at?: string;
  usage?: UsageDict;
  own_usage?: UsageDict;
  retry_after_ms?: number;
  work?: string;
  attempt?: number;
  replaced_by?: string;
  tools_begun?: number;
  unfinished_tools?: string[];
  /** This and the rest are only in an export. */
  turn?: number;
  output?: string;
  output_json?: boolean;
  keep_events_ms?: number;
  event_count?: number;
  events?: EventRow[];
  output_cut?: boolean;
  output_missing?: boolean;
  input?: Json;
  passed_to?: string;
  closed_by?: string;
  requests?: InputRequest[];
  progress?: Json;
  journal?: EntryDict[];
  history?: HistoryEntryDict[];
};
export type HistoryEntryDict = ObservationDict & { late: boolean };

/** A run as the ledger held it when it answered. */
export class RunRecord {
  static {
    brand(RunRecord, "RunRecord");
  }

  declare readonly createdAt: Date;
  declare readonly startedAt: Date | null;
  declare readonly updatedAt: Date;
  declare readonly sealedAt: Date | null;
  declare readonly leaseMs: number | null;
  declare readonly leaseExpiresAt: Date | null;
  declare readonly code: string | null;
  declare readonly parent: string | null;
  declare readonly tags: Tags;
  declare readonly delivery: DeliveryState | null;
  declare readonly attempts: number;
  declare readonly deliveryError: string | null;
  /** With its descendants'. */
  declare readonly usage: Usage;
  declare readonly ownUsage: Usage;
  declare readonly retryAfterMs: number | null;
  declare readonly resumes: string | null;
  declare readonly owner: string | null;
  declare readonly phase: RunPhase | null;
  declare readonly lastActiveAt: Date | null;
  declare readonly abandoned: boolean;
  declare readonly erasedAt: Date | null;
  /** The name under which it was submitted. */
  declare readonly work: string | null;
  /** Once it has changed owners. */
  declare readonly attempt: number | null;
  declare readonly replacedBy: string | null;
  declare readonly toolsBegun: number;
  declare readonly unfinishedTools: readonly string[] | null;
  readonly status: RunStatus | null;
  readonly sealed: boolean;

  constructor(
    readonly runId: string,
    readonly key: string | null,
    readonly terminal: RunTerminal | null,
    read: (field: Field) => unknown,
    /** Of a sealed run, in a listing `withOutcomes`. */
    readonly outcome: RunOutcome<unknown> | null = null,
  ) {
    const values = this as Record<string, unknown>;
    for (const [name, field] of FIELDS) values[name] = read(field) ?? field.otherwise ?? null;
    values.ownUsage ??= values.usage;
    this.status = terminal && collapse(terminal);
    this.sealed = values.sealedAt !== null;
    Object.freeze(this);
  }

  /** The one word of PROJECT-1, once the run has a terminal. */
  get ending(): string | null {
    const { terminal, code } = this;
    return (
      terminal &&
      nameEnding({ reason: reasonAndError(terminal)[0], terminal, code: code ?? undefined })
    );
  }

  /** From the start to the seal. */
  get durationMs(): number | null {
    const { startedAt, sealedAt } = this;
    return startedAt && sealedAt && sealedAt >= startedAt ? +sealedAt - +startedAt : null;
  }

  /** Read a ledger row. `status` and `sealed` are derived, so only their form is checked. */
  static fromDict(data: unknown): RunRecord {
    const row = checkObject("row", data);
    const runId = checkId("run_id", row.run_id);
    const key = row.key == null ? null : checkId("key", row.key);
    const terminal = row.terminal == null ? null : RunTerminal.fromDict(row.terminal);
    if (row.status != null) checkWord("status", row.status, Object.values(STATUS_OF_KIND));
    checkBoolean("sealed", row.sealed);
    return new RunRecord(runId, key, terminal, ({ name, presence, fromJson }) =>
      row[name] != null || presence === "required" ? fromJson(name, row[name]) : null,
    );
  }

  toDict(): LedgerRow {
    const { runId: run_id, key, status, sealed } = this;
    const terminal = this.terminal?.toDict() ?? null;
    const row: Record<string, unknown> = { run_id, key, terminal, status, sealed };
    for (const [property, field] of FIELDS) {
      if (property === "ownUsage" && isSameUsage(this.ownUsage, this.usage)) continue;
      const value = toJson(field, Reflect.get(this, property));
      if (value !== undefined || field.presence) row[field.name] = value ?? null;
    }
    return row as LedgerRow;
  }

  toJSON(): LedgerRow {
    return this.toDict();
  }

  static from_dict = RunRecord.fromDict;

  to_dict(): LedgerRow {
    return this.toDict();
  }
}

/** An observation as the ledger took it. A `late` one came after the seal, and changed nothing. */
export class HistoryEntry {
  static {
    brand(HistoryEntry, "HistoryEntry");
  }

  constructor(
    readonly terminal: RunTerminal,
    readonly at: Date,
    readonly late: boolean,
  ) {
    Object.freeze(this);
  }

  static fromDict(data: unknown): HistoryEntry {
    const terminal = RunTerminal.fromDict(data);
    const { at, late } = data as HistoryEntryDict;
    return new HistoryEntry(terminal, parseTime("at", at), checkBoolean("late", late));
  }

  toDict(): HistoryEntryDict {
    return { ...new Observation(this).toDict(), late: this.late };
  }

  toJSON(): HistoryEntryDict {
    return this.toDict();
  }

  static from_dict = HistoryEntry.fromDict;

  to_dict(): HistoryEntryDict {
    return this.toDict();
  }
}
