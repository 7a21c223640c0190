/** `toMessages`: a history as the messages that a client has after reading its streams. */

import { checkBoolean, checkOptions, checkWord } from "../contract/checks.js";
import { attempt } from "../contract/complaint.js";
import { ContractError } from "../contract/errors.js";
import { newEvent, type RunEvent } from "../contract/event.js";
import { checkMessage } from "../frameworks/chat.js";
import type { Turn } from "../ledger/model/turn.js";
import { changed, type Options } from "../sse/encoder.js";
import { encoderFor } from "../sse/wire.js";
import { agUiClient } from "./ag_ui.js";
import { aiSdkClient } from "./ai_sdk.js";
import { type ChatProtocol, type Client, type Json, objectOrEmpty, picked } from "./client.js";

const CLIENTS = { "ai-sdk": aiSdkClient, "ag-ui": agUiClient };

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
  const [client, messages] = [clientOf(protocol), [] as Json[]];
  if (!(Array.isArray(history) && history.every((turn) => Array.isArray(turn?.events)))) {
    throw new ContractError("not_a_list", "turns", history, "the result of `supervisor.history`");
  }
  const { reasoning, tools, errors } = checkOptions(given, ["reasoning", "tools", "errors"]);
  const options = {
    reasoning: checkBoolean("reasoning", reasoning ?? true),
    tools: checkBoolean("tools", tools ?? true),
    errors: checkBoolean("errors", errors ?? false),
    internals: false,
    continues: false,
  };
  for (const { first, last, turns } of exchangesOf(history)) {
    const [parts, isLatest] = [partsOf(first), last === history.at(-1)];
    if (parts[0]) messages.push(client.userMessage(messageIdOf(first), parts, parts[0][protocol]));
    if (!isLatest && last.outcome?.code === "input_required") {
      const outcome = changed(last.outcome, { code: "input_lapsed", requests: [] });
      turns.splice(-1, 1, { ...last, outcome });
    }
    const isUnderWay = isLatest && !last.outcome;
    // The AI SDK's stream has the whole reply, and AG-UI's has one run of it.
    if (protocol === "ai-sdk") {
      if (!isUnderWay) messages.push(...client.fold(chunksOf(turns, protocol, options)));
      continue;
    }
    const runs = isUnderWay ? turns.slice(0, -1) : turns;
    const chunks = runs.flatMap((_, at) => chunksOf(turns.slice(0, at + 1), protocol, options));
    messages.push(...client.fold(chunks));
    const pending = isLatest ? pendingOf(last, chunks) : {};
    if (messages.length > 0 && Object.keys(pending).length > 0) {
      const message = messages.pop();
      messages.push({ ...message, metadata: { ...objectOrEmpty(message.metadata), ...pending } });
    }
  }
  return messages;
}

export function clientOf(protocol: ChatProtocol): Client {
  checkWord("protocol", protocol, Object.keys(CLIENTS));
  return CLIENTS[protocol];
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
  const ids = Object.keys(CLIENTS).map((protocol) => first?.[protocol]?.id);
  return ids.find(Boolean) ?? `${runId}:input`;
}

function chunksOf(turns: Turn[], protocol: ChatProtocol, options: Options): Json[] {
  const last = turns.at(-1) as Turn;
  const encoder = encoderFor(protocol, last.runId, options);
  const earlier = turns.slice(0, -1).map((paused, at) => ({
    runId: paused.runId,
    events: eventsOf(paused),
    answers: new Map(Object.entries(objectOrEmpty(turns[at + 1]?.input))),
  }));
  return [...encoder.start(earlier), ...eventsOf(last).flatMap((event) => encoder.add(event))];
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
