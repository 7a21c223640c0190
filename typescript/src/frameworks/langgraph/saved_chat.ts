/** Lets a checkpointed chat go on after a run that ended between a tool call and its result. */

import type { Json } from "../../reply/chunks.js";
import { isFromTheAi, toolMessagesIn } from "./messages.js";

const NO_RESULT =
  "The run ended before this tool gave a result. It may or may not have taken effect.";

/**
 * Providers refuse a chat in which a tool call has no result, so new messages get those before
 * them. It is done now and not at the stop, so that the thread can be resumed instead.
 */
export async function withMissingResults(graph: Json, input: Json, config: Json): Promise<Json> {
  const configurable = { ...graph.config?.configurable, ...config.configurable };
  if (!(graph.checkpointer && configurable.thread_id && addsToTheChat(graph, input))) return input;
  const latest = await graph.getState({ configurable });
  if (latest.tasks.length === 0) return input;
  // New input discards what an unfinished step has written, and a named checkpoint leaves that out.
  const { messages } = (await graph.getState(latest.config)).values;
  if (!Array.isArray(messages)) return input;
  const turn = messages.slice(Math.max(0, messages.map(isFromTheAi).lastIndexOf(true)));
  const answered = toolMessagesIn([turn, input.messages]);
  const discarded = toolMessagesIn(latest.values.messages.slice(messages.length));
  const results = (turn[0]?.tool_calls ?? [])
    .filter(({ id }: Json) => !answered.has(id))
    .map(({ id, name }: Json) => discarded.get(id) ?? missingResult(id, name));
  return results.length > 0 ? { ...input, messages: results.concat(input.messages) } : input;
}

/** Other input resumes the old run, or takes messages away, perhaps the very call. */
function addsToTheChat(graph: Json, input: Json): boolean {
  if (!input?.messages || graph.channels?.messages?.lc_graph_name === "LastValue") return false;
  return ![input.messages].flat().some((message) => message?.type === "remove");
}

function missingResult(id: string, name: string): object {
  return { role: "tool", tool_call_id: id, name, status: "error", content: NO_RESULT };
}
