/** Follows one stream of an official client. OpenAI's and Anthropic's work alike. */

import { checkOptions } from "../contract/checks.js";
import { classifyFinishReason } from "../contract/finish_reason.js";
import { isFromAProvider } from "../contract/thrown.js";
import type { Call } from "../reply/call.js";
import type { Json } from "../reply/chunks.js";
import { ProviderError, translate } from "../reply/errors.js";
import type { Reply } from "../reply/reader.js";
import type { Run } from "../supervisor/run.js";
import { type FollowOptions, following, wrongArgument } from "./guard.js";

export type ClientStream = AsyncIterable<unknown> & { controller: AbortController };
type Read = (call: Call, chunk: unknown) => void;

// Usage figures follow the finish reason, and a connection that is read to its end can be reused.
const LINGER_MS = 1000;
const FINAL_RESULTS = ["finalChatCompletion", "finalResponse", "finalMessage"];

export async function followStream(
  run: Run,
  given: Json,
  options: FollowOptions,
  read: Read,
  expected: string,
): Promise<unknown> {
  const follow = async (reply: Reply) => {
    const call = beginCall(reply, given);
    let result: unknown;
    try {
      // `.stream()` has already begun, and would drop the events that come before we listen.
      const stream = typeof given?.then === "function" ? await given : given;
      if (!(stream?.[Symbol.asyncIterator] && stream.controller)) {
        throw wrongArgument("stream", stream, expected);
      }
      result = await readToTheEnd(run, stream, call, read);
    } catch (thrown) {
      call.fail(thrown);
    }
    call.end();
    return result;
  };
  return following(run, follow, checkOptions(options, ["accept"]));
}

/** The request was made before `follow` was called, so a run that has stopped must end it. */
function beginCall(reply: Reply, given: Json): Call {
  try {
    return reply.beginCall();
  } catch (interruption) {
    const drop = (stream: Json) => {
      stream?.on?.("abort", () => {}); // Unheard, a helper's abort is an unhandled rejection.
      stream?.controller?.abort();
    };
    Promise.resolve(given).then(drop, () => {});
    throw interruption;
  }
}

async function readToTheEnd(run: Run, stream: Json, call: Call, read: Read): Promise<unknown> {
  const finalResult = FINAL_RESULTS.find((name) => name in stream);
  const abort = () => stream.controller.abort();
  let lingering: ReturnType<typeof setTimeout> | undefined;
  run.signal.addEventListener("abort", abort);
  try {
    const chunks = stream[Symbol.asyncIterator]();
    if (run.stopped) abort();
    for await (const chunk of { [Symbol.asyncIterator]: () => chunks }) {
      read(call, chunk);
      if (call.finishReason && !lingering && !finalResult) {
        lingering = setTimeout(abort, LINGER_MS);
        call.beginTool(lingering); // This silence is no stall.
      }
    }
    return finalResult ? await stream[finalResult]() : call.wholeText;
  } catch (thrown) {
    // A helper complains in its own way of a reply that was cut short.
    const flaw = !isFromAProvider(thrown) && classifyFinishReason(call.finishReason);
    const message = `${flaw}: the finish reason was ${call.finishReason}`;
    throw translate(
      flaw ? new ProviderError(message, undefined, { code: flaw }) : thrown,
      {},
      true,
    );
  } finally {
    clearTimeout(lingering);
    run.signal.removeEventListener("abort", abort);
  }
}
