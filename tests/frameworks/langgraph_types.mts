// Compiled, never run: `follow` takes and gives what the graph's `invoke` does.

import { Annotation, START, StateGraph } from "@langchain/langgraph";
import { createAgent } from "langchain";
import type { Run } from "run-terminal";
import { follow } from "run-terminal/frameworks/langgraph";
import { z } from "zod";

const graph = new StateGraph(Annotation.Root({ cents: Annotation<number> }))
  .addNode("double", ({ cents }) => ({ cents: 2 * cents }))
  .addEdge(START, "double")
  .compile();
const agent = createAgent({ model: "openai:m", responseFormat: z.object({ cents: z.number() }) });

export async function work(run: Run): Promise<number[]> {
  const state = await follow(run, graph, { cents: 1 }, { recursionLimit: 3, accept: ["refused"] });
  const { structuredResponse } = await follow(run, agent, { messages: "Hi" });
  await follow(run, agent, { messages: "Hi" }, { configurable: { thread_id: "t" }, accept: [] });
  await follow(run, agent, { remember: true, recursionLimit: 3 });
  await follow(run, graph, { cents: 1 }, { remember: true });
  // @ts-expect-error: that is not the graph's input.
  await follow(run, graph, { cents: "1" });
  // @ts-expect-error: there is no such flaw.
  await follow(run, graph, { cents: 1 }, { accept: ["anything"] });
  // @ts-expect-error: it is not `any`.
  state.cents satisfies string;
  // @ts-expect-error: nor is this.
  structuredResponse.cents satisfies string;
  return [state.cents, structuredResponse.cents];
}
