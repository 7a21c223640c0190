"""What the table of situations leaves out of the OpenAI Agents SDK's `follow`."""

import asyncio

import agents
import pytest
from agents.testing import ScriptedModel, assistant_message, function_call
from agents.tool_context import ToolContext
from openai import AsyncOpenAI

from run_terminal.frameworks.openai_agents import follow
from tests.frameworks.followed import HEL, HELLO, LO, STOP, TOOLS, Followed

pytestmark = pytest.mark.usefixtures("provider")

SAID_HELLO = ("completed", None, "Hello")
DELEGATING = [[{"call": ["delegate", '{"input": "sub"}']}, TOOLS], HELLO]


@pytest.fixture
def followed():
    return Followed(follow)


def chat_model(name="m", kind=agents.OpenAIChatCompletionsModel):
    return kind(name, AsyncOpenAI(max_retries=0))


@pytest.mark.parametrize(
    "config",
    [
        lambda: {"model": chat_model()},
        lambda: agents.RunConfig(model_provider=agents.OpenAIProvider(use_responses=False)),
        lambda: {"model": "m", "model_provider": agents.OpenAIProvider(use_responses=False)},
    ],
    ids=["the config's model", "the config's provider", "the config's name"],
)
def test_chat_completions_is_guarded_however_it_is_chosen(followed, config):
    got = followed(agents.Agent("a", model="m"), "length", run_config=config())
    assert (got.outcome.code, got.outcome.usage.output_tokens) == ("length_truncated", 5)


def test_the_agent_its_model_and_the_config_are_not_changed(followed):
    model, config = chat_model(), agents.RunConfig()
    agent = agents.Agent("a", model=model)
    before = [dict(vars(each)) for each in (agent, model, config)]
    assert followed(agent, "Hi", run_config=config).result.last_agent is agent
    assert [vars(each) for each in (agent, model, config)] == before


def test_a_subclass_of_the_chat_model_keeps_its_state(followed):
    class Counting(agents.OpenAIChatCompletionsModel):
        calls = 0

        def stream_response(self, *request, **named):
            self.calls += 1
            return super().stream_response(*request, **named)

    model = chat_model(kind=Counting)
    got = followed(agents.Agent("a", model=model), "cut")
    assert (got.outcome.code, model.calls) == ("provider_error", 1)


def test_a_limit_that_comes_before_any_text_is_named(followed, provider):
    provider.scripts["Hi"] = [[{"finish": "length"}]]
    assert followed(agents.Agent("a", model=chat_model()), "Hi").outcome.code == "length_truncated"


def test_a_server_that_refuses_to_give_usage_still_answers(followed, provider):
    provider.scripts["Hi"] = [[{"status": 400, "code": "unknown stream_options"}], HELLO]
    got = followed(agents.Agent("a", model=chat_model()), "Hi")
    assert (got.ending, got.outcome.usage.unmeasured) == (SAID_HELLO, 1)


def test_the_sdks_scripted_model_works_and_is_counted(followed):
    @agents.function_tool
    def quick() -> str:
        return "done"

    steps = [[function_call("quick", {}, call_id="c")], [assistant_message("Hello")]]
    model = ScriptedModel(steps, default_usage=agents.Usage(input_tokens=3, output_tokens=2))
    got = followed(agents.Agent("a", model=model, tools=[quick]), "Hi")
    assert got.events == ["1 tool_call quick", "tool_result quick", "2 text Hello"]
    assert (got.ending, got.outcome.usage.output_tokens) == (SAID_HELLO, 4)


def test_the_sdks_own_policy_still_sees_the_providers_error(followed, provider):
    provider.scripts["Hi"] = [[{"status": 500}], HELLO]
    retry = agents.ModelRetrySettings(
        max_retries=1, policy=agents.retry_policies.http_status([500])
    )
    agent = agents.Agent("a", model=chat_model(), model_settings=agents.ModelSettings(retry=retry))
    got = followed(agent, "Hi")
    assert (got.ending, got.outcome.usage.unmeasured) == (SAID_HELLO, 1)


def test_the_sdks_time_limit_is_the_providers_fault(followed):
    settings = agents.ModelSettings(timeout=0.01)
    got = followed(agents.Agent("a", model="m", model_settings=settings), "stall")
    assert got.ending[:2] == ("failed", "provider_error")


