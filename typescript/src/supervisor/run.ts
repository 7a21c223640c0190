/** `Run`: what supervised work is given. */

import { brand } from "../contract/brand.js";
import { checkBoolean, checkOptions } from "../contract/checks.js";
import { ContractError } from "../contract/errors.js";
import { OUTPUT_LIMIT } from "./core/signals.js";
import type { Driver } from "./local/driver.js";
import type { WorkResult } from "./local/work.js";
import { checkHook } from "./runtime/hooks.js";

export type WorkFunction = (run: Run) => WorkResult | PromiseLike<WorkResult>;

// Registered, so that a run from the package's ESM copy can be a parent in its CommonJS copy.
const DRIVER = Symbol.for("run-terminal.driver");

export class Run {
  static {
    brand(Run, "Run");
  }

  readonly runId: string;
  readonly key: string | undefined;
  readonly #driver: Driver;

  constructor(driver: Driver) {
    this.runId = driver.plan.runId;
    this.key = driver.plan.key;
    this.#driver = driver;
  }

  /** Aborts when the work must stop. Pass it to `fetch` and to provider clients. */
  get signal(): AbortSignal {
    return this.#driver.work.controller.signal;
  }

  get stopped(): boolean {
    return this.signal.aborted;
  }

  /** Add to the output, and reset the idle clock. After a signal, the text is dropped. */
  emit(text: string | null | undefined): void {
    if (text == null) return; // A provider's chunk with no content.
    if (typeof text !== "string") throw new ContractError("not_text", "text", text);
    const driver = this.#driver;
    if (driver.transcript.add(text)) driver.activity.touch();
    else if (driver.transcript.room < 0) driver.send({ type: "Signal", terminal: OUTPUT_LIMIT });
  }

  /** Reset the idle clock. */
  touch(): void {
    this.#driver.activity.touch();
  }

  /** Hold the idle clock, for a long tool. With `budget`, hold that too, for a person. */
  async paused<T>(wait: () => T | PromiseLike<T>, options: { budget?: boolean } = {}): Promise<T> {
    checkHook("wait", wait, "a function to wait for, as in run.paused(() => tool())");
    const budget = checkBoolean("budget", checkOptions(options, ["budget"]).budget ?? false);
    this.#countPause(+1, budget);
    try {
      return await wait();
    } finally {
      this.#countPause(-1, budget);
    }
  }

  /** Call this when the work is told to stop, or at once if it has been. It may be async. */
  onStop(callback: () => unknown): void {
    const expected = "a function that can be called as callback()";
    this.#driver.work.onStop(checkHook("callback", callback, expected));
  }

  /** Say that a person must answer: if the run completes, its code is `input_required`. */
  requestInput(): void {
    this.#driver.send({ type: "InputRequested" });
  }

  on_stop(callback: () => unknown): void {
    this.onStop(callback);
  }

  request_input(): void {
    this.requestInput();
  }

  protected get [DRIVER](): Driver {
    return this.#driver;
  }

  #countPause(change: number, holdsBudget: boolean): void {
    this.#driver.activity.countPause(change);
    if (holdsBudget) this.#driver.send({ type: change > 0 ? "BudgetHeld" : "BudgetReleased" });
  }
}

export function driverOf(field: string, run: unknown): Driver {
  const driver: Driver | undefined = Object(run)[DRIVER];
  if (!driver) throw new ContractError("not_a_run", field, run);
  return driver;
}
