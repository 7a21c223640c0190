"""What LangGraph's `follow` gives the model under `remember=True`, and which tools it runs."""

import asyncio
import itertools
import operator
from typing import Annotated, TypedDict

import pytest
from langchain.agents import create_agent, middleware
from langchain.agents.structured_output import ToolStrategy
from langchain.chat_models import init_chat_model
from langchain_core.callbacks import AsyncCallbackHandler
from langchain_core.language_models import GenericFakeChatModel
from langchain_core.messages import RemoveMessage
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.postgres.aio import AsyncPostgresSaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from langgraph.types import Command, interrupt

from run_terminal import Supervisor, open_ledger
from run_terminal.contract.project import MAY_HAVE_RUN
from run_terminal.frameworks.chat import NOT_APPROVED
from run_terminal.frameworks.langgraph import follow
from tests.frameworks.strict_provider import chat_in, serve_strictly
from tools import postgres

pytestmark = pytest.mark.timeout(120)

provider = pytest.fixture(serve_strictly)
MODEL = "openai:m"


class State(MessagesState):
    visits: Annotated[int, operator.add]


class Chat:
    def __init__(self, ledger, provider):
        self.ledger, self.provider, self.ran, self.arguments = ledger, provider, [], ()
        self.has_begun, self.may_end = asyncio.Event(), asyncio.Event()
        self.start_worker()

        def look():
            """Looks."""
            self.ran.append("look")
            return "seen"

        async def slow():
            """Waits."""
            self.ran.append("slow")
            self.has_begun.set()
            await self.may_end.wait()
            return "waited"

        def refund():
            """Pays."""
            self.ran.append("refund")
            return "paid"

        def sign():
            """Asks."""
            self.ran.append(f"sign {interrupt('Who?')}")
            return "signed"

        def countersign():
            """Asks twice."""
            self.ran.append(f"countersign {interrupt('Who?')} {interrupt('Who else?')}")
            return "signed"

        async def helper():
            """Delegates."""
            inner = create_agent(MODEL, [look, refund], middleware=[approving("refund")])
            return (await inner.ainvoke({"messages": "do look refund"}))["messages"][-1].text

        async def deputy():
            """Delegates to a plain graph."""
            await self.plain(None).ainvoke({"messages": [("user", "do look sign")]})
            return "delegated"

        def broken():
            """Raises."""
            self.ran.append("broken")
            raise ValueError("out of order")

        acts = look, slow, refund, sign, countersign, helper, deputy, broken
        self.tools = [tool(each) for each in acts]

    def start_worker(self):
        self.supervisor = Supervisor(self.ledger)
        self.supervisor.register("reply", self.reply)

    async def reply(self, run):
        self.result = await follow(run, self.graph, *self.arguments, remember=True)

    def agent(self, saver, *more, model=MODEL):
        return create_agent(model, self.tools, middleware=more, checkpointer=saver)

    def plain(self, saver, tools=None):
        model = init_chat_model(MODEL).bind_tools(self.tools)

        async def ask(state):
            return {"messages": [await model.ainvoke(state["messages"])]}

        builder = StateGraph(State).add_node("visit", lambda _: {"visits": 1}).add_node(ask)
        builder.add_node("tools", tools or ToolNode(self.tools))
        builder.add_conditional_edges("ask", tools_condition)
        builder.add_edge(START, "visit").add_edge("visit", "ask").add_edge("tools", "ask")
        return builder.compile(saver)

    async def submit(self, input, **options):
        return await self.supervisor.submit("reply", **{"key": "chat", "input": input} | options)

    async def say(self, input, **options):
        return await (await self.submit(input, **options)).outcome()

    async def answer(self, paused, *answers):
        assert paused.code == "input_required", paused.error
        ids = [each["id"] for each in paused.requests]
        return await self.submit(dict(zip(ids, answers, strict=True)), resumes=paused.run_id)

    def told(self, kind):
        return [each.text for each in chat_in(self.provider.requests[-1]) if each.kind == kind]


