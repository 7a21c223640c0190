/** The ledger as a supervisor sees it in virtual time, where a case can cut it off. */

import { setImmediate as nextTurn } from "node:timers/promises";
import { type Ledger, LedgerError } from "../ledger/index.js";
import type { Given } from "./serve.js";
import type { VirtualClock } from "./virtual_time.js";

export class FaultyLedger {
  mode: "refuse" | "hang" | undefined;
  readonly ledger: Ledger;
  readonly #hung: (() => void)[] = [];

  constructor(real: Ledger, clock: VirtualClock) {
    const call = async (name: string | symbol, given: unknown[]) => {
      await clock.waitFor(nextTurn()); // A real call takes longer than any callback.
      if (!this.mode) return clock.waitFor((real as Given)[name](...given));
      if (this.mode === "hang") await new Promise<void>((resolve) => this.#hung.push(resolve));
      throw new LedgerError("unreachable", "the case cut the ledger off");
    };
    this.ledger = new Proxy(real, {
      get:
        (_, name) =>
        (...given: unknown[]) =>
          call(name, given),
    });
  }

  /** A call that was hanging fails now, and later ones succeed. */
  restore(): void {
    this.mode = undefined;
    for (const release of this.#hung.splice(0)) release();
  }
}