@pytest.mark.parametrize("models", [("first", chat_model), (chat_model, "second")])
def test_after_a_handoff_the_next_agents_own_model_is_guarded(followed, provider, models):
    first, second = (each if isinstance(each, str) else each("object") for each in models)
    provider.scripts["Hi"] = [[{"call": ["transfer_to_b", "{}"]}, TOOLS], [HEL]]
    agent = agents.Agent("a", model=first, handoffs=[agents.Agent("b", model=second)])
    got = followed(agent, "Hi")
    assert got.events == ["1 tool_call transfer_to_b", "tool_result transfer_to_b", "2 text Hel"]
    assert got.outcome.code == "provider_error"
    asked = [request["model"] for request in provider.requests]
    assert asked == [each if isinstance(each, str) else "object" for each in models]


def test_the_requests_are_those_that_the_sdk_makes_alone(followed, provider):
    """The SDK gives this model's name settings of its own."""
    provider.scripts = {"Hi": DELEGATING, "sub": [HELLO]}
    helper = agents.Agent("b", model="gpt-5")
    agent = agents.Agent("a", model="gpt-5", tools=[helper.as_tool("delegate", "")])
    assert followed(agent, "Hi").outcome.usage.output_tokens == 15
    provider.asked.clear()
    asyncio.run(agents.Runner.run(agent, "Hi"))
    requests = [each | {"stream": None, "input": None} for each in provider.requests]
    assert requests[:3] == requests[3:]
    assert all(each["reasoning"] for each in requests)


def test_an_agent_that_is_a_tool_still_gives_its_events_and_its_usage(followed, provider):
    provider.scripts, events = {"Hi": DELEGATING, "sub": [HELLO]}, []
    tool = agents.Agent("b", model=chat_model()).as_tool("delegate", "", on_stream=events.append)
    got = followed(agents.Agent("a", model="m", tools=[tool]), "Hi")
    raw = [each["event"].data for each in events if each["event"].type == "raw_response_event"]
    assert [each.delta for each in raw if each.type.endswith("text.delta")] == ["Hel", "lo"]
    assert (got.ending, got.outcome.usage.output_tokens) == (SAID_HELLO, 15)


def test_an_agent_in_a_tool_is_guarded_if_it_gets_the_tools_config(followed, provider):
    @agents.function_tool
    async def delegate(context: ToolContext, input: str) -> str:
        helper = agents.Agent("b", model=chat_model())
        return (await agents.Runner.run(helper, input, run_config=context.run_config)).final_output

    provider.scripts = {"Hi": DELEGATING, "sub": [[HEL]]}
    got = followed(agents.Agent("a", model="m", tools=[delegate]), "Hi")
    assert got.events == ["1 tool_call delegate", "tool_error delegate", "2 text Hello"]
    assert (got.outcome.usage.output_tokens, got.outcome.usage.unmeasured) == (10, 1)


def test_a_model_of_the_users_own_within_a_tool_is_not_made_to_stream(followed, provider):
    provider.scripts["Hi"] = DELEGATING
    usage = agents.Usage(input_tokens=3, output_tokens=2)
    model = ScriptedModel([[assistant_message("Hidden")]], default_usage=usage)
    tool = agents.Agent("b", model=model).as_tool("delegate", "")
    got = followed(agents.Agent("a", model="m", tools=[tool]), "Hi")
    assert (got.ending, got.outcome.usage.output_tokens) == (SAID_HELLO, 12)
    assert not model.last_call.streamed


def test_the_users_filter_and_formatter_are_kept(followed, provider):
    @agents.function_tool
    def broken() -> str:
        raise KeyError("id")

    def note(data):
        seen.append(data.agent.name)
        return data.model_data

    provider.scripts = {"Hi": [[{"call": ["broken", "{}"]}, *DELEGATING[0]], HELLO], "sub": [HELLO]}
    seen, tools = [], [broken, agents.Agent("b", model="m").as_tool("delegate", "")]
    config = agents.RunConfig(call_model_input_filter=note, tool_error_formatter=lambda _: "Alas")
    got = followed(agents.Agent("a", model="m", tools=tools), "Hi", run_config=config)
    results = [each for each in got.raw_events if each["type"] == "tool_result"]
    assert {(each.get("output"), each.get("error")) for each in results} == {
        (None, "Alas"),
        ("Hello", None),
    }
    assert seen == ["a", "b", "a"]


