/**
 * Finds where the SDK stood in an exchange, so that the chat need never be stored in a `RunState`.
 *
 * The SDK goes through the remembered steps again with stand-ins for the agents, whose model and
 * tools only repeat what was remembered. So it follows the handoffs and filters their input itself,
 * and it ends with the answer, at the open requests, or at the next request to a model.
 */

import type { Json } from "../../reply/chunks.js";
import { asId } from "../../reply/tools.js";
import type { Entry, Step } from "../chat.js";
import {
  functionCalls,
  itemsOf,
  pauseOf,
  resultsOf,
  withoutContexts,
  withUniqueIds,
} from "./history.js";

/** What to run, or the `result` if an earlier attempt had the answer. */
export type Start = { agent?: Json; input?: Json; result?: Json };

const NO_USAGE = { inputTokens: 0, outputTokens: 0, totalTokens: 0 };
const RICH_OUTPUT = "run-terminal: the rich output number ";

/** `answers` is the run's input, which is needed if the last step has a pause. */
export async function rehearse(
  sdk: Json,
  agent: Json,
  chat: readonly Entry[],
  answers: Json,
  options: Json,
): Promise<Start> {
  const from = chat.map(({ type }) => type === "step").lastIndexOf(false) + 1;
  const omitsIds = options.reasoningItemIdPolicy === "omit";
  const steps = chat.slice(from) as Step[];
  const taken = steps.flatMap(({ calls }) => calls.map(({ id }) => id));
  const input = withUniqueIds(itemsOf(chat.slice(0, from)), taken).map((each) =>
    omitsIds && each.type === "reasoning" ? { ...each, id: undefined } : each,
  );
  if (steps.length === 0) return { agent, input };
  return new Rehearsal(sdk, steps, answers).run(agent, input, options);
}

/** The item that the SDK makes of a tool's pictures and files. It has no function for that. */
export async function richItemOf(sdk: Json, call: Json, output: unknown): Promise<Json> {
  const { type, name, callId } = call;
  const model = { getStreamedResponse: () => respond([{ type, name, callId, arguments: "{}" }]) };
  const tools = [standInTool(sdk, name, { execute: () => output })];
  const agent = new sdk.Agent({ name, model, tools, toolUseBehavior: "stop_on_first_tool" });
  const result = await new sdk.Runner({ tracingDisabled: true }).run(agent, "", { stream: true });
  await result.completed;
  return result.newItems.at(-1).rawItem;
}

class Rehearsal {
  readonly #last: Step;
  readonly #pause: Json;
  readonly #standIns = new Map<Json, Json>();
  /** A tool cannot give these in the form in which they were remembered, so it gives a number. */
  readonly #richOutputs: Json[] = [];
  #played = 0;
  /** The real one whose turn it is. */
  #agent: Json;
  /** That of the latest request. */
  #input: Json[] = [];
  #next: Start | undefined;

  constructor(
    private readonly sdk: Json,
    private readonly steps: Step[],
    private readonly answers: Json,
  ) {
    const last = steps.at(-1) as Step;
    const pause = pauseOf(last);
    const isPending = ([, id]: string[]) => last.pending.some(({ call }) => call.id === id);
    this.#last = last;
    if (!pause || pause.requests.every(isPending)) this.#pause = pause;
    // An earlier attempt has acted on that state, without which these cannot go on.
    else last.pending = last.pending.filter(({ call }) => !pause.bound.includes(call.id));
  }

