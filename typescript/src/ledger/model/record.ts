/** A stored run and its history, and their form as a ledger row (LEDGER-13). */

import { brand } from "../../contract/brand.js";
import {
  checkBoolean,
  checkCount,
  checkDuration,
  checkId,
  checkObject,
  checkOptionalId,
  checkOptionalText,
  checkWord,
} from "../../contract/checks.js";
import { ContractError } from "../../contract/errors.js";
import type { Json } from "../../contract/json_value.js";
import {
  type RunOutcome,
  readRetryAfter,
  reasonAndError,
  usageAndWait,
} from "../../contract/outcome.js";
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
import { NO_USAGE, Usage, type UsageDict } from "../../contract/usage.js";
import type { EventRow } from "./event_pages.js";
import { checkTags, NO_TAGS, type Tags } from "./tags.js";

export const MAX_LEASE_MS = 365 * 24 * 60 * 60 * 1000;
const DELIVERY_STATES = ["owed", "parked", "delivered", "discarded", "passed"] as const;
const PHASES = ["queued", "working", "paused", "ending"] as const;

export type DeliveryState = (typeof DELIVERY_STATES)[number];
export type RunPhase = (typeof PHASES)[number];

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
  retry_after_ms?: number;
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
  history?: HistoryEntryDict[];
};
export type HistoryEntryDict = ObservationDict & { late: boolean };

/** A run as the ledger held it when it answered. */
export class RunRecord {
  static {
    brand(RunRecord, "RunRecord");
  }

  readonly status: RunStatus | null;
  readonly sealed: boolean;

  constructor(
    readonly runId: string,
    readonly key: string | null,
    readonly terminal: RunTerminal | null,
    readonly createdAt: Date,
    readonly startedAt: Date | null,
    readonly updatedAt: Date,
    readonly sealedAt: Date | null,
    readonly leaseMs: number | null,
    readonly leaseExpiresAt: Date | null,
    readonly code: string | null = null,
    readonly parent: string | null = null,
    readonly tags: Tags = NO_TAGS,
    readonly delivery: DeliveryState | null = null,
    readonly attempts = 0,
    readonly deliveryError: string | null = null,
    readonly usage: Usage = NO_USAGE,
    readonly retryAfterMs: number | null = null,
    readonly resumes: string | null = null,
    readonly owner: string | null = null,
    readonly phase: RunPhase | null = null,
    readonly lastActiveAt: Date | null = null,
    /** Of a sealed run, in a listing `withOutcomes`. */
    readonly outcome: RunOutcome<unknown> | null = null,
    readonly abandoned = false,
    readonly erasedAt: Date | null = null,
  ) {
    this.status = terminal && collapse(terminal);
    this.sealed = sealedAt !== null;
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
    const optionalTime = (field: string) =>
      row[field] == null ? null : parseTime(field, row[field]);
    const runId = checkId("run_id", row.run_id);
    const key = row.key == null ? null : checkId("key", row.key);
    const terminal = row.terminal == null ? null : RunTerminal.fromDict(row.terminal);
    if (row.status != null) checkWord("status", row.status, Object.values(STATUS_OF_KIND));
    checkBoolean("sealed", row.sealed);
    return new RunRecord(
      runId,
      key,
      terminal,
      parseTime("created_at", row.created_at),
      optionalTime("started_at"),
      parseTime("updated_at", row.updated_at),
      optionalTime("sealed_at"),
      checkLease(row.lease_ms),
      optionalTime("lease_expires_at"),
      checkOptionalId("code", row.code),
      checkOptionalId("parent", row.parent),
      checkTags(row.tags),
      checkDelivery(row.delivery),
      checkCount("attempts", row.attempts ?? 0, 0),
      checkOptionalText("delivery_error", row.delivery_error),
      row.usage == null ? NO_USAGE : Usage.fromDict(row.usage),
      readRetryAfter(row.retry_after_ms),
      checkOptionalId("resumes", row.resumes),
      checkOptionalId("owner", row.owner),
      row.phase == null ? null : checkWord("phase", row.phase, PHASES),
      optionalTime("last_active_at"),
      null,
      checkBoolean("abandoned", row.abandoned ?? false),
      optionalTime("erased_at"),
    );
  }

  toDict(): LedgerRow {
    return {
      run_id: this.runId,
      key: this.key,
      terminal: this.terminal?.toDict() ?? null,
      status: this.status,
      sealed: this.sealed,
      created_at: this.createdAt.toISOString(),
      started_at: this.startedAt?.toISOString() ?? null,
      updated_at: this.updatedAt.toISOString(),
      sealed_at: this.sealedAt?.toISOString() ?? null,
      lease_ms: this.leaseMs,
      lease_expires_at: this.leaseExpiresAt?.toISOString() ?? null,
      ...(this.code && { code: this.code }),
      ...(this.parent && { parent: this.parent }),
      ...(Object.keys(this.tags).length > 0 && { tags: { ...this.tags } }),
      ...(this.delivery && { delivery: this.delivery }),
      ...(this.attempts > 0 && { attempts: this.attempts }),
      ...(this.deliveryError && { delivery_error: this.deliveryError }),
      ...(this.resumes && { resumes: this.resumes }),
      ...(this.owner && { owner: this.owner }),
      ...(this.phase && { phase: this.phase }),
      ...(this.lastActiveAt && { last_active_at: this.lastActiveAt.toISOString() }),
      ...(this.abandoned && { abandoned: true }),
      ...(this.erasedAt && { erased_at: this.erasedAt.toISOString() }),
      ...usageAndWait(this),
    };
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

export function checkDelivery(value: unknown): DeliveryState | null {
  return value == null ? null : checkWord("delivery", value, DELIVERY_STATES);
}

export function toLeaseMs(name: string, milliseconds: unknown): number {
  return Math.round(Math.min(Math.max(checkDuration(name, milliseconds), 1), MAX_LEASE_MS));
}

function checkLease(value: unknown): number | null {
  if (value == null) return null;
  if (typeof value !== "number" || !Number.isInteger(value) || value < 1 || value > MAX_LEASE_MS) {
    throw new ContractError("invalid_duration", "lease_ms", value);
  }
  return value;
}
