/** The fields of a run's record, each with its form in JSON and in the ledger's columns. */

import {
  checkBoolean,
  checkCount,
  checkDuration,
  checkId,
  checkOptionalText,
  checkWord,
} from "../../contract/checks.js";
import { ContractError } from "../../contract/errors.js";
import { checkUnfinishedTools, readRetryAfter, usageAndWait } from "../../contract/outcome.js";
import { checkTime, parseTime } from "../../contract/times.js";
import { NO_USAGE, Usage } from "../../contract/usage.js";
import { checkTags, NO_TAGS, type Tags } from "./tags.js";

export const MAX_LEASE_MS = 365 * 24 * 60 * 60 * 1000;
export const UNTIL_PRUNED_MS = 10 ** 15; // For `keep_events_ms`.
const DELIVERY_STATES = ["owed", "parked", "delivered", "discarded", "passed"] as const;
const PHASES = ["queued", "working", "paused", "ending"] as const;

export type DeliveryState = (typeof DELIVERY_STATES)[number];
export type RunPhase = (typeof PHASES)[number];

type Column = string | number;

interface Form<T> {
  /** It is given the field's name, for its errors. */
  fromJson(name: string, value: unknown): T;
  /** Undefined if there is nothing to write. */
  toJson?(value: T): unknown;
  fromColumn?(value: Column): T;
  toColumn?(value: T): Column;
}

/** JSON has a `nullable` one even if the run has not. */
export interface Field<T = unknown> extends Form<T> {
  name: string;
  column?: string;
  presence?: "required" | "nullable";
  otherwise?: T;
}

const ID: Form<string> = { fromJson: checkId };
const TIME: Form<Date> = {
  fromJson: parseTime,
  toJson: (time) => time.toISOString(),
  fromColumn: (ms) => checkTime("time", typeof ms === "number" ? new Date(ms) : ms),
  toColumn: (time) => time.getTime(),
};

function inJson<T>(read: (value: unknown) => T, toJson: (value: T) => unknown): Form<T> {
  return {
    fromJson: (_, value) => read(value),
    toJson,
    fromColumn: (text) => read(JSON.parse(text as string)),
    toColumn: (value) => JSON.stringify(toJson(value)),
  };
}

function checked<T>(read: (value: unknown) => T): Form<T> {
  return { fromJson: (_, value) => read(value), fromColumn: read };
}

const TAGS = inJson<Tags>(checkTags, (tags) => (Object.keys(tags)[0] ? { ...tags } : undefined));
const USAGE = inJson(Usage.fromDict, (usage) => usageAndWait({ usage }).usage);
const COUNT: Form<number> = {
  fromJson: (name, count) => checkCount(name, count, 0),
  toJson: (count) => count || undefined,
};
const FLAG: Form<boolean> = {
  fromJson: checkBoolean,
  toJson: (flag) => flag || undefined,
  fromColumn: Boolean,
  toColumn: Number,
};
const TEXT: Form<string | undefined> = {
  fromJson: checkOptionalText,
  toJson: (text) => text || undefined,
};

/** By their properties' names. */
export const FIELDS: [string, Field][] = Object.entries({
  createdAt: { name: "created_at", ...TIME, presence: "required" },
  startedAt: { name: "started_at", ...TIME, presence: "nullable" },
  updatedAt: { name: "updated_at", ...TIME, presence: "required" },
  sealedAt: { name: "sealed_at", ...TIME, presence: "nullable" },
  leaseMs: { name: "lease_ms", fromJson: checkLease, presence: "nullable" },
  leaseExpiresAt: { name: "lease_expires_at", ...TIME, presence: "nullable" },
  code: { name: "code", ...ID },
  parent: { name: "parent", ...ID },
  tags: { name: "tags", ...TAGS, otherwise: NO_TAGS },
  delivery: { name: "delivery", ...checked(checkDelivery) },
  attempts: { name: "attempts", ...COUNT, otherwise: 0 },
  deliveryError: { name: "delivery_error", ...TEXT },
  resumes: { name: "resumes", ...ID },
  owner: { name: "owner", ...ID },
  phase: { name: "phase", ...checked((word) => checkWord("phase", word, PHASES)) },
  lastActiveAt: { name: "last_active_at", ...TIME },
  abandoned: { name: "abandoned", column: "is_abandoned", ...FLAG, otherwise: false },
  erasedAt: { name: "erased_at", ...TIME },
  usage: { name: "usage", ...USAGE, otherwise: NO_USAGE },
  ownUsage: { name: "own_usage", ...inJson(Usage.fromDict, (usage) => usage.toDict()) },
  retryAfterMs: { name: "retry_after_ms", ...checked(readRetryAfter) },
  work: { name: "work", ...ID },
  attempt: { name: "attempt", fromJson: checkCount },
  replacedBy: { name: "replaced_by", ...ID },
  toolsBegun: { name: "tools_begun", ...COUNT, fromJson: checkCount, otherwise: 0 },
  unfinishedTools: { name: "unfinished_tools", ...inJson(checkUnfinishedTools, (calls) => calls) },
} satisfies Record<string, Field>);

/** Undefined if the run does not have it. */
export function toJson(field: Field, value: unknown): unknown {
  if (value === null) return undefined;
  return field.toJson ? field.toJson(value) : value;
}

export function checkDelivery(value: unknown): DeliveryState | null {
  return value == null ? null : checkWord("delivery", value, DELIVERY_STATES);
}

export function toLeaseMs(name: string, milliseconds: unknown): number {
  return Math.round(Math.min(Math.max(checkDuration(name, milliseconds), 1), MAX_LEASE_MS));
}

function checkLease(name: string, value: unknown): number {
  if (typeof value !== "number" || !Number.isInteger(value) || value < 1 || value > MAX_LEASE_MS) {
    throw new ContractError("invalid_duration", name, value);
  }
  return value;
}
