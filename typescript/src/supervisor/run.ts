/** `Run`: the handle that supervised work is given. */

import { ContractError } from "../contract/errors.js";
import type { Watchdog } from "./watchdog.js";

/** What the supervisor changes and the work only reads. */
export class RunState {
  readonly controller = new AbortController();
  text = "";
  takesOutput = true;

  output(): string | undefined {
    return this.text || undefined;
  }
}

export class Run {
  readonly #state: RunState;
  readonly #watchdog: Watchdog;

  constructor(
    readonly runId: string,
    readonly key: string | undefined,
    state: RunState,
    watchdog: Watchdog,
  ) {
    this.#state = state;
    this.#watchdog = watchdog;
  }

  /** Aborts when the work must stop. Pass it to `fetch` and to provider clients. */
  get signal(): AbortSignal {
    return this.#state.controller.signal;
  }

  get stopped(): boolean {
    return this.signal.aborted;
  }

  /** Keep partial output, and reset the idle clock. After a signal, the text is dropped. */
  emit(text: string | null | undefined): void {
    if (text == null) return; // A provider's chunk with no content.
    if (typeof text !== "string") throw new ContractError("not_text", "text", text);
    if (this.#state.takesOutput) {
      this.#state.text += text;
      this.#watchdog.touch();
    }
  }

  /** Reset the idle clock. */
  touch(): void {
    this.#watchdog.touch();
  }

  /** Hold the idle clock, for a long tool or a person. The budget keeps running. */
  async paused<T>(wait: () => T | PromiseLike<T>): Promise<T> {
    this.#watchdog.countPause(+1);
    try {
      return await wait();
    } finally {
      this.#watchdog.countPause(-1);
    }
  }
}
