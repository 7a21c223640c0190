"""What LangGraph and LangChain can do that the table of situations has no shape for."""

import asyncio
import json
import operator
from contextlib import contextmanager, suppress
from types import SimpleNamespace
from typing import Annotated, TypedDict

import pytest
from langchain.agents import create_agent
from langchain.agents import middleware as mw
from langchain_core.caches import InMemoryCache
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.language_models import fake_chat_models as fakes
from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.output_parsers import JsonOutputParser
from langchain_core.runnables import RunnableConfig, RunnableParallel
from langchain_google_genai import ChatGoogleGenerativeAI
from langchain_ollama import ChatOllama
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.func import entrypoint, task
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, create_react_agent
from langgraph.types import Command, RetryPolicy, Send, interrupt

from run_terminal import RunFailedError, Supervisor
from run_terminal.frameworks import langgraph
from run_terminal.testing import ManualClock
from tests.frameworks.failing_provider import answering
from tests.frameworks.stage import in_words

pytestmark = pytest.mark.usefixtures("provider")

STOP, TOOLS, LENGTH = ({"finish": reason} for reason in ("stop", "tool_calls", "length"))
HELLO, CUT, TRUNCATED = [{"text": "Hello"}, STOP], [{"text": "Hel"}], [{"text": "Hel"}, LENGTH]
REFUND, HALF = ({"call": ["refund", text]} for text in ('{"cents": 12500}', '{"cents": 12'))
SAID_AGAIN = ["1 text Hel", "1 retract", "2 text Hello"]
HI, THREAD = {"messages": ["Hi"]}, {"configurable": {"thread_id": "t"}}


def model(**options):
    return ChatOpenAI(**{"model": "m", "max_retries": 0, "stream_usage": True} | options)


def followed(graph, input=HI, config=None, **options):
    """The outcome's fields, its events in words, and what `follow` returned."""
    results = [None]

    async def work(run):
        results.append(await langgraph.follow(run, graph, input, config, **options))

    async def main():
        events = [each async for each in Supervisor().start(work).events()]
        outcome, words = events[-1].outcome, in_words([each.to_dict() for each in events])
        return SimpleNamespace(
            ending=outcome.code or outcome.reason,
            output=outcome.output,
            usage=outcome.usage,
            error=outcome.error,
            events=words,
            parts=[each.value for each in events if each.type == "part"],
            requests=outcome.requests,
            result=results[-1],
        )

    return asyncio.run(main())


def in_a_row(*nodes, **options):
    builder, last = StateGraph(MessagesState), START
    for number, node in enumerate(nodes):
        builder.add_node(name := f"node{number}", node, **options).add_edge(last, name)
        last = name
    return builder.compile()


def asking(chat, prompt="Hi"):
    async def node(_):
        return {"messages": [await chat.ainvoke(prompt)]}

    return node


def catching(chat, prompt="Hi"):
    async def node(_):
        with suppress(RunFailedError):
            await chat.ainvoke(prompt)

    return node


@pytest.fixture
def refunds():
    return []


@pytest.fixture
def refund(refunds):
    def refund(cents: int) -> str:
        """A tool."""
        refunds.append(cents)
        return "Refunded to ann@example.com"

    return refund


# Calls that are not whole


def test_half_the_arguments_do_not_run_though_the_reason_is_tool_calls(provider, refund, refunds):
    provider.scripts = {"Hi": [[HALF, TOOLS], HELLO]}
    got = followed(create_agent(model(), [refund]))
    assert (got.ending, got.events, refunds) == ("provider_error", [], [])
    assert got.usage.output_tokens == 5


@pytest.mark.parametrize(
    ("finish", "ending"), [(TOOLS, "empty_reply"), (LENGTH, "length_truncated")]
)
def test_half_the_arguments_in_a_whole_response(provider, refund, refunds, finish, ending):
    provider.scripts = {"Hi": [[HALF, finish], HELLO]}
    got = followed(create_agent(model(disable_streaming=True), [refund]))
    assert (got.ending, got.result, refunds) == (ending, None, [])


