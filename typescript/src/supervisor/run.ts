/** `Run`: what supervised work is given. */

import { brand } from "../contract/brand.js";
import { checkBoolean, checkId, checkOptions } from "../contract/checks.js";
import { ContractError } from "../contract/errors.js";
import { checkText } from "../contract/event.js";
import { type AsJson, checkJson, checkSize, type Json, MAX_VALUE } from "../contract/json_value.js";
import { checkPart, type Part } from "../contract/part.js";
import { checkRequests, type InputRequest } from "../contract/request.js";
import { cut, isWithin, redactError } from "../contract/text.js";
import { TOKEN_KINDS, type TokenCounts, Tokens, Usage } from "../contract/usage.js";
import type { Tags } from "../ledger/model/tags.js";
import { MAX_ITEM, type Turn } from "../ledger/model/turn.js";
import { Commit } from "./durable/journal.js";
import { RunInterruptedError } from "./errors.js";
import type { Driver } from "./local/driver.js";
import type { WorkResult } from "./local/work.js";
import { addEvent, Message } from "./message.js";
import { checkHook } from "./runtime/hooks.js";
import { settle, ToolUse } from "./tool_use.js";

export type WorkFunction<Result = WorkResult> = (run: Run) => Result | PromiseLike<Result>;
type ToolResult = { output?: unknown; error?: string | undefined };

// Registered, so that a run from the package's ESM copy can be a parent in its CommonJS copy.
const DRIVER = Symbol.for("run-terminal.driver");

export class Run {
  static {
    brand(Run, "Run");
  }

  readonly runId: string;
  readonly key: string | undefined;
  readonly resumes: string | undefined;
  /** 1, and one more each time that another owner calls the work again. */
  readonly attempt: number;
  readonly #driver: Driver;
  #ownMessage: Message | undefined;

  constructor(driver: Driver) {
    this.runId = driver.plan.runId;
    this.key = driver.plan.key;
    this.resumes = driver.plan.resumes;
    this.attempt = driver.plan.attempt ?? 1;
    this.#driver = driver;
  }

  /** Those of the runs that this one superseded, oldest first, and then its own. */
  get inputs(): Json[] {
    return this.#driver.inputs.values();
  }

  /** Aborts when the work must stop. Pass it to `fetch` and to provider clients. */
  get signal(): AbortSignal {
    return this.#driver.work.controller.signal;
  }

  get stopped(): boolean {
    return this.signal.aborted;
  }

  /** Add to the output, and reset the idle clock. After a signal, the text is dropped. */
  emit(text: string | null | undefined): void {
    this.#ownMessage ??= this.message();
    this.#ownMessage.emit(text);
  }

