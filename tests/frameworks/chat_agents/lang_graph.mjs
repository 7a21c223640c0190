import { ChatAnthropic } from "@langchain/anthropic";
import { PostgresSaver } from "@langchain/langgraph-checkpoint-postgres";
import { ChatOpenAI } from "@langchain/openai";
import { createAgent, createMiddleware, humanInTheLoopMiddleware, tool } from "langchain";
import { follow } from "run-terminal/frameworks/langgraph";
import { z } from "zod";

const schema = z.object({ order: z.string() });
let checkpointer;

export async function prepare({ checkpoints }) {
  if (!checkpoints) return;
  checkpointer = PostgresSaver.fromConnString(checkpoints);
  await checkpointer.setup();
  return () => checkpointer.end();
}

function modelOf({ url, dialect, model }) {
  // LangChain retries an aborted request too, and its timers would keep a drained worker alive.
  const settings = { model, apiKey: "none", maxRetries: 0 };
  if (dialect === "messages") return new ChatAnthropic({ ...settings, anthropicApiUrl: url });
  return new ChatOpenAI({ ...settings, configuration: { baseURL: `${url}/v1` } });
}

export async function answer(run, setting) {
  const toolOf = (name) =>
    tool(({ order }, { toolCall, signal }) => setting.act(name, toolCall.id, order, signal), {
      name,
      schema,
    });
  const hooks = createMiddleware({
    name: "hooks",
    afterModel: setting.afterMessage,
    async wrapToolCall(request, handler) {
      await setting.beforeTool(request.toolCall.name);
      return handler(request);
    },
  });
  const asks = setting.approves ? [humanInTheLoopMiddleware({ interruptOn: setting.tools })] : [];
  const agent = createAgent({
    model: modelOf(setting),
    tools: Object.keys(setting.tools).map(toolOf),
    systemPrompt: "Be exact.",
    middleware: [...asks, hooks],
    checkpointer,
  });
  return (await follow(run, agent, { remember: true })).messages.at(-1).text;
}
