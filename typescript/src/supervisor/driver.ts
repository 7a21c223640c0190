/**
 * Drives one run: gives events to the state machine, and carries out its effects.
 * It decides nothing about the run's life.
 */

import { RunOutcome, reasonAndError } from "../contract/outcome.js";
import { asStored, SUPERSEDED } from "../ledger/signals.js";
import { Activity } from "./activity.js";
import { judgeError, judgeResult, type Verdict } from "./classify.js";
import type { Cancel, Clock } from "./clock.js";
import { UnrecordedOutcomeError } from "./errors.js";
import type { Effect, Event, Reply } from "./events.js";
import type { Warn } from "./log.js";
import type { Lookout } from "./lookout.js";
import { ending, step, takesChildren } from "./machine.js";
import { type Plan, supersedes, waits } from "./plan.js";
import { OUTPUT_LIMIT } from "./signals.js";
import { newState, type State } from "./state.js";
import type { Table } from "./table.js";
import { Transcript } from "./transcript.js";
import { inTurn, putOff } from "./turn.js";
import { Work } from "./work.js";
import type { Writer } from "./writer.js";

/** What the runs of one supervisor share. */
export interface Host {
  table: Table;
  writer: Writer | undefined;
  lookout: Lookout | undefined;
  keepsOutput: boolean;
  clock: Clock;
  strict: boolean;
  warn: Warn;
  onEnd: ((outcome: RunOutcome) => void) | undefined;
}

export class Driver {
  readonly runId: string;
  readonly key: string | undefined;
  readonly work: Work;
  readonly transcript: Transcript;
  readonly activity: Activity;
  readonly outcome: Promise<RunOutcome>;
  /** Follows `outcome`, but never rejects. */
  readonly ended: Promise<void>;
  state: State;
  wantsInput = false;
  #reply!: (reply: Reply) => void;
  #sparesRivals = false;
  // Not `#private`: a parent or a child may come from another copy of this package.
  private parent: Driver | undefined;
  private children: Set<Driver> | undefined;
  #budgetHolds = 0;
  #cancelTimer: Cancel | undefined;
  #verdict: Verdict | undefined;

  constructor(
    readonly plan: Plan,
    private readonly host: Host,
  ) {
    this.runId = plan.runId;
    this.key = plan.key;
    const ahead = host.table.ofKey(plan.key);
    this.state = newState({
      idleTimeout: plan.idleTimeoutMs,
      grace: plan.graceMs,
      ledger: host.writer?.timing,
      supersedes: supersedes(plan) && ahead.size > 0,
      mustWait: waits(plan) && (ahead.size > 0 || host.lookout !== undefined),
      budgetAt: host.clock.now() + plan.timeoutMs,
    });
    this.work = new Work(plan.runId, host.warn, () => this.#judgeWork());
    this.transcript = new Transcript(plan.outputLimit);
    this.activity = new Activity(host.clock, plan.idleTimeoutMs < Infinity);
    this.outcome = new Promise<Reply>((resolve) => {
      this.#reply = resolve;
    }).then((reply) => this.#conclude(reply));
    const makeWay = () => this.#makeWay();
    this.ended = this.outcome.then(makeWay, makeWay);
  }

  /** Tells whether the event changed the run's terminal. */
  send(event: Event): boolean {
    return inTurn(() => {
      const before = this.state.terminal;
      const [state, effects] = step(this.state, event, this.host.clock.now());
      this.state = state;
      for (const effect of effects) putOff(() => this.#carryOut(effect));
      return state.terminal !== before;
    });
  }

  adopt(child: Driver): void {
    if (!takesChildren(this.state)) return;
    this.children = (this.children ?? new Set()).add(child);
    child.parent = this;
    child.activity.join(this.activity);
    this.send({ type: "ChildStarted" });
  }

  /** This run, and then its open ancestors. */
  *lineage(): Generator<Driver> {
    for (let each: Driver | undefined = this; each; each = each.parent) yield each;
  }

  get isFirstOfKey(): boolean {
    return this.host.table.firstOfKey(this.key) === this;
  }

  /** Its start superseded nothing in the ledger, since it had ended by then. */
  spareRivals(): void {
    this.#sparesRivals = true;
  }

  /** For the ledger: the code and the result of its own ending, and what it emitted. */
  whatToKeep(): {
    code: string | undefined;
    result?: string | undefined;
    emitted?: string | undefined;
  } {
    const { code, result } = this.#ownCodeAndResult();
    if (!(this.host.keepsOutput || this.plan.deliver)) return { code };
    const emitted = this.transcript.text();
    if (result == null || typeof result === "string")
      return { code, result: result ?? undefined, emitted };
    this.#carryOut({
      type: "Warn",
      text: "what its work returned is not text, and so is not stored",
    });
    return { code, emitted };
  }

  countPause(change: number, holdsBudget: boolean): void {
    this.activity.countPause(change);
    if (!holdsBudget) return;
    const wasHeld = this.#budgetHolds > 0;
    this.#budgetHolds += change;
    if (wasHeld !== this.#budgetHolds > 0) {
      this.send({ type: wasHeld ? "BudgetReleased" : "BudgetHeld" });
    }
  }

  #carryOut(effect: Effect): void {
    const { writer, warn } = this.host;
    switch (effect.type) {
      case "SetTimer":
        this.#setTimer();
        break;
      case "Begin":
        this.activity.touch();
        this.work.begin();
        break;
      case "Mute":
        this.transcript.mute();
        break;
      case "Answer":
      case "Refuse":
        writer?.release(this);
        this.#reply(effect);
        break;
      case "Claim":
      case "Record":
      case "Finish":
        writer?.submit(this, effect);
        break;
      case "Supersede":
        // With a ledger, this run's start has already stored it.
        for (const rival of this.#sparesRivals ? [] : this.host.table.takeRivals(this)) {
          rival.send({
            type: writer ? "Learned" : "Signal",
            terminal: SUPERSEDED,
            isSealed: false,
          });
        }
        break;
      case "Interrupt":
        this.work.interrupt(effect.terminal, () => this.send({ type: "Interrupted" }));
        break;
      case "SignalChildren":
        for (const child of this.children ?? []) child.send(effect.signal);
        break;
      case "Warn":
        queueMicrotask(() => warn(effect.text, { runId: this.runId }));
    }
  }

