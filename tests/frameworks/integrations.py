"""Each Python integration as a user would write it. Each gives the text of its own result."""

import agents
import pydantic_ai as pai
from anthropic import AsyncAnthropic
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain_anthropic import ChatAnthropic
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from openai import AsyncOpenAI
from pydantic_ai.models.anthropic import AnthropicModel
from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel
from pydantic_ai.providers.anthropic import AnthropicProvider
from pydantic_ai.providers.openai import OpenAIProvider

from run_terminal.frameworks import anthropic, langgraph, openai, openai_agents, pydantic_ai

STEPS = 3


def openai_client(url):
    return AsyncOpenAI(base_url=f"{url}/v1", api_key="none", max_retries=0)


def anthropic_client(url):
    return AsyncAnthropic(base_url=url, api_key="none", max_retries=0)


async def with_langgraph(run, url, dialect, prompt, tools):
    settings = {"model": "m", "api_key": "none", "max_retries": 0}
    if dialect == "messages":
        model = ChatAnthropic(base_url=url, **settings)
    else:
        model = ChatOpenAI(
            base_url=f"{url}/v1", use_responses_api=dialect == "responses", **settings
        )
    approval = HumanInTheLoopMiddleware({"pay": True})
    graph = create_agent(model, tools, middleware=[approval], checkpointer=InMemorySaver())
    config = {"configurable": {"thread_id": "t"}, "recursion_limit": 3 * STEPS}
    result = await langgraph.follow(run, graph, {"messages": [("user", prompt)]}, config)
    return result["messages"][-1].text


async def with_pydantic_ai(run, url, dialect, prompt, tools):
    if dialect == "messages":
        model = AnthropicModel(
            "m", provider=AnthropicProvider(anthropic_client=anthropic_client(url))
        )
    else:
        kind = OpenAIResponsesModel if dialect == "responses" else OpenAIChatModel
        model = kind("m", provider=OpenAIProvider(openai_client=openai_client(url)))
    agent = pai.Agent(
        model,
        tools=[pai.Tool(tool, requires_approval=tool.__name__ == "pay") for tool in tools],
        output_type=[str, pai.DeferredToolRequests],
    )
    limits = pai.UsageLimits(request_limit=STEPS)
    return str((await pydantic_ai.follow(run, agent, prompt, usage_limits=limits)).output)


async def with_openai_agents(run, url, dialect, prompt, tools):
    is_chat = dialect == "completions"
    kind = agents.OpenAIChatCompletionsModel if is_chat else agents.OpenAIResponsesModel
    agent = agents.Agent(
        name="a",
        model=kind("m", openai_client(url)),
        tools=[agents.function_tool(tool, needs_approval=tool.__name__ == "pay") for tool in tools],
    )
    return (await openai_agents.follow(run, agent, prompt, max_turns=STEPS)).final_output


def request(url, dialect, prompt):
    messages = [{"role": "user", "content": prompt}]
    if dialect == "messages":
        return anthropic, anthropic_client(url).messages, {"messages": messages, "max_tokens": 9}
    if dialect == "responses":
        return openai, openai_client(url).responses, {"input": prompt}
    return openai, openai_client(url).chat.completions, {"messages": messages}


async def with_create(run, url, dialect, prompt, _):
    module, api, body = request(url, dialect, prompt)
    return await module.follow(run, api.create(model="m", stream=True, **body))


async def with_stream(run, url, dialect, prompt, _):
    module, api, body = request(url, dialect, prompt)
    result = await module.follow(run, api.stream(model="m", **body))
    if dialect == "messages":
        return "".join(block.text for block in result.content if block.type == "text")
    return result.output_text if dialect == "responses" else result.choices[0].message.content


INTEGRATIONS = {
    "langgraph": with_langgraph,
    "pydantic-ai": with_pydantic_ai,
    "openai-agents": with_openai_agents,
    "create": with_create,
    "stream": with_stream,
}
