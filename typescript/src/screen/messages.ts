/** `toMessages`: a history as the messages that a client has after reading its streams. */

import { checkBoolean, checkOptions, checkWord } from "../contract/checks.js";
import { attempt } from "../contract/complaint.js";
import { ContractError } from "../contract/errors.js";
import { newEvent, type RunEvent } from "../contract/event.js";
import { checkMessage } from "../frameworks/chat.js";
import type { Turn } from "../ledger/model/turn.js";
import { changed, type Options } from "../sse/encoder.js";
import { encoderFor } from "../sse/wire.js";
import { agUiClient, resultsAdded } from "./ag_ui.js";
import { aiSdkClient } from "./ai_sdk.js";
import { type ChatProtocol, type Client, type Json, objectOrEmpty, picked } from "./client.js";

const PROTOCOLS = ["ai-sdk", "ai-sdk-7", "ai-sdk-6", "ai-sdk-5", "ag-ui"];
const REQUESTS = ["tool-approval-request", "data-request"];
const DEFAULTS = {
  isFoldedHere: true,
  reasoning: true,
  tools: true,
  errors: false,
  internals: false,
  continues: false,
};

/** As in `toSse`. */
export interface MessagesOptions {
  reasoning?: boolean | undefined;
  tools?: boolean | undefined;
  errors?: boolean | undefined;
}

export type Exchange = { first: Turn; last: Turn; turns: Turn[] };

/**
 * The client's own messages for `supervisor.history(key)`.
 * If the last reply is under way, what its stream will send is left out.
 */
export function toMessages<Message = Record<string, unknown>>(
  history: readonly Turn[],
  protocol: ChatProtocol,
  given: MessagesOptions = {},
): Message[] {
  const [client, messages, known] = [clientOf(protocol), [] as Json[], new Set<string>()];
  if (!(Array.isArray(history) && history.every((turn) => Array.isArray(turn?.events)))) {
    throw new ContractError("not_a_list", "turns", history, "the result of `supervisor.history`");
  }
  const { reasoning, tools, errors } = checkOptions(given, ["reasoning", "tools", "errors"]);
  const options = {
    ...DEFAULTS,
    reasoning: checkBoolean("reasoning", reasoning ?? true),
    tools: checkBoolean("tools", tools ?? true),
    errors: checkBoolean("errors", errors ?? false),
  };
  for (const { first, last, turns } of exchangesOf(history)) {
    const [parts, isLatest] = [partsOf(first), last === history.at(-1)];
    if (parts[0])
      messages.push(client.userMessage(messageIdOf(first), parts, parts[0][client.name]));
    if (!isLatest && last.outcome?.code === "input_required") {
      const outcome = changed(last.outcome, { code: "input_lapsed", requests: [] });
      turns.splice(-1, 1, { ...last, outcome });
    }
    const isUnderWay = isLatest && !last.outcome;
    // The AI SDK's stream has the whole reply, and AG-UI's has one run of it.
    if (protocol !== "ag-ui") {
      if (!isUnderWay) messages.push(...client.fold(chunksOf(turns, protocol, options)));
      continue;
    }
    const runs = isUnderWay ? turns.slice(0, -1) : turns;
    const chunks = runs.flatMap((turn, at) => {
      const knownCalls = likeThoseOf(turns, known);
      const added = chunksOf(turns.slice(0, at + 1), protocol, { ...options, knownCalls });
      for (const each of added) if (each.type === "TOOL_CALL_START") known.add(each.toolCallId);
      return [...added, ...resultsAdded(turn, added, objectOrEmpty(turns[at + 1]?.input))];
    });
    messages.push(...client.fold(chunks));
    const pending = isLatest ? pendingOf(last, chunks) : {};
    if (messages.length > 0 && Object.keys(pending).length > 0) {
      const message = messages.pop();
      messages.push({ ...message, metadata: { ...objectOrEmpty(message.metadata), ...pending } });
    }
  }
  return messages;
}

