// Compiled, never run: `follow` takes and gives what a streamed `run` does.

import { Agent, Runner } from "@openai/agents";
import type { Run } from "run-terminal";
import { follow } from "run-terminal/frameworks/openai-agents";
import { z } from "zod";

const agent = new Agent({ name: "main", outputType: z.object({ cents: z.number() }) });

export async function work(run: Run): Promise<number | undefined> {
  const result = await follow(run, agent, "Hi", { runner: new Runner(), maxTurns: 2, accept: [] });
  await follow(run, agent, result.state);
  // @ts-expect-error: there is no such option.
  await follow(run, agent, "Hi", { turns: 2 });
  // @ts-expect-error: it is not `any`.
  result.finalOutput?.cents satisfies string | undefined;
  return result.finalOutput?.cents;
}
