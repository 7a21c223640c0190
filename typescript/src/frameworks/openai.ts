/** `run-terminal/frameworks/openai`: `follow` for a Chat Completions or Responses stream. */

import type { Call } from "../reply/call.js";
import { type Json, readChatCompletions, readResponses } from "../reply/chunks.js";
import type { Run } from "../supervisor/run.js";
import { type ClientStream, followStream, type StreamOptions } from "./clients.js";
import type { FollowOptions } from "./guard.js";

const EXPECTED =
  "a stream, such as client.responses.create({ ..., stream: true }), or a resource and a request";

/** Streams the request through a resource, asks for its usage and gives its final result. */
export function follow<Request, T>(
  run: Run,
  resource: {
    stream(
      request: Request,
    ): { finalChatCompletion(): Promise<T> } | { finalResponse(): Promise<T> };
  },
  request: NoInfer<Request>,
  options?: FollowOptions,
): Promise<T>;
/** Gives the final result of a `.stream(...)`, or the text of a `.create({ stream: true })`. */
export function follow<T>(
  run: Run,
  stream: { finalChatCompletion(): Promise<T> },
  options?: StreamOptions,
): Promise<T>;
export function follow<T>(
  run: Run,
  stream: { finalResponse(): Promise<T> },
  options?: StreamOptions,
): Promise<T>;
export function follow(
  run: Run,
  stream: ClientStream | PromiseLike<ClientStream>,
  options?: StreamOptions,
): Promise<string>;
export function follow(run: Run, given: unknown, ...rest: unknown[]): Promise<unknown> {
  return followStream(run, given, rest, { provider: "openai", read, expected: EXPECTED });
}

function read(call: Call, chunk: Json): void {
  if (chunk?.choices || !chunk?.type) readChatCompletions(call, chunk);
  else readResponses(call, chunk);
}
