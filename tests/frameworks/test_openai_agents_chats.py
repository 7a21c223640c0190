"""What the Agents SDK's `follow` gives the model under `remember=True`."""

import asyncio
import json
import re
import threading
from itertools import repeat

import agents
import agents.mcp
import mcp.types
import openai
import pytest
from agents.extensions.handoff_filters import remove_all_tools

from run_terminal import Supervisor, open_ledger
from run_terminal.contract.project import DID_NOT_RUN, MAY_HAVE_RUN
from run_terminal.frameworks.chat import NOT_APPROVED
from run_terminal.frameworks.openai_agents import follow
from tests.frameworks.strict_provider import chat_in, serve_strictly

pytestmark = [pytest.mark.usefixtures("provider"), pytest.mark.timeout(120)]

PICTURE, PAPER = "data:image/png;base64,iVBORw==", "data:application/pdf;base64,JVBERg=="
MODELS = {"responses": agents.OpenAIResponsesModel, "chat": agents.OpenAIChatCompletionsModel}

provider = pytest.fixture(serve_strictly)


class Server(agents.mcp.MCPServer):
    name = "bank"
    connect = cleanup = list_prompts = get_prompt = None

    async def list_tools(self, *_):
        return [mcp.types.Tool(name="pay", inputSchema={"type": "object"})]

    async def call_tool(self, *_, **__):
        return mcp.types.CallToolResult(content=[{"type": "text", "text": "Done."}])


class Chat:
    def __init__(self, ledger, provider):
        self.ledger, self.supervisor, self.provider = ledger, Supervisor(ledger), provider
        self.options, self.ran, self.hanging = {"remember": True}, [], threading.Event()
        self.dialect, self.handoff, self.settings = "responses", {}, {}

    def agent(self):
        """Made anew for each run, as it is in another process."""
        model = MODELS[self.dialect]("m", openai.AsyncOpenAI())

        def tool(name, output, **options):
            async def perform():
                self.ran.append(name)
                return await output() if callable(output) else output

            return agents.function_tool(perform, name_override=name, **options)

        async def hang():
            self.hanging.set()
            await asyncio.Event().wait()

        async def fail():
            raise ValueError("not now")

        async def wire():
            return "again" if self.hanging.is_set() else await hang()

        picture = [agents.ToolOutputText(text="taken"), agents.ToolOutputImage(image_url=PICTURE)]
        tools = [
            *(tool("mail", {"order": 2**60 + 1}), tool("photo", picture)),
            *(tool("flaky", fail), tool("hang", hang)),
            tool("wire", wire, needs_approval=True),
            *(tool(name, "done", needs_approval=True) for name in ("refund", "close")),
        ]
        clerk = agents.Agent("Clerk", instructions="File.", model=model, tools=tools)
        billing = agents.Agent("Billing", instructions="Bill.", model=model, tools=tools)
        handoff = agents.handoff(
            billing,
            tool_name_override="billing",
            on_handoff=lambda _: self.ran.append("handoff"),
            **self.handoff,
        )
        own = {"tools": [*tools, clerk.as_tool("clerk", "")], "handoffs": [handoff]}
        return agents.Agent("Desk", instructions="Help.", model=model, **own | self.settings)

    async def reply(self, run):
        self.result = await follow(run, self.agent(), **self.options)
        return self.result.final_output

    def say(self, input, **options):
        return self.supervisor.run_sync(self.reply, **{"key": "chat", "input": input} | options)

    def answer(self, paused, *answers):
        ids = [each["id"] for each in paused.requests]
        return self.say(dict(zip(ids, answers, strict=True)), resumes=paused.run_id)

    def last_told(self, kind):
        return [each.text for each in chat_in(self.provider.requests[-1]) if each.kind == kind]


@pytest.fixture
def chat(tmp_path, provider):
    with open_ledger(tmp_path / "runs.db") as ledger:
        chat = Chat(ledger, provider)
        yield chat
        chat.supervisor.drain_sync()
    assert provider.refusals == []


