/** `Supervisor`: the table of a process's live runs, and the ways to start and end them. */

import { checkDuration, checkId } from "../contract/checks.js";
import { ContractError } from "../contract/errors.js";
import { type RunOutcome, SHUTDOWN } from "../contract/outcome.js";
import type { Ledger } from "../ledger/ledger.js";
import { checkOptions } from "../ledger/options.js";
import { stopSignal } from "../ledger/signals.js";
import type { Classify } from "./classify.js";
import { type Clock, systemClock } from "./clock.js";
import { Execution } from "./execution.js";
import { Link, type StopTarget } from "./link.js";
import { newRunId } from "./run_id.js";
import type { WorkFunction } from "./work.js";

export interface SupervisorOptions {
  ledger?: Ledger | null | undefined;
  /** How long a run counts as alive after its owner was last heard from. */
  leaseMs?: number;
  /** How often the ledger is asked for stops. */
  tickMs?: number;
  /** When a ledger that does not answer is given up on. */
  ledgerTimeoutMs?: number;
  /** For tests. */
  clock?: Clock;
}

/** A duration of `null` is no limit. */
export interface RunOptions {
  runId?: string | undefined;
  key?: string | undefined;
  timeoutMs?: number | null | undefined;
  idleTimeoutMs?: number | null | undefined;
  graceMs?: number | null | undefined;
  classify?: Classify | undefined;
  /** The caller's own signal, which counts as a stop. A text `reason` becomes its detail. */
  signal?: AbortSignal | undefined;
}

const RUN_OPTIONS = ["runId", "key", "timeoutMs", "idleTimeoutMs", "graceMs", "classify", "signal"];
const SUPERVISOR_OPTIONS = ["ledger", "leaseMs", "tickMs", "ledgerTimeoutMs", "clock"];

export class Supervisor {
  readonly #link: Link | undefined;
  readonly #clock: Clock;
  readonly #runs = new Map<string, Execution>();
  readonly #runsByKey = new Map<string, Set<Execution>>();
  /** Each waiting drain, with the runs it waits for. */
  readonly #drains = new Map<() => void, Set<Execution>>();
  #isDraining = false;

  constructor(given: SupervisorOptions | Ledger = {}) {
    const options = "heartbeat" in given || "then" in given ? { ledger: given as Ledger } : given;
    checkOptions(options, SUPERVISOR_OPTIONS);
    const { ledger, clock = systemClock } = options;
    const leaseMs = checkDuration("lease", options.leaseMs ?? 30_000);
    const tickMs = checkDuration("tick", options.tickMs ?? 100);
    const timeoutMs = checkDuration("ledger_timeout", options.ledgerTimeoutMs ?? 10_000);
    if (ledger != null && typeof ledger.heartbeat !== "function") {
      throw new ContractError("not_a_ledger", "ledger", ledger, "the result of `await openLedger`");
    }
    this.#link = ledger ? new Link(ledger, clock, leaseMs, tickMs, timeoutMs) : undefined;
    this.#clock = clock;
  }

  /** The ids of this supervisor's runs that have no outcome yet. */
  get openRuns(): string[] {
    return [...this.#runs.keys()];
  }

  async run(work: WorkFunction, options: RunOptions = {}): Promise<RunOutcome> {
    if (typeof work !== "function") {
      throw new ContractError("not_a_function", "work", work, "a function that takes the run");
    }
    checkOptions(options, RUN_OPTIONS);
    const { runId, key, graceMs = 1000, classify, signal } = options;
    if (signal != null && typeof signal.addEventListener !== "function") {
      throw new ContractError("not_a_signal", "signal", signal, "an AbortSignal");
    }
    const plan = {
      runId: runId == null ? newRunId() : checkId("run_id", runId),
      key: key == null ? undefined : checkId("key", key),
      timeoutMs: limit("timeout", options.timeoutMs),
      idleTimeoutMs: limit("idle_timeout", options.idleTimeoutMs),
      graceMs: limit("grace", graceMs),
      classify,
    };
    if (this.#runs.has(plan.runId)) throw new ContractError("already_started", "run_id", runId);
    // A run that is turned away must not supersede one on another host.
    if (this.#isDraining) plan.key = undefined;
    const execution = new Execution(plan, this.#link, this.#clock);
    const onAbort = () => {
      execution.signal(stopSignal(typeof signal?.reason === "string" ? signal.reason : null));
    };
    signal?.addEventListener("abort", onAbort);
    const rivals = this.#ofKey(plan.key);
    this.#add(execution);
    const claim = this.#link?.start(execution, plan.key);
    if (this.#isDraining) execution.signal(SHUTDOWN);
    if (signal?.aborted) onAbort();
    try {
      return await execution.drive(work, claim, rivals);
    } finally {
      signal?.removeEventListener("abort", onAbort);
      this.#remove(execution);
    }
  }

  /** Stop one run, or a key's runs. Tells whether this stop became some run's terminal. */
  async stop(
    target: string | (StopTarget & { detail?: string | undefined }),
    options: { detail?: string | undefined } = {},
  ): Promise<boolean> {
    const { runId, key, detail } = {
      ...checkOptions(options, ["detail"]),
      ...(typeof target === "object" ? target : { runId: target, key: undefined }),
    };
    if ((runId == null) === (key == null)) {
      throw new ContractError("invalid_id", "run_id", runId, "either a run id or a key");
    }
    const checked =
      key == null ? { runId: checkId("run_id", runId) } : { key: checkId("key", key) };
    const stop = stopSignal(detail);
    const written = this.#link?.stop(checked, stop);
    const executions = key == null ? [this.#runs.get(runId as string)] : this.#ofKey(key);
    const wonHere = executions.map((execution) => execution?.signal(stop, written)).includes(true);
    if (!(this.#link && written)) return wonHere;
    try {
      return await this.#link.answer(written);
    } catch (error) {
      if (!wonHere) throw error;
      return true;
    }
  }

  /** For host shutdown: end open runs as `aborted`, wait for them, and turn new ones away. */
  async drain(): Promise<void> {
    this.#isDraining = true;
    if (this.#runs.size === 0) return;
    for (const execution of this.#runs.values()) execution.signal(SHUTDOWN);
    await new Promise<void>((resolve) => this.#drains.set(resolve, new Set(this.#runs.values())));
  }

  #ofKey(key: string | undefined): Execution[] {
    return key ? [...(this.#runsByKey.get(key) ?? [])] : [];
  }

  #add(execution: Execution): void {
    const { runId, key } = execution;
    this.#runs.set(runId, execution);
    if (key) this.#runsByKey.set(key, (this.#runsByKey.get(key) ?? new Set()).add(execution));
  }

  #remove(execution: Execution): void {
    const { runId, key } = execution;
    this.#runs.delete(runId);
    if (key) {
      this.#runsByKey.get(key)?.delete(execution);
      if (this.#runsByKey.get(key)?.size === 0) this.#runsByKey.delete(key);
    }
    for (const [drained, awaited] of this.#drains) {
      awaited.delete(execution);
      if (awaited.size === 0) {
        this.#drains.delete(drained);
        drained();
      }
    }
  }
}

function limit(field: string, duration: number | null | undefined): number {
  return duration == null ? Infinity : checkDuration(field, duration);
}
