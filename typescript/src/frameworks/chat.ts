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
import { type InputRequest, isForTheClient, REASONS, reasonFor } from "../contract/request.js";
import { cut, isWithin } from "../contract/text.js";
import type { Turn } from "../ledger/model/turn.js";
import type { Json } from "../reply/chunks.js";

export const DENIED = "The user denied this call, so the tool did not run.";
export const NOT_APPROVED = "This call was not approved, so the tool did not run.";
const REPLACED = "An earlier reply to this chat was discarded, but its tools had already run:";
const FILE_LEFT_OUT = "[A file was left out here, since the reply to it failed.]";
const REST_LEFT_OUT = "[The rest was left out here, since the reply to it failed.]";
const MOST_QUOTED = 4000;
const MOST_AFTER_A_FAILURE = 20_000; // Code points of one message, which any model has room for.
const A_URL = "an http or https URL, one of a provider's own, or a data URL in base64";
const URL_FORM = /^(data:[^,]*;base64,[A-Za-z0-9+/]+={0,2}|(?!data:)[a-z][a-z0-9+.-]*:\/\/.+)$/;
const A_MESSAGE =
  'text, or a list of {"type": "text", "text"} and {"type": "file", "url", "media_type"}';

export type ToolCall = { id: string; name: string; input: unknown };
export type Part =
  { type: "text"; text: string } | { type: "file"; url: string; media_type: string };
