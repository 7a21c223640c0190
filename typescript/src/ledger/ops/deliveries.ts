/** Claims and settles the deliveries that sealed runs are owed (DELIVERY rules). */

import { randomBytes } from "node:crypto";
import { brand } from "../../contract/brand.js";
import { checkCount } from "../../contract/checks.js";
import { type Json, optionalJson } from "../../contract/json_value.js";
import type { RunOutcome } from "../../contract/outcome.js";
import { quote, redactError, storable } from "../../contract/text.js";
import { LedgerError } from "../errors.js";
import { toLeaseMs } from "../model/fields.js";
import type { Tags } from "../model/tags.js";
import { type Ask, idsOf, type Row, type Step } from "../stores/store.js";
import { sealExpired } from "./leases.js";
import { inputsBySuccessor, readEach, toOutcome, toRecord, toValues } from "./rows.js";

const MAX_ATTEMPTS = 12;
const CLAIM_MS = 30_000;
const FIRST_DELAY_MS = 1000;
const LONGEST_DELAY_MS = 300_000;

export type Save = (delivery: Delivery, progress: string | undefined) => Promise<boolean>;

/** A claim on the delivery of one run's outcome. `attempt` counts from 1. */
export class Delivery {
  static {
    brand(Delivery, "Delivery");
  }

  readonly #save: Save | undefined;

  constructor(
    readonly runId: string,
    readonly key: string | null,
    readonly tags: Tags,
    readonly outcome: RunOutcome,
    readonly attempt: number,
    readonly token: string,
    readonly inputs: readonly Json[] = [],
    /** What an earlier attempt has saved. */
    readonly progress?: Json,
    save?: Save,
  ) {
    this.#save = save;
    Object.freeze(this);
  }

  /** Keep any JSON for the next attempt. Throws if the claim has passed to another. */
  async save(progress: unknown): Promise<void> {
    if (await this.#save?.(this, optionalJson("progress", progress))) return;
    throw new LedgerError("claim_lost", `the claim on run ${quote(this.runId)} is not current`);
  }
}

export interface Terms {
  claimMs: number;
  maxAttempts: number;
}

export interface Report {
  delivery: Delivery;
  /** Absent if it was sent. */
  error?: string | undefined;
  /** Then it waits that long, and has spent no attempt. */
  afterMs?: number | undefined;
}

export interface Exchange {
  claimed: (Delivery | LedgerError)[];
  /** Their claims had passed to others. */
  stale: Report[];
  /** They must be reported again. */
  locked: Report[];
}

export function checkTerms({
  claimMs = CLAIM_MS,
  maxAttempts = MAX_ATTEMPTS,
}: Partial<Terms>): Terms {
  return {
    claimMs: toLeaseMs("claim", claimMs),
    maxAttempts: checkCount("max_attempts", maxAttempts),
  };
}

/** Settle some claims, and then make up to `limit` new ones, in one transaction. */
export async function exchange(
  ask: Ask,
  reports: Report[],
  limit: number,
  terms: Terms,
  save: Save,
  ...first: Step[]
): Promise<Exchange> {
  const token = randomBytes(12).toString("hex");
  const steps = [...first, ...settle(reports, terms.maxAttempts)];
  if (limit > 0) {
    const claim = { limit, token, claim_ms: terms.claimMs, max_attempts: terms.maxAttempts };
    steps.push(sealExpired("if_owed_a_delivery"), ["bring_back"]);
    steps.push(["claim_deliveries", claim], ["set_aside"]);
    steps.push(["passed_inputs", { ...claim, successors: "claimed_runs" }]);
  }
  const answers = await ask("write", steps);
  const before = new Set(idsOf(answers("held_before")));
  const after = new Set(idsOf(answers("held_after")));
  const passed = inputsBySuccessor(answers("passed_inputs"));
  const toDelivery = (stored: Row) => {
    // A newer message may have come since its seal.
    const row = stored.overtaken_by ? { ...stored, code: "input_lapsed", requests: null } : stored;
    const record = toRecord(row);
    const { runId, key, tags, attempts } = record;
    const outcome = toOutcome(row, record) as RunOutcome;
    const inputs = toValues(runId, [...(passed.get(runId) ?? []), row.input]);
    const [progress] = toValues(runId, [row.progress]);
    return new Delivery(runId, key, tags, outcome, attempts, token, inputs, progress, save);
  };
  return {
    claimed: [...readEach(toDelivery, answers("claim_deliveries")).values()],
    stale: reports.filter(({ delivery }) => !before.has(delivery.runId)),
    locked: reports.filter(({ delivery }) => after.has(delivery.runId)),
  };
}

export function renewal(deliveries: Delivery[], { claimMs }: Terms): Step {
  return [
    "renew_claims",
    { ...claims(deliveries.map((delivery) => ({ delivery }))), claim_ms: claimMs },
  ];
}

export async function saveProgress(ask: Ask, delivery: Delivery, progress: string | undefined) {
  const claim = claims([{ delivery }]);
  const answers = await ask("write", [
    ["lock_listed", claim],
    ["save_progress", { ...claim, progress: progress ?? null }],
    ["held_after", claim],
  ]);
  return answers("held_after").length > 0;
}

function* settle(reports: Report[], maxAttempts: number): Generator<Step> {
  if (reports.length === 0) return;
  yield ["held_before", claims(reports)];
  const sent = reports.filter(({ error }) => error === undefined);
  yield ["acknowledge", claims(sent)];
  for (const { delivery, error, afterMs } of reports) {
    if (error === undefined) continue;
    const delay_ms = Math.min(FIRST_DELAY_MS * 2 ** (delivery.attempt - 1), LONGEST_DELAY_MS);
    const failed =
      delivery.attempt < maxAttempts ? { state: "owed", delay_ms } : { state: "parked" };
    const fate =
      afterMs === undefined
        ? { ...failed, unspent: 0 }
        : { state: "owed", delay_ms: afterMs, unspent: 1 };
    yield ["postpone", { ...claims([{ delivery }]), ...fate, error: storable(redactError(error)) }];
  }
  yield ["held_after", claims(reports)];
}

function claims(reports: Report[]) {
  return {
    run_ids: reports.map(({ delivery }) => delivery.runId),
    claims: reports.map(({ delivery }) => `${delivery.token} ${delivery.runId}`),
  };
}
