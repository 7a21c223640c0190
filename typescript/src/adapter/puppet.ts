/** Work that does what a timeline tells it, and notes when it began and was interrupted. */

import {
  type Clock,
  ContractError,
  type Message,
  type Run,
  RunInterruptedError,
  RunOutcome,
  RunTerminal,
  type Turn,
} from "../index.js";
import { camelKeys, type Given } from "./serve.js";
import { buildException } from "./thrown.js";

const REACTIONS: Record<string, object | undefined> = {
  end: { do: "throw", thrown: { type: "AbortError", family: "cancellation" } },
  return: { do: "return", text: "late" },
  throw: { do: "throw", thrown: { type: "Error", message: "teardown" } },
  ignore: undefined,
};

const SAYINGS: Record<string, (speaker: Given, action: Given) => void> = {
  emit: (speaker, { text }) => speaker.emit(text),
  reason: (message, { text }) => message.reason(text),
  tool_call: (message, { id, name, value }) => message.toolCall(id, name, value),
  retract: (message) => message.retract(),
  tool_result: (run, { id, value, error }) => run.toolResult(id, { output: value, error }),
  publish: (run, { name, value }) => run.publish(name, value),
  show: (speaker, { value }) => speaker.show(value),
  request_input: (run, { requests }) => run.requestInput(requests),
  set_tags: (run, { tags }) => run.setTags(tags),
};

/** Three words stand for what JSON cannot carry. */
function withOddities(value: Given): unknown {
  if (Array.isArray(value)) return value.map(withOddities);
  if (Object(value) === value) {
    return Object.fromEntries(
      Object.entries(value).map(([name, each]) => [name, withOddities(each)]),
    );
  }
  const cycle: unknown[] = [];
  cycle.push(cycle);
  return (
    new Map<unknown, unknown>([
      ["$date", new Date(0)],
      ["$nan", Number.NaN],
      ["$cycle", cycle],
    ]).get(value) ?? value
  );
}

export function describeTurns(turns: Turn[]): object[] {
  return turns.map(({ runId, cutOffText, replaced, events, ...others }) => ({
    ...others,
    run_id: runId,
    cut_off_text: cutOffText,
    replaced: describeTurns(replaced),
    events: events.map((each) => each.toDict()),
  }));
}

export function readVerdict(row: Given): RunOutcome | RunTerminal {
  return "reason" in row ? RunOutcome.fromDict(row) : RunTerminal.fromDict(row);
}

export class Puppet {
  run: Run | undefined;
  #isWorking = false;
  #beganAt: number | null = null;
  #interruptedAt: number | null = null;
  readonly #calledBackAt: number[] = [];
  #end: (action: Given) => void = () => {};
  readonly #refused: string[] = [];
  readonly #calls: object[] = [];
  readonly #tools = new Map<string, (action: Given) => void>();
  readonly #messages: Record<string, Message> = {};
  readonly #resumes: (() => void)[] = [];

  constructor(
    private readonly clock: Clock,
    private readonly onInterrupt: string,
  ) {}

  async work(run: Run): Promise<Given> {
    [this.run, this.#isWorking, this.#beganAt] = [run, true, this.clock.now()];
    run.signal.addEventListener("abort", () => {
      if (!this.#isWorking) return;
      this.#interruptedAt = this.clock.now();
      this.obey(REACTIONS[this.onInterrupt]);
    });
    const action = await new Promise<Given>((resolve) => {
      this.#end = resolve;
    });
    this.#isWorking = false;
    if (action.do === "throw") throw buildException(action.thrown);
    return action.verdict ? readVerdict(action.verdict) : (action.text ?? action.value);
  }

  obey(action: Given): void {
    const { run } = this;
    if (!(run && this.#isWorking && action)) return;
    const resumed = () => new Promise<void>((resolve) => this.#resumes.push(resolve));
    if (action.do in SAYINGS) this.#say(run, action);
    else if (action.do === "touch") run.touch();
    else if (action.do === "add_usage") run.addUsage(action.model, camelKeys(action.counts));
    else if (action.do === "on_stop") run.onStop(() => this.#callBack(action.thrown));
    else if (action.do === "pause") void run.paused(resumed, { budget: action.budget });
    else if (action.do === "resume") this.#resumes.shift()?.();
    else if (["begin_tool", "remember", "history"].includes(action.do))
      void this.#call(run, action);
    else if (action.do === "end_tool") this.#tools.get(action.id)?.(action);
    else if (action.do === "return" || action.do === "throw") this.#end(action);
  }

  report() {
    return {
      began_at: this.#beganAt,
      interrupted_at: this.#interruptedAt,
      called_back_at: this.#calledBackAt,
      refused: this.#refused,
      inputs: this.run?.inputs ?? null,
      attempt: this.run?.attempt ?? null,
      calls: this.#calls,
    };
  }

  async #call(run: Run, action: Given): Promise<void> {
    const call: Given = { at: null, result: null, raised: null };
    this.#calls.push(call);
    try {
      if (action.do === "begin_tool") {
        return await run.tool(action.id, () => {
          call.at = this.clock.now();
          return this.#useTool(run, action.id);
        });
      }
      if (action.do === "remember") await run.remember(...action.items.map(withOddities));
      else call.result = describeTurns(await run.history());
    } catch (error) {
      call.raised =
        error instanceof RunInterruptedError
          ? "interrupted"
          : (Object(error).code ?? String(error));
    }
    call.at = this.clock.now();
  }

  async #useTool(run: Run, id: string): Promise<void> {
    const action = await new Promise<Given>((end) => this.#tools.set(id, end));
    if ("value" in action) run.toolResult(id, { output: action.value });
  }

  #say(run: Run, action: Given): void {
    if (action.message) this.#messages[action.message] ??= run.message();
    try {
      const given = { ...action, value: withOddities(action.value) };
      SAYINGS[action.do]?.(this.#messages[action.message] ?? run, given);
    } catch (error) {
      if (!(error instanceof ContractError)) throw error;
      this.#refused.push(`${error.code} ${error.field}`);
    }
  }

  #callBack(thrown: Given): void {
    this.#calledBackAt.push(this.clock.now());
    if (thrown) throw buildException(thrown);
  }
}