@pytest.mark.parametrize("side", ["input", "output"])
def test_the_clock_is_held_for_a_guardrail(followed, side):
    async def slowly(*_):
        await followed.take_long()
        return agents.GuardrailFunctionOutput(None, tripwire_triggered=False)

    guardrails = {
        "input": [agents.InputGuardrail(slowly, run_in_parallel=False)],
        "output": [agents.OutputGuardrail(slowly)],
    }
    agent = agents.Agent("a", model="m", **{f"{side}_guardrails": guardrails[side]})
    assert followed(agent, "Hi").ending == SAID_HELLO


@pytest.mark.parametrize("model", [lambda: "m", chat_model], ids=["responses", "completions"])
def test_nothing_is_shown_after_an_input_guardrail_has_tripped(followed, provider, model):
    async def trip(*_):
        await asyncio.to_thread(provider.stalled.wait)
        task = asyncio.current_task()
        task.add_done_callback(lambda _: task.get_loop().call_soon(provider.go_on.release))
        return agents.GuardrailFunctionOutput(None, tripwire_triggered=True)

    provider.scripts["Hi"] = [[{"think": 1}, *HELLO]]
    agent = agents.Agent("a", model=model(), input_guardrails=[agents.InputGuardrail(trip)])
    got = followed(agent, "Hi")
    assert (got.ending, got.events) == (("failed", "guardrail", None), [])


@pytest.mark.parametrize(("has_callback", "code"), [(True, None), (False, "input_required")])
def test_an_approval_needs_a_person_unless_a_callback_grants_it(
    followed, provider, has_callback, code
):
    async def grant(_):
        await followed.take_long()
        return {"approve": True}

    provider.scripts["Hi"] = [["hosted_approval", STOP], HELLO]
    server = {"type": "mcp", "server_label": "s", "server_url": provider.root}
    tool = agents.HostedMCPTool(server, on_approval_request=grant if has_callback else None)
    got = followed(agents.Agent("a", model="m", tools=[tool]), "Hi")
    assert got.ending == ("completed", code, "Hello" if has_callback else None)
    asked = [{"id": each.call_id, "tool": "pay", "input": {}} for each in got.result.interruptions]
    assert list(got.outcome.requests or ()) == asked


@pytest.mark.parametrize("model", [lambda: "m", chat_model], ids=["responses", "completions"])
@pytest.mark.parametrize("answer", ["Sorry", None])
def test_a_refusal_stands_unless_a_handler_answers_it(followed, model, answer):
    handlers = {"model_refusal": lambda _: answer}
    got = followed(agents.Agent("a", model=model()), "refusal", error_handlers=handlers)
    assert got.ending == (("completed", None, "Sorry") if answer else ("failed", "refused", "Hel"))


@pytest.mark.parametrize(
    ("decide", "event"), [("approve", "tool_result"), ("reject", "tool_error")]
)
def test_a_resumed_run_is_guarded_and_tells_only_what_is_new(followed, provider, decide, event):
    @agents.function_tool(needs_approval=True)
    async def refund() -> str:
        await followed.take_long()
        return "done"

    @agents.function_tool
    def quick() -> str:
        return "done"

    calls = [[{"call": [name, "{}"]}, TOOLS] for name in ("quick", "refund")]
    provider.scripts["Hi"] = [*calls, [HEL, LO]]
    agent = agents.Agent("a", model=chat_model(), tools=[quick, refund])
    saved = followed(agent, "Hi").result.to_state().to_json()
    state = asyncio.run(agents.RunState.from_json(agent, saved))
    getattr(state, decide)(state.get_interruptions()[0])
    got = followed(agent, state)
    assert (got.outcome.code, got.events) == ("provider_error", [f"{event} None", "1 text Hello"])


def test_a_sub_agents_approval_names_no_tool_call(followed, provider):
    @agents.function_tool(needs_approval=True)
    def pay() -> str:
        return "paid"

    provider.scripts["Hi"] = [
        [{"call": ["sub", '{"input": "call pay"}']}, {"finish": "tool_calls"}]
    ]
    sub = agents.Agent("sub", model="m", tools=[pay]).as_tool("sub", "")
    got = followed(agents.Agent("a", model="m", tools=[sub]), "Hi")
    assert list(got.outcome.requests) == [{"id": "call_2", "tool": "pay", "input": {}}]
