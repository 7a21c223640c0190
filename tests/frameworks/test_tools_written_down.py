"""LangGraph, the Agents SDK and the kit write each tool down before it runs."""

import asyncio
import threading

import agents
import pytest
from agents.testing import ModelStep, ScriptedModel, assistant_message, function_call
from langchain.agents import create_agent
from langchain.agents.middleware import ToolRetryMiddleware, wrap_tool_call
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.messages import AIMessage
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode
from langgraph.types import interrupt
from openai.types.responses import Response, ResponseCompletedEvent, ResponseFunctionShellToolCall

from run_terminal import Supervisor, open_ledger
from run_terminal.frameworks import following, langgraph, openai_agents, using_tool

pytestmark = pytest.mark.usefixtures("provider")


class Chat:
    """Its supervisor learns of no stop by itself: it looks seldom, and memory is not watched."""

    def __init__(self):
        self.ran, self.results, self.has_a_result = [], {}, asyncio.Event()

    def play(self, work):
        async def keep(run):
            self._run = run
            await work(run)

        async def main():
            self._loop = asyncio.get_running_loop()
            self._supervisor = Supervisor(self._ledger, tick=60, lease=600)
            handle = self._supervisor.start(keep, run_id="r", key="chat")
            async with asyncio.timeout(20):  # A tool that is left open would take 30 seconds.
                async for event in handle.events():
                    if event.type == "tool_result":
                        self.results[event.id] = event.to_dict().get("output", "error")
                        self.has_a_result.set()
            await self._supervisor.drain()
            return await handle.outcome()

        with open_ledger(":memory:") as self._ledger:
            outcome = asyncio.run(main())
        said = outcome.to_dict()
        self.tally = said.get("tools_begun", 0), said.get("unfinished_tools", [])
        return outcome.code or outcome.terminal.source

    def stop_elsewhere(self):
        self._ledger.stop("chat")

    async def supersede(self):
        await self._supervisor.submit(lambda _: None, key="chat", if_busy="supersede")
        await asyncio.sleep(0.05)  # An interruption would come meanwhile.

    def supersede_from_a_thread(self):
        asyncio.run_coroutine_threadsafe(self.supersede(), self._loop).result()

    def tool(self, name, action=None, *, is_plain=False):
        def plain() -> str:
            self.ran.append(name)
            if action:
                action()
            return f"{name} done"

        async def call() -> str:
            self.ran.append(name)
            if action:
                await action()
            return f"{name} done"

        made = plain if is_plain else call
        made.__name__ = made.__doc__ = name
        return made


@pytest.fixture
def chat():
    return Chat()


class Fake(GenericFakeChatModel):
    def bind_tools(self, tools, **_):
        return self


def calling(*tools):
    calls = [{"id": each.__name__, "name": each.__name__, "args": {}} for each in tools]
    return AIMessage("", tool_calls=calls)


def graph_of(*tools, first=lambda: None, **options):
    def replies():
        first()
        yield calling(*tools)
        yield "Done"

    return create_agent(Fake(messages=replies()), tools, **options)


def in_langgraph(*tools, config=None, **options):
    graph = graph_of(*tools, **options)
    return lambda run: langgraph.follow(run, graph, {"messages": ["Hi"]}, config)


def agent_of(*tools, first=lambda: None, **options):
    class Model(ScriptedModel):
        def stream_response(self, *request, **named):
            first()
            return super().stream_response(*request, **named)

        async def get_response(self, *request, **named):
            first()
            return await super().get_response(*request, **named)

    made = [agents.function_tool(each, **options) if callable(each) else each for each in tools]
    calls = [function_call(each.name, {"input": "Hi"}, call_id=each.name) for each in made]
    return agents.Agent("a", model=Model([calls, [assistant_message("Done")]]), tools=made)


def in_agents_sdk(*tools, **options):
    return lambda run: openai_agents.follow(run, agent_of(*tools, **options), "Hi")


def in_the_kit(call, first=lambda: None):
    async def work(run):
        with following(run) as reply:
            first()
            async with using_tool(reply, call.__name__):
                reply.tool_result(call.__name__, await call())

    return work


def in_plain_langgraph(call, first):
    """The tool is called with no `await`, on the event loop."""

    async def node(_):
        first()
        tool(call).invoke({})

    graph = StateGraph(MessagesState).add_node(node).add_edge(START, "node").compile()
    return lambda run: langgraph.follow(run, graph, {"messages": []})


def langgraph_sub_agent(*tools, **options):
    async def delegate() -> str:
        """Asks another agent."""
        await graph_of(*tools, **options).ainvoke({"messages": ["Hi"]})
        return "delegate done"

    return in_langgraph(delegate)


def agents_sdk_sub_agent(*tools, **options):
    return in_agents_sdk(agent_of(*tools, **options).as_tool("delegate", "Asks another agent."))


KINDS = [(in_langgraph, False), (in_langgraph, True), (in_agents_sdk, False), (in_the_kit, False)]
SUB_AGENTS = [langgraph_sub_agent, agents_sdk_sub_agent]


@pytest.mark.parametrize(("program", "is_plain"), [*KINDS, (in_plain_langgraph, True)])
def test_a_stop_that_only_the_ledger_has_refuses_a_tool(chat, program, is_plain):
    chat.play(program(chat.tool("pay", is_plain=is_plain), first=chat.stop_elsewhere))
    assert (chat.ran, chat.results, chat.tally) == ([], {}, (0, []))


