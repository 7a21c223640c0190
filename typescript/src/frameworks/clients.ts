/** Follows one stream of an official client. OpenAI's and Anthropic's work alike. */

import { isFromAProvider } from "../contract/thrown.js";
import type { Json } from "../reply/chunks.js";
import type { Call } from "../reply/reader.js";
import type { Run } from "../supervisor/run.js";
import { following, providerError, wrongArgument } from "./following.js";

export type ClientStream = AsyncIterable<unknown> & { controller: AbortController };

// Usage figures follow the finish reason, and a connection that is read to its end can be reused.
const LINGER_MS = 1000;
const FINAL_RESULTS = ["finalChatCompletion", "finalResponse", "finalMessage"];

export async function followStream(
  run: Run,
  given: Json,
  read: (call: Call, chunk: unknown) => void,
  expected: string,
): Promise<unknown> {
  let result: unknown;
  await following(run, async (reply) => {
    // `.stream()` has already begun, and would drop the events that come before we listen.
    const stream = typeof given?.then === "function" ? await awaitHeaders(given) : given;
    if (!(stream?.[Symbol.asyncIterator] && stream.controller)) {
      throw wrongArgument("stream", stream, expected);
    }
    const call = reply.beginCall();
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
          reply.beginTool(lingering); // This silence is no stall.
        }
      }
      result = finalResult ? await stream[finalResult]() : call.wholeText;
    } catch (thrown) {
      // A helper complains in its own way of a reply that was cut short.
      const isExplained = !isFromAProvider(thrown) && call.finishReason && call.fault();
      if (!isExplained) call.fail(providerError(thrown, Object(thrown).status));
    } finally {
      clearTimeout(lingering);
      run.signal.removeEventListener("abort", abort);
    }
    call.end();
  });
  return result;
}

async function awaitHeaders(request: PromiseLike<unknown>): Promise<unknown> {
  try {
    return await request;
  } catch (thrown) {
    throw isFromAProvider(thrown) ? providerError(thrown, Object(thrown).status) : thrown;
  }
}
