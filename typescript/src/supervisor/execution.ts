/**
 * One run from start to outcome (SUPERVISOR rules).
 *
 * Signals are merged as they come. All else happens in `drive`, in order: claim the run, do the
 * work, record the cause, interrupt, wait out the grace, seal.
 */

import { mergeRunTerminal } from "../contract/merge.js";
import { RunOutcome } from "../contract/outcome.js";
import type { RunTerminal } from "../contract/terminal.js";
import type { RunRecord } from "../ledger/record.js";
import { SUPERSEDED } from "../ledger/signals.js";
import { type Classify, COMPLETED, judgeError } from "./classify.js";
import type { Clock } from "./clock.js";
import { RunInterruptedError, UnrecordedOutcomeError } from "./errors.js";
import type { Link } from "./link.js";
import { Run, RunState } from "./run.js";
import { Waiter } from "./waiter.js";
import { Watchdog } from "./watchdog.js";
import { Work, type WorkFunction } from "./work.js";
import type { Call } from "./worker.js";

export interface Plan {
  runId: string;
  key: string | undefined;
  timeoutMs: number;
  idleTimeoutMs: number;
  graceMs: number;
  classify: Classify | undefined;
}

export class Execution {
  readonly runId: string;
  readonly key: string | undefined;
  isOver = false;
  readonly #state = new RunState();
  readonly #watchdog: Watchdog;
  readonly #waiter: Waiter;
  #terminal: RunTerminal | undefined;
  #takesSignals = true;
  #causeWritten: Call<unknown> | undefined;
  #stored: RunRecord | undefined;

  constructor(
    private readonly plan: Plan,
    private readonly link: Link | undefined,
    clock: Clock,
  ) {
    this.runId = plan.runId;
    this.key = plan.key;
    this.#watchdog = new Watchdog(clock, (terminal) => this.signal(terminal), plan.timeoutMs);
    this.#waiter = new Waiter(clock);
  }

  /** Merge a signal and tell whether it won. `written` is its write, if one is on its way. */
  signal(terminal: RunTerminal, written?: Call<unknown>): boolean {
    const won = this.#merge(terminal);
    if (won && this.link) {
      const write = written ?? this.link.observe(this, terminal);
      this.#causeWritten ??= write;
    }
    return won;
  }

  /** The newer run's start has already told the ledger. */
  supersede(): void {
    this.#merge(SUPERSEDED);
  }

  learn(record: RunRecord): void {
    this.#stored = record;
    if (record.terminal) this.#merge(record.terminal);
  }

  renewLease(until: number): void {
    this.#watchdog.renewLease(until);
  }

  async drive(work: WorkFunction, claim: Call<void> | undefined, rivals: Execution[]) {
    try {
      if (this.link && claim) {
        this.#watchdog.watch();
        await this.link.answer(claim);
        this.#watchdog.checkBudget();
      }
      for (const rival of rivals) rival.supersede();
      const returned = this.#terminal ? undefined : await this.#perform(work);
      this.#close();
      this.#watchdog.cancel();
      if (this.link) await this.#seal(this.link, returned);
      return this.#outcome(returned);
    } finally {
      this.#close();
      this.#watchdog.cancel();
      this.isOver = true;
      this.link?.release(this);
    }
  }

  /** Do the work, and give what it returned if it completed before any signal. */
  async #perform(workFunction: WorkFunction): Promise<string | undefined> {
    const run = new Run(this.runId, this.key, this.#state, this.#watchdog);
    const work = new Work();
    this.#watchdog.watch(this.plan.idleTimeoutMs);
    void work.begin(workFunction, run, () => this.#close());
    await this.#waiter.until(() => work.hasEnded || this.#terminal !== undefined);
    if (this.#terminal) {
      await this.#interrupt(work);
      return undefined;
    }
    if (work.error) {
      const [terminal, fallback] = judgeError(work.error.thrown, this.plan.classify);
      this.#terminal = terminal;
      return fallback;
    }
    this.#terminal = COMPLETED;
    return work.value;
  }

  async #interrupt(work: Work): Promise<void> {
    this.#watchdog.watch(Infinity);
    const written = this.#causeWritten;
    if (this.link && written) {
      // The ledger gets one tick to take the cause. An outage must not keep the work alive.
      written.onDone(() => this.#waiter.wake());
      await this.#waiter.until(() => work.hasEnded || written.isDone, this.link.tickMs);
    }
    this.#state.controller.abort(new RunInterruptedError("the run was stopped"));
    await this.#waiter.until(() => work.hasEnded, this.plan.graceMs);
  }

  async #seal(link: Link, returned: string | undefined): Promise<void> {
    try {
      await link.finish(this, this.#terminal as RunTerminal);
    } catch (error) {
      throw new UnrecordedOutcomeError(this.runId, this.#outcome(returned), error as Error);
    }
  }

  #outcome(returned: string | undefined): RunOutcome {
    const stored = this.#stored;
    const merged = mergeRunTerminal(stored?.terminal, this.#terminal as RunTerminal);
    const ending = (stored?.sealed && stored.terminal) || merged;
    const isOutput = returned !== undefined && ending.kind === "ok";
    return RunOutcome.fromTerminal(ending, isOutput ? returned : this.#state.output());
  }

  #merge(terminal: RunTerminal): boolean {
    const merged = mergeRunTerminal(this.#terminal, terminal);
    if (!this.#takesSignals || merged === this.#terminal) return false;
    this.#terminal = merged;
    this.#state.takesOutput = false;
    this.#waiter.wake();
    return true;
  }

  /** The work is over or abandoned. From here on, only the ledger can change the ending. */
  #close(): void {
    if (this.#takesSignals) this.#watchdog.checkBudget();
    this.#takesSignals = false;
    this.#state.takesOutput = false;
    this.#waiter.wake();
  }
}
