"""LangChain's agents, and a graph of LangGraph's own for the branches."""

import operator
from typing import Annotated, TypedDict

from langchain.agents import create_agent
from langchain.agents.middleware import (
    HumanInTheLoopMiddleware,
    ModelCallLimitMiddleware,
    ModelFallbackMiddleware,
    ModelRetryMiddleware,
    ToolErrorMiddleware,
    wrap_model_call,
)
from langchain_anthropic import ChatAnthropic
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from langgraph.types import Command, Send

from run_terminal.frameworks import langgraph

WEB_SEARCH = {
    "responses": {"type": "web_search"},
    "messages": {"type": "web_search_20250305", "name": "web_search"},
}


class Answers(TypedDict):
    answers: Annotated[list, operator.add]


def model_of(setting):
    options = {"model": "m", "api_key": "none", "max_retries": 0}
    if setting.dialect == "messages":
        return ChatAnthropic(base_url=setting.url, max_tokens=9, **options)
    is_responses = setting.dialect == "responses"
    return ChatOpenAI(base_url=f"{setting.url}/v1", use_responses_api=is_responses, **options)


@wrap_model_call
async def until_hello(request, handler):
    while (response := await handler(request)).result[-1].text != "Hello":
        request = request.override(messages=[*request.messages, *response.result, "Again"])
    return response


def agent_of(setting):
    async def delegate(cents: int) -> str:
        """A tool."""
        result = await create_agent(model, setting.tools).ainvoke({"messages": ["sub"]})
        return result["messages"][-1].text

    model, tools, saver = model_of(setting), list(setting.tools), None
    middleware = [ToolErrorMiddleware(lambda error, _: repr(error))]
    match setting.shape:
        case "hosted":
            tools.append(WEB_SEARCH[setting.dialect])
        case "limited":
            middleware.append(ModelCallLimitMiddleware(run_limit=2))
        case "approval":
            middleware.append(HumanInTheLoopMiddleware({"refund": True}))
            saver = setting.memory.setdefault("saver", InMemorySaver())
        case "retry":
            middleware.append(ModelRetryMiddleware(initial_delay=0))
        case "fallback":
            middleware.append(ModelFallbackMiddleware(model_of(setting)))
        case "validator":
            middleware.append(until_hello)
        case "chat":
            saver = setting.memory.setdefault("saver", InMemorySaver())
        case "sub-agent":
            tools.append(delegate)
    return create_agent(model, tools, middleware=middleware, checkpointer=saver)


def branches_of(setting):
    async def ask(prompt):
        return {"answers": [(await model.ainvoke(prompt)).text]}

    model, builder = model_of(setting), StateGraph(Answers).add_node(ask)
    builder.add_conditional_edges(START, lambda _: [Send("ask", "left"), Send("ask", "right")])
    return builder.compile()


def input_of(setting):
    answers = {}
    for request in setting.requests:
        batch = answers.setdefault(request["interrupt_id"], {"decisions": []})
        batch["decisions"].append({"type": "approve" if setting.grants else "reject"})
    return Command(resume=answers) if answers else {"messages": [setting.prompt]}


async def answer(setting):
    async def invoke(graph, input, config):
        if setting.run:
            return await langgraph.follow(setting.run, graph, input, config, accept=setting.accept)
        return await graph.ainvoke(input, config)

    if "branches" in setting.shape:
        config = {"max_concurrency": 1} if "queued" in setting.shape else {}
        return "".join((await invoke(branches_of(setting), {"answers": []}, config))["answers"])
    config = {"configurable": {"thread_id": "t"}}
    result = await invoke(agent_of(setting), input_of(setting), config)
    return result["messages"][-1].text
