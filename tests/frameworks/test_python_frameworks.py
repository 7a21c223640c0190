"""What each Python `follow` keeps of its framework: options, hooks, results and guardrails."""

import asyncio
import subprocess
import sys
from typing import TypedDict

import agents
import pydantic_ai as pai
import pytest
from langchain.agents import create_agent
from langchain_core.callbacks import BaseCallbackHandler
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from langgraph.types import Command, GraphOutput, interrupt
from openai import AsyncOpenAI, OpenAI
from pydantic_ai.models.test import TestModel as StandIn

from run_terminal import Supervisor
from run_terminal.frameworks import anthropic, langgraph, openai, openai_agents, pydantic_ai

pytestmark = pytest.mark.usefixtures("provider")


def followed(module, *arguments, **options):
    """The outcome, and what `follow` returned."""
    results = []

    async def work(run):
        results.append(await module.follow(run, *arguments, **options))

    return Supervisor(strict=True).run_sync(work), next(iter(results), None)


def asking(prompt):
    return {"messages": [("user", prompt)]}


def test_langgraph_keeps_the_users_callbacks_and_options():
    class Tokens(BaseCallbackHandler):
        def on_llm_new_token(self, token, **_):
            tokens.append(token)

    tokens, graph = [], create_agent(ChatOpenAI(model="m"))
    config = {"callbacks": [Tokens()]}
    outcome, result = followed(langgraph, graph, asking("Hi"), config, version="v2")
    assert (outcome.output, "".join(tokens), type(result)) == ("Hello", "Hello", GraphOutput)
    assert len(config["callbacks"]) == 1


def test_a_model_within_a_langgraph_tool_is_not_emitted():
    async def lookup() -> str:
        """A tool."""
        return (await ChatOpenAI(model="m").ainvoke("length")).text

    graph = create_agent(ChatOpenAI(model="m"), [lookup])
    outcome, result = followed(langgraph, graph, asking("call lookup"))
    assert (outcome.reason, outcome.output) == ("completed", "Hello")
    assert [message.text for message in result["messages"][-2:]] == ["Hello", "Hello"]


def test_an_interrupt_under_a_supervisor_inside_a_node_reaches_the_graph():
    class State(TypedDict):
        answer: str

    async def ask(run):
        return interrupt("May I?")

    async def node(_):
        return {"answer": (await supervisor.run(ask)).output}

    outcomes = []
    supervisor = Supervisor(on_end=outcomes.append)
    builder = StateGraph(State).add_node(node).add_edge(START, "node")
    graph, config = builder.compile(InMemorySaver()), {"configurable": {"thread_id": "t"}}
    paused = asyncio.run(graph.ainvoke({"answer": ""}, config))
    assert paused["__interrupt__"][0].value == "May I?"
    assert asyncio.run(graph.ainvoke(Command(resume="yes"), config)) == {"answer": "yes"}
    endings = [(outcome.reason, outcome.code) for outcome in outcomes]
    assert endings == [("completed", "input_required"), ("completed", None)]


def test_pydantic_ai_keeps_the_users_handler_and_settings(provider):
    async def handler(_, stream):
        events.extend([event async for event in stream])

    events, agent = [], pai.Agent("openai-chat:m")
    options = {"event_stream_handler": handler, "model_settings": {"temperature": 0.25}}
    outcome, result = followed(pydantic_ai, agent, "Hi", **options)
    assert (outcome.output, result.output, type(result)) == ("Hello", "Hello", pai.AgentRunResult)
    assert any(isinstance(event, pai.PartDeltaEvent) for event in events)
    assert provider.requests[0]["temperature"] == 0.25


def test_a_structured_answer_of_pydantic_ai_is_no_empty_reply():
    outcome, result = followed(pydantic_ai, pai.Agent(StandIn()), "Hi", output_type=int)
    assert (outcome.reason, outcome.output, result.output) == ("completed", None, 0)


def test_openai_agents_keeps_the_users_hooks_and_context():
    class Hooks(agents.RunHooks):
        async def on_agent_start(self, wrapper, _):
            wrapper.context.append("agent")

        async def on_tool_end(self, wrapper, *_):
            wrapper.context.append("tool")

    @agents.function_tool
    def quick() -> str:
        return "done"

    calls, agent = [], agents.Agent("a", model="m", tools=[quick])
    outcome, result = followed(openai_agents, agent, "call quick", hooks=Hooks(), context=calls)
    assert (outcome.output, result.final_output, calls) == ("Hello", "Hello", ["agent", "tool"])


@pytest.mark.parametrize("side", ["input", "output"])
def test_a_tripwire_is_a_guardrail(side):
    def trip(*_):
        return agents.GuardrailFunctionOutput(None, tripwire_triggered=True)

    guardrails = {f"{side}_guardrails": [getattr(agents, f"{side}_guardrail")(trip)]}
    outcome, _ = followed(openai_agents, agents.Agent("a", model="m", **guardrails), "Hi")
    assert (outcome.reason, outcome.code, outcome.retryable) == ("failed", "guardrail", False)


@pytest.mark.parametrize(
    ("module", "arguments", "message"),
    [
        (langgraph, [StateGraph(dict), {}], "graph: expected a compiled graph, such as builder"),
        (pydantic_ai, ["Hi"], "agent: expected a pydantic_ai.Agent, got str"),
        (openai_agents, [pai.Agent(), "Hi"], "agent: expected an agents.Agent, got Agent"),
        (anthropic, [None], "stream: expected a stream from AsyncAnthropic"),
    ],
)
def test_a_wrong_argument_says_what_was_expected(module, arguments, message):
    outcome, _ = followed(module, *arguments)
    assert (outcome.code, outcome.retryable) == ("TypeError", False)
    assert message in outcome.error


def test_a_whole_response_and_a_blocking_stream_are_refused():
    request = {"model": "m", "input": "Hi"}
    with OpenAI() as client, client.responses.create(**request, stream=True) as blocking:
        for given in (blocking, AsyncOpenAI().responses.create(**request)):
            outcome, _ = followed(openai, given)
            assert "expected a stream from AsyncOpenAI" in outcome.error
            assert "stream=True" in outcome.error


def test_a_forgotten_run_is_named():
    with pytest.raises(ValueError, match="run: expected"):
        asyncio.run(pydantic_ai.follow(pai.Agent(), "Hi"))


def test_the_package_loads_no_framework_even_where_all_are_installed():
    script = "from run_terminal import Supervisor, project; import sys; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert "run_terminal.supervisor" in loaded
    assert not loaded & {"agents", "anthropic", "langgraph", "openai", "opentelemetry", "pydantic"}