  async run(agent: Json, chat: Json[], options: Json): Promise<Start> {
    const { Runner, RunContext } = this.sdk;
    const { handoffInputFilter, reasoningItemIdPolicy, context: given } = options;
    const runner = new Runner({ tracingDisabled: true, handoffInputFilter, reasoningItemIdPolicy });
    const context = given instanceof RunContext ? given : new RunContext(given);
    // A state carries its limit into the run that resumes it.
    const maxTurns = this.#last.pending.length > 0 ? options.maxTurns : this.steps.length + 1;
    const first = this.#handTo(agent);
    for (let input: Json = chat; ; ) {
      const result = await runner.run(first, input, {
        stream: true,
        context: context.context,
        maxTurns,
      });
      await result.completed.catch((error: unknown) => {
        if (!this.#next) throw error;
      });
      if (this.#next) return this.#next;
      if (result.interruptions.length === 0) return { result };
      input = result.state;
      const settled = result.interruptions.filter(({ rawItem }: Json) => !this.#pending(rawItem));
      if (settled.length === 0)
        return { agent, input: await this.#answered(agent, input, context) };
      for (const each of settled) input.approve(each);
    }
  }

  /** As JSON a state has only the names of agents and tools, so the real ones can load it. */
  async #answered(agent: Json, rehearsed: Json, context: Json): Promise<Json> {
    // A later attempt's input has the steps before it too.
    const originalInput = this.#input.slice(0, this.#pause?.input_length);
    const saved = this.#pause
      ? { ...JSON.parse(this.#pause.state), originalInput }
      : withoutContexts(rehearsed.toJSON());
    const state = await this.sdk.RunState.fromStringWithContext(agent, this.#text(saved), context);
    for (const [at, each] of state.getInterruptions().entries()) {
      const [id] = this.#pause?.requests[at] ?? [];
      const asked = id ?? asId(each.rawItem.callId);
      if (id ? this.answers[id] : this.#pending(each.rawItem)?.answer) state.approve(each);
      else if (!this.#last.reasons.get(asked)) state.reject(each);
      else state.reject(each, { message: this.#last.denialOf(asked) });
    }
    return state;
  }

  #pending({ callId }: Json) {
    if (this.#played < this.steps.length) return undefined;
    return this.#last.pending.find(({ call }) => call.id === asId(callId));
  }

  #text(value: unknown): string {
    return JSON.stringify(value, (_, each) => {
      const isANumber = each?.type === "text" && each.text?.startsWith?.(RICH_OUTPUT);
      return (isANumber && this.#richOutputs[each.text.slice(RICH_OUTPUT.length)]) || each;
    });
  }

  #handTo(agent: Json): Json {
    this.#agent = agent;
    return this.#standIn(agent);
  }

  #standIn(agent: Json): Json {
    if (this.#standIns.has(agent)) return this.#standIns.get(agent);
    const handoffs: Json[] = agent.handoffs.map(this.sdk.getHandoff);
    const calls = this.steps.flatMap(({ message }) => functionCalls(message.items));
    const names = new Map(calls.map((each) => [`${each.namespace}.${each.name}`, each]));
    const standIn = new this.sdk.Agent({
      name: agent.name,
      model: { getStreamedResponse: ({ input }: Json) => this.#respond(input) },
      tools: [
        ...agent.tools.filter(({ type }: Json) => type !== "function"),
        ...[...names.values()].map((call) => this.#tool(call, handoffs)),
      ],
      outputType: agent.outputType,
      outputGuardrails: agent.outputGuardrails,
    });
    this.#standIns.set(agent, standIn);
    standIn.handoffs = handoffs.map((each) =>
      each.clone({
        agent: this.#standIn(each.agent),
        onInvokeHandoff: () => this.#handTo(each.agent),
        isEnabled: async () => this.#handsOff(each.toolName),
      }),
    );
    return standIn;
  }

  /** A handoff that was cut off is answered as a tool is, with the news that it did not run. */
  #handsOff(name: string): boolean {
    const step = this.steps[this.#played];
    const isDue = (id: string) => step?.remembered.has(id) || Boolean(step?.pending.length);
    return Boolean(step?.calls.some((call) => call.name === name && isDue(call.id)));
  }

  #tool({ name, namespace }: Json, handoffs: Json[]): Json {
    const step = () => this.steps[this.#played - 1] as Step;
    const isAHandoff = handoffs.some(({ toolName }) => toolName === name);
    const tool = standInTool(this.sdk, name, {
      execute: (...[, , { toolCall }]: Json[]) => {
        const { output } = resultsOf(step()).get(asId(toolCall.callId));
        return output.text ?? RICH_OUTPUT + (this.#richOutputs.push(output) - 1);
      },
      needsApproval: async (...[, , id]: Json[]) => step().requests.has(asId(id)),
      isEnabled: () => !(isAHandoff && this.#handsOff(name)),
    });
    if (!namespace || namespace === name) return tool;
    return this.sdk.toolNamespace({ name: namespace, description: namespace, tools: [tool] })[0];
  }

  #respond(input: Json[]): AsyncIterable<Json> {
    const step = this.steps[this.#played];
    this.#input = input;
    if (!step) {
      this.#next = { agent: midway(this.#agent), input: JSON.parse(this.#text(input)) };
      throw new Error("the rehearsal has ended");
    }
    this.#played++;
    if (step === this.#last && step.remembered.size === step.calls.length) {
      this.#standIn(this.#agent).toolUseBehavior = this.#agent.toolUseBehavior;
    }
    return respond(step.message.items);
  }
}

async function* respond(output: Json[]): AsyncIterable<Json> {
  yield { type: "response_done", response: { id: "", usage: NO_USAGE, output } };
}

function standInTool(sdk: Json, name: string, { execute, ...rest }: Json): Json {
  const parameters = { type: "object", properties: {}, required: [], additionalProperties: true };
  const tool = sdk.tool({ name, description: "", parameters, strict: false, execute, ...rest });
  // The SDK would tidy the name, and refuse arguments that the real tool was spared.
  return Object.assign(tool, { name, invoke: async (...given: Json[]) => execute(...given) });
}

/** A new run of the SDK would check the input again, and force another call of a tool. */
function midway(agent: Json): Json {
  const { toolChoice, ...unforced } = agent.modelSettings;
  const isForced = agent.resetToolChoice && toolChoice && toolChoice !== "none";
  if (!isForced && agent.inputGuardrails.length === 0) return agent;
  return agent.clone({ inputGuardrails: [], ...(isForced && { modelSettings: unforced }) });
}