def calling(*names):
    """A name may come with the words for the agent that it calls."""
    parts = (each.partition(": ") for each in names)
    calls = [
        {"call": [name, json.dumps({"input": text} if text else {})]} for name, _, text in parts
    ]
    return ["reasoning", *calls, {"finish": "tool_calls"}]


DONE = [{"text": "Done."}, {"finish": "stop"}]
BROKEN = [{"error": "overloaded", "code": "server_error"}]
# The replies to "Go", the answers to each round of requests, and the options of the handoff.
STORIES = {
    "tools": ([calling("mail", "flaky", "photo"), DONE], [], {}),
    "approvals": (
        [calling("refund", "photo", "close", "mail"), calling("mail"), calling("refund"), DONE],
        [[True, False], [True]],
        {},
    ),
    "a sub-agent": ([calling("refund", "clerk: do mail"), DONE], [[True]], {}),
    "a sub-agent that asks": (
        [calling("photo"), calling("refund", "clerk: do mail refund close", "mail"), DONE],
        [[False, True, False]],
        {},
    ),
    "a handoff": ([calling("billing", "mail"), calling("refund"), DONE], [[True]], {}),
    "a handoff that waits": (
        [calling("billing", "refund"), calling("close"), DONE],
        [[True]] * 2,
        {},
    ),
    "a filtered handoff": (
        [calling("mail"), calling("billing"), calling("refund"), DONE],
        [[True]],
        {"input_filter": remove_all_tools},
    ),
}


@pytest.mark.parametrize("dialect", MODELS)
@pytest.mark.parametrize("story", STORIES)
def test_the_provider_gets_what_the_sdk_sends_with_a_session(chat, provider, story, dialect):
    replies, answers, chat.handoff = STORIES[story]
    chat.dialect = dialect

    def record(play):
        provider.scripts["Go"], provider.call_numbers = list(replies), iter(range(99))
        provider.requests, chat.ran = [], []
        play()
        text = re.sub("[0-9a-f]{32}", "id", json.dumps(provider.requests))
        return json.loads(text), sorted(chat.ran)

    async def by_itself(run):
        agent, session = chat.agent(), agents.SQLiteSession("chat")
        await follow(run, agent, "Hi", session=session)
        result = await follow(run, agent, "Go", session=session)
        for round in answers:
            state = result.to_state()
            for item, answer in zip(result.interruptions, round, strict=True):
                (state.approve if answer else state.reject)(item)
            result = await follow(run, agent, state, session=session)
        await follow(run, agent, "Thanks", session=session)
        session.close()

    def remembering():
        chat.say("Hi")
        outcome = chat.say("Go")
        for round in answers:
            outcome = chat.answer(outcome, *round)
        assert (outcome.output, chat.say("Thanks").output) == ("Done.", "Done."), outcome

    (ours, ran), (theirs, ran_there) = (
        record(remembering),
        record(lambda: chat.supervisor.run_sync(by_itself)),
    )
    if "input_filter" in chat.handoff:  # A session forgets the step that handed off, tools and all.
        del ours[-1], theirs[-1]
    assert (ours, ran) == (theirs, ran_there)


def test_a_stop_does_not_make_the_model_forget_a_mail(chat):
    async def reply(run):
        class Hooks(agents.RunHooks):
            async def on_tool_end(self, *_):
                mailed.set()

        await follow(run, chat.agent(), remember=True, hooks=Hooks())

    mailed = threading.Event()
    handle = chat.supervisor.submit_sync(reply, key="chat", input="do mail hang")
    assert mailed.wait(60) and chat.hanging.wait(60)
    handle.stop_sync()
    assert chat.say("Was it sent?").output == "Done."
    assert chat.last_told("result") == [str({"order": 2**60 + 1}), MAY_HAVE_RUN]
    assert chat.last_told("user") == ["do mail hang", "Was it sent?"]