def test_a_cut_off_reply_is_not_saved_so_resuming_asks_again(provider):
    provider.scripts = {"Hi": [CUT, HELLO]}
    agent = create_agent(model(), checkpointer=InMemorySaver())
    assert followed(agent, HI, THREAD).ending == "provider_error"
    got = followed(agent, None, THREAD)
    assert (got.output, [each.text for each in got.result["messages"]]) == (
        "Hello",
        ["Hi", "Hello"],
    )


def test_a_cut_off_reply_is_not_cached(provider, refund, refunds):
    provider.scripts = {"Hi": [[HALF], HELLO]}
    agent = create_agent(model(cache=InMemoryCache()), [refund])
    assert [followed(agent).ending for _ in range(2)] == ["provider_error", "completed"]
    assert refunds == []


def test_the_users_handler_hears_that_a_broken_call_has_ended(provider):
    class Errors(BaseCallbackHandler):
        def on_llm_error(self, error, **_):
            codes.append(error.code)

    provider.scripts, codes = {"Hi": [CUT]}, []
    followed(create_agent(model()), HI, {"callbacks": [Errors()]})
    assert codes == ["provider_error"]


@pytest.mark.parametrize("is_responses", [False, True])
def test_a_refusal(provider, is_responses):
    provider.scripts = {"Hi": [[{"refusal": "No."}]]}
    assert followed(create_agent(model(use_responses_api=is_responses))).ending == "refused"


# Saved chats


def test_a_chat_goes_on_after_a_take_over_during_a_tool(provider, refund):
    async def slow() -> str:
        """A tool."""
        await asyncio.Event().wait()

    class Saver(InMemorySaver):
        async def aput_writes(self, config, writes, *rest):
            await super().aput_writes(config, writes, *rest)
            if "Refunded" in str(writes):
                refunded.set()

    def saying(prompt):
        async def work(run):
            await langgraph.follow(run, agent, {"messages": prompt}, THREAD)

        return work

    async def main():
        supervisor = Supervisor()
        first = supervisor.start(saying("Hi"), key="chat")
        await refunded.wait()
        second = supervisor.start(saying("Go on"), key="chat", if_busy="take_over")
        return await first.outcome(), await second.outcome()

    provider.scripts = {"Hi": [[REFUND, {"call": ["slow", "{}"]}, TOOLS]], "Go on": [HELLO]}
    agent, refunded = create_agent(model(), [refund, slow], checkpointer=Saver()), asyncio.Event()
    first, second = asyncio.run(main())
    assert (first.reason, second.reason, second.output) == ("cancelled", "completed", "Hello")
    real, made_up, prompt = (each["content"] for each in provider.requests[-1]["messages"][2:])
    assert (real, prompt) == ("Refunded to ann@example.com", "Go on")
    assert "ended before this tool gave a result" in made_up


def test_resuming_an_approval_runs_the_tool(provider, refund, refunds):
    provider.scripts = {"Hi": [[REFUND, TOOLS], HELLO]}
    approval = mw.HumanInTheLoopMiddleware({"refund": True})
    agent = create_agent(model(), [refund], middleware=[approval], checkpointer=InMemorySaver())
    assert followed(agent, HI, THREAD).ending == "input_required"
    got = followed(agent, Command(resume={"decisions": [{"type": "approve"}]}), THREAD)
    assert (got.ending, refunds) == ("completed", [12500])
    assert got.events == ["tool_result None", "1 text Hello"]


def test_an_interrupt_in_a_tool_is_no_result_and_can_be_resumed(provider):
    async def refund(cents: int) -> str:
        """A tool."""
        return interrupt("May I?")

    provider.scripts = {"Hi": [[REFUND, TOOLS], HELLO]}
    agent = create_agent(model(), [refund], checkpointer=InMemorySaver())
    got = followed(agent, HI, THREAD)
    assert (got.ending, got.events) == ("input_required", ["1 tool_call refund 12500"])
    got = followed(agent, Command(resume="Yes"), THREAD)
    assert [each.text for each in got.result["messages"][2:]] == ["Yes", "Hello"]


