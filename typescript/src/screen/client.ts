/** What is known of each protocol's client. An implementation has that protocol's words. */

import { checkObject } from "../contract/checks.js";
import { ContractError } from "../contract/errors.js";
import { checkText } from "../contract/event.js";
import type { InputRequest } from "../contract/request.js";
import type { Turn } from "../ledger/model/turn.js";
import type { Json } from "../reply/chunks.js";

export type ChatProtocol = "ai-sdk" | "ai-sdk-7" | "ai-sdk-6" | "ai-sdk-5" | "ag-ui";
export type { Json };

export interface Post {
  chat: string;
  /** The client's own id for the run. */
  name: string | undefined;
  body: Json;
  /** The user's, or none in an answer. Its content is left out. */
  message?: Json;
  /** That content. */
  parts?: Json[];
  intent?: "send" | "edit" | "regenerate";
}

export type Answer = { value: unknown; reason?: string | undefined };

export interface Client {
  /** In a message's first part, it is the key of what else the client posted. */
  name: string;
  read(body: Json): Post;
  /** The one that the client was showing when it answered. */
  pausedTurn(post: Post, turns: readonly Turn[]): Turn | undefined;
  answer(post: Post, paused: Turn, request: InputRequest): Answer | undefined;
  /** `posted` is the `message` of a `Post`, if this kind of client sent it. */
  userMessage(id: string, parts: Json[], posted: Json): Json;
  /** The messages that the client makes of one reply. */
  fold(chunks: Json[]): Json[];
}

export function objectsIn(field: string, value: unknown): [string, Json][] {
  if (!Array.isArray(value)) throw new ContractError("not_a_list", field, value);
  return value.map((each, at) => [`${field}[${at}]`, checkObject(`${field}[${at}]`, each)]);
}

export function textIn(field: string, owner: Json, name: string): string {
  return checkText(`${field}.${name}`, owner[name]);
}

export function isObject(value: unknown): boolean {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function objectOrEmpty(value: unknown): Json {
  return isObject(value) ? value : {};
}

export function without(fields: Json, name: string): Json {
  const { [name]: _, ...rest } = fields;
  return rest;
}

export function picked(fields: Json, ...names: string[]): Json {
  return Object.fromEntries(names.filter((n) => fields[n] != null).map((n) => [n, fields[n]]));
}

export function lastOf<Item>(items: readonly Item[], isSo: (item: Item) => unknown) {
  return [...items].reverse().find(isSo);
}
