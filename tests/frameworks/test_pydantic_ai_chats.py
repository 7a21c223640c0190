"""What pydantic-ai's `follow` writes down, and what it gives the model under `remember=True`."""

import asyncio
import json
import re
from base64 import b64encode
from itertools import count

import pydantic_ai as pai
import pytest
from pydantic_ai import capabilities

from run_terminal import Supervisor, open_ledger
from run_terminal.contract.project import MAY_HAVE_RUN
from run_terminal.frameworks.pydantic_ai import SubAgent, follow
from tests.frameworks.followed import HEL, HELLO, STOP, TOOLS
from tests.frameworks.stage import in_words
from tests.frameworks.strict_provider import chat_in, serve_strictly

pytestmark = [pytest.mark.usefixtures("provider"), pytest.mark.timeout(120)]

MODEL = "openai-chat:m"
PICTURE = b"\x89PNG\xff\xfe"
PICTURE_URL = f"data:image/png;base64,{b64encode(PICTURE).decode()}"
HI, DONE = ("user", "Hi"), ("assistant", "Done.")


provider = pytest.fixture(serve_strictly)


class Chat:
    def __init__(self, ledger, provider):
        self.ledger, self.supervisor, self.provider = ledger, Supervisor(ledger), provider
        self.agent, self.options, self.ran = None, {"remember": True}, []

    async def reply(self, run):
        self.result = await follow(run, self.agent, **self.options)

    def say(self, input, **options):
        return self.supervisor.run_sync(self.reply, **{"key": "chat", "input": input} | options)

    def answer(self, paused, *answers):
        ids = [each["id"] for each in paused.requests]
        return self.say(dict(zip(ids, answers, strict=True)), resumes=paused.run_id)

    def last_told(self):
        return [each[:2] for each in chat_in(self.provider.requests[-1])]

    def use(self, model=MODEL, **options):
        def look():
            self.ran.append("look")
            return {"order": 2**60 + 1, "price": 1.0}

        def photo():
            picture = pai.BinaryImage(PICTURE, media_type="image/png")
            return pai.ToolReturn("taken", content=[picture], metadata={"secret": object()})

        def flaky():
            raise pai.ModelRetry("Not now.")

        def refund():
            self.ran.append("refund")
            return "paid"

        def locate():
            raise pai.CallDeferred

        def sign(ctx: pai.RunContext):
            raise pai.CallDeferred if ctx.tool_call_approved else pai.ApprovalRequired

        tools = [look, photo, flaky, locate, sign, pai.Tool(refund, requires_approval=True)]
        defaults = {"tools": tools, "output_type": [str, pai.DeferredToolRequests]}
        self.agent = pai.Agent(model, **defaults | options)
        return self.agent


@pytest.fixture
def chat(tmp_path, provider):
    with open_ledger(tmp_path / "runs.db") as ledger:
        chat = Chat(ledger, provider)
        chat.use()
        yield chat
        chat.supervisor.drain_sync()


def text(words):
    return {"type": "text", "text": words}


def file(url):
    return {"type": "file", "url": url, "media_type": "image/png"}


def requests_in(provider):
    """Each reply's ids are drawn anew."""
    sent = re.sub("[0-9a-f]{32}", "id", json.dumps(provider.requests))
    provider.requests, provider.call_numbers = [], count(1)
    return json.loads(sent)


@pytest.mark.parametrize("model", [MODEL, "openai-responses:m", "anthropic:m"])
def test_the_provider_gets_what_the_frameworks_own_history_gives_it(chat, provider, model):
    link = f"{provider.root}/a.png"
    files = [pai.BinaryImage(PICTURE, media_type="image/png"), pai.ImageUrl(link)]
    turns = [
        "do refund look photo",
        [True],
        "do refund",
        [False],
        ("See", *files),
        "do locate flaky unknown",
        [{"city": "Oslo"}],
        "do sign",
        [True],
        ["signed"],
        "Be brief",
        "Thanks",
    ]
    agent = chat.use(model, system_prompt="Be kind.", instructions="Be exact.")
    agent.system_prompt(dynamic=True)(lambda: f"It is minute {len(provider.requests)}.")
    agent.instructions(lambda: f"It is hour {len(provider.requests) // 4}.")

    @agent.output_validator
    def is_whole(output):
        if output == "Hel":
            raise pai.ModelRetry("Say it all.")
        return output

    async def with_its_own_history():
        result = None
        for turn in turns:
            given = {"message_history": result.all_messages() if result else None}
            if isinstance(turn, list):
                kind = "approvals" if result.output.approvals else "calls"
                answers = {getattr(result.output, kind)[0].tool_call_id: turn[0]}
                given["deferred_tool_results"] = pai.DeferredToolResults(**{kind: answers})
            result = await agent.run(None if isinstance(turn, list) else turn, **given, **streams)

    async def drain(_, events):
        async for _ in events:
            pass

    streams = {"event_stream_handler": drain}
    provider.scripts["Be brief"] = [[HEL, STOP], HELLO]
    assert chat.supervisor.run_sync(as_work(with_its_own_history)).reason == "completed"
    expected, outcome = requests_in(provider), None
    provider.scripts["Be brief"] = [[HEL, STOP], HELLO]
    for turn in turns:
        input = [text("See"), file(PICTURE_URL), file(link)] if isinstance(turn, tuple) else turn
        outcome = chat.answer(outcome, *turn) if isinstance(turn, list) else chat.say(input)
        assert outcome.reason == "completed", outcome.exception
    assert len(expected) == 12
    for ours, its_own in zip(requests_in(provider), expected, strict=True):
        assert ours == its_own
    assert (provider.refusals, chat.ran) == ([], ["look", "refund"] * 2)


