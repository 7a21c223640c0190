/** `run-terminal/frameworks/anthropic`: `follow` for a stream of Anthropic's client. */

import { readAnthropicMessages } from "../reply/chunks.js";
import type { Run } from "../supervisor/run.js";
import { type ClientStream, followStream, type StreamOptions } from "./clients.js";
import type { FollowOptions } from "./guard.js";

const EXPECTED = "a stream, such as client.messages.stream({ ... }), or a resource and a request";

/** Streams the request through a resource, and gives its final message. */
export function follow<Request, T>(
  run: Run,
  resource: { stream(request: Request): { finalMessage(): Promise<T> } },
  request: NoInfer<Request>,
  options?: FollowOptions,
): Promise<T>;
/** Gives the final message of a `.stream(...)`, or the text of a `.create({ stream: true })`. */
export function follow<T>(
  run: Run,
  stream: { finalMessage(): Promise<T> },
  options?: StreamOptions,
): Promise<T>;
export function follow(
  run: Run,
  stream: ClientStream | PromiseLike<ClientStream>,
  options?: StreamOptions,
): Promise<string>;
export function follow(run: Run, given: unknown, ...rest: unknown[]): Promise<unknown> {
  const client = { provider: "anthropic", read: readAnthropicMessages, expected: EXPECTED };
  return followStream(run, given, rest, client);
}