@pytest.mark.parametrize("mode", ["batched", "per_call"])
def test_each_of_like_tool_calls_has_its_own_request(provider, refund, refunds, mode):
    provider.scripts = {"Hi": [[REFUND, REFUND, TOOLS], HELLO]}
    approval = mw.HumanInTheLoopMiddleware({"refund": True}, interrupt_mode=mode)
    agent = create_agent(model(), [refund], middleware=[approval])
    builder = StateGraph(MessagesState).add_node("inner", agent).add_edge(START, "inner")
    graph = builder.compile(InMemorySaver())
    first, second = sorted(
        followed(graph, HI, THREAD).requests, key=lambda one: one["tool_call_id"]
    )
    assert (first["tool_call_id"], second["tool_call_id"]) == ("call_1", "call_2")
    assert (first["tool"], first["input"]) == ("refund", {"cents": 12500})
    assert "refund" in first["message"]
    yes, no = {"type": "approve"}, {"type": "reject"}
    answers = {first["id"]: yes, second["id"]: no}
    if mode == "batched":
        answers = {first["interrupt_id"]: {"decisions": [yes, no]}}
    got = followed(graph, Command(resume=answers), THREAD)
    assert sorted(got.events) == ["1 text Hello", "tool_error None", "tool_result None"]
    assert refunds == [12500]


@pytest.mark.parametrize(
    ("value", "told"),
    [
        ({"question": "Which?"}, {"value": {"question": "Which?"}}),
        (float("nan"), {"value": "nan"}),
        ("x" * 2_000_000, {"value": "x" * 100_000, "cut": True}),
        (json.loads("[" * 99 + "]" * 99), {"value": "[" * 99 + "]" * 99}),
    ],
    ids=["JSON", "not JSON", "too large", "too deep"],
)
def test_a_plain_interrupt_is_resumed_by_its_requests_id(value, told):
    builder = StateGraph(MessagesState).add_node("ask", lambda _: {"messages": interrupt(value)})
    graph = builder.add_edge(START, "ask").compile(InMemorySaver())
    [request] = followed(graph, HI, THREAD).requests
    assert request == {"id": request["id"], **told}
    got = followed(graph, Command(resume={request["id"]: "This"}), THREAD)
    assert got.result["messages"][-1].text == "This"


def test_a_result_that_the_caller_brings_is_not_doubled(provider, refund):
    provider.scripts = {"Hi": [[REFUND, TOOLS], HELLO]}
    agent = create_agent(model(), [refund], checkpointer=InMemorySaver())
    followed(agent, HI, THREAD, interrupt_before=["tools"])
    got = followed(agent, {"messages": [ToolMessage("Mine", tool_call_id="call_1")]}, THREAD)
    assert [each.text for each in got.result["messages"][2:]] == ["Mine", "Hello"]


# Retries and fallbacks


def fallback_in_an_error_handler():
    return in_a_row(asking(model()), error_handler=asking(model()))


def fallback_in_another_task():
    @task
    async def ask():
        return await model().ainvoke("Hi")

    @entrypoint()
    async def program(_):
        try:
            return await ask()
        except RunFailedError:
            return await ask()

    return program


def fallback_from_a_longer_subgraph():
    async def node(state):
        try:
            return await in_a_row(lambda _: None, asking(model())).ainvoke(state)
        except RunFailedError:
            return await in_a_row(asking(model())).ainvoke(state)

    return in_a_row(node)


RETRY = RetryPolicy(initial_interval=0, jitter=False, retry_on=Exception)
RECOVERIES = {
    "with_fallbacks": lambda: in_a_row(asking(model().with_fallbacks([model()]))),
    "with_retry": lambda: in_a_row(asking(model().with_retry(wait_exponential_jitter=False))),
    "a node's retry policy": lambda: in_a_row(asking(model()), retry_policy=RETRY),
    "another node": lambda: in_a_row(catching(model()), asking(model())),
    "an error handler": fallback_in_an_error_handler,
    "another task": fallback_in_another_task,
    "another subgraph": fallback_from_a_longer_subgraph,
}


@pytest.mark.parametrize("way", RECOVERIES)
def test_a_recovery_after_partial_text(provider, way):
    provider.scripts = {"Hi": [CUT, HELLO]}
    got = followed(RECOVERIES[way]())
    assert (got.ending, got.output, got.events) == ("completed", "Hello", SAID_AGAIN)


def test_a_whole_reply_is_retracted_when_its_parser_fails_and_it_is_asked_again(provider):
    provider.scripts = {"Hi": [HELLO, [{"text": '"Hi"'}, STOP]]}
    chain = (model() | JsonOutputParser()).with_retry(wait_exponential_jitter=False)
    assert followed(in_a_row(asking(chain))).output == '"Hi"'