@pytest.mark.parametrize("calls", [("refund", "close"), ("clerk: do refund close",)])
def test_the_model_is_told_why_each_call_was_denied(chat, provider, calls):
    provider.scripts["Go"] = [calling(*calls), DONE]
    paused = chat.say("Go")
    reasons = dict(zip((each["id"] for each in paused.requests), ("Dear", "Late"), strict=True))
    asked = len(provider.requests)
    answers = dict.fromkeys(reasons, False) | {"reasons": reasons}
    assert chat.say(answers, resumes=paused.run_id).succeeded
    told = re.findall(r"Their reason: (\w+)", json.dumps(provider.requests[asked]))
    assert (told, chat.ran) == (["Dear", "Late"], [])


def test_a_request_that_a_message_overtakes_is_not_approved(chat):
    chat.say("do refund billing")
    assert chat.say("Never mind").output == "Done."
    assert (chat.last_told("result"), chat.ran) == ([NOT_APPROVED, DID_NOT_RUN], [])


def test_a_sub_agent_that_is_overtaken_as_it_asks_may_have_taken_effect(chat, provider):
    provider.scripts["Go"] = [calling("clerk: do mail refund")]
    assert [each["tool"] for each in chat.say("Go").requests] == ["refund"]
    chat.say("Never mind")
    assert (chat.last_told("result"), chat.ran) == ([MAY_HAVE_RUN], ["mail"])


def test_a_resumed_sub_agent_whose_model_has_a_name_is_not_shown(chat, provider):
    clerk = agents.Agent("Clerk", model="m", tools=chat.agent().tools).as_tool("clerk", "")
    chat.settings = {"tools": [clerk]}
    provider.scripts["Go"] = [calling("clerk: do refund"), [{"text": "Filed."}, {"finish": "stop"}]]

    async def reply(run):  # Its output is the text that was shown.
        await chat.reply(run)

    paused = chat.say("Go")
    resuming = {"resumes": paused.run_id, "input": {paused.requests[0]["id"]: True}}
    assert chat.supervisor.run_sync(reply, key="chat", **resuming).output == "Filed."


def test_a_sub_agent_may_ask_again_once_it_is_resumed(chat, provider):
    provider.scripts["Go"] = [calling("clerk: File it"), DONE]
    provider.scripts["File it"] = [calling("refund"), calling("close"), DONE]
    outcome = chat.answer(chat.answer(chat.say("Go"), True), True)
    assert (outcome.error, outcome.output, chat.ran) == (None, "Done.", ["refund", "close"])


@pytest.mark.parametrize(
    ("calls", "told"),
    [
        (("wire", "clerk: do refund"), [MAY_HAVE_RUN] * 2),
        (("wire", "pay"), [MAY_HAVE_RUN, DID_NOT_RUN]),
        (("clerk: do wire",), [MAY_HAVE_RUN]),
    ],
)
def test_approvals_whose_worker_is_lost_are_acted_on_once_or_told_of(chat, provider, calls, told):
    chat.settings = {"mcp_servers": [Server(require_approval="always")]}
    limit = agents.ToolExecutionConfig(max_function_tool_concurrency=1)
    chat.options["run_config"] = agents.RunConfig(tool_execution=limit)
    provider.scripts["Go"] = [calling(*calls), DONE]
    paused, lost = chat.say("Go"), Supervisor(chat.ledger)
    lost.register("reply", chat.reply)
    answers = {each["id"]: True for each in paused.requests}
    handle = lost.submit_sync("reply", key="chat", resumes=paused.run_id, input=answers)
    assert chat.hanging.wait(60)
    lost.drain_sync(wait=0)
    chat.supervisor.register("reply", chat.reply)
    assert (chat.supervisor.wait_sync(handle.run_id).output, chat.ran) == ("Done.", ["wire"])
    assert chat.last_told("result") == told
    events = chat.supervisor.history_sync("chat")[-1].events
    shown = sorted((each.id, each.error) for each in events if each.type == "tool_result")
    assert shown == list(zip((each["tool_call_id"] for each in paused.requests), told, strict=True))


