/**
 * The writes that a supervisor asks for. Each makes its write, and knows what its answers mean.
 *
 * A request outlives its caller's patience if somebody was told that it stands, or if it may have
 * landed. It is then repeated until the ledger and that caller agree (OUTAGE rules).
 */

import type { RunTerminal } from "../../contract/terminal.js";
import { LedgerError } from "../../ledger/errors.js";
import { SUPERSEDED } from "../../ledger/model/signals.js";
import type { Write } from "../../ledger/ops/writes/commit.js";
import type { SignalWrite } from "../../ledger/ops/writes/signal.js";
import type { StartWrite } from "../../ledger/ops/writes/start.js";
import type { StopWrite } from "../../ledger/ops/writes/stop.js";
import type { Written } from "../../ledger/ops/writes/write.js";
import { isOutage } from "../../ledger/outages.js";
import type { StoreSeal } from "../core/effects.js";
import { noAnswer } from "../core/machine.js";
import { requestsOf } from "../core/outcome.js";
import { UNCONFIRMED } from "../core/signals.js";
import type { Cancel } from "../runtime/clock.js";
import type { Request } from "./batches.js";
import { type EventWriter, eventsWrite, MOST_TEXT } from "./event_writer.js";
import type { Leases } from "./leases.js";
import { type OwnedRun, tokenOf } from "./owned.js";
import type { Scheduler } from "./scheduler.js";
import { optionsText } from "./stored_options.js";
import type { Waits } from "./waits.js";
import type { Writer } from "./writer.js";

/** The parts of a session that an answer may set going. */
export interface Parts {
  scheduler: Scheduler;
  writer: Writer;
  leases: Leases;
  waits: Waits;
  eventWriter: EventWriter;
  keepEventsMs: number | undefined;
  onDeliveryDue(): void;
}

/** The texts of which one becomes a sealed run's output. */
export type Kept = Pick<SignalWrite, "emitted" | "result" | "isJson" | "outputIsMissing">;

export abstract class RunRequest {
  readonly queueName: string;
  isInDoubt = false;

  constructor(
    protected readonly parts: Parts,
    protected readonly run: OwnedRun,
  ) {
    this.queueName = run.plan.key ?? run.plan.runId;
  }

  protected get isAnswered(): boolean {
    return this.run.state.phase === "done";
  }

  tellReadersNotToWait(): void {
    this.run.giveUpItsSeal(noAnswer());
  }

  protected share({ run: stored }: Written): void {
    if (!stored) return;
    const [{ run }, { terminal, sealed: isSealed, code, token }] = [this, stored];
    if (run.plan.name && token !== run.token) run.send({ type: "Displaced" });
    else if (terminal)
      run.send({ type: "Learned", terminal, isSealed, hasLapsed: code === "input_lapsed" });
  }
}

/** A start that has landed is never taken back, since others may have built on it. */
export class StartRequest extends RunRequest implements Request {
  readonly kind = "start";
  readonly textLength = this.run.plan.input?.length ?? 0;
  readonly #keepMs =
    this.parts.keepEventsMs ??
    (this.run.plan.name ? this.parts.scheduler.connection.untilPrunedMs : undefined);
  #sent: StartWrite | undefined;

