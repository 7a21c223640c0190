/** What a `follow` that remembers needs of its run, whatever its framework is. */

import { ContractError } from "../contract/errors.js";
import { DID_NOT_RUN } from "../contract/project.js";
import { isForTheClient } from "../contract/request.js";
import type { Json } from "../reply/chunks.js";
import type { Commit } from "../supervisor/durable/journal.js";
import type { Driver } from "../supervisor/local/driver.js";
import { driverOf, note, type Run } from "../supervisor/run.js";
import { ToolUse } from "../supervisor/tool_use.js";
import { chatOf, type Entry, lastStepOf, type OutputOf, type Step, type ToolCall } from "./chat.js";
import { refuseIfSignalled } from "./guard.js";

/** To remember is not to wait: a tool's mark and the run's seal are stored after these items. */
export class Memory {
  #latest: Commit | undefined;

  private constructor(
    private readonly driver: Driver,
    private readonly by: string,
    readonly chat: Entry[],
    /** The run's own last message, if it made no call. It need not be asked for again. */
    readonly answer: Step | undefined,
    /** Whether the run itself had remembered any when this was read. */
    readonly hasItems: boolean,
  ) {}

  /** It waits until the key's earlier runs have ended. */
  static async open(run: Run, framework: string, outputOf: OutputOf): Promise<Memory> {
    const driver = driverOf("run", run);
    driver.needASession("remember");
    if (!run.key) {
      throw new ContractError("needs_a_key", "key", null, "the key of the chat to remember");
    }
    if (driver.journal.isRemembering) await run.remember(); // An earlier `follow` may have left notes.
    const turns = await run.history();
    refuseIfSignalled(run);
    const chat = chatOf(turns, framework, outputOf);
    const step = lastStepOf(chat);
    if (step) tellTheScreen(run, driver, step);
    const hasSpoken = turns.at(-1)?.remembered.some((each) => "message" in Object(each));
    const answer = hasSpoken && step?.calls.length === 0 ? step : undefined;
    return new Memory(driver, framework, chat, answer, Boolean(turns.at(-1)?.remembered.length));
  }

  message(message: unknown, calls: ToolCall[]): void {
    this.#latest = note(this.driver, [{ by: this.by, message, calls }]);
  }

  result(id: string, result: unknown): void {
    this.#latest = note(this.driver, [{ by: this.by, id, result }]);
  }

  other(other: unknown): void {
    this.#latest = note(this.driver, [{ by: this.by, other }]);
  }

  async untilStored(): Promise<void> {
    if (this.#latest) await this.driver.isStoredBy(this.#latest);
  }

  /** For a call of the latest message. */
  toolUse(id: string): ToolUse {
    return new ToolUse(this.driver, id, { isTold: true });
  }
}

/** For an argument by which a framework is given a chat. */
export function ownChat(name: string, value: unknown): ContractError {
  const expected = "nothing, since under `remember` the chat is made of the runs' inputs";
  return new ContractError("not_with_remember", name, value, expected);
}

/** Of what no tool will tell it: a client's outputs, and the calls that an earlier attempt left. */
function tellTheScreen(run: Run, { transcript }: Driver, step: Step): void {
  const latest = new Map<string, string>();
  for (const text of transcript.encoded(0, transcript.length)) {
    const { type, id }: Json = JSON.parse(text);
    if (type === "tool_call" || type === "tool_result") latest.set(id, type);
  }
  for (const { call, request, answer } of step.pending) {
    if (isForTheClient(request) && !latest.has(call.id))
      run.toolResult(call.id, { output: answer });
  }
  for (const { call, value } of step.results()) {
    const isLeft = value === DID_NOT_RUN && latest.get(call.id) === "tool_call";
    if (isLeft) run.toolResult(call.id, { error: DID_NOT_RUN });
  }
}
