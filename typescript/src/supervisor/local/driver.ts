/**
 * Drives one run: gives triggers to the state machine, and carries out its effects.
 * It decides nothing about the run.
 */

import type { ContractError } from "../../contract/errors.js";
import { optionalJson } from "../../contract/json_value.js";
import type { RunOutcome } from "../../contract/outcome.js";
import { asJsonResult } from "../../contract/result.js";
import { type Report, UNUSED } from "../../contract/usage.js";
import { SUPERSEDED } from "../../ledger/model/signals.js";
import { checkTags, type Tags } from "../../ledger/model/tags.js";
import {
  AGENT_WORK,
  judgeError,
  judgeRefusedResult,
  judgeResult,
  maskedFailure,
} from "../core/classify.js";
import type { Effect, Reply, StoreSeal } from "../core/effects.js";
import {
  firstState,
  holdsItsLease,
  isSignalled,
  noAnswer,
  step,
  takesChildren,
} from "../core/machine.js";
import { outcomeOf } from "../core/outcome.js";
import type { Plan } from "../core/plan.js";
import { OUTPUT_LIMIT } from "../core/signals.js";
import type { State } from "../core/state.js";
import type { OwnEnding, Trigger } from "../core/triggers.js";
import { Commit } from "../durable/journal.js";
import type { Kept } from "../durable/requests.js";
import { needALedger, type Session } from "../durable/session.js";
import { RunMovedError, UnrecordedOutcomeError } from "../errors.js";
import type { Cancel, Clock } from "../runtime/clock.js";
import { dispatch, putOff } from "../runtime/dispatch.js";
import { unlessAborted } from "../runtime/hooks.js";
import type { Warn } from "../runtime/log.js";
import { Activity } from "./activity.js";
import { Inputs } from "./inputs.js";
import { Journal } from "./journal.js";
import type { Registry } from "./registry.js";
import { Transcript } from "./transcript.js";
import { Work } from "./work.js";

const LAST_EFFECTS = new Set(["StoreSeal", "StoreHandover", "Answer", "Refuse", "Leave"]);

/** What the runs of one supervisor share. */
export interface Host {
  registry: Registry<Driver>;
  session: Session | undefined;
  clock: Clock;
  keepsOutput: boolean;
  /** Nothing is strict with all work but an `Agent`'s. */
  strict: boolean | undefined;
  warn: Warn;
  onEnd: ((outcome: RunOutcome) => void) | undefined;
}

export class Driver {
  readonly work: Work;
  readonly transcript: Transcript;
  readonly journal: Journal;
  readonly activity: Activity;
  readonly inputs: Inputs;
  readonly outcome: Promise<RunOutcome>;
  /** Follows `outcome`, but never rejects. */
  readonly ended: Promise<void>;
  state: State;
  /** By which the ledger knows this owner, once it has been asked to start. */
  token = 0;
  /** Its own calls, and those of descendants that have no ledger. */
  ownMeter = UNUSED;
  beforeTheWork: (() => void) | undefined;
  /** And has seen that, so the ledger has what this process has. */
  hasSealedIt = false;
  hasCaller = true;
  isStored = false;
  firstOutputAfterMs: number | undefined;
  // Not `#private`: a parent may come from another copy of this package.
  private children: Set<Driver> | undefined;
  readonly #calledAt: number;
  #reply!: (reply: Reply) => void;
  #isRefused = false;
  #hasLeft = false;
  #isConcluded = false;
  /** Its seal or its handover, or it has been answered. */
  #hasSentItsLast = false;
  #cancelTimer: Cancel | undefined;
  #timesOverdue = 0;
  #resultJson: string | undefined;
  #neverSealed: Error | undefined;
  #waiters: Set<() => void> | undefined;

