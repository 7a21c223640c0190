/**
 * The writes that a supervisor asks for. Each words itself, and knows what its answers mean.
 *
 * A request outlives its caller's patience if somebody was told that it stands, or if it may have
 * landed. It is then repeated until the ledger and that caller agree (OUTAGE rules).
 */

import type { RunTerminal } from "../contract/terminal.js";
import { isOutage } from "../ledger/outages.js";
import {
  newToken,
  type Signal,
  type Start,
  type Stop,
  type Withdrawal,
  type Write,
  type Written,
} from "../ledger/writes.js";
import type { Driver } from "./driver.js";
import { supersedes, waits } from "./plan.js";
import type { Writer } from "./writer.js";

export type Kind = "signal" | "start" | "stop";

/** `succeed` and `fail` tell whether it must be sent again. */
export interface Request {
  readonly kind: Kind;
  readonly lane: string;
  readonly textLength?: number;
  /** A try of it got no answer, and may have landed. */
  isInDoubt: boolean;
  /** What to send now, if it is still wanted. */
  word(now: number): Write | undefined;
  succeed(written: Written, askedAt: number): boolean;
  fail(error: Error): boolean;
}

abstract class OfARun {
  readonly lane: string;
  isInDoubt = false;

  constructor(
    protected readonly writer: Writer,
    protected readonly run: Driver,
  ) {
    this.lane = run.key ?? run.runId;
  }

  protected get isAnswered(): boolean {
    return this.run.state.phase === "done";
  }

  protected share({ records: [record] }: Written): void {
    if (!record?.terminal) return;
    this.run.send({ type: "Learned", terminal: record.terminal, isSealed: record.sealed });
  }
}

export class StartRequest extends OfARun implements Request {
  readonly kind = "start";
  readonly #token = newToken();
  #sent: Start | Withdrawal | undefined;

  word(now: number): Write | undefined {
    const [{ runId, key, plan, state }, token] = [this.run, this.#token];
    if (this.isAnswered && !state.isPromised) {
      this.#sent = { type: "withdrawal", runId, key, token };
      return this.isInDoubt ? this.#sent : undefined;
    }
    const isAlive = !state.terminal && now < state.budgetAt;
    this.#sent = {
      type: "start",
      runId,
      key,
      leaseMs: this.writer.leaseMs,
      supersedes: supersedes(plan) && isAlive,
      rejects: plan.ifBusy === "reject" && !this.isAnswered,
      asksIfBehind: waits(plan) && this.run.isFirstOfKey,
      parent: plan.parent?.runId,
      tags: plan.tags,
      delivers: plan.deliver,
      token,
      isInDoubt: this.isInDoubt,
    };
    return this.#sent;
  }

  succeed(written: Written, askedAt: number): boolean {
    const { run, writer } = this;
    if (this.#sent?.type !== "start") return false;
    if (!this.isAnswered) {
      this.share(written);
      writer.admit(run, this.#sent, Boolean(written.isBehind), askedAt);
    } else if (run.state.isPromised && run.state.terminal) {
      writer.submit(run, { type: "Finish", terminal: run.state.terminal, note: undefined });
    } else {
      this.isInDoubt = true; // Its caller has had an error, so it is withdrawn.
      return true;
    }
    return false;
  }

  fail(error: Error): boolean {
    if (this.isInDoubt && isOutage(error)) return true;
    this.run.send({ type: "WriteFailed", error, mayPass: false });
    return isOutage(error) && this.run.state.isPromised;
  }
}

export class SignalRequest extends OfARun implements Request {
  readonly kind = "signal";
  readonly #signal: Signal;

  constructor(writer: Writer, run: Driver, terminal: RunTerminal) {
    super(writer, run);
    this.#signal = { type: "signal", runId: run.runId, terminal, isKnown: true };
  }

  /** Once the run is answered, its seal has the terminal, or its id was another's. */
  word(): Write | undefined {
    return this.isAnswered ? undefined : this.#signal;
  }

  succeed(written: Written): boolean {
    this.share(written);
    this.run.send({ type: "Recorded" });
    return false;
  }

  fail(error: Error): boolean {
    if (!(this.#signal.isRepeat || this.isAnswered)) {
      const about = { runId: this.run.runId, error };
      queueMicrotask(() => this.writer.warn("the ledger did not take its signal", about));
    }
    this.#signal.isRepeat = true;
    this.run.send({ type: "Recorded" });
    return isOutage(error);
  }
}

export class SealRequest extends OfARun implements Request {
  readonly kind = "signal";
  readonly textLength: number;
  readonly #seal: Signal;

  constructor(writer: Writer, run: Driver, terminal: RunTerminal, note: RunTerminal | undefined) {
    super(writer, run);
    const kept = run.whatToKeep();
    this.#seal = {
      type: "signal",
      runId: run.runId,
      terminal,
      isKnown: true,
      seals: true,
      note,
      ...kept,
    };
    this.textLength = (kept.result?.length ?? 0) + (kept.emitted?.length ?? 0);
  }

  word(): Write {
    return this.#seal; // A repeat is safe: it is only marked late.
  }

  succeed(written: Written): boolean {
    this.share(written);
    this.run.send({ type: "Finished" });
    if (this.run.plan.deliver) this.writer.onDeliveryDue();
    return false;
  }

  fail(error: Error): boolean {
    const mayPass = isOutage(error) || Object(error).code === "store_error";
    this.run.send({ type: "WriteFailed", error, mayPass });
    return isOutage(error) || !this.isAnswered;
  }
}

export class StopRequest implements Request {
  readonly kind = "stop";
  isInDoubt = false;
  #isAnswered = false;

  constructor(
    private readonly writer: Writer,
    private readonly stop: Stop,
    readonly lane: string,
    private readonly stoppedHere: Driver[],
    private readonly askedAt: number,
    private readonly onAnswer: (answer: boolean | Error) => void,
  ) {}

  word(now: number): Write | undefined {
    const { stop, isInDoubt } = this;
    if (this.#isAnswered && this.stoppedHere.length === 0) return undefined;
    const isRepeat = this.#isAnswered || isInDoubt;
    return isRepeat ? { ...stop, ageMs: Math.ceil(now - this.askedAt), isInDoubt } : stop;
  }

  succeed(written: Written): boolean {
    for (const record of written.records) this.writer.heartbeat.share(record);
    this.settle(Boolean(written.tookEffect));
    return false;
  }

  fail(error: Error): boolean {
    if (!(this.isInDoubt && isOutage(error))) this.settle(error);
    return isOutage(error) && (!this.#isAnswered || this.stoppedHere.length > 0);
  }

  settle(answer: boolean | Error): void {
    if (this.#isAnswered) return;
    this.#isAnswered = true;
    for (const run of this.stoppedHere) {
      if (answer === false) run.send({ type: "StopRefused" });
      run.send({ type: "Recorded" });
    }
    this.onAnswer(answer);
  }
}
