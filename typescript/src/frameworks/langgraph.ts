/** `run-terminal/frameworks/langgraph`: `follow` for a LangGraph graph, and so for `createAgent`. */

import { RunFailedError } from "../contract/thrown.js";
import type { Json } from "../reply/chunks.js";
import type { Reply } from "../reply/reader.js";
import type { Run } from "../supervisor/run.js";
import { type FollowOptions, following, wrongArgument } from "./guard.js";
import { Handler } from "./langgraph/handler.js";
import { isFromTheAi, textOf } from "./langgraph/messages.js";
import { withMissingResults } from "./langgraph/saved_chat.js";

interface Invokable {
  invoke(input: Json, config?: Json): Promise<unknown>;
}

const CODES = {
  GraphRecursionError: "step_limit",
  ModelCallLimitMiddlewareError: "step_limit",
  ToolCallLimitExceededError: "step_limit",
  PIIDetectionError: "guardrail",
  ModelRefusalError: "refused",
  ContextOverflowError: "bad_request",
};
// At its limit a middleware may throw nothing, and end the chat with a notice in the model's name.
const LIMIT_NOTICE = /^(Model call limits exceeded|('.+' tool|Tool) call limit reached): /;

/** Gives what `graph.invoke(input, config)` gives. */
export async function follow<Graph extends Invokable>(
  run: Run,
  graph: Graph,
  input: Parameters<Graph["invoke"]>[0],
  config?: Parameters<Graph["invoke"]>[1] & FollowOptions,
): Promise<Awaited<ReturnType<Graph["invoke"]>>> {
  const { accept, ...theirs }: Json = config ?? {};
  const read = async (reply: Reply): Promise<Json> => {
    if (typeof graph?.invoke !== "function") {
      throw wrongArgument("graph", graph, "a compiled graph, such as builder.compile()");
    }
    const handler = new Handler(run, reply);
    const result: Json = await graph.invoke(await withMissingResults(graph, input, theirs), {
      ...theirs,
      callbacks: theirs.callbacks?.copy?.([handler]) ?? [...(theirs.callbacks ?? []), handler],
      signal: theirs.signal ? AbortSignal.any([run.signal, theirs.signal]) : run.signal,
    });
    const last = Array.isArray(result?.messages) ? result.messages.at(-1) : undefined;
    if (isFromTheAi(last) && !handler.knows(last) && LIMIT_NOTICE.test(textOf(last))) {
      if (!(accept?.includes("step_limit") || reply.fault())) {
        throw new RunFailedError(textOf(last), { code: "step_limit" });
      }
    } else if (!reply.fault()) handler.showAnswer(last);
    const pauses = [result]
      .flat()
      .flatMap((each) => (each?.__interrupt__ ? [each.__interrupt__] : []));
    if (pauses.length > 0) reply.requestInput(handler.interrupts.requests(pauses.flat()));
    return result;
  };
  return following(run, read, { accept, codes: CODES });
}
