from contextlib import asynccontextmanager
from functools import cache

from langchain.agents import create_agent
from langchain.agents.middleware import AgentMiddleware, HumanInTheLoopMiddleware
from langchain.tools import ToolRuntime, tool
from langchain_anthropic import ChatAnthropic
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.postgres.aio import AsyncPostgresSaver

from run_terminal.frameworks.langgraph import follow


@asynccontextmanager
async def prepared(setting):
    if not setting.checkpoints:
        setting.checkpointer = None
        yield
        return
    async with AsyncPostgresSaver.from_conn_string(setting.checkpoints) as setting.checkpointer:
        await setting.checkpointer.setup()
        yield


@cache
def model_at(url, dialect):
    if dialect == "messages":
        return ChatAnthropic(model="m", base_url=url, api_key="none", max_tokens=99)
    return ChatOpenAI(model="m", base_url=f"{url}/v1", api_key="none")


async def answer(run, setting):
    class Hooks(AgentMiddleware):
        async def aafter_model(self, state, runtime):
            await setting.after_message()

        async def awrap_tool_call(self, request, handler):
            await setting.before_tool(request.tool_call["name"])
            return await handler(request)

    def tool_of(name):
        async def act(order: str, runtime: ToolRuntime) -> str:
            return await setting.act(name, runtime.tool_call_id, order)

        return tool(name, description=name)(act)

    asks = {name: True for name, needs_approval in setting.tools.items() if needs_approval}
    field = "model" if setting.dialect == "messages" else "model_name"
    agent = create_agent(
        model_at(setting.url, setting.dialect).model_copy(update={field: setting.model}),
        list(map(tool_of, setting.tools)),
        system_prompt="Be exact.",
        middleware=[*([HumanInTheLoopMiddleware(asks)] if asks else []), Hooks()],
        checkpointer=setting.checkpointer,
    )
    return str((await follow(run, agent, remember=True))["messages"][-1].text)