def test_a_sub_agents_pause_stores_neither_the_chat_nor_the_context(chat, provider):
    @agents.function_tool(needs_approval=True)
    def refund(wrapper: agents.RunContextWrapper):
        chat.ran.append(wrapper.context)

    clerk = agents.Agent("Clerk", model="m", tools=[refund]).as_tool("clerk", "")
    chat.settings, chat.options["context"] = {"tools": [clerk]}, {"key": "a secret"}
    provider.scripts["Go"] = [calling("clerk: do refund"), DONE]
    chat.say("Long ago")
    assert chat.answer(chat.say("Go"), True).output == "Done."
    stored = json.dumps([each.remembered for each in chat.supervisor.history_sync("chat")])
    assert re.findall("Long ago|a secret", stored) == []
    assert len(chat.ran) == 1 and chat.ran[0] is chat.options["context"]


def test_a_provider_that_repeats_an_id_in_each_turn_is_told_of_every_call(chat, provider):
    provider.call_numbers = repeat(0)
    outputs = [chat.say(each).output for each in ("do mail", "do flaky", "do mail", "Thanks")]
    assert (outputs, chat.last_told("call")) == (["Done."] * 4, ["mail", "flaky", "mail"])
    assert chat.answer(chat.say("do refund"), True).output == "Done."
    assert chat.last_told("result")[3:] == ["done"]


def test_files_reach_the_model_in_each_later_turn(chat):
    files = {PICTURE: "image/png", PAPER: "application/pdf", "https://a.test/b": "application/pdf"}
    chat.say(
        [
            {"type": "text", "text": "See"},
            *({"type": "file", "url": url, "media_type": kind} for url, kind in files.items()),
        ]
    )
    chat.say("Thanks")
    assert list(map(json.loads, chat.last_told("file"))) == [
        {"type": "input_image", "image_url": PICTURE, "detail": "auto"},
        {"type": "input_file", "file_data": PAPER, "filename": "file.pdf"},
        {"type": "input_file", "file_url": "https://a.test/b"},
    ]


def test_a_text_that_ran_into_the_limit_is_remembered_without_its_calls(chat, provider):
    provider.scripts["Go"] = [[{"text": "Half"}, {"call": ["mail", "{}"]}, {"finish": "length"}]]
    assert chat.say("Go").code == "length_truncated"
    chat.say("And the rest?")
    assert (chat.last_told("assistant"), chat.last_told("call"), chat.ran) == (["Half"], [], [])


def test_an_answer_that_a_guardrail_turns_down_is_not_remembered(chat):
    trip = agents.output_guardrail(lambda *_: agents.GuardrailFunctionOutput(None, True))
    chat.settings = {"output_guardrails": [trip]}
    assert chat.say("Hi").code == "guardrail"
    chat.say("Hi again")
    assert chat.last_told("assistant") == []


def test_a_handlers_answer_is_remembered(chat):
    chat.options |= {"max_turns": 1, "error_handlers": {"max_turns": lambda _: "Too long."}}
    assert chat.say("do mail").output == "Too long."
    chat.say("Thanks")
    assert chat.last_told("assistant") == ["On it.", "Too long."]


@pytest.mark.parametrize(
    ("settings", "output"),
    [({}, "Done."), ({"tool_use_behavior": "stop_on_first_tool"}, str({"order": 2**60 + 1}))],
)
def test_an_answer_that_is_stored_is_not_asked_for_again(chat, provider, settings, output):
    async def twice(run):
        await chat.reply(run)
        provider.requests.clear()
        return await chat.reply(run)

    chat.settings = settings
    outcome = chat.supervisor.run_sync(twice, key="chat", input="do mail")
    assert (chat.result.final_output, provider.requests, chat.ran) == (output, [], ["mail"])
    assert outcome.terminal.kind == "ok"


