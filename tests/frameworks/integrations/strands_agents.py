"""Strands, with the very `follow` that the manual shows."""

import re
from pathlib import Path

from strands import Agent, ModelRetryStrategy, tool
from strands.hooks import AfterModelCallEvent, BeforeToolCallEvent
from strands.middleware import ExecuteToolStage, InvokeModelStage
from strands.models import ModelRouter
from strands.models.anthropic import AnthropicModel
from strands.models.openai import OpenAIModel
from strands.models.openai_responses import OpenAIResponsesModel

PAGES = "".join(page.read_text() for page in Path(__file__).parents[3].glob("docs/*.md"))
SOURCE, TOOLS = re.findall(r"^```python \w*strands\w*\.py\n(.*?)^```", PAGES, re.S | re.M)
EXAMPLE = {}
exec(compile(SOURCE, "follow_strands.py", "exec"), EXAMPLE)
exec(compile(TOOLS, "strands_tools.py", "exec"), EXAMPLE)


class RetryAnything(ModelRetryStrategy):
    def is_retryable(self, exception):
        return True


def ask_until_hello(event: AfterModelCallEvent):
    event.retry = event.stop_response.message["content"] != [{"text": "Hello"}]


def ask_for_approval(event: BeforeToolCallEvent):
    if event.tool_use["name"] == "refund" and not event.interrupt("approval")["approved"]:
        event.cancel_tool = True


def model_of(setting):
    client = {"base_url": f"{setting.url}/v1", "api_key": "none", "max_retries": 0}
    if setting.dialect == "messages":
        client["base_url"] = setting.url
        return AnthropicModel(client_args=client, model_id="m", max_tokens=9)
    kind = OpenAIModel if setting.dialect == "completions" else OpenAIResponsesModel
    return kind(client_args=client, model_id="m")


def agent_of(setting, **options):
    usual = {"model": model_of(setting), "tools": list(map(tool, setting.tools))}
    agent = Agent(**usual | {"callback_handler": None, "retry_strategy": None} | options)
    if setting.run:
        agent.add_middleware(InvokeModelStage, EXAMPLE["guard"])
        agent.add_middleware(ExecuteToolStage, EXAMPLE["write_down"])
    return agent


def delegate_of(setting):
    @tool(context=True)
    async def delegate(cents: int, tool_context) -> str:
        """Asks another agent."""
        state = dict(tool_context.invocation_state)
        return str(await agent_of(setting).invoke_async("sub", invocation_state=state))

    return delegate


def program_of(setting):
    match setting.shape:
        case "approval":
            return setting.memory.setdefault("agent", agent_of(setting, hooks=[ask_for_approval]))
        case "validator":
            return agent_of(setting, hooks=[ask_until_hello])
        case "retry":
            return agent_of(setting, retry_strategy=RetryAnything(max_attempts=2, initial_delay=0))
        case "fallback":
            return agent_of(setting, model=ModelRouter([model_of(setting), model_of(setting)]))
        case "chat":
            return agent_of(setting, messages=setting.memory.setdefault("messages", []))
        case "sub-agent":
            return agent_of(setting, tools=[delegate_of(setting)])
    return agent_of(setting)


async def answer(setting):
    agent = program_of(setting)
    options = {"limits": {"turns": 2}} if setting.shape == "limited" else {}
    if setting.run:
        options["accept"] = setting.accept
        answers = [
            {
                "interruptResponse": {
                    "interruptId": each["id"],
                    "response": {"approved": setting.grants},
                }
            }
            for each in setting.requests
        ]
        result = await EXAMPLE["follow"](setting.run, agent, answers or setting.prompt, **options)
    else:
        result = await agent.invoke_async(setting.prompt, **options)
    return "".join(block.get("text", "") for block in result.message["content"])
