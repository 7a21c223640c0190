/** `run-terminal/frameworks/langgraph`: `follow` for a LangGraph graph, and so for `createAgent`. */

import { checkBoolean } from "../contract/checks.js";
import { RunFailedError } from "../contract/thrown.js";
import type { Json } from "../reply/chunks.js";
import type { Reply } from "../reply/reader.js";
import type { Run } from "../supervisor/run.js";
import { type FollowOptions, following, wrongArgument } from "./guard.js";
import { Handler } from "./langgraph/handler.js";
import { isFromTheAi, textOf } from "./langgraph/messages.js";
import type { Recorder } from "./langgraph/recorder.js";
import { withMissingResults } from "./langgraph/saved_chat.js";
import { type Invoked, Thread } from "./langgraph/thread.js";
import { refuseOlderVersions } from "./versions.js";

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
// Its words are the only mark that it leaves.
const LIMIT_NOTICE = /^(Model call limits exceeded|('.+' tool|Tool) call limit reached): /;

type Input<Graph extends Invokable> = Parameters<Graph["invoke"]>[0];
type Config<Graph extends Invokable> = Parameters<Graph["invoke"]>[1] & FollowOptions;
type Output<Graph extends Invokable> = Promise<Awaited<ReturnType<Graph["invoke"]>>>;

/** Gives what `graph.invoke(input, config)` gives. */
export function follow<Graph extends Invokable>(
  run: Run,
  graph: Graph,
  input: Input<Graph>,
  config?: Config<Graph> & { remember?: false | undefined },
): Output<Graph>;
/** The graph's messages are the chat of the run's key. */
export function follow<Graph extends Invokable>(
  run: Run,
  graph: Graph,
  config: Config<Graph> & { remember: true },
): Output<Graph>;
/** The same, where `input` is any state beside the messages. */
export function follow<Graph extends Invokable>(
  run: Run,
  graph: Graph,
  input: Partial<Input<Graph>> | null,
  config: Config<Graph> & { remember: true },
): Output<Graph>;
export async function follow(
  run: Run,
  graph: Invokable,
  input: Json,
  config?: Json,
): Promise<Json> {
  if (!config && isAConfig(graph, input)) return follow(run, graph, null, input);
  const { accept, remember = false, ...own } = config ?? {};
  const invoke = async (
    reply: Reply,
    given: Json,
    theirs: Json,
    recorder?: Recorder,
  ): Promise<Invoked> => {
    const handler = new Handler(run, reply, recorder);
    const result: Json = await graph.invoke(given, {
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
    return {
      result,
      requests: pauses.length > 0 ? handler.interrupts.requests(pauses.flat()) : undefined,
    };
  };
  const read = async (reply: Reply): Promise<Json> => {
    refuseOlderVersions("@langchain/langgraph", "@langchain/core");
    if (typeof graph?.invoke !== "function") {
      throw wrongArgument("graph", graph, "a compiled graph, such as builder.compile()");
    }
    if (checkBoolean("remember", remember)) {
      return new Thread(run, graph, input, own).takeTurn(reply, (...how) => invoke(reply, ...how));
    }
    const { result, requests } = await invoke(
      reply,
      await withMissingResults(graph, input, own),
      own,
    );
    if (requests) reply.requestInput(requests);
    return result;
  };
  return following(run, read, { accept, codes: CODES });
}

/** A graph's own state may have a field of that name too. */
function isAConfig(graph: Json, given: Json): boolean {
  const channels = graph?.channels ?? graph?.graph?.channels;
  return given?.remember === true && Boolean(channels) && !channels.remember;
}
