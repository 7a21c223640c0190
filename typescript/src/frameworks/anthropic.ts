/** `run-terminal/frameworks/anthropic`: `follow` for a stream of Anthropic's client. */

import { readAnthropicMessages } from "../reply/chunks.js";
import type { Run } from "../supervisor/run.js";
import { type ClientStream, followStream } from "./clients.js";
import type { FollowOptions } from "./guard.js";

const EXPECTED = "a stream, such as client.messages.stream({ ... })";

/** Gives the final message of a `.stream(...)`, or the text of a `.create({ stream: true })`. */
export function follow<T>(
  run: Run,
  stream: { finalMessage(): Promise<T> },
  options?: FollowOptions,
): Promise<T>;
export function follow(
  run: Run,
  stream: ClientStream | PromiseLike<ClientStream>,
  options?: FollowOptions,
): Promise<string>;
export function follow(run: Run, stream: unknown, options: FollowOptions = {}): Promise<unknown> {
  return followStream(run, stream, options, readAnthropicMessages, EXPECTED);
}