def test_two_replies_to_one_prompt_in_a_node_both_stand():
    async def node(_):
        return {"messages": [await model().ainvoke("Hi") for _ in range(2)]}

    assert followed(in_a_row(node)).output == "Hello\n\nHello"


def test_a_tool_that_is_retried_has_one_result(provider):
    def refund(cents: int) -> str:
        """A tool."""
        return str(1 / next(divisors))

    provider.scripts, divisors = {"Hi": [[REFUND, TOOLS], HELLO]}, iter([0, 1])
    agent = create_agent(model(), [refund], middleware=[mw.ToolRetryMiddleware(initial_delay=0)])
    assert followed(agent).events[1:] == ["tool_result refund", "2 text Hello"]


# Ollama


@contextmanager
def ollama_answering(status, *lines, **options):
    with answering(lambda *_: (status, "\n".join(map(json.dumps, lines)))) as url:
        yield ChatOllama(model="m", base_url=url, reasoning=True, **options)


@pytest.mark.parametrize("retries", [0, 2])
def test_ollama_answers_500(retries):
    middleware = [mw.ModelRetryMiddleware(max_retries=retries, initial_delay=0)] if retries else []
    with ollama_answering(500, {"error": "the runner has died"}) as ollama:
        got = followed(create_agent(ollama, middleware=middleware))
    assert (got.ending, got.output, got.usage.unmeasured) == ("provider_error", None, 1 + retries)
    assert "the runner has died" in got.error


@pytest.mark.parametrize(
    ("last", "ending"),
    [
        ({"done": True, "done_reason": "stop"}, "completed"),
        ({"done": True, "done_reason": "length"}, "length_truncated"),
        ({"error": "the runner has died"}, "provider_error"),
        ({"done": False}, "provider_error"),
    ],
)
def test_how_a_stream_of_ollama_ends(last, ending):
    said = [{"thinking": "Hm."}, {"content": "Hello"}, {}]
    lines = [{"message": {"role": "assistant", "content": ""} | each} for each in said]
    with ollama_answering(200, *lines[:-1], lines[-1] | last) as ollama:
        got = followed(create_agent(ollama))
    assert (got.ending, got.events) == (ending, ["1 reasoning", "1 text Hello"])


@pytest.mark.parametrize("is_disabled", [False, True], ids=["streamed", "streamed by itself"])
def test_a_truncated_reply_of_ollama_runs_no_tool(refund, refunds, is_disabled):
    calls = [{"function": {"name": "refund", "arguments": {"cents": 12}}}]
    line = {"message": {"role": "assistant", "content": "", "tool_calls": calls}, "done": True}
    line["done_reason"] = "length"
    with ollama_answering(200, line, disable_streaming=is_disabled) as ollama:
        got = followed(create_agent(ollama, [refund]), HI, {"recursion_limit": 3})
    assert (got.ending, refunds) == ("length_truncated", [])


# Calls that are not shown


@pytest.mark.parametrize(("finish", "ending"), [(STOP, "completed"), (LENGTH, "length_truncated")])
def test_the_output_is_the_masked_answer(provider, finish, ending):
    provider.scripts = {"Hi": [[{"text": "Ask ann@"}, {"text": "example.com"}, finish]]}
    masking = mw.PIIMiddleware("email", apply_to_output=True)
    got = followed(create_agent(model(), middleware=[masking]))
    assert (got.ending, got.events) == (ending, ["1 text Ask [REDACTED_EMAIL]"])


def test_a_tools_result_is_given_as_masked(provider, refund):
    async def main():
        handle = Supervisor().start(lambda run: langgraph.follow(run, agent, HI))
        return [each.output async for each in handle.events() if each.type == "tool_result"]

    provider.scripts = {"Hi": [[REFUND, TOOLS], HELLO]}
    masking = mw.PIIMiddleware("email", apply_to_tool_results=True)
    agent = create_agent(model(), [refund], middleware=[masking])
    assert asyncio.run(main()) == ["Refunded to [REDACTED_EMAIL]"]


