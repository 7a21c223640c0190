/**
 * Turns a key's history into the chat that a model is given. It knows no framework's own form.
 *
 * A run remembers three kinds of item, each with the framework's name under `by`: a model's `message`
 * with its `calls`, the `result` of the call with some `id`, and any `other` part of a request. What
 * the user said, and the result of a call that has none, are derived here each time.
 */

import { attempt } from "../contract/complaint.js";
import { ContractError } from "../contract/errors.js";
import { DID_NOT_RUN, MAY_HAVE_RUN } from "../contract/project.js";
import type { InputRequest } from "../contract/request.js";
import { cut } from "../contract/text.js";
import type { Turn } from "../ledger/model/turn.js";
import type { Json } from "../reply/chunks.js";

export const DENIED = "The user denied this call, so the tool did not run.";
export const NOT_APPROVED = "This call was not approved, so the tool did not run.";
const REPLACED = "An earlier reply to this chat was discarded, but its tools had already run:";
const MOST_QUOTED = 4000;
const A_MESSAGE =
  'text, or a list of {"type": "text", "text"} and {"type": "file", "url", "media_type"}';

export type ToolCall = { id: string; name: string; input: unknown };
export type Part =
  { type: "text"; text: string } | { type: "file"; url: string; media_type: string };
export type UserSaid = { type: "user"; content: string | Part[] };
/** What the user saw of a reply that was stopped. */
export type CutOff = { type: "cut_off"; text: string };
export type Entry = UserSaid | CutOff | Step;

/** Its `value` is in the framework's own form, or a client's output, or a sentence of ours. */
export interface Result {
  call: ToolCall;
  kind: "remembered" | "client" | "denied" | "missing";
  value: Json;
}

/** A call that the framework is now to act on. */
export interface Answered {
  call: ToolCall;
  request: InputRequest;
  answer: unknown;
}

/** A model's message, and what answers it. */
export class Step {
  readonly type = "step";
  readonly others: Json[] = [];
  /** By the ids of their calls. */
  readonly requests = new Map<string, InputRequest>();
  readonly answers = new Map<string, unknown>();
  readonly remembered = new Map<string, unknown>();
  readonly begun = new Set<string>();
  pending: Answered[] = [];

  constructor(
    readonly message: Json,
    readonly calls: ToolCall[],
  ) {}

