/** The ledger as a supervisor sees it in virtual time, where a case can cut it off or damage it. */

import { CONNECT_SUPERVISOR } from "../contract/brand.js";
import { type Ledger, LedgerError } from "../ledger/index.js";
import type { Store } from "../ledger/stores/store.js";
import { SupervisorConnection } from "../ledger/supervisor_connection.js";
import type { Given } from "./serve.js";
import type { VirtualClock } from "./virtual_time.js";

// A server answers in real time, while the virtual clock stands still.
const REAL_PATIENCE_MS = 120_000;

export class FaultyLedger {
  mode: "refuse" | "hang" | "stall" | "lose" | undefined;
  readonly ledger: Ledger;
  readonly #hung: (() => void)[] = [];
  readonly #store: Store;

  constructor(
    real: Ledger,
    private readonly clock: VirtualClock,
  ) {
    const store: Store = (real[CONNECT_SUPERVISOR](1) as Given).store;
    const { isAServer, namesItsNews, options } = store;
    const faulty: Partial<Store> = {
      isAServer,
      namesItsNews,
      options,
      ask: (mode, ...rest) => this.#call(() => store.ask(mode, ...rest), mode === "write"),
      version: (...given) => this.#call(() => store.version(...given), false),
    };
    // It has no watch, since news would come in real time.
    const connection = new SupervisorConnection(faulty as Store, undefined, REAL_PATIENCE_MS);
    connection.gather = () => clock.waitFor(SupervisorConnection.prototype.gather());
    this.#store = store;
    this.ledger = { [CONNECT_SUPERVISOR]: () => connection } as Given;
  }

  async damage(runId: string): Promise<void> {
    await this.#store.ask("write", [["damage", { run_id: runId }]]);
  }

  /** A call that was hanging fails now, one that had stalled goes on, and later ones succeed. */
  restore(): void {
    this.mode = undefined;
    for (const release of this.#hung.splice(0)) release();
  }

  async #call<T>(real: () => Promise<T>, writes: boolean): Promise<T> {
    const { mode, clock } = this;
    const error = new LedgerError("unreachable", "the case cut the ledger off");
    if (mode === "hang" || mode === "stall") await new Promise<void>((end) => this.#hung.push(end));
    if (!mode || mode === "stall" || (mode === "lose" && !writes)) return clock.waitFor(real());
    if (mode === "lose") {
      await clock.waitFor(real());
      [this.mode, error.isInDoubt] = ["refuse", true];
    }
    throw error;
  }
}