def test_a_hidden_call_after_the_answer_stays_hidden(provider):
    provider.scripts = {"Hi": [HELLO], "title": [[{"text": "A greeting"}, STOP]]}
    graph = in_a_row(asking(model()), asking(model(tags=["nostream"]), "title"))
    assert followed(graph).output == "Hello"


@pytest.mark.parametrize(("tags", "output"), [([], "Hel\n\nHello"), (["nostream"], "Hello")])
def test_a_router_that_may_say_one_token(provider, tags, output):
    provider.scripts = {"route": [TRUNCATED], "Hi": [HELLO]}
    got = followed(in_a_row(asking(model(max_tokens=1, tags=tags), "route"), asking(model())))
    assert (got.ending, got.output) == ("completed", output)


def test_a_sub_agent_that_is_given_its_tools_config_is_hidden(provider):
    async def refund(cents: int, config: RunnableConfig) -> str:
        """A tool."""
        await create_agent(model()).ainvoke({"messages": ["sub"]}, config)
        return (await model().ainvoke("sub", config)).text

    provider.scripts = {"Hi": [[REFUND, TOOLS], HELLO], "sub": [[{"text": "Hidden"}, STOP]]}
    got = followed(create_agent(model(), [refund]))
    assert (got.output, got.usage.output_tokens) == ("Hello", 20)


# Limits


@pytest.mark.parametrize(
    ("limit", "config"),
    [
        (mw.ModelCallLimitMiddleware(run_limit=1), None),
        (mw.ModelCallLimitMiddleware(run_limit=1, exit_behavior="error"), None),
        (mw.ToolCallLimitMiddleware(run_limit=1, exit_behavior="end"), None),
        (mw.ToolCallLimitMiddleware(tool_name="refund", run_limit=1, exit_behavior="end"), None),
        (mw.ModelCallLimitMiddleware(run_limit=99), {"recursion_limit": 5}),
    ],
)
def test_a_limit_is_a_step_limit(provider, refund, limit, config):
    provider.scripts = {"Hi": [[REFUND, TOOLS]]}
    agent = create_agent(model(), [refund], middleware=[limit])
    assert followed(agent, HI, config, stream_mode="updates").ending == "step_limit"


def test_a_limit_that_raises_nothing_can_be_accepted(provider, refund):
    provider.scripts = {"Hi": [[REFUND, TOOLS]]}
    agent = create_agent(model(), [refund], middleware=[mw.ModelCallLimitMiddleware(run_limit=1)])
    assert followed(agent, accept=iter(["step_limit"])).ending == "completed"


@pytest.mark.filterwarnings("ignore:create_react_agent")
def test_the_older_agents_notice_is_a_step_limit(provider, refund):
    provider.scripts = {"Hi": [[REFUND, TOOLS]]}
    agent = create_react_agent(model(), [refund])
    assert followed(agent, HI, {"recursion_limit": 2}).ending == "step_limit"


@pytest.mark.parametrize(
    "words",
    [
        "Sorry, need more steps to process this request.",
        "Model call limits exceeded: run limit (1/1)",
    ],
)
def test_a_model_that_says_the_words_of_a_notice_has_answered(provider, words):
    provider.scripts = {"Hi": [[{"text": words}, STOP]]}
    got = followed(create_agent(model()))
    assert (got.ending, got.output) == ("completed", words)


# Branches, subgraphs and threads


@pytest.mark.parametrize("most", [1, 2, None])
@pytest.mark.parametrize("prompts", [("cut", "Hi", "Hi"), ("Hi", "Hi", "cut")])
def test_a_truncated_branch_fails_however_it_is_scheduled(provider, prompts, most):
    class State(TypedDict):
        messages: Annotated[list, operator.add]

    provider.scripts = {"cut": [TRUNCATED], "Hi": [HELLO]}
    builder = StateGraph(State).add_node("agent", create_agent(model()))
    sends = [Send("agent", {"messages": [prompt]}) for prompt in prompts]
    graph = builder.add_conditional_edges(START, lambda _: sends).compile()
    assert followed(graph, HI, {"max_concurrency": most}).ending == "length_truncated"


def test_the_keys_of_a_parallel_chain_are_branches(provider):
    def node(_):
        both = RunnableParallel(a=(lambda _: "cut") | model(), b=model())
        both.invoke("Hi", {"max_concurrency": 1})

    provider.scripts = {"cut": [TRUNCATED], "Hi": [HELLO]}
    assert followed(in_a_row(node)).ending == "length_truncated"


