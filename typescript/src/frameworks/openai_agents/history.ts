/**
 * A chat as the SDK's input items, and a run's steps as the items that it remembers.
 *
 * A `message` has the `items` of one response. A `result` is the item that answers one call, and an
 * `other` has the `order` of a step's results, where that is not the order of its calls. Another has
 * a `pause` that no rehearsal can make again, as a state without the chat. That is one within an
 * agent that is a tool, whose steps are in no history, or at a call that is bound to an MCP server.
 */

import { attempt } from "../../contract/complaint.js";
import { MAY_HAVE_RUN } from "../../contract/project.js";
import type { Json } from "../../reply/chunks.js";
import type { Asked } from "../../reply/requests.js";
import { asId, asJson } from "../../reply/tools.js";
import { type Entry, lastStepOf, type Part, type Step, type ToolCall } from "../chat.js";
import type { Memory } from "../memory.js";

export const FRAMEWORK = "openai-agents-js"; // The SDK's items have another form in Python.

export class History {
  #result: Json;
  /** How many of the run's responses are remembered. */
  #kept = 0;
  /** The function calls of the latest step that this attempt may answer, by their ids. */
  #open = new Map<string, Json>();
  #order: string[] = [];
  #results = new Map<string, string>();
  /** Where that step begins among the run's items. */
  #start = 0;

  constructor(
    private readonly memory: Memory,
    readonly richItemOf: (call: Json, output: unknown) => Promise<Json>,
  ) {
    const step = lastStepOf(memory.chat);
    if (!step) return;
    this.#beginStep(step.message.items);
    for (const { id } of step.calls) {
      const isSettled = step.remembered.has(id) || step.begun.has(id);
      if (isSettled || step.pending.length === 0) this.#open.delete(id);
    }
  }

