from functools import cache

import agents
from agents.tool_context import ToolContext
from openai import AsyncOpenAI

from run_terminal.frameworks.openai_agents import follow


@cache
def client_at(url):
    return AsyncOpenAI(base_url=f"{url}/v1", api_key="none")


async def answer(run, setting):
    class Hooks(agents.AgentHooks):
        async def on_llm_end(self, context, agent, response):
            await setting.after_message()

        async def on_tool_start(self, context, agent, tool):
            await setting.before_tool(tool.name)

    async def act(context: ToolContext, order: str) -> str:
        return await setting.act(context.tool_name, context.tool_call_id, order)

    is_chat = setting.dialect == "completions"
    kind = agents.OpenAIChatCompletionsModel if is_chat else agents.OpenAIResponsesModel
    agent = agents.Agent(
        "clerk",
        instructions="Be exact.",
        model=kind(setting.model, client_at(setting.url)),
        tools=[
            agents.function_tool(act, name_override=name, needs_approval=asks)
            for name, asks in setting.tools.items()
        ],
        hooks=Hooks(),
    )
    return (await follow(run, agent, remember=True)).final_output