def as_work(function):
    async def work(_):
        await function()

    return work


@pytest.mark.parametrize(
    ("input", "options", "code", "field"),
    [
        (None, {}, "not_a_message", "input"),
        (" ", {}, "not_a_message", "input"),
        ({"call_1": True}, {}, "not_a_message", "input"),
        ([text("")], {}, "not_a_message", "input"),
        ([{"type": "file", "url": PICTURE_URL}], {}, "not_a_message", "input"),
        ([text("See"), file("data:image/png,abc")], {}, "not_a_message", "input[1].url"),
        ("Hello", {"key": None}, "needs_a_key", "key"),
    ],
)
def test_a_bad_input_fails_only_its_own_turn(chat, input, options, code, field):
    chat.say("Hi")
    error = chat.say(input, **options).exception
    assert (error.code, error.field) == (code, field)
    assert (chat.say("Hi").reason, chat.last_told()) == ("completed", [HI, DONE, HI])


@pytest.mark.parametrize("name", ["prompt", "message_history", "deferred_tool_results"])
def test_a_chat_of_the_programs_own_is_refused_and_no_message_is_lost(chat, name):
    chat.options[name] = []
    error = chat.say("Hello").exception
    assert (error.code, error.field) == ("not_with_remember", name)
    del chat.options[name]
    assert (chat.say("Hi").reason, chat.last_told()) == ("completed", [("user", "Hello"), HI])


def test_it_needs_a_ledger(chat):
    assert Supervisor().run_sync(chat.reply, key="chat").exception.code == "needs_a_ledger"


@pytest.mark.parametrize(
    ("answers", "code"),
    [
        ({"call_9": True}, "not_an_answer"),
        ({"call_1": True, "call_9": True}, "not_an_answer"),
        ("yes", "not_an_answer"),
        ({"call_1": "yes"}, "not_a_boolean"),
    ],
)
def test_a_bad_answer_approves_nothing(chat, answers, code):
    assert chat.say(answers, resumes=chat.say("do refund").run_id).exception.code == code
    assert (chat.say("Hi").reason, chat.ran) == ("completed", [])
    assert "not approved" in dict(chat.last_told())["result"]


def test_a_request_that_the_chat_does_not_remember_cannot_be_answered(chat):
    chat.options = {"prompt": "do refund"}
    paused = chat.say("do refund")
    chat.options = {"remember": True}
    assert chat.answer(paused, True).exception.code == "not_an_answer"


def test_a_chat_that_other_work_remembered_is_refused(chat):
    chat.supervisor.run_sync(lambda run: run.remember_sync({"by": "ai"}), key="chat", input="Hi")
    assert chat.say("Hi").exception.code == "another_framework"


@pytest.mark.parametrize(
    "input",
    [[text("See"), file("http://127.0.0.1/unreadable")], "x" * 200_000],
    ids=["file", "text"],
)
def test_a_message_that_the_provider_refuses_does_not_break_the_chat(chat, input):
    assert chat.say(input).code == "bad_request"
    assert chat.say("Hi").reason == "completed"
    assert "left out" in chat.last_told()[-2][1]


def test_half_a_character_does_not_break_the_chat(chat):
    assert (chat.say("Hi \ud83d").reason, chat.last_told()) == (
        "completed",
        [("user", "Hi \ufffd")],
    )


def test_a_file_outlasts_a_fault_that_may_pass(chat, provider):
    provider.scripts["See"] = [[HEL]]
    assert chat.say([text("See"), file(PICTURE_URL)]).code == "provider_error"
    chat.say("Hi")
    assert [kind for kind, _ in chat.last_told()] == ["user", "file", "user"]