  #setTimer(): void {
    this.#cancelTimer?.();
    const { clock, writer } = this.host;
    const fire = () => {
      const ledgerAnsweredAt = writer?.answeredAt ?? -Infinity;
      this.send({ type: "TimerFired", workActiveAt: this.activity.lastAt, ledgerAnsweredAt });
    };
    const { timerAt } = this.state;
    this.#cancelTimer = timerAt < Infinity ? clock.after(timerAt - clock.now(), fire) : undefined;
  }

  #judgeWork(): void {
    const { state, host, runId } = this;
    const { error, result } = this.work;
    if (error) {
      const isSignalled = state.terminal || host.clock.now() >= state.budgetAt;
      const classify = isSignalled ? undefined : this.plan.classify;
      this.#verdict = judgeError(error.thrown, classify, host.strict);
    } else {
      this.#verdict = judgeResult(result);
      if (this.#verdict.output === undefined) this.transcript.text();
      if (this.transcript.room < 0) this.#verdict = { terminal: OUTPUT_LIMIT };
    }
    const { terminal, note } = this.#verdict;
    if (state.isAbandoned && terminal.kind === "failed") {
      host.warn("its abandoned work failed", { runId, ...(error && { error: error.thrown }) });
    }
    this.send({ type: "WorkEnded", terminal, note });
  }

  /** In this order, `onEnd` finds the id free, and comes before what waited for the run. */
  #conclude(reply: Reply): RunOutcome {
    const { host, runId } = this;
    host.table.remove(this);
    if (reply.type === "Refuse") throw reply.error;
    const outcome = this.#makeOutcome();
    if (this.state.note) {
      const said = `it ended as ${outcome.reason} only because of its error's name`;
      host.warn(said, { runId, error: outcome.exception });
    }
    host.onEnd?.(outcome);
    if (reply.unrecorded) throw new UnrecordedOutcomeError(runId, outcome, reply.unrecorded);
    return outcome;
  }

  #ownCodeAndResult(): { code?: string | undefined; result?: string | undefined } {
    if (this.state.terminal === OUTPUT_LIMIT) return { code: "output_limit" };
    const own = this.state.isOwnEnding ? this.#verdict : undefined;
    const isWaiting = this.wantsInput && own?.terminal.kind === "ok";
    return { code: isWaiting ? "input_required" : own?.code, result: own?.output };
  }

  #makeOutcome(): RunOutcome {
    const { state, runId } = this;
    const [terminal, own] = [ending(state), state.terminal];
    const stands = own && (terminal === own || terminal.equals(asStored(own)));
    const [reason, error] = reasonAndError(terminal);
    const { code, result } = this.#ownCodeAndResult();
    return new RunOutcome({
      reason,
      output: (stands || terminal.kind === "ok" ? result : undefined) ?? this.transcript.text(),
      error,
      terminal,
      runId,
      code: stands ? code : undefined,
      abandoned: state.isAbandoned,
      exception: this.work.error?.thrown,
    });
  }

  #makeWay(): void {
    this.transcript.end();
    this.activity.leave();
    const parent = this.parent;
    this.parent = undefined;
    if (parent) {
      parent.children?.delete(this);
      parent.send({ type: "ChildEnded", wasAbandoned: this.state.isAbandoned });
    }
    const first = this.host.table.firstOfKey(this.key);
    if (first && this.host.lookout) this.host.lookout.mind(first);
    else first?.send({ type: "KeyFreed" });
  }
}
