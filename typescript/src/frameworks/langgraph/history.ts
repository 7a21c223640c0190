/**
 * A chat as LangChain's own messages, and what a graph does to them as the items of a run.
 *
 * A `message` has the messages that the graph has added, edited, dropped or moved since the last one.
 * It is remembered only when a tool is to begin, and when the graph pauses or ends, so middleware has
 * had its say by then. A `result` is a tool's message, and an `other` names the checkpoint of a pause.
 */

import { MAY_HAVE_RUN } from "../../contract/project.js";
import type { Json } from "../../reply/chunks.js";
import { asId, asJson } from "../../reply/tools.js";
import { newRunId } from "../../supervisor/runtime/run_id.js";
import { type Entry, lastStepOf, type Part, Step, type ToolCall } from "../chat.js";
import type { Memory } from "../memory.js";
import { isFromTheAi } from "./messages.js";

// The two languages' LangChains write their messages differently.
export const FRAMEWORK = "langgraph.js";

/** By their ids, in order. */
type Messages = Map<string, Json>;

export class History {
  readonly isNew: boolean;
  step: Step;
  #seen: Messages;

  constructor(readonly memory: Memory) {
    this.isNew = !memory.chat.some((each) => each.type === "step");
    this.step = lastStepOf(memory.chat) ?? new Step({}, []);
    this.step.pending = []; // The graph itself knows which calls it has still to make.
    this.#seen = new Map(this.messages().map((each) => [each.id, each]));
  }

  messages(): Json[] {
    return [...paired(messagesOf(this.memory.chat).values())];
  }

  hasCall(id: unknown): boolean {
    return this.step.calls.some((call) => call.id === id);
  }

  hasOpenCalls(): boolean {
    const { calls, remembered, begun } = this.step;
    return calls.some(({ id }) => !(remembered.has(id) || begun.has(id)));
  }