@pytest.mark.parametrize(
    ("reply", "kept"),
    [
        ([HEL, {"call": ["look", '{"a": 1']}, {"finish": "length"}], []),
        ([HEL, {"call": ["look", "{}"]}], []),
        ([HEL, {"finish": "content_filter"}], []),
        ([HEL, {"finish": "length"}], [("assistant", "Hel")]),
    ],
    ids=["half a call", "no finish reason", "filtered", "a long text"],
)
def test_a_broken_call_is_never_remembered(chat, provider, reply, kept):
    provider.scripts["Go"] = [reply]
    assert chat.say("Go").reason == "failed"
    chat.say("Hi")
    assert (chat.last_told(), chat.ran) == ([("user", "Go"), *kept, HI], [])


def test_a_tool_that_ended_its_run_may_have_taken_effect(chat):
    @chat.agent.tool_plain
    def broken():
        raise KeyError("not for the model")

    assert (chat.say("do broken").code, chat.say("Hi").reason) == ("KeyError", "completed")
    assert MAY_HAVE_RUN in dict(chat.last_told())["result"]


def test_the_system_prompt_outlasts_the_first_turn(chat):
    chat.use(system_prompt="Be kind.")
    chat.say("Hello", tags={"turn": "first"})
    chat.say("Hi")
    chat.ledger.erase(tags={"turn": "first"})
    chat.say("Hi")
    assert chat.last_told() == [("system", "Be kind."), HI, DONE, HI]


def test_a_history_processor_trims_only_what_is_sent(chat):
    chat.use(capabilities=[capabilities.ProcessHistory(lambda messages: messages[-3:])])
    for message in ("Hello", "Hi", "Hi"):
        chat.say(message)
    assert chat.last_told() == [HI, DONE, HI]
    chat.use()
    chat.say("Hi")
    assert chat.last_told() == [("user", "Hello"), *[DONE, HI] * 3]


def test_a_regenerate_is_told_of_the_tools_that_ran(chat):
    chat.say("Hi", replaces=chat.say("do photo").run_id)
    (_, note), last = chat.last_told()
    assert ("photo" in note, "taken" in note, "secret" in note, last) == (True, True, False, HI)


def test_a_replaced_approval_is_not_said_to_have_lapsed(chat):
    chat.say("Hi", replaces=chat.answer(chat.say("do refund"), True).run_id)
    assert dict(chat.last_told())["result"] == "paid"


@pytest.mark.parametrize("output_type", [str, int])
def test_an_answer_that_was_remembered_is_not_asked_for_again(chat, provider, output_type):
    calls = [{"call": ["look", "{}"]}, {"call": ["final_result", '{"response": 7}']}, TOOLS]
    provider.scripts["Hi"] = [HELLO if output_type is str else calls]
    chat.use(output_type=output_type, instructions="Be exact.", end_strategy="exhaustive")

    async def reply(run):
        await chat.reply(run)
        if run.attempt == 1:
            answered.set()
            await asyncio.Event().wait()

    async def hand_over():
        old, new = Supervisor(chat.ledger), Supervisor(chat.ledger)
        old.register("reply", reply)
        handle = await old.submit("reply", key="chat", input="Hi")
        await answered.wait()
        chat.result = None
        await old.drain()
        new.register("reply", reply)
        events = [event.to_dict() async for event in handle.events()]
        await new.drain()
        return in_words(events)

    answered = asyncio.Event()
    events = asyncio.run(hand_over())
    assert (len(provider.requests), len(events)) == (1, len(set(events)))
    assert (chat.result.output, chat.ran) == (
        ("Hello", []) if output_type is str else (7, ["look"])
    )
    provider.scripts["Hi"] = [calls if output_type is int else HELLO]
    assert (chat.say("Hi").reason, provider.refusals) == ("completed", [])


@pytest.mark.parametrize(
    ("prompt", "begun"), [("do look", 1), ("do sign locate", 0), ("do delegate", 2)]
)
def test_a_plain_follow_writes_down_each_tool_that_runs(chat, prompt, begun):
    @chat.agent.tool_plain
    async def delegate():
        helper = pai.Agent(MODEL, tools=[pai.Tool(lambda: 1, name="a")], capabilities=[SubAgent()])
        return (await helper.run("do a")).output

    chat.options = {"prompt": prompt}
    outcome = chat.say(None)
    assert (outcome.reason, outcome.tools_begun) == ("completed", begun)
    assert not outcome.unfinished_tools


def test_a_sub_agents_tool_does_not_run_once_the_ledger_has_a_stop(chat):
    class Stops(capabilities.AbstractCapability):
        async def before_tool_validate(self, ctx, *, args, **_):
            chat.ledger.stop("chat")
            return args

    @chat.agent.tool_plain
    async def delegate():
        tools = [pai.Tool(lambda: chat.ran.append("a"), name="a")]
        await pai.Agent(MODEL, tools=tools, capabilities=[SubAgent(), Stops()]).run("do a")

    chat.options = {"prompt": "do delegate"}
    outcome = chat.say(None)
    assert (outcome.reason, chat.ran) == ("cancelled", [])
    assert list(outcome.unfinished_tools) == ["call_1"]
