/** `run-terminal/frameworks/anthropic`: `follow` for a stream of Anthropic's client. */

import { readAnthropicMessages } from "../reply/chunks.js";
import type { Run } from "../supervisor/run.js";
import { type ClientStream, followStream } from "./clients.js";

const EXPECTED = "a stream, such as client.messages.stream({ ... })";

/** Gives the final message of a `.stream(...)`, or the text of a `.create({ stream: true })`. */
export function follow<T>(run: Run, stream: { finalMessage(): Promise<T> }): Promise<T>;
export function follow(run: Run, stream: ClientStream | PromiseLike<ClientStream>): Promise<string>;
export function follow(run: Run, stream: unknown): Promise<unknown> {
  return followStream(run, stream, readAnthropicMessages, EXPECTED);
}
