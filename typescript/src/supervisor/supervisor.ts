/** `Supervisor`: the ways to start, find and end a process's runs. */

import { brand, CONNECT_SUPERVISOR } from "../contract/brand.js";
import {
  checkBoolean,
  checkCount,
  checkDuration,
  checkId,
  checkOptionalId,
  checkOptions,
} from "../contract/checks.js";
import { ContractError } from "../contract/errors.js";
import type { RunOutcome } from "../contract/outcome.js";
import { quote } from "../contract/text.js";
import type { Ledger } from "../ledger/ledger.js";
import { stopSignal } from "../ledger/model/signals.js";
import type { Turn } from "../ledger/model/turn.js";
import type { StopWrite } from "../ledger/ops/writes/stop.js";
import { Admission } from "./admission.js";
import { Adoption } from "./adoption.js";
import type { Plan } from "./core/plan.js";
import type { Send } from "./durable/deliveries.js";
import { type DeliverOptions, needALedger, Session } from "./durable/session.js";
import { DrainingError, RunMovedError, timeoutError } from "./errors.js";
import type { RunHandle, StopOptions } from "./handle.js";
import type { Driver, Host } from "./local/driver.js";
import { LocalHandle } from "./local/handle.js";
import { Registry } from "./local/registry.js";
import type { ResultOf, WorkResult } from "./local/work.js";
import { makePlan, type RunOptions, timeLimit } from "./options.js";
import { driverOf, Run, type WorkFunction } from "./run.js";
import { type Cancel, type Clock, systemClock, within } from "./runtime/clock.js";
import { dispatch } from "./runtime/dispatch.js";
import { callHook, checkHook, onAbort } from "./runtime/hooks.js";
import { consoleLogger, type Logger, type Warn, warningsTo } from "./runtime/log.js";

type Target = { runId: string; key?: undefined } | { key: string; runId?: undefined };

export interface SupervisorOptions {
  ledger?: Ledger | null | undefined;
  /** Stored as each run's `owner`. By default, it is the host and the process id. */
  name?: string | undefined;
  /** How long a run counts as alive after its owner was last heard from. */
  leaseMs?: number;
  /** How often the ledger is asked for stops. */
  tickMs?: number;
  /** When a ledger that does not answer is given up on. */
  ledgerTimeoutMs?: number;
  /** With `false`, the runs' outputs are not stored in the ledger. */
  keepOutput?: boolean | undefined;
  /** Store each run's output and its events, the latter until this long after its end. */
  keepEventsMs?: number | null | undefined;
  /** How often the runs of dead owners are sealed. By default, it is a third of the lease. */
  recoverEveryMs?: number | null | undefined;
  /** With `false`, an error's name can make a run `cancelled` or `aborted`. */
  strict?: boolean | undefined;
  /** Gets each outcome. It may be async, and its errors are logged. */
  onEnd?: ((outcome: RunOutcome) => unknown) | undefined;
  /** Where warnings go. By default, that is the console. */
  logger?: Logger | undefined;
  /** For tests. */
  clock?: Clock;
}

const OPTIONS: (keyof SupervisorOptions)[] = [
  "ledger",
  "name",
  "leaseMs",
  "tickMs",
  "ledgerTimeoutMs",
  "keepOutput",
  "keepEventsMs",
  "recoverEveryMs",
  "strict",
  "onEnd",
  "logger",
  "clock",
];
export const TRACE = Symbol.for("run-terminal.trace");
export const LEDGER = Symbol.for("run-terminal.ledger");
export const REPORTED = Symbol.for("run-terminal.reported");
const LAST_CALLBACKS_MS = 1000;
// A redelivered request must find its run, whatever else would be in the way.
const MAY_BE_A_REPEAT = ["already_started", "already_resumed", "key_busy", "too_many_inputs"];

export class Supervisor {
  static {
    brand(Supervisor, "Supervisor");
  }

