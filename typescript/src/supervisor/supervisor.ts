/** `Supervisor`: the ways to start, find and end a process's runs. */

import { brand } from "../contract/brand.js";
import { checkBoolean, checkDuration, checkId, checkOptions } from "../contract/checks.js";
import { ContractError } from "../contract/errors.js";
import { type RunOutcome, SHUTDOWN } from "../contract/outcome.js";
import { quote } from "../contract/text.js";
import { KeyBusyError } from "../ledger/errors.js";
import type { Ledger } from "../ledger/ledger.js";
import { LINE, stopSignal } from "../ledger/signals.js";
import { listenToCaller, onAbort, signalFrom } from "./caller.js";
import { type Cancel, type Clock, systemClock, within } from "./clock.js";
import type { Send } from "./courier.js";
import { Driver, type Host } from "./driver.js";
import { timeoutError } from "./errors.js";
import type { Signal } from "./events.js";
import { RunHandle } from "./handle.js";
import { callHook, checkHook } from "./hooks.js";
import { consoleLogger, type Logger, warningsTo } from "./log.js";
import type { Lookout } from "./lookout.js";
import { signalForChildren } from "./machine.js";
import { type DeliverOptions, Office } from "./office.js";
import { limit, makePlan, type Plan, type RunOptions, waits } from "./plan.js";
import { Run, type WorkFunction } from "./run.js";
import { Table } from "./table.js";
import { inTurn } from "./turn.js";
import type { StopTarget } from "./writer.js";

export interface SupervisorOptions {
  ledger?: Ledger | null | undefined;
  /** How long a run counts as alive after its owner was last heard from. */
  leaseMs?: number;
  /** How often the ledger is asked for stops. */
  tickMs?: number;
  /** When a ledger that does not answer is given up on. */
  ledgerTimeoutMs?: number;
  /** Store each run's output in the ledger. */
  keepOutput?: boolean | undefined;
  /** How often the runs of dead owners are sealed. By default, they are not. */
  recoverEveryMs?: number | null | undefined;
  /** No error's name makes a run `cancelled` or `aborted`: only a signal does. */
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
  "leaseMs",
  "tickMs",
  "ledgerTimeoutMs",
  "keepOutput",
  "recoverEveryMs",
  "strict",
  "onEnd",
  "logger",
  "clock",
];
export const TRACE = Symbol.for("run-terminal.trace");
const LAST_CALLBACKS_MS = 1000;
const SHUT_DOWN: Signal = { type: "Signal", terminal: SHUTDOWN };

export class Supervisor {
  static {
    brand(Supervisor, "Supervisor");
  }

  /** Set by `instrument`. It gives the function that ends the run's span. */
  declare [TRACE]?: (plan: Plan) => (answer: unknown) => void;
  readonly #table = new Table();
  readonly #host: Host;
  readonly #unfinishedReports = new Set<Promise<void>>();
  readonly #office: Office | undefined;
  #admits: "all" | "children" | "none" = "all";

  constructor(given: SupervisorOptions | Ledger = {}) {
    const options = "heartbeat" in given || "then" in given ? { ledger: given as Ledger } : given;
    const { ledger, onEnd, logger, clock = systemClock } = checkOptions(options, OPTIONS);
    const lease = checkDuration("lease", options.leaseMs ?? 30_000);
    const tick = Math.min(checkDuration("tick", options.tickMs ?? 100), lease / 3);
    const timeout = checkDuration("ledger_timeout", options.ledgerTimeoutMs ?? 10_000);
    if (ledger != null && typeof ledger[LINE] !== "function") {
      throw new ContractError("not_a_ledger", "ledger", ledger, "the result of `await openLedger`");
    }
    if (logger != null && typeof logger.warn !== "function") {
      throw new ContractError("not_a_logger", "logger", logger, "an object with a `warn` method");
    }
    if (onEnd != null) checkHook("on_end", onEnd, "a function that takes the outcome");
    const warn = warningsTo(logger ?? consoleLogger);
    this.#office = ledger ? new Office(ledger, clock, { lease, tick, timeout }, warn) : undefined;
    const keepsOutput = checkBoolean("keep_output", options.keepOutput ?? false);
    if (keepsOutput) this.#needALedger("keepOutput");
    this.#host = {
      table: this.#table,
      writer: this.#office?.writer,
      lookout: this.#office?.lookout,
      keepsOutput,
      clock,
      strict: checkBoolean("strict", options.strict ?? false),
      warn,
      onEnd: onEnd && ((outcome) => this.#report(onEnd, outcome)),
    };
    if (options.recoverEveryMs != null) {
      const intervalMs = checkDuration("recover_every", options.recoverEveryMs);
      this.#needALedger("recoverEveryMs").recoverEvery(intervalMs);
    }
  }

