import pydantic_ai as pai
from pydantic_ai import capabilities, exceptions
from pydantic_ai.models.anthropic import AnthropicModel
from pydantic_ai.models.fallback import FallbackModel
from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel
from pydantic_ai.providers.anthropic import AnthropicProvider
from pydantic_ai.providers.openai import OpenAIProvider

from run_terminal.frameworks.pydantic_ai import SubAgent, follow

from .official import anthropic_client, openai_client


def model_of(setting):
    if setting.dialect == "messages":
        provider = AnthropicProvider(anthropic_client=anthropic_client(setting))
        return AnthropicModel("m", provider=provider, settings={"max_tokens": 9})
    kind = OpenAIResponsesModel if setting.dialect == "responses" else OpenAIChatModel
    return kind("m", provider=OpenAIProvider(openai_client=openai_client(setting)))


class TellsOfFailures(capabilities.AbstractCapability):
    """By itself the framework ends the run with a tool's error."""

    async def on_tool_execute_error(self, ctx, *, error, **_):
        raise exceptions.ToolFailed(str(error))


def agent_of(setting):
    shape, model, abilities = setting.shape, model_of(setting), [TellsOfFailures()]
    needs_approval = {"refund"} if shape == "approval" else set()
    tools = [pai.Tool(f, requires_approval=f.__name__ in needs_approval) for f in setting.tools]
    if shape == "hosted":
        abilities.append(capabilities.WebSearch())
    elif shape == "retry":
        abilities.append(
            capabilities.RetryOnModelErrors(retry_on=pai.ModelAPIError, initial_delay=0)
        )
    elif shape == "fallback":
        model = FallbackModel(model, model_of(setting))
    output_type = [str, pai.DeferredToolRequests] + [None] * (shape == "tools")
    agent = pai.Agent(model, tools=tools, capabilities=abilities, output_type=output_type)

    if shape == "validator":

        @agent.output_validator
        def insist(text):
            if text != "Hello":
                raise pai.ModelRetry("Say it all.")
            return text

    if shape == "sub-agent":

        @agent.tool_plain
        async def delegate(cents: int) -> str:
            return (
                await pai.Agent(model, tools=tools, capabilities=[SubAgent()]).run("sub")
            ).output

    return agent


async def answer(setting, **options):
    agent, options["message_history"] = agent_of(setting), setting.memory.get("chat")
    if setting.shape == "limited":
        options["usage_limits"] = pai.UsageLimits(request_limit=2)
    if setting.requests:
        approvals = {request["id"]: setting.grants for request in setting.requests}
        options["deferred_tool_results"] = pai.DeferredToolResults(approvals=approvals)
        setting.prompt = None
    with pai.capture_run_messages() as messages:
        try:
            if setting.run:
                options["accept"] = setting.accept
                return str((await follow(setting.run, agent, setting.prompt, **options)).output)
            return str((await agent.run(setting.prompt, **options)).output)
        finally:
            if setting.shape in ("chat", "approval"):
                setting.memory["chat"] = messages