  /** Before the run has a response of its own. */
  watch(result: Json): void {
    if (!this.#result) this.#kept = result.rawResponses.length;
    this.#result = result;
  }

  /** The latest response stands, since the SDK has acted on it. */
  keep(): void {
    for (const { output } of this.#result?.rawResponses.slice(this.#kept) ?? []) {
      this.#kept++;
      this.#keepMessage(output);
    }
  }

  /** At a signal. The screen has them, though no tool may have begun. */
  keepCalls(): void {
    if (functionCalls(this.#result?.rawResponses.at(-1)?.output ?? []).length > 0) this.keep();
  }

  /** A text that ran into the limit stays on the screen, and the user may ask for the rest. */
  keepCut(text: string): void {
    this.memory.message({ items: [said(text)], is_cut: true }, []);
  }

  /** The handler's answer takes the place of the last response, unless that called tools. */
  keepHandlersAnswer(): void {
    const { rawResponses, newItems } = this.#result;
    if (functionCalls(rawResponses.at(-1)?.output ?? []).length === 0) {
      this.#kept = rawResponses.length;
    }
    this.endStep();
    const last = newItems.at(-1);
    if (last?.type === "message_output_item") this.#keepMessage([last.rawItem]);
  }

  /** `tools` are the calls of the agents that have paused. */
  keepPause(tools: string[], asked: Asked[]): void {
    const requests = asked.map((each) => [asId(each.id), asId(each.tool_call_id)]);
    const { state, lastAgent } = this.#result;
    const isOwn = (id: string) =>
      lastAgent.tools.some(({ name }: Json) => name === this.#open.get(id)?.name);
    const bound = [...tools, ...requests.map(([, id]) => id as string).filter((id) => !isOwn(id))];
    if (bound.length === 0) return;
    const { originalInput, ...saved } = withoutContexts(state.toJSON());
    const pause = { input_length: originalInput.length, tools, bound, requests };
    // As text, since it may be too deep for an item.
    this.memory.other({ pause: { ...pause, state: JSON.stringify(saved) } });
  }

  takeResult(item: Json): void {
    const [id, text] = [asId(item.callId), JSON.stringify(item)];
    if (!this.#open.has(id) || this.#results.get(id) === text) return;
    this.#results.set(id, text);
    this.memory.result(id, JSON.parse(text));
  }

  /** A handoff's filter may take its result out of the run's items. */
  takeHandoff(names: string[], message: string): void {
    this.keep();
    const call = [...this.#open.values()].find(({ name }) => names.includes(name));
    if (call) this.takeResult(resultFor(call, message));
  }

  /** Only now does the SDK tell of the calls that reached no tool, and of the order. */
  endStep(): void {
    this.keep();
    const items: Json[] = this.#result.newItems.map(({ rawItem }: Json) => rawItem);
    const outputs = items.slice(this.#start).filter(({ type }) => type === "function_call_result");
    const results = new Map(outputs.map((each) => [asId(each.callId), each]));
    const order = [...results.keys()].filter((id) => this.#order.includes(id));
    for (const id of order) this.takeResult(results.get(id));
    if (String(order) !== String(this.#order.filter((id) => results.has(id)))) {
      this.#order = [...new Set([...order, ...this.#order])];
      this.memory.other({ order });
    }
    this.#start = items.length;
  }

  #keepMessage(output: Json[]): void {
    const items = JSON.parse(JSON.stringify(output));
    this.memory.message({ items }, functionCalls(items).map(asCall));
    this.#beginStep(items);
  }

  #beginStep(items: Json[]): void {
    this.#open = new Map(functionCalls(items).map((each) => [asId(each.callId), each]));
    this.#order = [...this.#open.keys()];
    this.#results = new Map();
  }
}

/** Some providers use the same id in each turn, and the SDK drops calls that share one. */
export function withUniqueIds(items: Json[], taken: string[] = []): Json[] {
  const latest = new Map(taken.map((id) => [id, id]));
  return items.map((item, at) => {
    const id = item.callId;
    if (item.type === "function_call") latest.set(id, latest.has(id) ? `${id}_${at}` : id);
    return (latest.get(id) ?? id) === id ? item : { ...item, callId: latest.get(id) };
  });
}

export function itemsOf(chat: readonly Entry[]): Json[] {
  return chat.flatMap((entry) => {
    if (entry.type === "cut_off") return said(entry.text);
    if (entry.type === "step") return [...entry.message.items, ...resultsOf(entry).values()];
    const content = typeof entry.content === "string" ? entry.content : entry.content.map(partOf);
    return { type: "message", role: "user", content };
  });
}

/** By their calls' ids, in the order that the SDK gave them, and then those it never got to. */
export function resultsOf(step: Step): Map<string, Json> {
  const calls = new Map(functionCalls(step.message.items).map((each) => [asId(each.callId), each]));
  const results = new Map<string, Json>();
  for (const { call, kind, value } of step.results()) {
    // An agent that paused may have run other tools.
    const text = pauseOf(step)?.tools.includes(call.id) ? MAY_HAVE_RUN : value;
    results.set(call.id, kind === "remembered" ? value : resultFor(calls.get(call.id), text));
  }
  const order: string[] = step.others.filter((each) => each.order).at(-1)?.order ?? [];
  const ids = [...order.filter((id) => results.has(id)), ...results.keys()];
  return new Map(ids.map((id) => [id, results.get(id)]));
}

export function pauseOf(step: Step): Json {
  return step.others.filter((each) => each.pause).at(-1)?.pause;
}

/** The program gives its context again, and may have secrets in it. */
export function withoutContexts(saved: Json): Json {
  const nested = Object.entries<string>(saved.pendingAgentToolRuns ?? {}).map(([key, text]) => [
    key,
    JSON.stringify(withoutContexts(JSON.parse(text))),
  ]);
  const context = { ...saved.context, context: {} };
  return { ...saved, context, pendingAgentToolRuns: Object.fromEntries(nested) };
}

export function resultFor({ name, namespace, callId }: Json, text: string): Json {
  const output = { type: "text", text };
  return { type: "function_call_result", name, namespace, callId, status: "completed", output };
}

export function functionCalls(items: Json[]): Json[] {
  return items.filter(({ type }) => type === "function_call");
}

export function outputOf({ output }: Json): unknown {
  return output.text ?? output;
}

function asCall({ callId, name, arguments: text }: Json): ToolCall {
  return { id: asId(callId), name, input: attempt(() => asJson(JSON.parse(text))) ?? text };
}

function said(text: string): Json {
  const content = [{ type: "output_text", text }];
  return { type: "message", role: "assistant", status: "completed", content };
}

function partOf(part: Part): Json {
  if (part.type === "text") return { type: "input_text", text: part.text };
  const { url, media_type } = part;
  if (media_type.startsWith("image/")) return { type: "input_image", image: url };
  if (!url.startsWith("data:")) return { type: "input_file", file: { url } };
  // OpenAI takes no data without a name.
  const extension = media_type === "text/plain" ? "txt" : media_type.split(/[/+;]/)[1];
  return { type: "input_file", file: url, filename: `file.${extension}` };
}