/** Its `id` is the same in each reading of the history. */
export type UserSaid = { type: "user"; id: string; content: string | Part[] };
/** What the user saw of a reply that was stopped. */
export type CutOff = { type: "cut_off"; id: string; text: string };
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
  readonly reasons = new Map<string, string | undefined>();
  readonly remembered = new Map<string, unknown>();
  readonly begun = new Set<string>();
  pending: Answered[] = [];
  /** The answers of the run that last resumed it. */
  resumed: [InputRequest, unknown][] | undefined;

  constructor(
    readonly message: Json,
    readonly calls: ToolCall[],
  ) {}

  /** One for each call that is not pending, in their order. */
  results(): Result[] {
    const settled = this.calls.filter((call) => this.pending.every((each) => each.call !== call));
    return settled.map((call) => ({ call, ...this.#resultOf(call.id) }));
  }

  denialOf(id: string): string {
    const reason = this.reasons.get(id);
    return reason ? `${DENIED} Their reason: ${reason}` : DENIED;
  }

  #resultOf(id: string): Omit<Result, "call"> {
    const [request, isAnswered] = [this.requests.get(id), this.answers.has(id)];
    if (this.remembered.has(id)) return { kind: "remembered", value: this.remembered.get(id) };
    const isTheClients = request && isForTheClient(request);
    if (isTheClients && isAnswered) return { kind: "client", value: this.answers.get(id) };
    if (isTheClients || this.begun.has(id)) return { kind: "missing", value: MAY_HAVE_RUN };
    if (request && (!isAnswered || this.answers.get(id) === false)) {
      return { kind: "denied", value: isAnswered ? this.denialOf(id) : NOT_APPROVED };
    }
    return { kind: "missing", value: DID_NOT_RUN };
  }
}

/** Gives the part of a remembered result that is meant for the model. */
export type OutputOf = (result: Json) => unknown;

/** The last turn is the run's own. Only its input is refused: an earlier bad one is left out. */
export function chatOf(turns: readonly Turn[], framework: string, outputOf: OutputOf): Entry[] {
  const chat: Entry[] = [];
  let requests: readonly InputRequest[] = [];
  for (const turn of turns) {
    const note = noteOfReplaced(chat, turn.replaced, framework, outputOf);
    if (note) chat.push({ type: "user", id: `${turn.runId}:replaced`, content: note });
    try {
      takeInput(chat, turn, requests);
      if (mayHaveFailedOnItsInput(turn)) lightenUnanswered(chat);
    } catch (error) {
      if (turn === turns.at(-1) || !(error instanceof ContractError)) throw error;
    }
    takeItems(chat, turn, framework);
    requests = turn.outcome?.requests ?? [];
    const step = lastStepOf(chat);
    if (step) takeRequests(step, turn, requests);
    if (turn.cutOffText?.trim()) {
      chat.push({ type: "cut_off", id: `${turn.runId}:cut_off`, text: turn.cutOffText });
    }
  }
  const step = lastStepOf(chat);
  if (step && turns.at(-1)?.resumes) step.pending = stillToDo(step);
  return chat;
}

/** It takes any answer, where an approval takes true or false. */
export function isAQuestion(request: InputRequest): boolean {
  return "value" in request;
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
  // A provider refuses half a character.
  const input = JSON.parse(JSON.stringify(turn.input), (_, each) =>
    typeof each === "string" ? each.replace(/\p{Surrogate}/gu, "\ufffd") : each,
  );
  if (!turn.resumes) {
    chat.push({ type: "user", id: `${turn.runId}:input`, content: checkMessage(input) });
    return;
  }
  const step = lastStepOf(chat);
  const isRemembered = (each: InputRequest) =>
    !each.tool_call_id || step?.calls.some(({ id }) => id === callOf(each));
  if (!(step && requests.every(isRemembered))) {
    const expected = "a run that asked about tool calls which this chat remembers";
    throw new ContractError("not_an_answer", "resumes", turn.resumes, expected);
  }
  const answers = checkAnswers(input, requests);
  for (const each of requests) {
    step.answers.set(callOf(each), answers[each.id]);
    // The requests of an agent that runs as a tool share their call.
    for (const id of [callOf(each), each.id])
      step.reasons.set(id, reasonFor(each, answers[REASONS]));
  }
  step.resumed = requests.map((each) => [each, answers[each.id]]);
}

function takeRequests(step: Step, turn: Turn, stored: readonly InputRequest[]): void {
  const unsettled = step.calls.filter(({ id }) => !(step.remembered.has(id) || step.begun.has(id)));
  const hasLapsed = turn.outcome?.code === "input_lapsed"; // Its requests were never stored.
  for (const each of hasLapsed ? unsettled.map(({ id }) => ({ id })) : stored) {
    step.requests.set(callOf(each), each);
    step.answers.delete(callOf(each)); // An approved call may ask for something more.
  }
}

function mayHaveFailedOnItsInput({ outcome, remembered, begun }: Turn): boolean {
  if (outcome?.terminal?.kind !== "failed" || remembered.length + begun.length > 0) return false;
  return !outcome.retryable && outcome.code !== "quota_exhausted";
}

/** A file that cannot be read, or a text that is too long, would fail every later turn too. */
function lightenUnanswered(chat: Entry[]): void {
  for (let at = chat.length - 1, said = chat[at]; said?.type === "user"; said = chat[--at]) {
    if (typeof said.content === "string") {
      said.content = shortened(said.content, MOST_AFTER_A_FAILURE);
    } else {
      const share = Math.floor(MOST_AFTER_A_FAILURE / said.content.length);
      said.content = said.content.map((part) => ({
        type: "text",
        text: part.type === "text" ? shortened(part.text, share) : FILE_LEFT_OUT,
      }));
    }
  }
}

function shortened(text: string, length: number): string {
  return isWithin(text, length) ? text : cut(text, length) + REST_LEFT_OUT;
}

/** A call belongs to the latest message that had been remembered when it began. */
function takeItems(chat: Entry[], turn: Turn, framework: string): void {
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

/**
 * In plain words, since a provider would refuse the calls without the rest of their message.
 * An approved call's message is in the run before, so a step that stays is given its result too.
 */
function noteOfReplaced(
  chat: Entry[],
  replaced: readonly Turn[],
  framework: string,
  outputOf: OutputOf,
): string | undefined {
  const lines: string[] = [];
  let discarded = chat.slice(-1);
  for (const turn of replaced) {
    discarded = turn.resumes ? discarded.slice(-1) : [];
    const resumed = lastStepOf(discarded);
    const [earlier, told] = [new Set(resumed?.begun), new Set<string | undefined>()];
    if (turn.remembered.every((item: Json) => item?.by === framework)) {
      takeItems(discarded, turn, framework);
    }
    for (const step of discarded.filter((each) => each.type === "step")) {
      for (const { call, kind, value } of step.results()) {
        if (!step.begun.has(call.id) || (step === resumed && earlier.has(call.id))) continue;
        told.add(call.id);
        lines.push(`- ${quote(call)}: ${quote(kind === "remembered" ? outputOf(value) : value)}`);
      }
    }
    // Those of a child, or of work that remembers nothing. A nested call is part of its tool.
    for (const id of new Set(turn.begun.map((each) => each.id))) {
      const isTold = told.has(id) || told.has(id.split("/")[0]);
      if (!isTold) lines.push(`- ${quote(id)}: ${quote(MAY_HAVE_RUN)}`);
    }
  }
  return lines.length > 0 ? [REPLACED, ...lines].join("\n") : undefined;
}

function quote(value: unknown): string {
  return cut(JSON.stringify(value), MOST_QUOTED);
}

function checkItem(turn: Turn, item: Json, framework: string): Json {
  const by = item?.by;
  if (by === framework) return item;
  const other = `${by ?? "other work"} remembered run ${turn.runId}`;
  const expected = `a chat that ${framework} has remembered, but ${other}`;
  throw new ContractError("another_framework", "key", by, expected);
}

export function checkMessage(input: Json): string | Part[] {
  const isAPart = (part: Json) =>
    part?.type === "file"
      ? typeof part.url === "string" && typeof part.media_type === "string"
      : part?.type === "text" && typeof part.text === "string";
  if (typeof input === "string" && input.trim()) return input;
  const parts: Part[] = Array.isArray(input) && input.every(isAPart) ? input : [];
  for (const [at, part] of parts.entries()) {
    if (part.type === "file" && !(URL_FORM.test(part.url) && attempt(() => new URL(part.url)))) {
      throw new ContractError("not_a_message", `input[${at}].url`, part.url, A_URL);
    }
  }
  const said = parts.filter((part) => part.type === "file" || part.text.trim());
  if (said.length > 0) return said; // Providers refuse a blank part.
  throw new ContractError("not_a_message", "input", input, A_MESSAGE);
}

export function checkAnswers(
  input: Json,
  requests: readonly InputRequest[],
): Record<string, unknown> {
  const ids = requests.map(({ id }) => id);
  const given = Array.isArray(input) || typeof input !== "object" ? null : input;
  const isAsked = (name: string) => name === REASONS || ids.includes(name);
  if (!(given && Object.keys(given).every(isAsked) && ids.every((id) => id in given))) {
    const expected = `an object with one answer for each of the requests ${JSON.stringify(ids)}`;
    throw new ContractError("not_an_answer", "input", input, expected);
  }
  for (const each of requests) {
    if (!(isForTheClient(each) || isAQuestion(each) || typeof given[each.id] === "boolean")) {
      throw new ContractError("not_a_boolean", `input.${each.id}`, given[each.id]);
    }
  }
  return given;
}