@pytest.fixture
def play(tmp_path, provider):
    async def playing(scene):
        with open_ledger(tmp_path / "runs.db") as ledger:
            chat = Chat(ledger, provider)
            try:
                await scene(chat)
            finally:
                chat.may_end.set()
                await chat.supervisor.drain()
        assert provider.refusals == []

    return lambda scene: asyncio.run(playing(scene))


def approving(*names, **options):
    return middleware.HumanInTheLoopMiddleware(dict.fromkeys(names, True), **options)


def around(graph, saver):
    builder = StateGraph(MessagesState).add_node("inner", graph)
    return builder.add_edge(START, "inner").compile(saver)


async def completed(handle):
    outcome = await handle.outcome()
    assert (outcome.reason, outcome.code) == ("completed", None), outcome.error


@middleware.before_agent
def forgetful(state, runtime):
    return {"messages": [RemoveMessage(each.id) for each in state["messages"][:-1]]}


def summing_up(keep):
    model = GenericFakeChatModel(messages=itertools.repeat("A summary"))
    return middleware.SummarizationMiddleware(
        model, trigger=("messages", keep + 1), keep=("messages", keep)
    )


def without_ids(requests):
    ids = {}
    return [
        [(kind, text, id and ids.setdefault(id, len(ids))) for kind, text, id in chat_in(each)]
        for each in requests
    ]


GRAPHS = {
    "agent": lambda chat, saver: chat.agent(saver),
    "thinking": lambda chat, saver: chat.agent(
        saver, model=init_chat_model("anthropic:m", streaming=True)
    ),
    "plain": Chat.plain,
    "subgraph": lambda chat, saver: around(chat.agent(None), saver),
    "trimmed": lambda chat, saver: chat.agent(saver, forgetful),
    "summed": lambda chat, saver: chat.agent(saver, summing_up(4)),
    "masked": lambda chat, saver: chat.agent(saver, middleware.PIIMiddleware("email")),
    "retried": lambda chat, saver: chat.agent(saver, middleware.ToolRetryMiddleware()),
}


@pytest.mark.parametrize("saver", [InMemorySaver, lambda: None], ids=["saved", "unsaved"])
@pytest.mark.parametrize("kind", GRAPHS)
def test_the_provider_is_asked_as_the_framework_would_ask(kind, saver, play, provider):
    inputs = ["I am a@example.com", "do look refund", "Thanks", "do look"]

    async def scene(chat):
        own = GRAPHS[kind](chat, InMemorySaver())
        for input in inputs:
            await own.ainvoke({"messages": [("user", input)]}, {"configurable": {"thread_id": "t"}})
        count, chat.graph = len(provider.requests), GRAPHS[kind](chat, saver())
        for input in inputs:
            await completed(await chat.submit(input))
        assert without_ids(provider.requests[count:]) == without_ids(provider.requests[:count])
        *_, last = await chat.supervisor.history("chat")
        assert "Thanks" not in str(last.remembered)
        assert "refund" not in str(last.remembered)

    play(scene)


def test_quick_messages_stand_once_and_keys_stay_apart(play):
    async def scene(chat):
        chat.graph = chat.agent(InMemorySaver())
        await chat.say("Other", key="other")
        await completed([await chat.submit(each) for each in "ABC"][-1])
        assert chat.told("user") == ["A", "B", "C"]

    play(scene)


def test_a_thread_from_before_is_refused_and_left_whole(play):
    async def scene(chat):
        chat.graph, thread = chat.agent(InMemorySaver()), {"configurable": {"thread_id": "chat"}}
        before = await chat.graph.ainvoke({"messages": "Earlier"}, thread)
        for input in "AB":
            assert "delete the thread" in str((await chat.say(input)).error)
        assert (await chat.graph.aget_state(thread)).values == before
        await chat.graph.checkpointer.adelete_thread("chat")
        await completed(await chat.submit("C"))
        assert chat.told("user") == ["A", "B", "C"]

    play(scene)


@pytest.mark.parametrize("last", ["do look", "do sign"])
@pytest.mark.parametrize("kind", ["agent", "plain", "subgraph", "all summed up"])
def test_what_was_erased_does_not_come_back_from_the_thread(kind, last, play, provider):
    async def scene(chat):
        build = GRAPHS.get(kind, lambda chat, saver: chat.agent(saver, summing_up(2)))
        chat.graph = build(chat, InMemorySaver())
        await chat.say(f"Secret: {last}")
        chat.ledger.erase(key="chat")
        await completed(await chat.submit("Hi"))
        assert [each.text for each in chat_in(provider.requests[-1])] == ["Hi"]

    play(scene)


