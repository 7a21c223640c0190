"""What the table of situations leaves out of pydantic-ai's `follow`."""

import asyncio
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import boto3
import pydantic_ai as pai
import pytest
from pydantic_ai import capabilities, exceptions
from pydantic_ai.models.bedrock import BedrockConverseModel
from pydantic_ai.models.fallback import FallbackModel
from pydantic_ai.models.function import FunctionModel
from pydantic_ai.models.google import GoogleModel
from pydantic_ai.models.groq import GroqModel
from pydantic_ai.models.test import TestModel as StandIn
from pydantic_ai.models.wrapper import WrapperModel
from pydantic_ai.providers.bedrock import BedrockProvider
from pydantic_ai.providers.google import GoogleProvider
from pydantic_ai.providers.groq import GroqProvider

from run_terminal.adapter.sse import encode
from run_terminal.frameworks.pydantic_ai import SubAgent, follow
from tests.frameworks.failing_provider import answering
from tests.frameworks.followed import HEL, HELLO, LO, STOP, Followed
from tests.support.dialects import ChatCompletions, sse

pytestmark = pytest.mark.usefixtures("provider")

MODEL = "openai-chat:m"
SAID_HELLO = ("completed", None, "Hello")
SAID_IT_AGAIN = ["1 text Hel", "1 retract", "2 text Hello"]
HALF_A_CALL = [{"call": ["refund", '{"cents": 12']}, {"finish": "length"}]


@pytest.fixture
def followed():
    return Followed(follow)


def saying(text):
    return pai.ModelResponse([pai.TextPart(text)])


async def in_pieces(*_):
    yield "Hel"
    yield "lo"


async def drain(_, events):
    async for _ in events:
        pass


class Cached(WrapperModel):
    async def request(self, *_):
        return saying("Hello")


@pytest.mark.parametrize(
    "model",
    [
        FunctionModel(lambda *_: saying("Hello")),
        FunctionModel(stream_function=in_pieces),
        StandIn(custom_output_text="Hello"),
        FallbackModel(FunctionModel(lambda *_: saying("Hello")), StandIn()),
        Cached(StandIn()),
    ],
    ids=["a function", "a stream function", "TestModel", "a fallback", "a wrapper's own request"],
)
def test_a_model_with_no_provider_works(followed, model):
    got = followed(pai.Agent(model), "Hi")
    assert (got.ending, got.result.output) == (SAID_HELLO, "Hello")


def test_a_function_model_can_play_a_truncated_tool_call(followed):
    call = pai.ToolCallPart("refund", {"cents": 12})
    model = FunctionModel(lambda *_: pai.ModelResponse([call], finish_reason="length"))
    agent, refunds = pai.Agent(model), []
    agent.tool_plain(name="refund")(lambda cents: refunds.append(cents))
    assert (followed(agent, "Hi").ending, refunds) == (("failed", "length_truncated", None), [])


def is_too_short(response: pai.ModelResponse) -> bool:
    return response.text == "Hel"


@pytest.mark.parametrize("wrap", [lambda model: model, WrapperModel], ids=["bare", "wrapped"])
def test_a_response_handler_of_a_fallback_model_replaces_an_answer(followed, provider, wrap):
    provider.scripts["Hi"] = [[HEL, STOP], HELLO]
    model = FallbackModel(MODEL, MODEL, fallback_on=is_too_short)
    members = list(model.models)
    got = followed(pai.Agent(wrap(model)), "Hi")
    assert (got.ending, got.events) == (SAID_HELLO, SAID_IT_AGAIN)
    assert got.outcome.usage.output_tokens == 10
    assert list(map(id, model.models)) == list(map(id, members))


@pytest.mark.parametrize(
    ("capability", "first"),
    [
        (lambda: capabilities.RetryOnModelErrors(initial_delay=0), [HEL]),
        (lambda: capabilities.ModelFallback("openai-chat:other"), [HEL]),
        (lambda: capabilities.ModelFallback("openai-chat:other"), [HEL, {"finish": "length"}]),
        (
            lambda: capabilities.ModelFallback(
                "openai-chat:other", fallback_on=exceptions.OutputTokenLimitExceeded
            ),
            [HEL, *HALF_A_CALL],
        ),
    ],
    ids=["a retry", "a fallback", "a fallback at the limit", "a fallback from half a tool call"],
)
def test_the_frameworks_capabilities_see_a_fault(followed, provider, capability, first):
    provider.scripts["Hi"] = [first, HELLO]
    got = followed(pai.Agent(MODEL, capabilities=[capability()]), "Hi")
    assert (got.ending, got.events) == (SAID_HELLO, SAID_IT_AGAIN)