  nextWrite(): Write | undefined {
    const [{ run }, { token }] = [this, this.run];
    const { runId, key, ifBusy, parent, tags, deliver, input, resumes, delayMs } = run.plan;
    const isGivenUp = (this.isAnswered || run.state.isOverdue) && !run.state.isPromised;
    if (isGivenUp && !this.isInDoubt) {
      run.send({ type: "WriteFailed", error: noAnswer(), mayPass: false });
      return undefined;
    }
    run.send({ type: "StartSent" });
    const { supersedes, mustWait } = run.state;
    const [collects, asksIfBehind] = [ifBusy === "collect", mustWait && run.isFirstOfKey];
    this.#sent = {
      type: "start",
      runId,
      key,
      leaseMs: this.parts.leases.leaseMs,
      supersedes: supersedes && !collects,
      rejects: ifBusy === "reject" && !this.isAnswered,
      parent: parent?.runId,
      tags,
      delivers: deliver,
      token,
      onlyAsks: isGivenUp,
      keepEventsMs: this.#keepMs,
      input,
      resumes,
      collects: supersedes && collects,
      waits: delayMs > 0 || (mustWait && !asksIfBehind),
      owner: this.parts.leases.owner,
      waitsFor: asksIfBehind ? "any" : supersedes && !mustWait ? "resumer" : undefined,
      known: run.inputs.known,
      replaces: run.plan.replaces,
      work: run.plan.name,
      options: run.plan.name && optionsText(run.plan, this.parts.leases.owner),
    };
    return this.#sent;
  }

  succeed(written: Written, askedAt: number): boolean {
    const { run, parts } = this;
    if (!written.run) {
      if (run.state.isPromised) return true; // It was stopped meanwhile, and that is to be stored.
      run.send({ type: "WriteFailed", error: noAnswer(), mayPass: false });
      return false;
    }
    for (const runId of written.collected ?? []) parts.leases.tell(runId, SUPERSEDED);
    run.inherit(written.inputs ?? []);
    if (this.isAnswered && run.state.leaves) parts.writer.add(new HandOverRequest(parts, run));
    else if (this.isAnswered) {
      const terminal = run.state.terminal ?? UNCONFIRMED;
      parts.writer.add(new SealRequest(parts, run, { type: "StoreSeal", terminal }));
    } else {
      this.share(written);
      if (this.#sent?.waitsFor === "resumer" && written.isHeldUp) run.send({ type: "HeldUp" });
      if (this.#sent?.waitsFor === "any" && !written.isHeldUp) run.send({ type: "KeyFreed" });
      if (this.#keepMs) parts.eventWriter.add(run);
      parts.leases.add(run, askedAt);
      parts.waits.watchIfFirst(run);
    }
    return false;
  }

  fail(error: Error): boolean {
    if (this.isInDoubt && isOutage(error)) return true;
    this.run.send({ type: "WriteFailed", error, mayPass: false });
    if (isOutage(error) && this.run.state.isPromised) return true;
    this.run.giveUpItsSeal(error);
    return false;
  }
}

export class BeginRequest extends RunRequest implements Request {
  readonly kind = "signal";

  nextWrite(): Write | undefined {
    const { state, plan, inputs } = this.run;
    if (state.phase !== "beginning") return undefined;
    return { type: "begin", runId: plan.runId, known: inputs.known, token: tokenOf(this.run) };
  }

  succeed(written: Written): boolean {
    this.share(written);
    this.run.inherit(written.inputs ?? []);
    this.run.send({ type: "Cleared" });
    return false;
  }

  fail(): boolean {
    return this.run.state.phase === "beginning"; // At the latest, its lease runs out.
  }
}

export class TagsRequest extends RunRequest implements Request {
  readonly kind = "signal";

  nextWrite(): Write {
    return {
      type: "tags",
      runId: this.run.plan.runId,
      tags: this.run.plan.tags,
      token: tokenOf(this.run),
    };
  }

  succeed(): boolean {
    return false;
  }

  fail(error: Error): boolean {
    if (isOutage(error)) return true;
    const about = { runId: this.run.plan.runId, error };
    queueMicrotask(() => this.parts.scheduler.warn("its new tags are not stored", about));
    return false;
  }
}

export class SignalRequest extends RunRequest implements Request {
  readonly kind = "signal";
  readonly #signal: SignalWrite;

  constructor(parts: Parts, run: OwnedRun, terminal: RunTerminal) {
    super(parts, run);
    this.#signal = {
      type: "signal",
      runId: run.plan.runId,
      terminal,
      isKnown: true,
      token: tokenOf(run),
    };
  }

  /** Once the run is answered, its seal has the terminal, or its id was another's. */
  nextWrite(): Write | undefined {
    return this.isAnswered ? undefined : this.#signal;
  }

  succeed(written: Written): boolean {
    this.share(written);
    this.run.send({ type: "Recorded" });
    return false;
  }

  fail(error: Error): boolean {
    if (!(this.#signal.isRepeat || this.isAnswered)) {
      const about = { runId: this.run.plan.runId, error };
      queueMicrotask(() => this.parts.scheduler.warn("the ledger did not take its signal", about));
    }
    this.#signal.isRepeat = true;
    this.run.send({ type: "Recorded" });
    return isOutage(error);
  }
}

/** Some of a run's events, which go ahead of its seal or of an entry of its journal. */
export class EventsRequest extends RunRequest implements Request {
  readonly kind = "signal";
  readonly count: number;
  readonly textLength: number;
  readonly needsTheNext: boolean;
  #triesLeft = 3; // Unless the ledger is down, since they must not cost the run its seal.

  constructor(
    parts: Parts,
    run: OwnedRun,
    private readonly after: number,
  ) {
    super(parts, run);
    [this.count, this.textLength] = run.transcript.span(after, MOST_TEXT);
    this.needsTheNext = after + this.count === run.transcript.length;
  }

  nextWrite(): Write {
    return eventsWrite(this.run, this.after, this.count);
  }

  succeed({ tookEffect }: Written): boolean {
    if (tookEffect) this.parts.eventWriter.noteStored(this.run, this.after + this.count);
    else this.parts.eventWriter.takeBack(this.run);
    return false;
  }

  fail(error: Error): boolean {
    if (isOutage(error) || --this.#triesLeft > 0) return true;
    this.parts.eventWriter.takeBack(this.run);
    const about = { runId: this.run.plan.runId, error };
    queueMicrotask(() => this.parts.scheduler.warn("its last events are not stored", about));
    return false;
  }
}

/** Some of the events that are `stored`. It only saves room, so only an outage repeats it. */
export class RewriteRequest extends RunRequest implements Request {
  readonly kind = "signal";
  readonly count: number;
  readonly textLength: number;

  constructor(
    parts: Parts,
    run: OwnedRun,
    private readonly after: number,
    stored: number,
  ) {
    super(parts, run);
    const [count, length] = run.transcript.span(after, MOST_TEXT);
    [this.count, this.textLength] = [Math.min(count, stored - after), length];
  }

  nextWrite(): Write {
    const { run, after } = this;
    const encoded = run.transcript.encoded(after, this.count);
    return { type: "rewrite", runId: run.plan.runId, after, encoded, token: run.token };
  }

  succeed(): boolean {
    return false;
  }

  fail(error: Error): boolean {
    return isOutage(error);
  }
}

export class SealRequest extends RunRequest implements Request {
  readonly kind = "signal";
  readonly textLength: number;
  readonly #seal: SignalWrite;

  constructor(parts: Parts, run: OwnedRun, { terminal, note, code }: StoreSeal, kept: Kept = {}) {
    super(parts, run);
    this.#seal = {
      type: "signal",
      runId: run.plan.runId,
      terminal,
      seals: true,
      isKnown: true,
      note,
      code,
      ...kept,
      eventCount: run.transcript.length,
      retryAfterMs: run.state.ownEnding?.retryAfterMs,
      requests: requestsOf(run.state),
      isAbandoned: run.state.isAbandoned,
      neverBegan:
        run.plan.deliver && run.activity.touchedAt === undefined && (run.plan.attempt ?? 1) === 1,
      token: tokenOf(run),
    };
    this.textLength = (kept.result?.length ?? 0) + (kept.emitted?.length ?? 0);
  }

  nextWrite(): Write {
    return this.#seal; // A repeat is safe: it is only marked late.
  }

  succeed(written: Written): boolean {
    this.run.hasSealedIt = Boolean(written.run?.isJustSealed);
    this.share(written);
    this.run.send({ type: "Sealed" });
    if (this.run.plan.deliver) this.parts.onDeliveryDue();
    return false;
  }

  fail(error: Error): boolean {
    const mayPass = isOutage(error) || Object(error).code === "store_error";
    this.run.send({ type: "WriteFailed", error, mayPass });
    if (isOutage(error) || !this.isAnswered) return true;
    this.run.giveUpItsSeal(error);
    return false;
  }
}

export class HandOverRequest extends RunRequest implements Request {
  readonly kind = "signal";

  nextWrite(): Write {
    return { type: "hand_over", runId: this.run.plan.runId, token: this.run.token };
  }

  succeed(): boolean {
    this.run.send({ type: "Displaced" });
    return false;
  }

  fail(error: Error): boolean {
    this.run.send({ type: "WriteFailed", error, mayPass: isOutage(error) });
    return !this.isAnswered; // At the latest, its lease runs out.
  }
}

export class StopRequest implements Request {
  readonly kind = "stop";
  isInDoubt = false;
  readonly #askedAt: number;
  /** Until its caller has been answered. */
  #answer: ((answer: boolean | Error) => void) | undefined;

  constructor(
    private readonly parts: Parts,
    private readonly stop: StopWrite,
    readonly queueName: string,
    private readonly stoppedHere: OwnedRun[],
    /** A handle's stop is only for its own run, and not for another that has that id. */
    private readonly only: OwnedRun | undefined,
  ) {
    this.#askedAt = parts.scheduler.clock.now();
  }

  /** Whether it became some run's terminal. Waits while the ledger answers other calls. */
  async tookEffect(): Promise<boolean> {
    const { clock, timing, warn } = this.parts.scheduler;
    let cancelTimer: Cancel | undefined;
    const answer = await new Promise<boolean | Error>((resolve) => {
      const wait = () => {
        const waited = clock.now() - Math.max(this.#askedAt, this.parts.writer.answeredAt);
        if (waited >= timing.timeout) this.#settle(noAnswer());
        else cancelTimer = clock.after(timing.timeout - waited, wait);
      };
      this.#answer = resolve;
      wait();
    });
    cancelTimer?.();
    if (typeof answer === "boolean") return answer;
    const [run] = this.stoppedHere;
    if (!run) throw answer;
    // A submitted run that is not stored may be a redelivery, whose work is in another process.
    if (this.stop.key || (run.plan.isSubmitted && !run.isStored)) throw onlyHere(answer);
    warn("a stop took effect here, but the ledger did not confirm it", { error: answer });
    return true;
  }

  nextWrite(now: number): Write | undefined {
    const { stop, isInDoubt } = this;
    if (this.only && !this.only.isStored) {
      this.#settle(false); // Its start, which came first, was refused.
      return undefined;
    }
    if (!this.#answer && this.stoppedHere.length === 0) return undefined;
    const isRepeat = !this.#answer || isInDoubt;
    return isRepeat ? { ...stop, ageMs: Math.ceil(now - this.#askedAt), isInDoubt } : stop;
  }

  succeed(written: Written): boolean {
    for (const record of written.stopped ?? []) this.parts.leases.share(record);
    this.#settle(Boolean(written.tookEffect));
    return false;
  }

  fail(error: Error): boolean {
    if (!(this.isInDoubt && isOutage(error))) this.#settle(error);
    return isOutage(error) && (this.#answer !== undefined || this.stoppedHere.length > 0);
  }

  #settle(answer: boolean | Error): void {
    if (!this.#answer) return;
    this.#answer(answer);
    this.#answer = undefined;
    for (const run of this.stoppedHere) {
      if (answer === false) run.send({ type: "StopRefused" });
      run.send({ type: "Recorded" });
    }
  }
}

function onlyHere(error: Error): LedgerError {
  const reach = isOutage(error) ? "will reach others when the ledger is back" : "no others";
  const message = `the stop took effect in this supervisor, and ${reach}: ${error.message}`;
  return new LedgerError(Object(error).code ?? "store_error", message);
}