  /** The ids of this supervisor's runs that have no outcome yet. */
  get openRuns(): string[] {
    return [...this.#table.runs.keys()];
  }

  async run(work: WorkFunction, options: RunOptions = {}): Promise<RunOutcome> {
    const plan = makePlan(work, options);
    // A child begins from an empty stack, so that a tree can be of any depth.
    return await this.#launch(plan, { atOnce: !plan.parent }).outcome;
  }

  /** Start a run and return at once. */
  start(work: WorkFunction, options: RunOptions = {}): RunHandle {
    const driver = this.#launch(makePlan(work, options), { atOnce: false });
    driver.outcome.catch((error) => {
      this.#host.warn("it ended with an error", { runId: driver.runId, error });
    });
    return new RunHandle(driver, this);
  }

  /** The handle of a run that is open in this supervisor. */
  handle(runId: string): RunHandle | undefined {
    const driver = this.#table.runs.get(runId);
    return driver && new RunHandle(driver, this);
  }

  /** Stop one run, or a key's runs. Tells whether this stop became some run's terminal. */
  async stop(
    target: string | (StopTarget & { detail?: string | undefined }),
    options: { detail?: string | undefined } = {},
  ): Promise<boolean> {
    const { runId, key, detail } = {
      ...checkOptions(options, ["detail"]),
      ...(typeof target === "object" ? target : { runId: target, key: undefined }),
    };
    if ((runId == null) === (key == null)) {
      throw new ContractError("invalid_id", "run_id", runId, "either a run id or a key");
    }
    const checked =
      key == null ? { runId: checkId("run_id", runId) } : { key: checkId("key", key) };
    const terminal = stopSignal(detail);
    const own = this.#table.runs.get(runId as string);
    if (runId && !own && this.#table.ofKey(runId).size > 0) {
      this.#host.warn("a stop named this id, which is a key here: write stop({ key })", { runId });
    }
    return inTurn(() => {
      const drivers = own ? [own] : [...this.#table.ofKey(checked.key)];
      const stopped = drivers.filter((driver) => driver.send({ type: "Stop", terminal }));
      const lane = (own?.key ?? key ?? runId) as string;
      return (
        this.#host.writer?.stop({ type: "stop", ...checked, terminal }, lane, stopped) ??
        stopped.length > 0
      );
    });
  }

  /** Any process's run's outcome, once it has one. Rejects with a `TimeoutError` if not in time. */
  async wait(
    runId: string,
    options: { timeoutMs?: number | null | undefined; signal?: AbortSignal | undefined } = {},
  ): Promise<RunOutcome> {
    const driver = this.#table.runs.get(checkId("run_id", runId));
    const { timeoutMs, signal } = checkOptions(options, ["timeoutMs", "signal"]);
    const [delayMs, { clock, lookout }] = [limit("timeout", timeoutMs), this.#host];
    if (!driver) this.#needALedger("wait");
    signal?.throwIfAborted();
    let cleanUps: Cancel[] | undefined = [];
    try {
      return await new Promise<RunOutcome>((resolve, reject) => {
        const askTheLedger = () =>
          cleanUps?.push(
            (lookout as Lookout).onOutcome(runId, (answer) =>
              answer instanceof Error ? reject(answer) : resolve(answer),
            ),
          );
        const late = () => reject(timeoutError(`run ${quote(runId)} did not end in time`));
        if (delayMs < Infinity) cleanUps?.push(clock.after(delayMs, late));
        if (signal) cleanUps?.push(onAbort(signal, reject));
        if (!driver) askTheLedger();
        // A ContractError means that its id was another's.
        driver?.outcome.then(resolve, (error) =>
          error instanceof ContractError ? askTheLedger() : reject(error),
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
    await this.#needALedger("deliver").deliver(send, options);
  }

  /** For shutdown: turn new runs away, give open ones `waitMs` to finish, and abort the rest. */
  async drain(options: { waitMs?: number | null | undefined } = {}): Promise<void> {
    // As a listener, this is given a signal's name, an exit code of 0 or an event.
    const isListening = !options || ![Object, Number].includes(options.constructor as never);
    const { waitMs } = isListening ? {} : checkOptions(options, ["waitMs"]);
    const { clock } = this.#host;
    if (
      waitMs != null &&
      waitMs !== 0 &&
      checkDuration("wait", waitMs) &&
      this.#admits !== "none"
    ) {
      this.#admits = "children";
      await within(clock, waitMs, this.#letRunsFinish());
    }
    this.#admits = "none";
    const drivers = [...this.#table.runs.values()];
    inTurn(() => {
      for (const driver of drivers) driver.send(SHUT_DOWN);
    });
    for (const driver of drivers) await driver.ended;
    if (this.#office) await this.#office.windDown();
    await within(clock, LAST_CALLBACKS_MS, Promise.all(this.#unfinishedReports));
  }

  #needALedger(name: string): Office {
    if (this.#office) return this.#office;
    throw new ContractError(
      "needs_a_ledger",
      "ledger",
      undefined,
      `a ledger, which \`${name}\` needs`,
    );
  }

  #launch(plan: Plan, when: { atOnce: boolean }): Driver {
    const endTrace = this[TRACE]?.(plan);
    try {
      const driver = this.#admit(plan, when);
      const end = (answer: unknown) =>
        callHook("tracing", plan.runId, () => endTrace?.(answer), this.#host.warn);
      if (endTrace) driver.outcome.then(end, end);
      return driver;
    } catch (refusal) {
      endTrace?.(refusal);
      throw refusal;
    }
  }

  #admit(plan: Plan, when: { atOnce: boolean }): Driver {
    if (this.#table.runs.has(plan.runId)) {
      throw new ContractError("already_started", "run_id", plan.runId);
    }
    if (plan.deliver) this.#needALedger("deliver");
    const turnedAway = this.#turnAway(plan);
    // It must leave the key's runs alone. Only a delivery still has a use for the key.
    if (turnedAway) [plan.key, plan.ifBusy] = [plan.deliver ? plan.key : undefined, "supersede"];
    this.#checkKey(plan);
    const driver = new Driver(plan, this.#host);
    const { work, parent, signal } = plan;
    this.#table.add(driver);
    parent?.adopt(driver);
    if (signal) listenToCaller(driver, signal);
    const first = turnedAway ?? (signal?.aborted ? signalFrom(signal) : undefined);
    driver.send({ type: "Start", signal: first });
    void driver.work.perform(() => work(new Run(driver)), when);
    return driver;
  }

  #turnAway({ parent }: Plan): Signal | undefined {
    const isAdmitted = this.#admits === "all" || (this.#admits === "children" && parent);
    return (parent && signalForChildren(parent.state)) ?? (isAdmitted ? undefined : SHUT_DOWN);
  }

  #checkKey(plan: Plan): void {
    const { key, parent, ifBusy } = plan;
    const [ahead, waitsInTheLedger] = [this.#table.ofKey(key), waits(plan) && this.#office];
    if (key === undefined || !(ahead.size > 0 || waitsInTheLedger)) return;
    for (const ancestor of parent?.lineage() ?? []) {
      if (
        ahead.has(ancestor) ||
        (waitsInTheLedger && ancestor.state.ledger && ancestor.key === key)
      ) {
        throw new ContractError("key_of_ancestor", "key", key);
      }
    }
    if (ifBusy === "reject") {
      const runIds = Array.from(ahead, (driver) => driver.runId);
      throw new KeyBusyError(key, runIds);
    }
  }

  async #letRunsFinish(): Promise<void> {
    // Again and again, for children whose parents are elsewhere.
    for (;;) {
      const drivers = [...this.#table.runs.values()].filter(({ state }) => !state.terminal);
      if (drivers.length === 0) return;
      for (const driver of drivers) await driver.ended;
    }
  }

  #report(onEnd: (outcome: RunOutcome) => unknown, outcome: RunOutcome): void {
    const report = callHook("onEnd", outcome.runId ?? "", () => onEnd(outcome), this.#host.warn);
    this.#unfinishedReports.add(report);
    void report.then(() => this.#unfinishedReports.delete(report));
  }
}