def test_a_chain_that_fails_throughout_has_the_last_fault(followed, provider):
    provider.scripts["Hi"] = [[HEL], [{"status": 400}]]
    got = followed(pai.Agent(FallbackModel(MODEL, MODEL)), "Hi")
    assert got.ending[:2] == ("failed", "bad_request")


def test_a_fallback_model_is_guarded_while_the_program_reads_events(followed, provider):
    provider.scripts["Hi"] = [[{"status": 400}], [HEL]]
    got = followed(pai.Agent(FallbackModel(MODEL, MODEL)), "Hi", event_stream_handler=drain)
    assert (got.ending, got.outcome.usage.unmeasured) == (("failed", "provider_error", "Hel"), 2)


def test_a_capability_may_answer_for_a_broken_call(followed):
    class Apology(capabilities.AbstractCapability):
        async def on_model_request_error(self, ctx, **_):
            return saying("Hello")

    got = followed(pai.Agent(MODEL, capabilities=[Apology()]), "cut")
    assert (got.ending, got.events) == (SAID_HELLO, SAID_IT_AGAIN)


def test_a_paused_turn_goes_on_and_is_not_retracted(followed, provider):
    provider.scripts["Hi"] = [[HEL, {"finish": "pause_turn"}], [LO, STOP]]
    got = followed(pai.Agent("anthropic:m"), "Hi")
    assert (got.outcome.reason, got.events) == ("completed", ["1 text Hel", "2 text lo"])


@pytest.mark.parametrize("kind", ["text", "tool", "validator"])
def test_the_clock_is_held_while_the_output_is_made(followed, kind):
    async def slowly(text: str) -> str:
        await followed.take_long()
        return "made"

    output_type = {"text": pai.TextOutput(slowly), "tool": slowly, "validator": str}[kind]
    agent = pai.Agent(StandIn(), output_type=output_type)
    if kind == "validator":
        agent.output_validator(slowly)
    got = followed(agent, "Hi")
    assert (got.outcome.reason, got.result.output) == ("completed", "made")


def test_an_output_tool_has_its_call_and_its_result(followed):
    got = followed(pai.Agent(StandIn(), output_type=int), "Hi")
    assert got.events == ["1 tool_call final_result", "tool_result final_result"]


def test_an_empty_reply_is_an_answer_where_none_is_allowed(followed):
    got = followed(pai.Agent(MODEL, output_type=str | None), "empty")
    assert (got.ending, got.result.output) == (("completed", None, None), None)


def test_a_blank_reply_is_no_answer(followed, provider):
    provider.scripts["Hi"] = [[{"text": " "}, STOP]]
    assert followed(pai.Agent("openai:m"), "Hi").ending[:2] == ("failed", "empty_reply")


def test_a_refusal_is_named(followed):
    got = followed(pai.Agent(MODEL), "refusal")
    assert (got.outcome.code, got.outcome.error) == ("refused", "refused: I cannot help.")


def test_a_tools_error_ends_the_run_as_it_does_without_follow(followed):
    def broken() -> str:
        raise KeyError("id")

    got = followed(pai.Agent(MODEL, tools=[broken]), "call broken")
    assert (got.outcome.code, got.events) == (
        "KeyError",
        ["1 tool_call broken", "tool_error broken"],
    )


def test_a_call_with_wrong_arguments_has_its_result(followed):
    def refund(cents: int) -> str:
        return "done"

    got = followed(pai.Agent(MODEL, tools=[refund]), "call refund")
    assert got.events == ["1 tool_call refund", "tool_error refund", "2 text Hello"]


def test_a_tools_result_is_shown_as_the_users_capability_left_it(followed):
    class Masks(capabilities.AbstractCapability):
        async def wrap_tool_execute(self, ctx, *, args, handler, **_):
            return "*" * len(await handler(args))

    def pin() -> str:
        return "1234"

    got = followed(pai.Agent(MODEL, tools=[pin], capabilities=[Masks()]), "call pin")
    assert [each["output"] for each in got.raw_events if each["type"] == "tool_result"] == ["****"]