  /** Set by `instrument`. It gives the function that is told how the run went. */
  declare [TRACE]?: (plan: Plan) => (answer: unknown, firstOutputAfterMs?: number) => void;
  /** For `instrument`, too. */
  readonly [LEDGER]: Ledger | undefined;
  readonly #registry = new Registry<Driver>();
  readonly #host: Host;
  readonly #unfinishedReports = new Set<Promise<void>>();
  readonly #session: Session | undefined;
  readonly #admission: Admission;
  readonly #adoption: Adoption;

  constructor(given: SupervisorOptions | Ledger = {}) {
    const options = "heartbeat" in given || "then" in given ? { ledger: given as Ledger } : given;
    const { ledger, onEnd, logger, clock = systemClock } = checkOptions(options, OPTIONS);
    const lease = checkDuration("lease", options.leaseMs ?? 30_000);
    const tick = Math.min(checkDuration("tick", options.tickMs ?? 100), lease / 3);
    const timeout = checkDuration("ledger_timeout", options.ledgerTimeoutMs ?? 10_000);
    if (ledger != null && typeof ledger[CONNECT_SUPERVISOR] !== "function") {
      throw new ContractError("not_a_ledger", "ledger", ledger, "the result of `await openLedger`");
    }
    if (logger != null && typeof logger.warn !== "function") {
      throw new ContractError("not_a_logger", "logger", logger, "an object with a `warn` method");
    }
    if (onEnd != null) checkHook("on_end", onEnd, "a function that takes the outcome");
    const name = checkOptionalId("name", options.name);
    const warn = warningsTo(logger ?? consoleLogger);
    this[LEDGER] = ledger ?? undefined;
    this.#session = ledger
      ? new Session(ledger, clock, { lease, tick, timeout }, warn, options.keepEventsMs, name)
      : undefined;
    const keepsOutput = checkBoolean("keep_output", options.keepOutput ?? Boolean(ledger));
    if (keepsOutput) needALedger(this.#session, "keepOutput");
    const keepsEvents = options.keepEventsMs != null;
    if (keepsEvents) needALedger(this.#session, "keepEventsMs");
    this.#host = {
      registry: this.#registry,
      session: this.#session,
      keepsOutput: keepsOutput || keepsEvents,
      clock,
      strict: options.strict == null ? undefined : checkBoolean("strict", options.strict),
      warn,
      onEnd: onEnd && ((outcome) => this.#report(onEnd, outcome)),
    };
    this.#admission = new Admission(this.#host);
    const inUse = new WeakRef(this); // Its chores end when nothing else refers to it.
    this.#adoption = new Adoption(this.#host, this.#admission, launcherOf(inUse, warn));
    const everyMs = options.recoverEveryMs ?? undefined;
    if (everyMs !== undefined) {
      checkDuration("recover_every", everyMs);
      needALedger(this.#session, "recoverEveryMs");
    }
    this.#session?.recover(everyMs, inUse);
  }

  /** The ids of this supervisor's runs that have no outcome yet. */
  get openRuns(): string[] {
    return [...this.#registry.runs.keys()];
  }

  async run<Result = WorkResult>(
    work: WorkFunction<Result>,
    options: RunOptions = {},
  ): Promise<RunOutcome<ResultOf<Result>>> {
    return (await this.#launch(makePlan(work, options), options, { atOnce: true })
      .outcome) as RunOutcome<ResultOf<Result>>;
  }

  /** Start a run and return at once. */
  start<Result = WorkResult>(
    work: WorkFunction<Result>,
    options: RunOptions = {},
  ): RunHandle<ResultOf<Result>> {
    return this.#handleOf(this.#launchUnawaited(makePlan(work, options), options), { isNew: true });
  }

  /** Let this process carry on any run of that name, which means calling `work` again. */
  register(name: string, work: WorkFunction<unknown>): void {
    this.#adoption.register(name, work);
  }

  /**
   * Like `start`, but returns when the ledger has the run, which may be an earlier one.
   * Given the name of registered work, the run outlives this process.
   */
  async submit<Result = WorkResult>(
    work: WorkFunction<Result> | string,
    options: RunOptions = {},
  ): Promise<RunHandle<ResultOf<Result>>> {
    const plan =
      typeof work === "string" ? this.#adoption.planFor(work, options) : makePlan(work, options);
    plan.isSubmitted = true;
    const { key } = plan;
    for (;;) {
      const earlier = this.#admission.duplicateOf(plan);
      if (!earlier) break;
      try {
        await earlier.started();
      } catch (error) {
        if (earlier.state.phase === "done") continue; // Its fate was its own, and it has made way.
        throw error;
      }
      if (earlier.plan.key !== key) throw ofAnotherKey(plan.runId);
      return this.#handleOf(earlier);
    }
    const parent = plan.parent && driverOf("parent", options.parent);
    if (this.#admission.isClosedTo(parent)) throw new DrainingError();
    try {
      const driver = this.#launchUnawaited(plan, options);
      await driver.started();
      return this.#handleOf(driver, { isNew: true });
    } catch (refusal) {
      const { code, runId = plan.runId } = Object(refusal);
      const handle = MAY_BE_A_REPEAT.includes(code) && (await this.attach<ResultOf<Result>>(runId));
      if (handle && handle.key === key) return handle;
      throw handle && code === "already_started" ? ofAnotherKey(plan.runId) : refusal;
    }
  }

  /** The handle of a run that is open in this supervisor. */
  handle<Result = string>(runId: string): RunHandle<Result> | undefined {
    const driver = this.#ownRun(runId);
    return driver && this.#handleOf(driver);
  }

  /** The handle of any process's run: by id, or a key's reply under way or just ended. */
  async attach<Result = string>(
    target: string | (Target & { endedWithinMs?: number | undefined }),
  ): Promise<RunHandle<Result> | undefined> {
    const given =
      typeof target === "object"
        ? checkOptions(target, ["runId", "key", "endedWithinMs"])
        : { runId: target, key: undefined, endedWithinMs: undefined };
    const [{ runId, key }, { endedWithinMs }] = [checkIdOrKey(given.runId, given.key), given];
    if (endedWithinMs != null) needALedger(this.#session, "endedWithinMs");
    const ofKey = [...this.#registry.ofKey(key)].filter((each) => !each.isUnconfirmed);
    const alive = ofKey.find(({ state }) => !state.terminal);
    const own = this.#ownRun(runId as string) ?? alive ?? ofKey.at(-1);
    const isCertain = own && (runId || (own === alive && !own.state.mustWait));
    const stored =
      !isCertain && (await this.#session?.attach<Result>({ runId, key, endedWithinMs }, this));
    if (stored) return this.handle(stored.runId) ?? stored;
    return own && this.#handleOf(own);
  }

  /** A key's runs, oldest first. The `last` ones come with any run that they resume. */
  async history(key: string, options: { last?: number | undefined } = {}): Promise<Turn[]> {
    const [{ history }, { last }] = [
      needALedger(this.#session, "history"),
      checkOptions(options, ["last"]),
    ];
    const count = last == null ? undefined : checkCount("last", last);
    return history.turns(await history.lineOf(checkId("key", key), count));
  }

  /** Stop one run, or a key's runs. Tells whether this stop became some run's terminal. */
  async stop(target: string | (Target & StopOptions), options: StopOptions = {}): Promise<boolean> {
    const { runId, key, detail } = {
      ...checkOptions(options, ["detail"]),
      ...(typeof target === "object" ? target : { runId: target, key: undefined }),
    };
    const checked = checkIdOrKey(runId, key);
    const terminal = stopSignal(detail);
    if (runId && !this.#registry.runs.has(runId) && this.#registry.ofKey(runId).size > 0) {
      this.#host.warn("a stop named this id, which is a key here: write stop({ key })", { runId });
    }
    return this.#stop({ type: "stop", ...checked, terminal });
  }

  /** Any process's run's outcome, once it has one. Rejects with a `TimeoutError` if not in time. */
  async wait<Result = string>(
    runId: string,
    options: { timeoutMs?: number | null | undefined; signal?: AbortSignal | undefined } = {},
  ): Promise<RunOutcome<Result>> {
    const driver = this.#registry.runs.get(checkId("run_id", runId));
    const { timeoutMs, signal } = checkOptions(options, ["timeoutMs", "signal"]);
    const [delayMs, { clock }] = [timeLimit("timeout", timeoutMs), this.#host];
    if (!driver) needALedger(this.#session, "wait");
    signal?.throwIfAborted();
    let cleanUps: Cancel[] | undefined = [];
    try {
      return await new Promise<RunOutcome<Result>>((settle, reject) => {
        const resolve = (outcome: RunOutcome) => settle(outcome as RunOutcome<Result>);
        const askTheLedger = () =>
          cleanUps?.push(
            needALedger(this.#session, "wait").waits.onOutcome(runId, (answer) =>
              answer instanceof Error ? reject(answer) : resolve(answer),
            ),
          );
        const late = () => reject(timeoutError(`run ${quote(runId)} did not end in time`));
        if (delayMs < Infinity) cleanUps?.push(clock.after(delayMs, late));
        if (signal) cleanUps?.push(onAbort(signal, reject));
        if (!driver) askTheLedger();
        // A ContractError means that its id was another's.
        driver?.outcome.then(
          (outcome) => (driver.isElsewhere ? askTheLedger() : resolve(outcome)),
          (error) =>
            error instanceof ContractError || driver.isElsewhere ? askTheLedger() : reject(error),
        );
      });
    } finally {
      for (const cleanUp of cleanUps) cleanUp();
      cleanUps = undefined;
    }
  }

  /**
   * Call `send(delivery)` for each run that is owed one, until cancelled or drained.
   * If it throws, it is tried again later, up to `maxAttempts`.
   */
  async deliver(send: Send, options: DeliverOptions = {}): Promise<void> {
    checkHook("send", send, "a function that takes the delivery");
    await needALedger(this.#session, "deliver").deliver(send, options);
  }

  /**
   * For shutdown: turn new runs away, give open ones `waitMs` to finish, and abort the rest.
   * A run that was submitted by name is handed over to another process instead.
   */
  async drain(options: { waitMs?: number | null | undefined } = {}): Promise<void> {
    // As a listener, this is given a signal's name, an exit code of 0 or an event.
    const isListening = !options || ![Object, Number].includes(options.constructor as never);
    const { waitMs } = isListening ? {} : checkOptions(options, ["waitMs"]);
    const { clock } = this.#host;
    if (waitMs != null && waitMs !== 0) checkDuration("wait", waitMs);
    this.#adoption.stop();
    if (waitMs && this.#admission.admits !== "none") {
      this.#admission.admits = "children";
      this.#tellOfTheDrain({ isFinal: false });
      await within(clock, waitMs, this.#letRunsFinish());
    }
    this.#admission.admits = "none";
    this.#tellOfTheDrain({ isFinal: true });
    await this.#adoption.idle();
    for (const driver of [...this.#registry.runs.values()]) await driver.ended;
    if (this.#session) await this.#session.windDown();
    await within(clock, LAST_CALLBACKS_MS, this[REPORTED]());
  }

  /** When the calls of `onEnd` so far are done. */
  async [REPORTED](): Promise<void> {
    await Promise.all(this.#unfinishedReports);
  }

  #launchUnawaited(plan: Plan, options: RunOptions): Driver {
    const driver = this.#launch(plan, options, { atOnce: false });
    leaveUnawaited(driver, this.#host.warn);
    return driver;
  }

  #handleOf<Result>(driver: Driver, { isNew = false } = {}): RunHandle<Result> {
    const stop = async (options: StopOptions) => {
      const terminal = stopSignal(checkOptions(options, ["detail"]).detail);
      return this.#stop({ type: "stop", runId: driver.plan.runId, terminal }, driver);
    };
    return new LocalHandle(driver, stop, isNew);
  }

  #stop(stop: StopWrite, ofAHandle?: Driver): Promise<boolean> | boolean {
    const only = ofAHandle?.isElsewhere ? undefined : ofAHandle;
    if (only?.state.phase === "done") return false; // A later run may have taken its id.
    const own = this.#registry.runs.get(stop.runId as string);
    return dispatch(() => {
      const drivers = own ? [own] : [...this.#registry.ofKey(stop.key)];
      const stopped = drivers.filter((each) =>
        each.send({ type: "Stop", terminal: stop.terminal }),
      );
      const queueName = (own?.plan.key ?? stop.key ?? stop.runId) as string;
      return this.#session?.stop(stop, queueName, stopped, only) ?? stopped.length > 0;
    });
  }

  #ownRun(runId: string): Driver | undefined {
    const driver = this.#registry.runs.get(runId);
    return driver?.isUnconfirmed ? undefined : driver;
  }

  #launch(plan: Plan, options: RunOptions, { atOnce }: { atOnce: boolean }): Driver {
    const admit = () =>
      this.#admission.admit(plan, plan.parent && driverOf("parent", options.parent));
    return launch(plan, admit, { atOnce, trace: this[TRACE], warn: this.#host.warn });
  }

  async #letRunsFinish(): Promise<void> {
    // Again and again, for children whose parents are elsewhere.
    for (;;) {
      const drivers = [...this.#registry.runs.values()].filter(
        ({ state }) => !state.terminal || state.phase === "finishing",
      );
      if (drivers.length === 0) return;
      for (const driver of drivers) await driver.ended;
    }
  }

  #tellOfTheDrain({ isFinal }: { isFinal: boolean }): void {
    dispatch(() => {
      for (const driver of this.#registry.runs.values()) driver.send({ type: "Drain", isFinal });
    });
  }

  #report(onEnd: (outcome: RunOutcome) => unknown, outcome: RunOutcome): void {
    const report = callHook("onEnd", outcome.runId ?? "", () => onEnd(outcome), this.#host.warn);
    this.#unfinishedReports.add(report);
    void report.then(() => this.#unfinishedReports.delete(report));
  }
}

type Launching = { atOnce: boolean; trace: Supervisor[typeof TRACE]; warn: Warn };

/** Has the run's work wait for its turn, and traces it. */
function launch(plan: Plan, admit: () => Driver, { atOnce, trace, warn }: Launching): Driver {
  const endTrace = trace?.(plan);
  try {
    const [driver, perform] = [admit(), plan.work as WorkFunction];
    // A child begins from an empty stack, so that a tree can be of any depth.
    void driver.work.perform(() => perform(new Run(driver)), { atOnce: atOnce && !plan.parent });
    const end = (answer: unknown) =>
      callHook("tracing", plan.runId, () => endTrace?.(answer, driver.firstOutputAfterMs), warn);
    if (endTrace) driver.outcome.then(end, end);
    return driver;
  } catch (refusal) {
    endTrace?.(refusal);
    throw refusal;
  }
}

function launcherOf(supervisor: WeakRef<Supervisor>, warn: Warn) {
  return (plan: Plan, admit: () => Driver) =>
    leaveUnawaited(
      launch(plan, admit, { atOnce: false, trace: supervisor.deref()?.[TRACE], warn }),
      warn,
    );
}

/** No caller awaits the run, so an error at its end would go unheard. */
function leaveUnawaited(driver: Driver, warn: Warn): void {
  driver.hasCaller = false;
  driver.outcome.catch((error) => {
    const isHeard = error instanceof RunMovedError || (driver.plan.isSubmitted && !driver.isStored);
    if (!isHeard) warn("it ended with an error", { runId: driver.plan.runId, error });
  });
}

function checkIdOrKey(runId: unknown, key: unknown): Target {
  if ((runId == null) === (key == null)) {
    throw new ContractError("invalid_id", "run_id", runId, "either a run id or a key");
  }
  return key == null ? { runId: checkId("run_id", runId) } : { key: checkId("key", key) };
}

function ofAnotherKey(runId: string): ContractError {
  return new ContractError("already_started", "run_id", runId, "an id that no other key's run has");
}
