/** Waits for others' runs: those that `wait` asks for, and those that are ahead of a queued run. */

import type { RunOutcome } from "../../contract/outcome.js";
import type { Cancel } from "../runtime/clock.js";
import { dispatch } from "../runtime/dispatch.js";
import type { OwnedRun } from "./owned.js";
import { Poll, Sweep } from "./poll.js";
import type { Scheduler } from "./scheduler.js";

const OUTCOMES_AT_ONCE = 20; // Each may be megabytes long.

type Caller = (answer: RunOutcome | Error) => void;

export class Waits {
  readonly #awaited = new Map<string, Set<Caller>>();
  readonly #queued = new Map<string, OwnedRun>();
  // News names the run that has ended, so each queued run is also found by its blocker.
  readonly #blockers = new Map<string, string>();
  readonly #blocked = new Map<string, string>();
  readonly #sweeps = [new Sweep(this.#awaited), new Sweep(this.#queued)] as const;
  readonly #poll: Poll;

  constructor(private readonly scheduler: Scheduler) {
    this.#poll = new Poll(scheduler, {
      what: "a look at the runs that are waited for",
      ask: (named) => this.#look(named),
      caresFor: (runId) => this.#awaited.has(runId) || (runId !== "" && this.#queued.size > 0),
    });
  }

  /** The caller is told until it cancels, which it must do. */
  onOutcome(runId: string, caller: Caller): Cancel {
    const callers = (this.#awaited.get(runId) ?? new Set<Caller>()).add(caller);
    this.#awaited.set(runId, callers);
    this.#beginWith(runId);
    return () => {
      if (callers.delete(caller) && callers.size === 0) this.#awaited.delete(runId);
      this.#adjust();
    };
  }

  /** Once a queued run is the first of its key here, the ledger says when it may begin. */
  watchIfFirst(run: OwnedRun): void {
    if (run.state.phase !== "queued" || !run.state.mustWait || !run.isFirstOfKey) return;
    this.#queued.set(run.plan.runId, run);
    this.#beginWith(run.plan.runId);
  }

  drop(run: OwnedRun): void {
    if (this.#queued.get(run.plan.runId) !== run) return;
    this.#queued.delete(run.plan.runId);
    this.#noteBlocker(run, undefined);
    this.#adjust();
  }

  #beginWith(runId: string): void {
    this.#adjust();
    this.#poll.hurry([runId]);
  }

  #adjust(): void {
    this.#poll.setActive(this.#awaited.size + this.#queued.size > 0);
  }

  async #look(named: Set<string> | null): Promise<boolean> {
    const [awaited, queued] = this.#sweeps;
    if (named) {
      const blocked = Array.from(named, (runId) => this.#blocked.get(runId) ?? runId);
      await this.#lookAt(
        [...named].filter((runId) => this.#awaited.has(runId)),
        [...new Set([...named, ...blocked])].filter((runId) => this.#queued.has(runId)),
      );
    } else await awaited.page((some) => queued.page((others) => this.#lookAt(some, others)));
    return awaited.isUnderWay || queued.isUnderWay;
  }

  async #lookAt(awaited: string[], queued: string[]): Promise<void> {
    if (awaited.length + queued.length === 0) return;
    const { connection } = this.scheduler;
    const runs = queued.flatMap((runId) => this.#queued.get(runId) ?? []);
    const { ended, blockers } = await connection.look(awaited, queued).catch((error) => {
      if (error.code === "closed") for (const runId of awaited) this.#answer(runId, error);
      throw error;
    });
    dispatch(() => {
      for (const run of runs) {
        if (blockers.has(run.plan.runId)) this.#noteBlocker(run, blockers.get(run.plan.runId));
        else {
          this.drop(run);
          run.send({ type: "KeyFreed" });
        }
      }
    });
    for (let first = 0; first < ended.length; first += OUTCOMES_AT_ONCE) {
      const answers = await connection.outcomes(ended.slice(first, first + OUTCOMES_AT_ONCE));
      for (const [runId, answer] of answers) if (answer) this.#answer(runId, answer);
    }
  }

  #noteBlocker({ plan: { runId } }: OwnedRun, blocker: string | undefined): void {
    this.#blocked.delete(this.#blockers.get(runId) ?? "");
    this.#blockers.delete(runId);
    if (!(blocker && this.#queued.has(runId))) return;
    this.#blockers.set(runId, blocker);
    this.#blocked.set(blocker, runId);
  }

  #answer(runId: string, answer: RunOutcome | Error): void {
    for (const caller of this.#awaited.get(runId) ?? []) caller(answer);
  }
}