  constructor(
    readonly plan: Plan,
    readonly parent: Driver | undefined,
    private readonly host: Host,
  ) {
    const ahead = host.registry.latestOfKey(plan.key);
    this.inputs = new Inputs(plan, ahead?.inputs);
    this.#calledAt = host.clock.now();
    this.state = firstState(plan, host.session?.timing, this.#calledAt, ahead !== undefined);
    this.work = new Work(plan.runId, host.warn, () => this.#judgeWork());
    this.transcript = new Transcript(plan.outputLimit);
    this.journal = new Journal(this.transcript, plan.name !== undefined);
    this.activity = new Activity(
      host.clock,
      plan.idleTimeoutMs < Infinity || Boolean(host.session),
    );
    this.outcome = new Promise<Reply>((resolve) => {
      this.#reply = resolve;
    }).then((reply) => this.#conclude(reply));
    const release = () => this.#releaseKeyAndParent();
    this.ended = this.outcome.then(release, release);
    if (parent && takesChildren(parent.state)) {
      parent.children = (parent.children ?? new Set()).add(this);
      this.activity.join(parent.activity);
    }
  }

  /** Tells whether the trigger changed the run's terminal. */
  send(trigger: Trigger): boolean {
    return dispatch(() => {
      const [before, hasChildren] = [this.state.terminal, Boolean(this.children?.size)];
      const [state, effects] = step(this.state, trigger, this.host.clock.now(), hasChildren);
      this.state = state;
      for (const effect of effects) putOff(() => this.#carryOut(effect));
      this.#wake();
      if (this.#isConcluded) this.#endTheEvents(); // A seal may be confirmed after the answer.
      return state.terminal !== before;
    });
  }

  /** This run, and then its open ancestors. */
  *lineage(): Generator<Driver> {
    for (let each: Driver = this; ; each = each.parent) {
      yield each;
      if (!each.parent?.children?.has(each)) return;
    }
  }

  get ageMs(): number {
    return this.host.clock.now() - this.#calledAt;
  }

  /** An adopted run may be ahead of those that came here before it, so it counts as first. */
  get isFirstOfKey(): boolean {
    return this.plan.isAdopted || this.host.registry.firstOfKey(this.plan.key) === this;
  }

  /** Only the ledger can tell how it ends. */
  get isElsewhere(): boolean {
    return this.plan.name !== undefined && (this.#hasLeft || this.endsInTheLedger);
  }

  /** Its stored log may end in another way than its events here (LOG-14). */
  get endsInTheLedger(): boolean {
    return this.transcript.isStored && this.state.isSealed && !this.hasSealedIt;
  }

  get isLettingToolsFinish(): boolean {
    const { tools, phase, terminal, awaitsItsTools } = this.state;
    const isGoing = ["working", "recording", "finishing"].includes(phase);
    return tools > 0 && isGoing && (terminal !== undefined || awaitsItsTools);
  }

  /** It is submitted and not stored, so its id may well be that of another process's run. */
  get isUnconfirmed(): boolean {
    return this.state.isSubmitted && (this.state.phase === "starting" || this.#isRefused);
  }

  inherit(inputs: (string | null)[]): void {
    this.isStored = true;
    this.inputs.takeStored(inputs);
  }

  giveUpItsSeal(cause: Error): void {
    this.#neverSealed = cause;
    this.#wake();
    if (this.#isConcluded) this.#endTheEvents();
  }

  needASession(name: string): Session {
    return needALedger(this.host.session, name);
  }

  /** Store the run's events so far, and what is new in its journal. */
  commit(): Commit {
    const [entries, { session }] = [this.journal.takeUnsent(), this.host];
    const commit = new Commit(() => this.#wake());
    if (!session || this.#hasSentItsLast) commit.settle(!session);
    else session.commit(this, entries, commit);
    return commit;
  }

  async isStoredBy(commit: Commit): Promise<boolean> {
    await this.until(() => commit.isStored !== undefined || this.state.phase === "done");
    if (this.journal.failure) throw this.journal.failure;
    return Boolean(commit.isStored);
  }

  /** Whether the ledger has it, and then had no terminal and no other owner for the run. */
  async isClearedBy(commit: Commit): Promise<boolean> {
    const isCleared = () => commit.isStored && holdsItsLease(this.state, this.host.clock.now());
    await this.until(() => this.state.terminal || commit.isStored === false || isCleared());
    if (this.journal.failure) throw this.journal.failure;
    return !this.state.terminal && Boolean(commit.isStored);
  }

  /** So that the run's next owner has the same one. */
  storeDeadline(): void {
    const { canMove, terminal, budgetLeft, budgetAt, budgetHolds } = this.state;
    if (!canMove || terminal || this.plan.timeoutMs === Infinity) return;
    const left = Math.max(Math.min(budgetLeft, budgetAt - this.host.clock.now()), 0);
    this.journal.add(
      "deadline",
      JSON.stringify({ left_ms: Math.round(left), is_held: budgetHolds > 0 }),
    );
    this.commit();
  }

  /** It is asked again after each trigger and each commit. */
  async until(condition: () => unknown, signal?: AbortSignal): Promise<void> {
    while (!condition()) {
      await unlessAborted<void>(signal, (wake) => {
        this.#waiters = (this.#waiters ?? new Set()).add(wake);
        return () => this.#waiters?.delete(wake);
      });
    }
  }

  /** A run of this supervisor needs no look at the ledger. */
  async untilOtherHasEnded(runId: string, signal: AbortSignal): Promise<void> {
    const other = this.host.registry.runs.get(runId);
    await other?.until(() => other.state.phase === "done", signal);
    if (other?.state.isSealed) return;
    let cancel: Cancel | undefined;
    const answer = await unlessAborted(signal, (resolve) => {
      cancel = this.needASession("history").waits.onOutcome(runId, resolve);
      return cancel;
    });
    cancel?.();
    if (answer instanceof Error) throw answer;
  }

  setTags(tags: Tags): void {
    this.plan.tags = checkTags({ ...this.plan.tags, ...checkTags(tags) });
    if (!["sealing", "done"].includes(this.state.phase)) this.host.session?.setTags(this);
  }

  /** Until the ledger has the run. It rejects if the run was refused. */
  async started(): Promise<void> {
    const timesOverdue = this.#timesOverdue;
    await this.until(() => this.state.phase !== "starting" || this.#timesOverdue > timesOverdue);
    if (this.state.phase === "done")
      await this.outcome.catch((error) => this.isElsewhere || carriedOutcome(error));
    // It is overdue, or a stop has answered it.
    if (this.state.ledger && !this.isStored) throw Object.assign(noAnswer(), { isInDoubt: true });
  }

  /** With the ending that the ledger has, even if its caller had to be answered without. */
  async confirmedOutcome(signal?: AbortSignal): Promise<RunOutcome> {
    const outcome = await this.outcome.catch(carriedOutcome);
    if (!this.state.ledger) return outcome;
    await this.until(() => this.state.isSealed || this.#neverSealed, signal);
    if (this.#neverSealed && !this.state.isSealed) {
      throw new UnrecordedOutcomeError(this.plan.runId, outcome, this.#neverSealed);
    }
    const [state, emitted] = [{ ...this.state, isPromised: false }, () => this.transcript.output()];
    return outcomeOf(
      state,
      this.plan,
      emitted,
      outcome.exception,
      outcome.durationMs ?? 0,
      this.journal.tally,
    );
  }

  count(report: Report): void {
    this.plan.onReport?.(report);
    dispatch(() => {
      const lineage = [...this.lineage()];
      let payer: Driver = this;
      while (payer.parent && !payer.host.session) payer = payer.parent;
      if (payer.host.session) payer.ownMeter = payer.ownMeter.after(report);
      for (const each of lineage) each.send({ type: "TokensUsed", report });
      for (const each of new Set([payer, ...lineage])) each.host.session?.usageWriter.note(each);
    });
  }

  checkOutputLimit(): void {
    if (this.transcript.room < 0) this.send({ type: "Signal", terminal: OUTPUT_LIMIT });
  }

  #carryOut(effect: Effect): void {
    const { session, warn } = this.host;
    this.#hasSentItsLast ||= LAST_EFFECTS.has(effect.type);
    switch (effect.type) {
      case "SetTimer":
        this.#setTimer();
        break;
      case "Begin":
        this.activity.touch();
        if (this.parent?.transcript.addChild(this.plan.runId) === false)
          this.parent.checkOutputLimit();
        this.beforeTheWork?.();
        this.beforeTheWork = undefined;
        this.storeDeadline();
        this.inputs.giveToTheWork();
        this.work.begin();
        break;
      case "Mute":
        this.transcript.mute();
        for (const withdraw of this.journal.waiting) withdraw(); // Now, so that it comes before the seal.
        break;
      case "Answer":
      case "Refuse":
      case "Leave":
        session?.release(this);
        this.#isRefused = effect.type === "Refuse";
        this.#reply(effect);
        break;
      case "StoreStart":
        session?.start(this);
        break;
      case "StoreSignal":
        session?.signal(this, effect.terminal);
        break;
      case "StoreSeal":
        session?.seal(this, effect, this.#whatToKeep(effect));
        break;
      case "StoreHandover":
        this.transcript.output();
        session?.handOver(this);
        break;
      case "StoreBegin":
        session?.begin(this);
        break;
      case "Overdue":
        this.#timesOverdue++;
        this.#wake();
        break;
      case "Supersede":
        this.#supersede();
        break;
      case "Interrupt":
        this.work.interrupt(effect.terminal, () => this.send({ type: "Interrupted" }));
        break;
      case "SignalChildren":
        for (const child of this.children ?? []) child.send(effect.signal);
        break;
      case "Warn":
        queueMicrotask(() => warn(effect.text, { runId: this.plan.runId }));
    }
  }

  #supersede(): void {
    const [{ session, registry }, collects] = [this.host, this.plan.ifBusy === "collect"];
    if (session) {
      // Its start has stored the signal, and names any that it collected.
      for (const rival of collects ? [] : registry.takeRivals(this)) {
        rival.send({ type: "Learned", terminal: SUPERSEDED, isSealed: false });
      }
      return;
    }
    const isWaiting = ({ state }: Driver) => state.phase === "queued";
    for (const rival of collects
      ? registry.takeWaiting(this, isWaiting)
      : registry.takeRivals(this)) {
      if (rival.send({ type: "Signal", terminal: SUPERSEDED })) this.inputs.takeFrom(rival.inputs);
    }
  }

  get #keepsOutput(): boolean {
    return this.host.keepsOutput || this.plan.deliver;
  }

  #whatToKeep({ result }: StoreSeal): Kept {
    const emitted = this.transcript.output();
    if (!this.#keepsOutput) return { outputIsMissing: (emitted ?? result) !== undefined };
    if (result === undefined || typeof result === "string") return { emitted, result };
    return { emitted, result: this.#resultJson, isJson: true };
  }

  #setTimer(): void {
    this.#cancelTimer?.();
    const { clock, session } = this.host;
    const fire = () => {
      const ledgerAnsweredAt = session?.answeredAt ?? -Infinity;
      this.send({ type: "TimerFired", workActiveAt: this.activity.lastAt, ledgerAnsweredAt });
    };
    const { timerAt } = this.state;
    this.#cancelTimer = timerAt < Infinity ? clock.after(timerAt - clock.now(), fire) : undefined;
  }

  #judgeWork(): void {
    const { state, host, plan } = this;
    const { error, result } = this.work;
    let ending: OwnEnding;
    if (error) {
      const classify = isSignalled(state, host.clock.now()) ? undefined : plan.classify;
      ending = judgeError(error.thrown, classify, host.strict ?? !(AGENT_WORK in plan.work));
      ending.masked = state.ledger ? maskedFailure(error.thrown) : undefined;
    } else {
      ending = judgeResult(result);
      // Only joining it shows whether a string can hold it.
      if (ending.result === undefined) this.transcript.output();
      if (this.transcript.room < 0) ending = { terminal: OUTPUT_LIMIT };
    }
    if (this.#keepsOutput && ending.result !== undefined && typeof ending.result !== "string") {
      try {
        this.#resultJson = optionalJson("result", asJsonResult(ending.result));
      } catch (refusal) {
        ending = judgeRefusedResult(refusal as ContractError);
      }
    }
    if (state.isAbandoned && ending.terminal.kind === "failed") {
      const about = { runId: plan.runId, ...(error && { error: error.thrown }) };
      host.warn("its abandoned work failed", about);
    }
    this.send({ type: "WorkEnded", ...ending });
  }

  /** In this order, `onEnd` finds the id free, and comes before what waited for the run. */
  #conclude(reply: Reply): RunOutcome {
    const [{ host, state }, { runId }] = [this, this.plan];
    host.registry.remove(this);
    this.inputs.release();
    if (reply.type === "Refuse") throw reply.error;
    this.#hasLeft = reply.type === "Leave" || Boolean(reply.unrecorded);
    if (reply.type === "Leave") throw new RunMovedError();
    const outcome = outcomeOf(
      state,
      this.plan,
      () => this.transcript.output(),
      this.work.error?.thrown,
      this.ageMs,
      this.journal.tally,
    );
    if (state.ownEnding?.note) {
      const said = `it ended as ${outcome.reason} only because of its error's name`;
      host.warn(said, { runId, error: outcome.exception });
    } else if (state.ownEnding?.isUnexpected && !this.hasCaller) {
      // A client gets a fixed sentence.
      if (this.work.error) host.warn("its work failed", { runId, error: outcome.exception });
      else host.warn(String(state.ownEnding.terminal.detail), { runId });
    }
    host.onEnd?.(outcome);
    if (reply.unrecorded) throw new UnrecordedOutcomeError(runId, outcome, reply.unrecorded);
    return outcome;
  }

  /** Its readers wait for those that are still owed to the ledger. */
  #endTheEvents(): void {
    const isOwed = this.transcript.shown < this.transcript.length;
    if (!isOwed || this.state.isSealed || this.#neverSealed || this.isElsewhere)
      this.transcript.end();
  }

  #wake(): void {
    for (const wake of this.#waiters ?? []) wake();
    this.#waiters = undefined;
  }

  #releaseKeyAndParent(): void {
    const { registry, session } = this.host;
    this.#isConcluded = true;
    this.#endTheEvents();
    this.activity.leave();
    if (this.parent?.children?.delete(this)) {
      this.parent.send({ type: "ChildEnded", wasAbandoned: this.state.isAbandoned });
    }
    const first = registry.firstOfKey(this.plan.key);
    if (first && session) session.waits.watchIfFirst(first);
    else first?.send({ type: "KeyFreed" });
  }
}

function carriedOutcome(error: unknown): RunOutcome {
  if (error instanceof UnrecordedOutcomeError) return error.outcome;
  throw error;
}
