/** Calls the user's work, interrupts it, and reports how it ended. */

import type { RunOutcome } from "../../contract/outcome.js";
import type { RunTerminal } from "../../contract/terminal.js";
import { interruptionBy } from "../errors.js";
import { callHook } from "../runtime/hooks.js";
import type { Warn } from "../runtime/log.js";

// biome-ignore lint/suspicious/noConfusingVoidType: work that only emits need not return anything.
export type WorkResult = string | RunOutcome | RunTerminal | null | undefined | void;

/** The result of work that returns this. It is text unless the work returns JSON. */
export type ResultOf<Returned> = [Returned] extends [never]
  ? string
  : Returned extends WorkResult
    ? string
    : Returned;

/** It is over when the function and its `onStop` callbacks are. */
export class Work {
  result: unknown;
  /** Boxed, since `undefined` can be thrown too. */
  error: { thrown: unknown } | undefined;
  readonly controller = new AbortController();
  readonly #callbacks: (() => void)[] = [];
  #mayBegin = false;
  #release: (() => void) | undefined;
  #isInterrupted = false;
  #unfinished = 1;

  constructor(
    private readonly runId: string,
    private readonly warn: Warn,
    private readonly onEnd: () => void,
  ) {}

  /** Waits for `begin` in the caller's own async context, which the work then inherits. */
  async perform(call: () => unknown, { atOnce }: { atOnce: boolean }): Promise<void> {
    if (!this.#mayBegin) {
      await new Promise<void>((resolve) => {
        this.#release = resolve;
      });
    } else if (!atOnce) await undefined;
    try {
      if (!this.#isInterrupted) this.#keep(await call());
    } catch (thrown) {
      this.error = { thrown };
    }
    this.#finishPart();
  }

  begin(): void {
    this.#mayBegin = true;
    this.#release?.();
  }

  interrupt(terminal: RunTerminal, onArrival: () => void): void {
    this.#isInterrupted = true;
    this.#addPart();
    queueMicrotask(() => {
      onArrival();
      this.controller.abort(interruptionBy(terminal));
      for (const callback of this.#callbacks) callback();
      this.#finishPart();
    });
  }

  onStop(callback: () => unknown): void {
    const callBack = () =>
      callHook("onStop", this.runId, callback, this.warn).then(() => this.#finishPart());
    if (this.controller.signal.aborted) {
      this.#addPart();
      void callBack();
      return;
    }
    // Through a promise, so that it is called in the async context in which it was added.
    void new Promise<void>((resolve) => {
      this.#callbacks.push(() => resolve(this.#addPart()));
    }).then(callBack);
  }

  #keep(result: unknown): void {
    if (typeof result === "object" && Object(result)[Symbol.toStringTag]?.endsWith("Generator")) {
      throw new TypeError("the work is a generator, which never ran: call run.emit, do not yield");
    }
    this.result = result;
  }

  #addPart(): void {
    if (this.#unfinished > 0) this.#unfinished++;
  }

  #finishPart(): void {
    if (this.#unfinished > 0 && --this.#unfinished === 0) this.onEnd();
  }
}