def test_an_approved_tool_runs_with_the_clock_held(followed):
    async def refund() -> str:
        await followed.take_long()
        return "done"

    tools = [pai.Tool(refund, requires_approval=True)]
    agent = pai.Agent(MODEL, tools=tools, output_type=[str, pai.DeferredToolRequests])
    paused = followed(agent, "call refund").result
    approvals = pai.DeferredToolResults(approvals={paused.output.approvals[0].tool_call_id: True})
    got = followed(agent, message_history=paused.all_messages(), deferred_tool_results=approvals)
    assert (got.ending, got.events) == (SAID_HELLO, ["tool_result None", "1 text Hello"])


@pytest.mark.parametrize(("given", "calls"), [([SubAgent()], 3), ([], 2)])
def test_only_its_capability_shows_follow_a_sub_agent(followed, given, calls):
    async def delegate() -> str:
        return (await pai.Agent(MODEL, capabilities=given).run("Hi")).output

    got = followed(pai.Agent(MODEL, tools=[delegate]), "call delegate")
    assert (got.ending, got.outcome.usage.output_tokens) == (SAID_HELLO, 5 * calls)


def test_a_sub_agent_may_also_run_alone_or_be_followed(followed):
    agent = pai.Agent(MODEL, capabilities=[SubAgent()])
    assert asyncio.run(agent.run("Hi")).output == "Hello"
    got = followed(agent, "Hi")
    assert (got.ending, got.outcome.usage.output_tokens) == (SAID_HELLO, 5)


def test_a_sub_agent_does_not_excuse_its_callers_fault(followed):
    async def polish(text: str) -> str:
        return (await pai.Agent(MODEL, capabilities=[SubAgent()]).run("Hi")).output

    got = followed(pai.Agent(MODEL, output_type=pai.TextOutput(polish)), "length")
    assert (got.outcome.code, got.outcome.usage.output_tokens) == ("length_truncated", 10)


@pytest.fixture
def gemini():
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["content-length"]))
            self.send_response(200)
            self.send_header("content-type", "text/event-stream")
            self.end_headers()
            content = {"role": "model", "parts": [{"text": "Hello"}]}
            counts = {"promptTokenCount": 10, "candidatesTokenCount": 3, "thoughtsTokenCount": 2}
            chunk = {"candidates": [{"content": content, **ending}], "usageMetadata": counts}
            self.wfile.write(f"data: {json.dumps(chunk)}\n\n".encode())

    def model(reason):
        ending["finishReason"] = reason
        url = f"http://127.0.0.1:{server.server_port}"
        return GoogleModel("m", provider=GoogleProvider(api_key="none", base_url=url))

    ending = {}
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield model
        server.shutdown()


@pytest.mark.parametrize(
    ("reason", "code"),
    [
        ("STOP", None),
        ("MAX_TOKENS", "length_truncated"),
        ("SAFETY", "content_filtered"),
        ("MALFORMED_FUNCTION_CALL", "provider_error"),
    ],
)
def test_gemini_ends_in_its_own_word(followed, gemini, reason, code):
    outcome = followed(pai.Agent(gemini(reason)), "Hi").outcome
    assert (outcome.code, outcome.error) == (
        code,
        code and f"{code}: the finish reason was {reason}",
    )
    assert (outcome.usage.output_tokens, outcome.usage.reasoning_tokens) == (5, 2)


def test_a_stream_of_gemini_that_is_cut_off_is_unmeasured(followed, gemini):
    outcome = followed(pai.Agent(gemini(None)), "Hi").outcome
    assert (outcome.code, outcome.usage.unmeasured) == ("provider_error", 1)


@pytest.mark.parametrize("when", ["in the stream", "as its first chunk", "as its status"])
@pytest.mark.parametrize("written", ['{"name": "refund", "arguments": {"euros": 1}}', ""])
def test_the_framework_recovers_from_a_call_that_groq_has_refused(followed, when, written):
    def answer(_, request):
        say = ChatCompletions(request)
        if len(request["messages"]) > 1:
            events = say.begin() + say.text("Hello") + say.finish("stop")
            return 200, events if request.get("stream") else json.dumps(say.whole())
        if when == "as its status" or not request.get("stream"):
            return 400, json.dumps(failure)
        return 200, (say.begin() if when == "in the stream" else "") + sse(failure)

    def refund(cents: int):
        refunds.append(cents)

    error = {"message": "No.", "type": "invalid_request_error", "code": "tool_use_failed"}
    failure, refunds = {"error": error | {"failed_generation": written}}, []
    with answering(answer) as url:
        model = GroqModel("m", provider=GroqProvider(api_key="none", base_url=url))
        assert asyncio.run(pai.Agent(model, tools=[refund]).run("Hi")).output == "Hello"
        model = GroqModel("m", provider=GroqProvider(api_key="none", base_url=url))
        assert (followed(pai.Agent(model, tools=[refund]), "Hi").ending, refunds) == (
            SAID_HELLO,
            [],
        )