def test_an_agent_goes_on_after_a_failure_and_an_edit(play):
    async def scene(chat):
        answer = ToolStrategy({"title": "Answer", "type": "object", "properties": {}})
        chat.graph = create_agent(
            MODEL,
            chat.tools,
            system_prompt="Be brief",
            response_format=answer,
            checkpointer=InMemorySaver(),
        )
        assert (await chat.say("do broken")).reason == "failed"
        typo = await chat.submit("Typo: do Answer")
        await completed(typo)
        await completed(await chat.submit("do Answer", replaces=typo.run_id))
        await completed(await chat.submit("Again, do Answer"))
        assert chat.told("user") == ["do broken", "do Answer", "Again, do Answer"]
        assert (chat.told("system"), chat.ran) == (["Be brief"], ["broken"])
        assert ["out of order" in each for each in chat.told("result")] == [True, False]
        assert chat.result["structured_response"] == {}

    play(scene)


def test_a_file_reaches_the_model_in_later_turns(play):
    async def scene(chat):
        chat.graph, url = chat.agent(None), "data:image/png;base64,AAAA"
        await chat.say([{"type": "file", "url": url, "media_type": "image/png"}, text("See")])
        await chat.say("Again")
        assert [url in each for each in chat.told("file")] == [True]

    def text(words):
        return {"type": "text", "text": words}

    play(scene)


@pytest.mark.parametrize("is_inner", [False, True])
@pytest.mark.parametrize("mode", ["batched", "per_call"])
def test_approvals_are_acted_on_once(mode, is_inner, play):
    async def scene(chat):
        asking, saver = approving("refund", "slow", interrupt_mode=mode), InMemorySaver()
        chat.graph = (
            around(chat.agent(None, asking), saver) if is_inner else chat.agent(saver, asking)
        )
        paused = await chat.say("do look refund slow")
        answers = [each["tool"] == "refund" for each in paused.requests]
        await completed(await chat.answer(paused, *answers))
        await chat.say("do refund")
        await chat.say("Never mind")
        assert sorted(chat.ran) == ["look", "refund"]
        *results, last = chat.told("result")
        assert (len(results), last) == (3, NOT_APPROVED)
        assert {"seen", "paid"} < set(results)

    play(scene)


@pytest.mark.parametrize("kind", ["agent", "plain", "subgraph", "retried"])
def test_a_tool_that_asks_does_not_make_its_sibling_run_again(kind, play):
    async def scene(chat):
        chat.graph = GRAPHS[kind](chat, InMemorySaver())
        await completed(await chat.answer(await chat.say("do look sign"), "Ada"))
        assert (chat.ran, chat.told("result")) == (["look", "sign Ada"], ["seen", "signed"])
        assert chat.result.get("visits", 1) == 1

    play(scene)


class Latecomer(AsyncCallbackHandler):
    """Keeps one call of a ToolNode from its tool until another has made the node pause."""

    run_inline = True

    def __init__(self, chat):
        chat.graph = chat.plain(InMemorySaver(), ToolNode(chat.tools, awrap_tool_call=self.call))
        chat.arguments = None, {"callbacks": [self]}

    def hold(self, position):
        self.position, self.has_paused = position, asyncio.Event()

    async def call(self, request, execute):
        calls = request.state["messages"][-1].tool_calls
        if len(calls) > 1 and request.tool_call["id"] == calls[self.position]["id"]:
            await self.has_paused.wait()
        return await execute(request)

    async def on_chain_error(self, *_, **__):
        self.has_paused.set()


@pytest.mark.parametrize("late", [0, 1])
def test_two_pauses_in_a_node_are_refused_however_late_one_comes(late, play):
    async def scene(chat):
        Latecomer(chat).hold(late)
        outcome = await chat.say("do sign sign")
        assert (outcome.reason, chat.ran) == ("failed", [])
        assert "Send(" in outcome.error

    play(scene)