/** The ids of the calls that AG-UI's client has when it reads this run. */
export function callsBefore(turns: Turn[], runId: string, shown: MessagesOptions): string[] {
  const at = turns.findIndex((turn) => turn.runId === runId);
  const earlier = turns.slice(0, at < 0 ? undefined : at);
  const last = earlier.at(-1);
  // It has what there is of a reply that this one ends.
  if (last && !last.outcome) earlier.push({ ...last, runId, input: null, resumes: null });
  const messages = toMessages<Json>(earlier, "ag-ui", shown);
  return messages.flatMap(({ toolCalls }) => toolCalls ?? []).map(({ id }) => id);
}

/** Asks again and answers as this run's input does, for a client that answered otherwise. */
export function countedAnswers(turns: Turn[], runId: string, protocol: ChatProtocol): Json[] {
  const at = turns.findIndex((turn) => turn.runId === runId);
  const exchange = exchangesOf(turns.slice(0, at + 1)).at(-1);
  const chunks = exchange ? openingOf(exchange.turns, protocol, DEFAULTS).chunks : [];
  let first = chunks.map(({ type }) => type).lastIndexOf("finish-step");
  while (REQUESTS.includes(chunks[first - 1]?.type)) first--;
  const wanted = protocol === "ai-sdk-7" ? /^tool-/ : /^tool-(approval-request|output)/;
  return chunks.slice(Math.max(first, 0)).filter(({ type }) => wanted.test(type));
}

export function clientOf(protocol: ChatProtocol): Client {
  checkWord("protocol", protocol, PROTOCOLS);
  return protocol === "ag-ui" ? agUiClient : aiSdkClient;
}

export function exchangesOf(turns: readonly Turn[]): Exchange[] {
  const exchanges: Exchange[] = [];
  for (const turn of turns) {
    const latest = exchanges.at(-1);
    if (latest && turn.resumes === latest.last.runId) {
      latest.turns.push(turn);
      latest.last = turn;
    } else exchanges.push({ first: turn, last: turn, turns: [turn] });
  }
  return exchanges;
}

/** None, unless its input is a message. */
export function partsOf({ input }: Turn): Json[] {
  if (!attempt(() => checkMessage(input))) return [];
  return typeof input === "string" ? [{ type: "text", text: input }] : (input as Json[]);
}

export function messageIdOf({ input, runId }: Turn): string {
  const first: Json = Array.isArray(input) ? input[0] : undefined;
  const ids = [aiSdkClient, agUiClient].map(({ name }) => first?.[name]?.id);
  return ids.find(Boolean) ?? `${runId}:input`;
}

function openingOf(turns: Turn[], protocol: ChatProtocol, options: Options) {
  const last = turns.at(-1) as Turn;
  const encoder = encoderFor(protocol, last.runId, options);
  const earlier = turns.slice(0, -1).map((paused, at) => ({
    runId: paused.runId,
    events: eventsOf(paused),
    answers: new Map(Object.entries(objectOrEmpty(turns[at + 1]?.input))),
  }));
  return { encoder, last, chunks: encoder.start(earlier) as Json[] };
}

function chunksOf(turns: Turn[], protocol: ChatProtocol, options: Options): Json[] {
  const { encoder, last, chunks } = openingOf(turns, protocol, options);
  return [...chunks, ...eventsOf(last).flatMap((event) => encoder.add(event))];
}

/** The few that can matter to their encoder, so that a long chat costs no more for each turn. */
function likeThoseOf(turns: Turn[], known: Set<string>): string[] {
  const ids = turns.flatMap(({ runId, events, outcome }) => {
    const asked = outcome?.requests.map((each) => ({ id: each.tool_call_id, message: 0 })) ?? [];
    const calls: Json[] = [...events.filter(({ type }) => type === "tool_call"), ...asked];
    return calls.flatMap(({ id, message }) => [id, `${id}-${runId}-${message}`]);
  });
  return ids.filter((id) => known.has(id));
}

function eventsOf({ events, outcome }: Turn): RunEvent[] {
  const end = outcome ? [newEvent((events.at(-1)?.number ?? 0) + 1, "end", { outcome })] : [];
  return [...events, ...end] as RunEvent[];
}

/** AG-UI's messages have no place of their own for a run to join, or for what one asks. */
function pendingOf({ outcome, runId }: Turn, chunks: Json[]): Json {
  if (!outcome) return { runId };
  return picked(chunks.at(-1).outcome ?? {}, "interrupts", "pendingToolCallIds");
}