def test_a_subgraph_is_shown_and_guarded(provider, refund, refunds):
    provider.scripts = {"Hi": [[REFUND, TOOLS], [{"text": "Hel"}, HALF]]}
    got = followed(in_a_row(create_agent(model(), [refund])))
    assert (got.ending, refunds) == ("provider_error", [12500])
    assert got.events == ["1 tool_call refund 12500", "tool_result refund", "2 text Hel"]


def test_a_plain_node_is_streamed_and_guarded_in_its_thread(provider, refund, refunds):
    def node(state):
        return {"messages": [model().invoke(state["messages"])]}

    provider.scripts = {"Hi": [[REFUND, TOOLS], [{"text": "Hel"}, HALF]]}
    got = followed(in_a_row(node, ToolNode([refund]), node, ToolNode([refund])))
    assert (got.ending, refunds) == ("provider_error", [12500])
    assert got.events == ["1 tool_call refund 12500", "tool_result refund", "2 text Hel"]


def test_a_stop_reaches_a_hidden_call_in_a_thread(provider):
    def node(_):
        model(tags=["nostream"]).invoke("Hi")

    async def main():
        handle = Supervisor().start(lambda run: langgraph.follow(run, in_a_row(node), HI))
        await asyncio.to_thread(provider.stalled.wait)
        await handle.stop()
        return await asyncio.to_thread(provider.client_left.wait, 30)

    provider.scripts = {"Hi": [["stall"]]}
    assert asyncio.run(main())


# Streaming and usage


@pytest.mark.parametrize(
    ("options", "is_streamed", "tokens"),
    [
        ({"stream_usage": None}, True, 5),
        ({"stream_usage": None, "use_responses_api": True}, True, 5),
        ({"stream_usage": None, "streaming": True}, True, 5),
        ({"stream_usage": False}, True, 0),
        ({"n": 2}, False, 5),
    ],
)
def test_a_call_is_streamed_unless_it_would_lose_by_it(provider, options, is_streamed, tokens):
    provider.scripts = {"Hi": [HELLO]}
    got = followed(create_agent(model(**options)))
    assert (got.output, got.usage.output_tokens) == ("Hello", tokens)
    assert provider.requests[0]["stream"] == is_streamed


@pytest.mark.parametrize("is_plain", [False, True], ids=["async", "in a thread"])
@pytest.mark.parametrize(("refusals", "tokens"), [(1, 0), (2, 5)], ids=["usage", "a stream"])
def test_what_only_follow_asked_for_may_be_refused(provider, is_plain, refusals, tokens):
    def plain(_):
        return {"messages": [chat.invoke("Hi")]}

    refusal = [{"status": 400, "message": "Unsupported value: 'stream' or 'stream_options'"}]
    provider.scripts, chat = {"Hi": [*[refusal] * refusals, HELLO]}, model(stream_usage=None)
    got = followed(in_a_row(plain if is_plain else asking(chat)))
    assert (got.ending, got.output) == ("completed", "Hello")
    assert (got.usage.output_tokens, got.usage.failed_calls) == (tokens, 0)
    asked = [(each["stream"], "stream_options" in each) for each in provider.requests]
    assert asked == [(True, True), (True, False), (False, False)][: refusals + 1]


def test_outside_follow_a_model_is_asked_as_before(provider):
    followed(create_agent(chat := model(stream_usage=None)))
    chat.invoke("Hi")
    list(chat.stream("Hi"))
    asked = [(each["stream"], "stream_options" in each) for each in provider.requests]
    assert asked == [(True, True), (False, False), (True, False)]


