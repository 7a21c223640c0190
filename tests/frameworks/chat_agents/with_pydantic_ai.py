from functools import cache

import pydantic_ai as pai
from pydantic_ai.capabilities import AbstractCapability
from pydantic_ai.models.anthropic import AnthropicModel
from pydantic_ai.models.openai import OpenAIResponsesModel
from pydantic_ai.providers.anthropic import AnthropicProvider
from pydantic_ai.providers.openai import OpenAIProvider

from run_terminal.frameworks.pydantic_ai import follow


@cache
def provider_at(url, dialect):
    if dialect == "messages":
        return AnthropicProvider(base_url=url, api_key="none")
    return OpenAIProvider(base_url=f"{url}/v1", api_key="none")


async def answer(run, setting):
    class Hooks(AbstractCapability):
        async def after_model_request(self, ctx, *, request_context, response):
            await setting.after_message()
            return response

        async def before_tool_execute(self, ctx, *, call, args, **_):
            await setting.before_tool(call.tool_name)
            return args

    async def act(ctx: pai.RunContext, order: str):
        return await setting.act(ctx.tool_name, ctx.tool_call_id, order)

    kind = AnthropicModel if setting.dialect == "messages" else OpenAIResponsesModel
    agent = pai.Agent(
        kind(setting.model, provider=provider_at(setting.url, setting.dialect)),
        instructions="Be exact.",
        tools=[pai.Tool(act, name=n, requires_approval=asks) for n, asks in setting.tools.items()],
        output_type=[str, pai.DeferredToolRequests],
        capabilities=[Hooks()],
    )
    output = (await follow(run, agent, remember=True)).output
    return output if isinstance(output, str) else None