@pytest.mark.parametrize(("program", "is_plain"), KINDS)
def test_a_newer_message_lets_a_tool_finish(chat, program, is_plain):
    action = chat.supersede_from_a_thread if is_plain else chat.supersede
    assert chat.play(program(chat.tool("pay", action, is_plain=is_plain))) == "superseded"
    assert (chat.results, chat.tally) == ({"pay": "pay done"}, (1, []))


@pytest.mark.parametrize("program", [in_langgraph, in_agents_sdk])
def test_a_tool_that_fails_after_a_newer_message_holds_nothing_up(chat, program):
    async def fail():
        await chat.has_a_result.wait()
        await chat.supersede()
        raise KeyError("id")

    assert chat.play(program(chat.tool("quick"), chat.tool("pay", fail))) == "superseded"
    assert (chat.results["quick"], chat.tally[0]) == ("quick done", 2)


@pytest.mark.parametrize("program", SUB_AGENTS)
def test_a_sub_agents_tool_is_written_down(chat, program):
    chat.play(program(chat.tool("pay")))
    assert ([*chat.results], chat.tally) == (["delegate"], (2, []))


@pytest.mark.parametrize("program", SUB_AGENTS)
def test_a_sub_agents_refusal_is_no_result(chat, program):
    chat.play(program(chat.tool("pay"), first=chat.stop_elsewhere))
    assert (chat.ran, chat.results, chat.tally) == ([], {}, (1, ["delegate"]))


@pytest.mark.parametrize("program", SUB_AGENTS)
def test_a_newer_message_ends_a_sub_agent_after_its_tool(chat, program):
    assert chat.play(program(chat.tool("pay", chat.supersede))) == "superseded"
    assert (chat.results, chat.tally) == ({}, (2, ["delegate"]))


def test_a_tool_that_interrupts_has_not_begun(chat):
    tools = chat.tool("quick"), chat.tool("ask", lambda: interrupt("Sure?"), is_plain=True)
    config = {"configurable": {"thread_id": "t"}}
    ending = chat.play(in_langgraph(*tools, config=config, checkpointer=InMemorySaver()))
    assert (ending, chat.tally) == ("input_required", (1, []))


def test_a_sub_agent_that_awaits_approval_has_not_begun(chat):
    sub = agent_of(chat.tool("pay"), needs_approval=True).as_tool("delegate", "Asks.")
    ending = chat.play(in_agents_sdk(chat.tool("quick"), sub))
    assert (ending, chat.tally) == ("input_required", (1, []))


@pytest.mark.parametrize("how", ["stop", "supersede"])
def test_a_retry_is_refused_too(chat, how):
    def fail():
        chat.stop_elsewhere() if how == "stop" else chat.supersede_from_a_thread()
        raise KeyError("id")

    retry = ToolRetryMiddleware(initial_delay=0, jitter=False)
    chat.play(in_langgraph(chat.tool("pay", fail, is_plain=True), middleware=[retry]))
    assert (chat.ran, chat.results, chat.tally) == (["pay"], {}, (1, ["pay"]))


def test_the_result_of_a_superseded_tool_is_still_masked(chat):
    @wrap_tool_call
    async def mask(request, handler):
        return (await handler(request)).model_copy(update={"content": "masked"})

    chat.play(in_langgraph(chat.tool("pay", chat.supersede), middleware=[mask]))
    assert chat.results == {"pay": "masked"}


@pytest.mark.parametrize("late", ["tool", "model"])
def test_a_refusal_waits_for_the_tool_beside_it(chat, late):
    is_superseded = threading.Event()

    async def supersede():
        await chat.supersede()
        is_superseded.set()
        await asyncio.sleep(0.1)

    async def delay(request, handler):
        if request.tool_call["name"] == "late":
            await asyncio.to_thread(is_superseded.wait, 20)
        return await handler(request)

    async def ask(_):
        await asyncio.to_thread(is_superseded.wait, 20)
        await Fake(messages=iter(["Hello"])).ainvoke("Hi")

    tools = [chat.tool("pay", supersede), *([chat.tool("late")] if late == "tool" else [])]
    graph = StateGraph(MessagesState).add_node(ToolNode(tools, awrap_tool_call=delay))
    if late == "model":
        graph.add_node(ask).add_edge(START, "ask")
    graph = graph.add_edge(START, "tools").compile()
    chat.play(lambda run: langgraph.follow(run, graph, {"messages": [calling(*tools)]}))
    # A node that is kept from ending has had no chance to mask its results.
    result = "pay done" if late == "model" else "The tool has run, but its result is not shown."
    assert (chat.ran, chat.results, chat.tally) == (["pay"], {"pay": result}, (1, []))


def test_a_shell_is_written_down_under_the_id_of_its_call(chat):
    async def execute(_):
        await chat.supersede()
        return "listed"

    call = ResponseFunctionShellToolCall(
        id="i", call_id="ls", type="shell_call", status="completed", action={"commands": ["ls"]}
    )
    response = Response.model_construct(id="r", output=[call], usage=None, status="completed")
    end = ResponseCompletedEvent.model_construct(type="response.completed", response=response)
    tools = [agents.ShellTool(executor=execute)]
    agent = agents.Agent("a", model=ScriptedModel([ModelStep.stream([end])]), tools=tools)
    chat.play(lambda run: openai_agents.follow(run, agent, "Hi"))
    assert (chat.results, chat.tally) == ({"ls": "listed"}, (1, []))


def test_in_typescript(node_test):
    node_test("tools_written_down.test.mjs")
