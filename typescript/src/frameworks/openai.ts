/** `run-terminal/frameworks/openai`: `follow` for a Chat Completions or Responses stream. */

import type { Call } from "../reply/call.js";
import { type Json, readChatCompletions, readResponses } from "../reply/chunks.js";
import type { Run } from "../supervisor/run.js";
import { type ClientStream, followStream } from "./clients.js";
import type { FollowOptions } from "./guard.js";

const EXPECTED = "a stream, such as client.responses.create({ ..., stream: true })";

/** Gives the final result of a `.stream(...)`, or the text of a `.create({ stream: true })`. */
export function follow<T>(
  run: Run,
  stream: { finalChatCompletion(): Promise<T> },
  options?: FollowOptions,
): Promise<T>;
export function follow<T>(
  run: Run,
  stream: { finalResponse(): Promise<T> },
  options?: FollowOptions,
): Promise<T>;
export function follow(
  run: Run,
  stream: ClientStream | PromiseLike<ClientStream>,
  options?: FollowOptions,
): Promise<string>;
export function follow(run: Run, stream: unknown, options: FollowOptions = {}): Promise<unknown> {
  return followStream(run, stream, options, read, EXPECTED);
}

function read(call: Call, chunk: Json): void {
  if (chunk?.choices || !chunk?.type) readChatCompletions(call, chunk);
  else readResponses(call, chunk);
}