@pytest.mark.parametrize(
    ("status", "words", "ending"),
    [
        (400, "This model doesn't support tool use in streaming mode.", SAID_HELLO),
        (403, "Not authorized to perform: bedrock:InvokeModelWithResponseStream", SAID_HELLO),
        (400, "Malformed input request", ("failed", "bad_request", None)),
    ],
)
def test_a_model_of_bedrock_that_will_not_stream(followed, status, words, ending):
    def answer(path, _):
        if path.endswith("-stream"):
            return status, json.dumps({"message": words})
        message = {"role": "assistant", "content": [{"text": "Hello"}]}
        usage = {"inputTokens": 10, "outputTokens": 5, "totalTokens": 15}
        return 200, json.dumps(
            {"output": {"message": message}, "stopReason": "end_turn", "usage": usage}
        )

    keys = {"aws_access_key_id": "none", "aws_secret_access_key": "none"}
    with answering(answer) as url:
        client = boto3.client("bedrock-runtime", "us-east-1", endpoint_url=url, **keys)
        model = BedrockConverseModel("meta.llama", provider=BedrockProvider(bedrock_client=client))
        got = followed(pai.Agent(model), "Hi")
    assert got.ending == ending
    assert got.outcome.usage.failed_calls == (ending != SAID_HELLO)


def test_the_frameworks_own_usage_has_the_last_running_total(followed, provider):
    def so_far(say):
        yield sse(say.head | {"choices": []} | say.usage())

    provider.scripts = {"Hi": [[HEL, so_far, LO, so_far, STOP]]}
    assert followed(pai.Agent(MODEL), "Hi").result.usage.input_tokens == 10


def test_a_deferred_call_is_a_client_tool(followed):
    def locate():
        raise pai.CallDeferred(metadata={"precision": "city"})

    agent = pai.Agent(MODEL, tools=[locate], output_type=[str, pai.DeferredToolRequests])
    got = followed(agent, "call locate")
    call = {"id": "call_1", "tool_call_id": "call_1", "tool": "locate", "input": {}}
    more = {"kind": "client_tool", "metadata": {"precision": "city"}}
    assert list(got.outcome.requests) == [call | more]
    results = pai.DeferredToolResults(calls={"call_1": "Oslo"})
    got = followed(agent, message_history=got.result.all_messages(), deferred_tool_results=results)
    assert (got.ending, got.raw_events[0]["output"]) == (SAID_HELLO, "Oslo")


def test_sources_and_files_are_shown(followed):
    page = {"url": "https://example.com/", "title": "Atlas"}
    cited = pai.TextPart("Hello", provider_details={"annotations": [page, page]})
    picture = pai.FilePart(pai.BinaryImage(b"\0", media_type="image/png"))
    model = FunctionModel(lambda *_: pai.ModelResponse([cited, picture]))
    got = followed(pai.Agent(model), "Hi")
    assert got.ending == SAID_HELLO
    assert [each["value"] for each in got.raw_events if each["type"] == "part"] == [
        {"type": "file", "url": "data:image/png;base64,AA==", "mediaType": "image/png"},
        {"type": "source-url", "sourceId": page["url"], **page},
    ]


def test_no_client_is_to_run_an_input_that_the_schema_refused(followed):
    def locate(radius: int):
        raise pai.CallDeferred

    calls = [
        pai.ToolCallPart("locate", {"radius": "far"}, "refused"),
        pai.ToolCallPart("locate", {"radius": 3}, "sound"),
    ]
    model = FunctionModel(lambda *_: pai.ModelResponse(calls))
    agent = pai.Agent(model, tools=[locate], output_type=[str, pai.DeferredToolRequests])
    events = followed(agent, "Hi").raw_events
    chunks = encode({"protocol": "ai-sdk", "events": events})
    inputs = {each["toolCallId"]: each["type"] for each in chunks if "input" in each}
    assert inputs == {"refused": "tool-input-error", "sound": "tool-input-available"}