  sharesAny(messages: Json[]): boolean {
    return messages.some((each) => this.#seen.has(each.id));
  }

  /** LangGraph.js skips a call if any result has its id, and some providers repeat their ids. */
  renameRepeatedCalls(message: Json): void {
    const taken = new Set([...this.#seen.values()].map((each) => each.tool_call_id));
    const { tool_calls, tool_call_chunks, additional_kwargs, content } = message ?? {};
    const forms = [tool_calls, tool_call_chunks, additional_kwargs?.tool_calls, content].flat();
    for (const { id } of tool_calls ?? []) {
      if (!(id && taken.has(id))) continue;
      let number = 2;
      while (taken.has(`n${number}_${id}`)) number++;
      for (const each of forms) if (each?.id === id) each.id = `n${number}_${id}`;
    }
  }

  seeState(messages: Json[]): void {
    this.#seen = new Map();
    this.seeUpdate(messages);
    // A node may answer a call without a tool, and in any form that its reducer takes.
    for (const each of afterTheLastReply(messages)) {
      const isOurs = each.id === `${this.step.message.asking}:${each.tool_call_id}`;
      if (!(isOurs || this.step.remembered.has(each.tool_call_id))) this.rememberResult(each);
    }
  }

  seeUpdate(messages: Json[]): void {
    for (const each of messages) if (each.type !== "remove") this.#seen.set(idOf(each), each);
  }

  rememberResult(message: Json): void {
    const id = asId(message.tool_call_id);
    if (!this.hasCall(id) || this.hasNewCalls()) return;
    this.#seen.delete(`${this.step.message.asking}:${id}`);
    this.#seen.set(idOf(message), message);
    const result = dump(message);
    if (this.step.remembered.get(id) === result) return;
    this.step.remembered.set(id, result);
    this.memory.result(id, result);
  }

  hasNewCalls(): boolean {
    const { asking, calls } = unanswered([...this.#seen.values()]);
    return calls.length > 0 && asking !== this.step.message.asking;
  }

  rememberChanges({ isFinal = false } = {}): void {
    const [stored, seen] = [messagesOf(this.memory.chat), this.#seen];
    const { asking, calls } = unanswered([...seen.values()]);
    const [ids, dumpOf] = [[...seen.keys()], (id: string) => dump(seen.get(id))];
    const added = ids.filter((id) => !stored.has(id));
    const kept = [...stored.keys()].filter((id) => seen.has(id));
    const moved = [...kept, ...added].findIndex((id, at) => id !== ids[at]);
    const changes = withoutEmpties({
      add: added.map(dumpOf),
      edit: kept.filter((id) => dumpOf(id) !== dump(stored.get(id))).map(dumpOf),
      drop: [...stored.keys()].filter((id) => !seen.has(id)),
      move: moved < 0 ? [] : ids.slice(moved),
      asking: calls.length > 0 ? asking : undefined,
      final: isFinal || undefined,
    });
    this.step = new Step(changes, calls);
    this.memory.chat.push(this.step);
    this.memory.message(changes, calls);
  }

  rememberPause(checkpointId: string, askers: Map<string, string>): void {
    if (this.hasNewCalls() || !this.hasOpenCalls()) this.rememberChanges();
    this.memory.other({ checkpoint_id: checkpointId, askers: Object.fromEntries(askers) });
  }

  /** The calls that this run answers, by the namespaces of their nodes. */
  askers(): [string, string][] {
    return Object.entries(this.step.others.at(-1)?.askers ?? {});
  }
}

export function isAnInput(message: Json): boolean {
  return String(message.id).endsWith(":input");
}

export function outputOf(result: string): unknown {
  return JSON.parse(result).content;
}

function messagesOf(chat: readonly Entry[]): Messages {
  const messages: Messages = new Map();
  for (const entry of chat) {
    if (entry.type === "step") takeStep(messages, entry);
    else if (entry.type === "cut_off") {
      messages.set(entry.id, { type: "ai", id: entry.id, content: entry.text });
    } else {
      const content = Array.isArray(entry.content) ? entry.content.map(blockOf) : entry.content;
      messages.set(entry.id, { type: "human", id: entry.id, content });
    }
  }
  return messages;
}

/** A change may name a message whose exchange has since been erased. */
function takeStep(messages: Messages, step: Step): void {
  const { add = [], edit = [], drop = [], move = [], asking } = step.message;
  const put = (message: Json) => messages.set(message.id, message);
  for (const id of drop) messages.delete(id);
  for (const each of edit.map(load)) if (messages.has(each.id)) put(each);
  for (const each of add.map(load)) put(each);
  for (const id of move) {
    const message = messages.get(id);
    if (messages.delete(id)) put(message);
  }
  for (const { call, kind, value } of step.results()) {
    put(kind === "remembered" ? load(value) : noResult(asking, call, value));
  }
}

/** A graph that trims its chat may part a call from its result, which providers refuse. */
function* paired(messages: Iterable<Json>): Iterable<Json> {
  let missing: Messages = new Map();
  for (const each of messages) {
    if (each.type !== "tool") {
      yield* missing.values();
      const calls: Json[] = each.tool_calls ?? [];
      missing = new Map(calls.map((call) => [call.id, noResult(each.id, call, MAY_HAVE_RUN)]));
      yield each;
    } else if (missing.delete(each.tool_call_id)) yield each;
  }
  yield* missing.values();
}

function noResult(asking: string, { id, name }: ToolCall, content: string): Json {
  return { type: "tool", id: `${asking}:${id}`, tool_call_id: id, name, status: "error", content };
}

function afterTheLastReply(messages: Json[]): Json[] {
  const after = messages.slice(messages.map(isFromTheAi).lastIndexOf(true) + 1);
  return after.filter((each) => each.type === "tool");
}

/** The id of the model's last message, and its calls that have no result. */
function unanswered(messages: Json[]): { asking: string | undefined; calls: ToolCall[] } {
  const reply = messages.filter(isFromTheAi).at(-1);
  const answered = new Set(afterTheLastReply(messages).map((each) => each.tool_call_id));
  const open: Json[] = (reply?.tool_calls ?? []).filter(({ id }: Json) => !answered.has(id));
  const calls = open.map(({ id, name, args }) => ({ id: asId(id), name, input: asJson(args) }));
  return { asking: reply?.id, calls };
}

function blockOf(part: Part): object {
  if (part.type === "text") return { type: "text", text: part.text };
  const { url, media_type: mime_type } = part;
  const source = url.startsWith("data:")
    ? { source_type: "base64", data: url.slice(url.indexOf(",") + 1) }
    : { source_type: "url", url };
  const type = ["image", "audio"].find((kind) => mime_type.startsWith(`${kind}/`));
  // OpenAI wants a name for a document.
  return {
    ...(type ? { type } : { type: "file", metadata: { filename: "file" } }),
    mime_type,
    ...source,
  };
}

/** It gives the message one if need be, as the graph's reducer would. */
function idOf(message: Json): string {
  message.id ??= newRunId();
  if (message.lc_kwargs) message.lc_kwargs.id = message.id;
  return message.id;
}

/** As text, which is the same for equal messages, in a form that the graph's reducer takes. */
function dump(message: Json): string {
  const { type, id, content } = message;
  const { tool_call_chunks: _, ...fields } = message.toDict?.().data ?? message;
  const sorted = Object.entries({ ...withoutEmpties(fields), type, id, content }).sort(
    ([a], [b]) => (a < b ? -1 : 1),
  );
  return JSON.stringify(Object.fromEntries(sorted), (_, each) =>
    typeof each === "bigint" ? String(each) : each,
  );
}

function load(text: string): Json {
  return JSON.parse(text);
}

function withoutEmpties(fields: object): Json {
  const isEmpty = (each: unknown) =>
    each == null || (typeof each === "object" && Object.keys(each).length === 0);
  return Object.fromEntries(Object.entries(fields).filter(([, each]) => !isEmpty(each)));
}