  /** A new message, beside the run's own, which `emit` adds to. */
  message(): Message {
    return new Message(this.#driver);
  }

  /** An output that is too long is cut and marked. An error has its secrets masked. */
  toolResult<Output>(
    id: string,
    result: ToolResult & { output?: Output & AsJson<Output> } = {},
  ): void {
    const { output = null, error } = checkOptions(result, ["output", "error"]);
    let fields: object = { id: checkId("id", id) };
    if (error == null) {
      const text =
        typeof output === "string" ? output : JSON.stringify(checkJson("output", output));
      const kept = cut(text, MAX_VALUE);
      fields = { ...fields, ...(kept === text ? { output } : { output: kept, cut: true }) };
    } else if (output === null) {
      fields = { ...fields, error: redactError(checkText("error", error)) };
    } else throw new ContractError("output_and_error", "error", error, "nothing beside an output");
    const { journal, transcript } = this.#driver;
    const [isRunning, { length }] = [journal.running.includes(id), transcript]; // Then it counts even after a signal.
    addEvent(this.#driver, "tool_result", undefined, JSON.stringify(fields), isRunning);
    if (transcript.length > length) settle(this.#driver, id);
  }

  /**
   * Store that the call has begun, and then run it.
   * It rejects with a `RunInterruptedError` if the run has ended or has another owner.
   */
  async tool<T>(id: string, perform: () => T | PromiseLike<T>): Promise<T> {
    const use = new ToolUse(this.#driver, checkId("id", id));
    checkHook("perform", perform, "a function that runs the tool");
    return heldForATool(this.#driver, () => use.around(perform));
  }

  /** Add JSON values to this run's part of its key's history. They are stored when it resolves. */
  async remember<Items extends unknown[]>(...items: Items & AsJson<Items>): Promise<void> {
    if (await this.#driver.isStoredBy(note(this.#driver, items))) return;
    throw new RunInterruptedError("the run has ended here, so it remembers nothing more");
  }

  /** The runs of its key, with this one last. It waits until the earlier ones have ended. */
  async history(): Promise<Turn[]> {
    const [driver, { runId, key, resumes, signal }] = [this.#driver, this];
    const { history } = driver.needASession("history");
    const readLine = async () => (key ? history.lineOf(key, undefined, runId, signal) : []);
    const turns = await this.paused(async () => {
      let line = await readLine();
      const stillOpen = line.filter((each) => each.isOpen);
      if (stillOpen.length > 0) {
        const wait = async () => {
          for (const each of stillOpen) await driver.untilOtherHasEnded(each.runId, signal);
        };
        await this.paused(wait, { budget: true });
        line = await readLine();
      }
      return history.turns([...line, { runId, isOpen: true, isReplaced: false }], signal);
    });
    driver.journal.isRemembering ||= Boolean(resumes && turns.at(-2)?.remembered.length);
    return turns;
  }

  /** Tell readers of any JSON value, such as a status. It is no part of the output. */
  publish<Value>(name: string, value?: Value & AsJson<Value>): void {
    const fields = { name: checkId("name", name), value: checkSize("value", value ?? null) };
    addEvent(this.#driver, "data", undefined, JSON.stringify(fields));
  }

  /** Send a screen a chunk that is in no message, such as metadata or a data part with an id. */
  show(part: Part): void {
    addEvent(this.#driver, "part", undefined, JSON.stringify({ value: checkPart(part) }));
  }

  /** Count one call of a model. Cached and reasoning tokens are parts of the two totals. */
  addUsage(model: string, counts: TokenCounts = {}): void {
    const name = checkId("model", model);
    const tokens = new Tokens(checkOptions(counts, TOKEN_KINDS));
    this.#driver.count({ usage: new Usage({ byModel: { [name]: tokens } }), isFinal: true });
  }

  /** Reset the idle clock. */
  touch(): void {
    this.#driver.activity.touch();
  }

  /** Hold the idle clock, for a long tool. With `budget`, hold that too, for a person. */
  async paused<T>(wait: () => T | PromiseLike<T>, options: { budget?: boolean } = {}): Promise<T> {
    checkHook("wait", wait, "a function to wait for, as in run.paused(() => tool())");
    const budget = checkBoolean("budget", checkOptions(options, ["budget"]).budget ?? false);
    this.#countPause(+1, budget);
    try {
      return await wait();
    } finally {
      this.#countPause(-1, budget);
    }
  }

  /** Call this when the work is told to stop, or at once if it has been. It may be async. */
  onStop(callback: () => unknown): void {
    const expected = "a function that can be called as callback()";
    this.#driver.work.onStop(checkHook("callback", callback, expected));
  }

  /** Add to the run's tags, or change some. They are stored ahead of its ending. */
  setTags(tags: Tags): void {
    this.#driver.setTags(tags);
  }

  /** Say that a person must answer: if the run completes, its code is `input_required`. */
  requestInput(requests: readonly InputRequest[] = []): void {
    const all = [...JSON.parse(this.#driver.state.requests ?? "[]"), ...checkRequests(requests)];
    this.#driver.send({ type: "InputRequested", requests: JSON.stringify(checkRequests(all)) });
  }

  on_stop(callback: () => unknown): void {
    this.onStop(callback);
  }

  tool_result(id: string, result?: ToolResult): void {
    this.toolResult(id, result);
  }

  add_usage(model: string, counts?: TokenCounts): void {
    this.addUsage(model, counts);
  }

  set_tags(tags: Tags): void {
    this.setTags(tags);
  }

  request_input(requests?: readonly InputRequest[]): void {
    this.requestInput(requests);
  }

  protected get [DRIVER](): Driver {
    return this.#driver;
  }

  #countPause(change: number, holdsBudget: boolean): void {
    this.#driver.activity.hold(change, change);
    if (!holdsBudget) return;
    this.#driver.send({ type: change > 0 ? "BudgetHeld" : "BudgetReleased" });
    this.#driver.storeDeadline();
  }
}

/** Like `remember`, for a caller that cannot wait. Later commits come after this one. */
export function note(driver: Driver, items: unknown[]): Commit {
  driver.needASession("remember");
  const texts = items.map((item, at) => {
    const text = JSON.stringify(checkJson(`items[${at}]`, item));
    if (isWithin(text, MAX_ITEM)) return text;
    throw new ContractError(
      "too_large",
      `items[${at}]`,
      item,
      `at most ${MAX_ITEM} code points of JSON`,
    );
  });
  // The model would be told that it has said what no user saw.
  if (driver.transcript.hasCutAMessage && driver.journal.running.length === 0)
    return Commit.refused();
  for (const text of texts) driver.journal.remember(text);
  return driver.commit();
}

export async function heldForATool<T>(driver: Driver, wait: () => Promise<T>): Promise<T> {
  driver.activity.hold(+1);
  try {
    return await wait();
  } finally {
    driver.activity.hold(-1);
  }
}

export function driverOf(field: string, run: unknown): Driver {
  const driver: Driver | undefined = Object(run)[DRIVER];
  if (!driver) throw new ContractError("not_a_run", field, run);
  return driver;
}