  /** One for each call that is not pending, in their order. */
  results(): Result[] {
    const settled = this.calls.filter((call) => this.pending.every((each) => each.call !== call));
    return settled.map((call) => ({ call, ...this.#resultOf(call.id) }));
  }

  #resultOf(id: string): Omit<Result, "call"> {
    const [request, isAnswered] = [this.requests.get(id), this.answers.has(id)];
    if (this.remembered.has(id)) return { kind: "remembered", value: this.remembered.get(id) };
    const isTheClients = request && isForTheClient(request);
    if (isTheClients && isAnswered) return { kind: "client", value: this.answers.get(id) };
    if (isTheClients || this.begun.has(id)) return { kind: "missing", value: MAY_HAVE_RUN };
    if (request && this.answers.get(id) !== true) {
      return { kind: "denied", value: isAnswered ? DENIED : NOT_APPROVED };
    }
    return { kind: "missing", value: DID_NOT_RUN };
  }
}

/** The last turn is the run's own. Only its input is refused: an earlier bad one is left out. */
export function chatOf(turns: readonly Turn[], framework: string): Entry[] {
  const chat: Entry[] = [];
  let requests: readonly InputRequest[] = [];
  for (const turn of turns) {
    try {
      takeInput(chat, turn, requests);
    } catch (error) {
      if (turn === turns.at(-1) || !(error instanceof ContractError)) throw error;
    }
    takeItems(chat, turn, framework);
    requests = turn.outcome?.requests ?? [];
    for (const each of requests) lastStepOf(chat)?.requests.set(callOf(each), each);
    if (turn.cutOffText?.trim()) chat.push({ type: "cut_off", text: turn.cutOffText });
    if (wasRefused(turn)) leaveOutNewFiles(chat);
  }
  const step = lastStepOf(chat);
  if (step && turns.at(-1)?.resumes) step.pending = stillToDo(step);
  return chat;
}

export function isForTheClient(request: InputRequest): boolean {
  return request.kind === "client_tool";
}

/** The one that ends the chat, if one does. */
export function lastStepOf(chat: readonly Entry[]): Step | undefined {
  const last = chat.at(-1);
  return last?.type === "step" ? last : undefined;
}

function callOf(request: InputRequest): string {
  return request.tool_call_id ?? request.id;
}

function takeInput(chat: Entry[], turn: Turn, requests: readonly InputRequest[]): void {
  const note = noteOfReplaced(turn.replaced);
  if (note) chat.push({ type: "user", content: note });
  if (turn.resumes) {
    const answers = checkAnswers(turn.input, requests);
    for (const each of requests) lastStepOf(chat)?.answers.set(callOf(each), answers[each.id]);
  } else chat.push({ type: "user", content: checkMessage(turn.input) });
}

/** A call belongs to the latest message that had been remembered when it began. */
function takeItems(chat: Entry[], turn: Turn, framework?: string): void {
  const begun = new Map<number, string[]>();
  for (const { id, after } of turn.begun) begun.set(after, [...(begun.get(after) ?? []), id]);
  for (let at = 0; ; at++) {
    const step = lastStepOf(chat);
    for (const id of begun.get(at) ?? []) step?.begun.add(id);
    if (at === turn.remembered.length) return;
    const item = checkItem(turn, turn.remembered[at], framework);
    if ("message" in item) chat.push(new Step(item.message, item.calls));
    else if ("result" in item) step?.remembered.set(item.id, item.result);
    else if ("other" in item) step?.others.push(item.other);
  }
}

function stillToDo(step: Step): Answered[] {
  return step.calls.flatMap((call) => {
    const [request, answer] = [step.requests.get(call.id), step.answers.get(call.id)];
    if (!(request && step.answers.has(call.id)) || step.remembered.has(call.id)) return [];
    return !step.begun.has(call.id) || isForTheClient(request) ? [{ call, request, answer }] : [];
  });
}

/** It failed before the model had said anything, and would fail again. */
function wasRefused({ outcome, remembered }: Turn): boolean {
  if (outcome?.reason !== "failed" || outcome.terminal || outcome.retryable) return false;
  return remembered.length === 0;
}

/** One of those that no model has read yet may be the cause, and would fail every later turn. */
function leaveOutNewFiles(chat: Entry[]): void {
  for (let at = chat.length - 1; at >= 0 && chat[at]?.type !== "step"; at--) {
    const entry = chat[at];
    if (entry?.type !== "user" || typeof entry.content === "string") continue;
    entry.content = entry.content.map((part) =>
      part.type === "file" ? { type: "text", text: "[A file that could not be read.]" } : part,
    );
  }
}

/** In plain words, since a provider would refuse the calls without the rest of their message. */
function noteOfReplaced(replaced: readonly Turn[]): string | undefined {
  const lines = replaced.flatMap((turn) => {
    const chat: Step[] = [];
    takeItems(chat, turn);
    const told = chat.flatMap((step) => step.results().filter((e) => step.begun.has(e.call.id)));
    // An approved call's message is in the run before, and a plain `follow` remembers none.
    const results = new Map(turn.remembered.map((each: Json) => [each.id, each.result]));
    const untold = new Set(turn.begun.map(({ id }) => id));
    for (const { call } of told) untold.delete(call.id);
    return [
      ...told.map(({ call, value }) => `- ${quote(call)}: ${quote(value)}`),
      ...[...untold].map((id) => `- ${quote(id)}: ${quote(results.get(id) ?? MAY_HAVE_RUN)}`),
    ];
  });
  return lines.length > 0 ? [REPLACED, ...lines].join("\n") : undefined;
}

function quote(value: unknown): string {
  return cut(JSON.stringify(value), MOST_QUOTED);
}

function checkItem(turn: Turn, item: Json, framework: string | undefined): Json {
  const by = item?.by;
  if (by != null && (framework ?? by) === by) return item;
  const other = `${by ?? "other work"} remembered run ${turn.runId}`;
  const expected = `a chat that ${framework} has remembered, but ${other}`;
  throw new ContractError("another_framework", "key", by, expected);
}

function checkMessage(input: Json): string | Part[] {
  const isAPart = (part: Json) =>
    part?.type === "file"
      ? typeof part.media_type === "string" &&
        typeof part.url === "string" &&
        attempt(() => new URL(part.url))
      : part?.type === "text" && typeof part.text === "string";
  if (typeof input === "string" && input.trim()) return input;
  if (Array.isArray(input) && input.length > 0 && input.every(isAPart)) return input;
  throw new ContractError("not_a_message", "input", input, A_MESSAGE);
}

function checkAnswers(input: Json, requests: readonly InputRequest[]): Record<string, unknown> {
  const ids = requests.map(({ id }) => id);
  const given = Array.isArray(input) || typeof input !== "object" ? null : input;
  if (!(given && Object.keys(given).length === ids.length && ids.every((id) => id in given))) {
    const expected = `an object with one answer for each of the requests ${JSON.stringify(ids)}`;
    throw new ContractError("not_an_answer", "input", input, expected);
  }
  for (const each of requests) {
    if (!(isForTheClient(each) || typeof given[each.id] === "boolean")) {
      throw new ContractError("not_a_boolean", `input.${each.id}`, given[each.id]);
    }
  }
  return given;
}