@pytest.mark.parametrize("late", [0, 1], ids=["the finished call", "the asking call"])
def test_a_late_call_loses_neither_its_result_nor_its_answers(late, play):
    async def scene(chat):
        (latecomer := Latecomer(chat)).hold(0)
        outcome = await chat.say("do look countersign")
        for name, position in ("Ada", late), ("Bob", 1):
            latecomer.hold(position)
            outcome = await (await chat.answer(outcome, name)).outcome()
        assert chat.ran == ["look", "countersign Ada Bob"]
        assert (outcome.reason, chat.told("result")) == ("completed", ["seen", "signed"])

    play(scene)


def test_a_stop_reaches_a_late_call(play):
    async def scene(chat):
        async def slow():
            """Waits."""
            try:
                chat.has_begun.set()
                await chat.may_end.wait()
            finally:
                has_ended.set()

        has_ended, chat.tools[1] = asyncio.Event(), tool(slow)
        Latecomer(chat).hold(1)
        handle = await chat.submit("do sign slow")
        await chat.has_begun.wait()
        await handle.stop()
        await has_ended.wait()
        assert (await handle.outcome()).reason == "cancelled"

    play(scene)


def calling_in_order(chat, orders):
    """A graph whose own node takes up the calls in the next of `orders` each time that it runs."""

    async def tools(state):
        calls, named = state["messages"][-1].tool_calls, {each.name: each for each in chat.tools}
        ordered = [calls[at] for at in orders.pop(0)]
        return {"messages": [await named[call["name"]].ainvoke(call) for call in ordered]}

    return chat.plain(InMemorySaver(), tools)


def test_an_answer_reaches_no_call_but_the_one_that_asked(play):
    async def scene(chat):
        chat.graph = calling_in_order(chat, [(0, 1), (1, 0)])
        outcome = await (await chat.answer(await chat.say("do sign sign"), "Ada")).outcome()
        assert (outcome.reason, chat.ran) == ("failed", [])
        assert "Send(" in outcome.error

    play(scene)


def test_a_call_may_follow_the_one_that_was_answered(play):
    async def scene(chat):
        chat.graph = calling_in_order(chat, [(0, 1), (0, 1)])
        await completed(await chat.answer(await chat.say("do sign look"), "Ada"))
        assert chat.ran == ["sign Ada", "look"]

    play(scene)


def test_a_call_whose_retry_asks_may_have_taken_effect(play):
    async def scene(chat):
        def sign():
            """Fails once, and then asks."""
            chat.ran.append(interrupt("Who?") if chat.ran else "failed")
            if chat.ran == ["failed"]:
                raise ValueError("out of order")
            return "signed"

        chat.tools, retry = [tool(sign)], middleware.ToolRetryMiddleware(initial_delay=0)
        chat.graph = chat.agent(InMemorySaver(), retry)
        await completed(await chat.answer(await chat.say("do sign"), "Ada"))
        assert (chat.ran, chat.told("result")) == (["failed"], [MAY_HAVE_RUN])

    play(scene)


def test_the_model_is_told_why_a_call_was_denied(play):
    async def scene(chat):
        chat.graph = chat.agent(InMemorySaver(), approving("refund"))
        paused = await chat.say("do refund")
        id = paused.requests[0]["id"]
        await completed(
            await chat.submit({id: False, "reasons": {id: "Too dear"}}, resumes=paused.run_id)
        )
        assert chat.ran == []
        assert "Too dear" in chat.told("result")[0]

    play(scene)


def test_a_sub_agent_asks_through_its_tool(play):
    async def scene(chat):
        chat.graph = chat.agent(InMemorySaver())
        await completed(await chat.answer(await chat.say("do helper"), True))
        await chat.say("Thanks")
        assert (sorted(chat.ran), chat.told("result")) == (["look", "refund"], ["Done."])

    play(scene)


def test_a_resumed_sub_agent_that_would_repeat_a_call_is_refused(play):
    async def scene(chat):
        chat.graph = chat.agent(InMemorySaver())
        outcome = await (await chat.answer(await chat.say("do deputy"), "Ada")).outcome()
        assert chat.ran.count("look") == 1
        assert "Send(" in str(outcome.error)
        await completed(await chat.submit("Hi"))

    play(scene)


