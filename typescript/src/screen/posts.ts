/** Decides which run a post asks for. All but its new message or answer comes from the history. */

import { createHash } from "node:crypto";
import { checkObject } from "../contract/checks.js";
import { ContractError } from "../contract/errors.js";
import { sameJson } from "../contract/json_value.js";
import { REASONS } from "../contract/request.js";
import { checkAnswers, checkMessage } from "../frameworks/chat.js";
import type { Turn } from "../ledger/model/turn.js";
import type { ChatProtocol, Json, Post } from "./client.js";
import { clientOf, exchangesOf, messageIdOf, partsOf } from "./messages.js";

// A provider would read any other, such as s3:// or gs://, with the server's own rights.
const A_USERS_URL = "an http, https or data URL";

/** Without an input, it is a run that the history has. */
export type Wanted = { runId: string; input?: Json; resumes?: string; replaces?: string };

export function readPost(protocol: ChatProtocol, body: unknown): Post {
  const post = clientOf(protocol).read(checkObject("body", body));
  for (const [at, { type, url }] of (post.parts ?? []).entries()) {
    if (type === "file" && !/^(https?|data):/.test(url)) {
      throw new ContractError("not_a_message", `input[${at}].url`, url, A_USERS_URL);
    }
  }
  if (post.message) checkMessage(post.parts);
  return post;
}

/** The client chooses the names, so the key goes into it too. */
export function runIdFor(key: string, ...names: string[]): string {
  const named = JSON.stringify([key, ...names]);
  return createHash("sha256").update(named).digest("hex").slice(0, 32);
}

export function wantedBy(post: Post, protocol: ChatProtocol, key: string, turns: Turn[]): Wanted {
  const named = post.name && runIdFor(key, post.name);
  const known = turns.find(({ runId }) => runId === named || runId === post.name);
  if (known) return { runId: known.runId };
  const wanted = (post.message ? forAMessage : forAnAnswer)(post, protocol, key, turns);
  return named && wanted.input ? { ...wanted, runId: named } : wanted;
}

function forAMessage(post: Post, protocol: ChatProtocol, key: string, turns: Turn[]): Wanted {
  const { message, parts = [], intent = "send" } = post;
  const input = [{ ...parts[0], [clientOf(protocol).name]: message }, ...parts.slice(1)];
  const original = runIdFor(key, message.id);
  const exchange = exchangesOf(turns).find(({ first }) => messageIdOf(first) === message.id);
  if (!exchange) return { runId: original, input };
  const [{ first, last }, content] = [exchange, contentOf(parts)];
  const isARepeat = {
    send: true,
    edit: last === turns.at(-1),
    regenerate: last === turns.at(-1) && !last.outcome && first.runId !== original,
  };
  if (isARepeat[intent] && sameJson(content, contentOf(partsOf(first)))) {
    return { runId: last.runId };
  }
  const runId = runIdFor(key, message.id, first.runId, ...content);
  return { runId, input, replaces: first.runId };
}

function forAnAnswer(post: Post, protocol: ChatProtocol, key: string, turns: Turn[]): Wanted {
  const client = clientOf(protocol);
  const paused = client.pausedTurn(post, turns);
  if (!paused?.outcome?.requests.length) {
    throw new ContractError("not_resumable", "messages", null, "an answer to an open request");
  }
  const [answers, reasons] = [new Map<string, unknown>(), new Map<string, string>()];
  for (const request of paused.outcome.requests) {
    const answer = client.answer(post, paused, request);
    if (answer) answers.set(request.id, answer.value);
    if (answer?.reason) reasons.set(request.id, answer.reason);
  }
  const input = {
    ...(reasons.size > 0 && { [REASONS]: Object.fromEntries(reasons) }),
    ...checkAnswers(Object.fromEntries(answers), paused.outcome.requests),
  };
  return { runId: runIdFor(key, "", paused.runId), input, resumes: paused.runId };
}

function contentOf(parts: Json[]): string[] {
  return parts.map((part) => (part.type === "text" ? part.text : part.url));
}
