/** One call of `deliver`: claims deliveries, hands them to the user's function, and reports back. */

import { describe } from "../../contract/thrown.js";
import type { Delivery, Exchange, Report, Save, Terms } from "../../ledger/ops/deliveries.js";
import { RetryLaterError, timeoutError } from "../errors.js";
import { Poll } from "./poll.js";
import type { Scheduler } from "./scheduler.js";

/** `signal` aborts when the claim runs out, or when `deliver` is cancelled. */
export type Send = (delivery: Delivery, options: { signal: AbortSignal }) => unknown;

const A_DELIVERY_IS_DUE = ""; // The news that the ledger sends for it.

export class Consumer {
  /** It gives the error that ended it, if one did. */
  readonly ended: Promise<Error | undefined>;
  readonly #poll: Poll;
  readonly #inHand = new Set<AbortController>();
  readonly #toRenew = new Set<Delivery>();
  /** Its claims in the ledger last no longer than a lease. */
  readonly #leasedTerms: Terms;
  #end!: (error: Error | undefined) => void;
  #reports: Report[] = [];
  /** In which it still claims. */
  #roundsLeft = Infinity;
  #cancellation: { reason: unknown } | undefined;
  #error: Error | undefined;

  constructor(
    private readonly scheduler: Scheduler,
    private readonly send: Send,
    private readonly concurrency: number,
    private readonly terms: Terms,
  ) {
    const leaseMs = scheduler.connection.toLeaseMs("lease", scheduler.timing.lease);
    this.#leasedTerms = { ...terms, claimMs: Math.min(terms.claimMs, leaseMs) };
    this.ended = new Promise((resolve) => {
      this.#end = resolve;
    });
    this.#poll = new Poll(scheduler, {
      what: "a look for deliveries",
      ask: () => this.#exchange().then(() => false),
      caresFor: (name) => name === A_DELIVERY_IS_DUE,
    });
    this.#poll.setActive(true);
    this.hurry();
  }

  hurry(): void {
    this.#poll.hurry([A_DELIVERY_IS_DUE]);
  }

  windDown(rounds: number): void {
    this.#roundsLeft = Math.min(this.#roundsLeft, rounds);
    this.hurry();
  }

  /** It still waits for the handlers: what they sent must be acknowledged. */
  cancel(reason: unknown): void {
    this.#cancellation = { reason };
    this.windDown(0);
    for (const controller of this.#inHand) controller.abort(reason);
  }

  async #exchange(): Promise<void> {
    let reports = this.#reports.splice(0);
    const room = this.#roundsLeft-- > 0 ? this.concurrency - this.#inHand.size : 0;
    const toRenew = [...this.#toRenew];
    try {
      if (reports.length + room + toRenew.length > 0) {
        const exchange = await this.scheduler.connection.exchange(
          reports,
          room,
          this.#leasedTerms,
          this.#save,
          toRenew,
        );
        for (const each of toRenew) this.#toRenew.delete(each);
        reports = exchange.locked;
        this.#handOut(exchange);
      }
    } catch (error) {
      if (Object(error).code !== "closed") throw error;
      [this.#error, this.#roundsLeft] = [error as Error, 0];
    } finally {
      // At the end, what could not be reported is left to its claim's expiry.
      if (this.#roundsLeft <= 0 && this.#inHand.size + this.#reports.length === 0) {
        this.#poll.setActive(false);
        this.#end(this.#error);
      }
      this.#reports = this.#reports.concat(reports);
    }
  }

  readonly #save: Save = (delivery, progress) =>
    this.scheduler.call(() => this.scheduler.connection.saveProgress(delivery, progress));

  #handOut({ claimed, stale }: Exchange): void {
    const { warn } = this.scheduler;
    for (const { delivery } of stale) {
      warn("its delivery outlived its claim, and may be sent twice", { runId: delivery.runId });
    }
    for (const each of claimed) {
      if (each instanceof Error) warn("a delivery cannot be read", { error: each });
      else void this.#attempt(each);
    }
  }

  async #attempt(delivery: Delivery): Promise<void> {
    const [{ clock, warn }, controller] = [this.scheduler, new AbortController()];
    const report: Report = { delivery };
    let cancelTimer = () => {};
    let cancelRenewal = () => {};
    const renewLater = () => {
      cancelRenewal = clock.after(this.#leasedTerms.claimMs / 3, () => {
        this.#toRenew.add(delivery);
        this.hurry();
        renewLater();
      });
    };
    if (this.terms.claimMs > this.#leasedTerms.claimMs) renewLater();
    this.#inHand.add(controller);
    try {
      if (this.#cancellation) throw this.#cancellation.reason;
      await new Promise((resolve, reject) => {
        cancelTimer = clock.after(this.terms.claimMs, () => {
          const error = timeoutError("it outlived its claim");
          reject(error);
          controller.abort(error);
        });
        // The signal is costly to make, and most handlers never read it.
        const options = {
          get signal() {
            return controller.signal;
          },
        };
        Promise.resolve(this.send(delivery, options)).then(resolve, reject);
      });
    } catch (error) {
      const { cause } = Object(error); // Only this says why a `fetch` has failed.
      report.error = describe(error) + (cause ? ` (${describe(cause)})` : "");
      const fate = delivery.attempt >= this.terms.maxAttempts ? "is parked" : "will be tried again";
      if (error instanceof RetryLaterError) report.afterMs = error.afterMs;
      else warn(`its delivery failed, and ${fate}`, { runId: delivery.runId, error });
    }
    cancelTimer();
    cancelRenewal();
    this.#inHand.delete(controller);
    this.#reports.push(report);
    this.hurry();
  }
}