def test_an_approved_tool_that_a_newer_message_cuts_off_is_told_of(play):
    async def scene(chat):
        chat.graph = chat.agent(InMemorySaver(), approving("slow"))
        await chat.answer(await chat.say("do slow"), True)
        await chat.has_begun.wait()
        thanks = await chat.submit("Thanks")
        chat.may_end.set()
        await completed(thanks)
        assert (chat.ran, chat.told("result")) == (["slow"], ["waited"])

    play(scene)


@pytest.fixture
def postgres_url():
    if not (binaries := postgres.find_binaries()):
        pytest.skip(postgres.HOW_TO_GET)
    with postgres.Server(binaries) as server:
        yield server.url


def test_a_turn_that_changes_workers_keeps_its_place_and_its_state(play, postgres_url):
    async def scene(chat):
        async with AsyncPostgresSaver.from_conn_string(postgres_url) as saver:
            await saver.setup()
            chat.graph = chat.plain(saver)
            await completed(await chat.answer(await chat.say("do sign"), "Ada"))
            first = await chat.submit("do slow")
            await chat.has_begun.wait()
            second = await chat.submit("New address", if_busy="queue")
            await chat.supervisor.drain(wait=0)
            chat.start_worker()
            await completed(first)
            await completed(second)
        assert chat.told("user") == ["do sign", "do slow", "New address"]
        assert (chat.ran, chat.told("result")) == (["sign Ada", "slow"], ["signed", MAY_HAVE_RUN])
        assert chat.result["visits"] == 3

    play(scene)


class Sums(TypedDict):
    total: int


def one_node(state, node):
    return StateGraph(state).add_node("only", node).add_edge(START, "only").compile()


REFUSED = {
    "no messages": (lambda _: one_node(Sums, lambda _: {}), (), "Hi", "add_messages"),
    "approvals": (lambda chat: chat.agent(None, approving("look")), (), "do look", "checkpointer="),
    "a pause": (lambda chat: chat.agent(None), (), "do sign", "checkpointer="),
    "two pauses": (lambda chat: chat.plain(InMemorySaver()), (), "do sign sign", "Send("),
    "messages": (lambda chat: chat.agent(None), ({"messages": "Hi"},), "Hi", "input: expected"),
    "a command": (lambda chat: chat.agent(None), (Command(resume=1),), "Hi", "input: expected"),
    "a thread": (
        lambda chat: chat.agent(InMemorySaver()),
        (None, {"configurable": {"thread_id": "shared"}}),
        "Hi",
        "thread_id: expected",
    ),
    "a subgraph's own chat": (
        lambda chat: around(chat.agent(True), InMemorySaver()),
        (),
        "Hi",
        "checkpointer=True",
    ),
    "a stray tool": (
        lambda chat: one_node(MessagesState, lambda _: {"messages": chat.tools[0].invoke({})}),
        (),
        "Hi",
        "tool.invoke(tool_call)",
    ),
}


@pytest.mark.parametrize("kind", REFUSED)
def test_a_set_up_that_would_break_a_promise_is_refused(kind, play):
    async def scene(chat):
        build, chat.arguments, input, advice = REFUSED[kind]
        chat.graph = build(chat)
        outcome = await chat.say(input)
        assert (outcome.reason, chat.ran) == ("failed", [])
        assert advice in outcome.error

    play(scene)


def test_a_resume_says_so_if_the_checkpointer_has_lost_the_pause(play):
    async def scene(chat):
        chat.graph = chat.agent(InMemorySaver(), approving("refund"))
        paused = await chat.say("do refund")
        chat.graph = chat.agent(InMemorySaver(), approving("refund"))
        assert "all workers share" in (await (await chat.answer(paused, True)).outcome()).error
        await completed(await chat.submit("Hi"))

    play(scene)


def test_the_same_in_typescript(node_test, provider, postgres_url, monkeypatch):
    monkeypatch.setenv("CHECKPOINTS_URL", postgres_url)
    node_test("langgraph_chats.test.mjs")
    assert provider.refusals == []