def test_a_later_attempt_goes_on_with_the_agent_that_was_handed_to(chat, provider):
    async def again(run):
        with pytest.raises(Exception, match="overloaded"):
            await chat.reply(run)
        return await chat.reply(run)

    chat.handoff = {"input_filter": remove_all_tools}
    provider.scripts["Go"] = [calling("mail"), calling("billing"), BROKEN, DONE]
    assert chat.supervisor.run_sync(again, key="chat", input="Go").output == "Done."
    assert provider.requests[-1] == provider.requests[-2]
    assert (provider.requests[-1]["instructions"], chat.ran) == ("Bill.", ["mail", "handoff"])


def test_a_sub_agent_that_asks_in_a_later_attempt_is_resumed_with_the_whole_chat(chat, provider):
    async def again(run):
        with pytest.raises(Exception, match="overloaded"):
            await chat.reply(run)
        await chat.reply(run)

    provider.scripts["Go"] = [calling("mail"), BROKEN, calling("clerk: do refund"), DONE]
    paused = chat.supervisor.run_sync(again, key="chat", input="Go")
    assert chat.answer(paused, True).output == "Done."
    assert (chat.last_told("call"), chat.ran) == (["mail", "clerk"], ["mail", "refund"])


@pytest.mark.parametrize("kind", ["an MCP server's", "an agent"])
def test_any_kind_of_function_tool_can_be_approved(chat, provider, kind):
    clerk = agents.Agent("Clerk", model="m").as_tool("pay", "", needs_approval=True)
    chat.settings = {
        "an MCP server's": {"mcp_servers": [Server(require_approval="always")]},
        "an agent": {"tools": [clerk]},
    }[kind]
    provider.scripts["Go"] = [calling("pay: Hi"), DONE]
    outcome = chat.answer(chat.say("Go"), True)
    assert (outcome.error, outcome.output, chat.last_told("result")) == (None, "Done.", ["Done."])


def test_an_approved_tool_has_the_programs_own_context(chat):
    @agents.function_tool(needs_approval=True)
    def refund(wrapper: agents.RunContextWrapper):
        chat.ran.append(wrapper.context)

    chat.settings, chat.options["context"] = {"tools": [refund]}, threading.Lock()
    assert chat.answer(chat.say("do refund"), True).output == "Done."
    assert chat.ran == [chat.options["context"]]


def test_what_an_approval_stores_does_not_grow_with_the_chat(chat):
    for _ in range(3):
        chat.answer(chat.say("do refund"), True)
    sizes = [len(json.dumps(each.remembered)) for each in chat.supervisor.history_sync("chat")]
    assert sizes == sizes[:2] * 3


@pytest.mark.parametrize(
    "name",
    ["input", "session", "previous_response_id", "conversation_id", "auto_previous_response_id"],
)
def test_another_chat_beside_remember_is_refused(chat, provider, name):
    chat.options[name] = agents.SQLiteSession("chat") if name == "session" else "given"
    outcome = chat.say("Hi")
    assert f"{name}: expected nothing, since under `remember`" in outcome.error
    assert provider.requests == []


def test_a_tool_whose_calls_cannot_be_given_results_is_refused(chat, provider):
    shell = agents.Agent("Admin", tools=[agents.ShellTool(executor=lambda _: "")])
    chat.settings = {"handoffs": [shell]}
    assert "Admin.tools: expected a function tool" in chat.say("Hi").error
    assert provider.requests == []


def test_it_needs_an_input_or_remember(chat):
    chat.options = {}
    assert "or else remember=True" in chat.say("Hi").error


def test_all_this_holds_in_typescript(provider, node_test):
    """Its client puts the reply that it wants, if any, into the request."""
    strictly, numbers = provider.steps_for, provider.call_numbers

    def steps_for(request):
        provider.call_numbers = repeat(0) if request.get("repeatsIds") else numbers
        steps = strictly(request)
        return steps if provider.refusals else request.get("steps", steps)

    provider.steps_for = steps_for
    node_test("openai_agents_chats.test.mjs")
    assert provider.refusals == []