@pytest.mark.parametrize("is_streamed", [True, False])
def test_a_prompt_that_gemini_blocks(is_streamed):
    body = json.dumps({"promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}})
    with answering(lambda *_: (200, f"data: {body}\n\n" if is_streamed else body)) as url:
        options = {"api_key": "none", "vertexai": False, "disable_streaming": not is_streamed}
        got = followed(create_agent(ChatGoogleGenerativeAI(model="m", base_url=url, **options)))
    assert (got.ending, got.usage.failed_calls) == ("content_filtered", 0)


def test_a_child_runs_own_follow_counts_its_calls_once(provider):
    async def work(run):
        async def node(_):
            await supervisor.run(lambda child: langgraph.follow(child, inner, HI), parent=run)

        await langgraph.follow(run, in_a_row(node), HI)

    supervisor, inner = Supervisor(), create_agent(model())
    outcome = supervisor.run_sync(work)
    assert (outcome.reason, outcome.output, outcome.usage.input_tokens) == ("completed", None, 10)


def test_calls_side_by_side_are_each_streamed_or_not(provider):
    async def node(_):
        await asyncio.gather(model().ainvoke("a"), model(n=2).ainvoke("b"))

    provider.scripts = {"a": [HELLO], "b": [HELLO]}
    followed(in_a_row(node))
    streamed = {each["messages"][0]["content"]: each["stream"] for each in provider.requests}
    assert streamed == {"a": True, "b": False}


@pytest.mark.parametrize(
    ("options", "tools", "steps"),
    [
        ({"n": 2}, [], [{"think": 1}]),
        ({}, [{"type": "web_search"}], ["hosted_call", {"think": 0}, "wait", "hosted_result"]),
    ],
    ids=["a call that is not streamed", "a tool that the provider runs"],
)
def test_a_silence_that_langchain_cannot_explain_is_no_stall(provider, options, tools, steps):
    async def work(run):
        await langgraph.follow(run, create_agent(model(**options), tools), HI)

    async def main():
        clock = ManualClock()
        handle = Supervisor(clock=clock).start(work, timeout=1000, idle_timeout=1)
        await asyncio.to_thread(provider.stalled.wait)
        await clock.advance(100)
        provider.go_on.release()
        return await handle.outcome()

    provider.scripts = {"Hi": [[*steps, *HELLO]]}
    outcome = asyncio.run(main())
    assert (outcome.reason, outcome.output) == ("completed", "Hello")


def test_a_cached_answer_took_no_tokens(provider):
    provider.scripts = {"Hi": [HELLO]}
    agent = create_agent(model(cache=InMemoryCache()))
    first, second = followed(agent), followed(agent)
    assert (first.usage.reasoning_tokens, second.output, bool(second.usage)) == (2, "Hello", False)


class WithTools(fakes.GenericFakeChatModel):
    def bind_tools(self, *_, **__):
        return self


@pytest.mark.parametrize(
    "fake",
    [
        fakes.FakeListChatModel(responses=["Hi"]),
        fakes.FakeMessagesListChatModel(responses=[AIMessage("Hi")]),
        fakes.GenericFakeChatModel(messages=iter(["Hi"])),
        fakes.ParrotFakeChatModel(),
    ],
    ids=lambda fake: type(fake).__name__,
)
def test_a_fake_model(fake):
    got = followed(in_a_row(asking(fake)))
    assert (got.ending, got.output) == ("completed", "Hi")


def test_a_fake_model_that_calls_a_tool(refund, refunds):
    call = {"id": "1", "name": "refund", "args": {"cents": 5}}
    fake = WithTools(messages=iter([AIMessage("", tool_calls=[call]), "Hello"]))
    got = followed(create_agent(fake, [refund]))
    assert (got.ending, got.output, refunds) == ("completed", "Hello", [5])


def test_a_fake_model_that_a_node_streams():
    async def node(_):
        async for _ in fakes.FakeListChatModel(responses=["Hi"]).astream("Hi"):
            pass

    got = followed(in_a_row(node))
    assert (got.ending, got.output) == ("completed", "Hi")


def test_sources_and_files_are_shown():
    page = {"url": "https://example.com/", "title": "Atlas"}
    cited = {"type": "text", "text": "Hello", "annotations": [{"type": "citation", **page}]}
    picture = {"type": "image", "base64": "AA==", "mime_type": "image/png"}
    fake = fakes.FakeMessagesListChatModel(responses=[AIMessage([cited, picture])])
    got = followed(create_agent(fake))
    assert (got.ending, got.output) == ("completed", "Hello")
    assert got.parts == [
        {"type": "source-url", "sourceId": page["url"], **page},
        {"type": "file", "url": "data:image/png;base64,AA==", "mediaType": "image/png"},
    ]
