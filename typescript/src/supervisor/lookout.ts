/** Waits for others' runs: those that `wait` asks for, and those that are ahead of a queued run. */

import type { RunOutcome } from "../contract/outcome.js";
import type { Clerk } from "./clerk.js";
import type { Cancel } from "./clock.js";
import type { Driver } from "./driver.js";
import { Poll } from "./poll.js";
import { inTurn } from "./turn.js";

const OUTCOMES_AT_ONCE = 20; // Each may be megabytes long.

type Caller = (answer: RunOutcome | Error) => void;

export class Lookout {
  readonly #awaited = new Map<string, Set<Caller>>();
  readonly #queued = new Map<string, Driver>();
  readonly #poll: Poll;

  constructor(private readonly clerk: Clerk) {
    this.#poll = new Poll(clerk, {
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
  mind(run: Driver): void {
    if (run.state.phase !== "queued" || !run.isFirstOfKey) return;
    this.#queued.set(run.runId, run);
    this.#beginWith(run.runId);
  }

  drop(run: Driver): void {
    if (this.#queued.get(run.runId) !== run) return;
    this.#queued.delete(run.runId);
    this.#adjust();
  }

  #beginWith(runId: string): void {
    this.#adjust();
    this.#poll.hurry([runId]);
  }

  #adjust(): void {
    this.#poll.setActive(this.#awaited.size + this.#queued.size > 0);
  }

  async #look(named: Set<string> | null): Promise<void> {
    const { line } = this.clerk;
    const awaited = [...(named ?? this.#awaited.keys())].filter((id) => this.#awaited.has(id));
    const queued = [...this.#queued.values()];
    const { ended, heldUp } = await line.look(awaited, [...this.#queued.keys()]).catch((error) => {
      if (error.code === "closed") for (const runId of awaited) this.#answer(runId, error);
      throw error;
    });
    inTurn(() => {
      for (const run of queued.filter(({ runId }) => !heldUp.has(runId))) {
        this.drop(run);
        run.send({ type: "KeyFreed" });
      }
    });
    for (let first = 0; first < ended.length; first += OUTCOMES_AT_ONCE) {
      const answers = await line.outcomes(ended.slice(first, first + OUTCOMES_AT_ONCE));
      for (const [runId, answer] of answers) if (answer) this.#answer(runId, answer);
    }
  }

  #answer(runId: string, answer: RunOutcome | Error): void {
    for (const caller of this.#awaited.get(runId) ?? []) caller(answer);
  }
}
