"""What every integration counts and shows when a provider behaves as the real ones do."""

import json

import pytest

from tests.frameworks.followed import HEL, HELLO, LO, STOP
from tests.frameworks.stage import INTEGRATIONS
from tests.support.dialects import DIALECTS, sse

FAILURE = "Cannot reach postgresql://app:hunter2secret@db/shop"


def speaking(*dialects, but=()):
    chosen = [each for each in INTEGRATIONS if each.dialect in dialects and each.module not in but]
    return pytest.mark.parametrize("integration", chosen, ids=str)


@pytest.fixture
def play(players, provider, integration):
    def play(*replies, **setting):
        provider.scripts = {"Hi": replies}
        return players.play(integration, provider, **setting)

    return play


def totals_of(got):
    by_model = got["usage"]["by_model"].items()
    return {name: (each["input_tokens"], each["output_tokens"]) for name, each in by_model}


@speaking(*DIALECTS)
@pytest.mark.parametrize("failure", [429, 500, "cut"])
def test_a_failed_call_is_counted_under_the_model_that_was_asked(play, integration, failure):
    say = DIALECTS[integration.dialect]({})
    cut = (say.begin() + say.text("Hel")).replace('"model": "m"', '"model": "m-2027"')
    usage = play([{"raw": cut} if failure == "cut" else {"status": failure}])["usage"]
    failed = {name: each.get("failed_calls") for name, each in usage["by_model"].items()}
    assert {name: n for name, n in failed.items() if n} == {"m": 1}
    assert usage["unmeasured"] == (0 if failure == 429 else 1)


@speaking("completions")
def test_of_running_totals_only_the_last_counts(play):
    def with_a_total(text, output):
        def step(say):
            usage = {"prompt_tokens": 10, "completion_tokens": output, "total_tokens": 10 + output}
            chunk = json.loads(say.text(text).removeprefix("data: "))
            yield sse(chunk | {"usage": usage})

        return step

    got = play([with_a_total("Hel", 1), with_a_total("lo", 3), STOP], token_budget=20)
    assert (got["reason"], totals_of(got)) == ("completed", {"m": (10, 5)})


# Strands passes on only the input and the output.
@speaking("completions", but=["strands_agents.py"])
def test_reasoning_that_is_only_in_the_total(play):
    def count(say):
        usage = {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 45}
        say.usage = lambda: {"usage": usage}

    assert totals_of(play([count, *HELLO])) == {"m": (10, 35)}


def iteration(kind, input, output, **model):
    cache = {"cache_read_input_tokens": 0, "cache_creation_input_tokens": 0}
    return {"type": kind, "input_tokens": input, "output_tokens": output, **cache, **model}


OWN = iteration("message", 6, 5) | {"cache_read_input_tokens": 4}


# Strands drops the iterations.
@speaking("messages", but=["strands_agents.py"])
@pytest.mark.parametrize(
    ("iterations", "expected"),
    [
        ([iteration("compaction", 80_000, 900), OWN], {"m": (80_010, 905)}),
        (
            [iteration("advisor_message", 80_000, 900, model="wise"), OWN],
            {"wise": (80_000, 900), "m": (10, 5)},
        ),
        (
            [
                iteration("message", 80_000, 900, model="m"),
                OWN | {"type": "fallback_message", "model": "spare"},
            ],
            {"m": (80_000, 900), "spare": (10, 5)},
        ),
    ],
    ids=["a compaction", "an advisor", "a fallback"],
)
def test_each_iteration_counts_under_its_own_model(play, iterations, expected):
    got = play([HEL, LO, lambda say: say.usage.update(iterations=iterations), STOP])
    assert (got["reason"], totals_of(got)) == ("completed", expected), got["error"]


def mcp_call(error):
    def step(say):
        yield say.open("mcp_call", server_label="shop", name="find", arguments="")
        yield say.event("mcp_call_arguments.delta", delta="{}", **say.place())
        yield say.event("mcp_call_arguments.done", arguments="{}", **say.place())
        say.items[-1] |= {"arguments": "{}", "error": error}
        yield say.close("failed")

    return step


def failed_search(say):
    yield say.hosted_call()
    if hasattr(say, "items"):
        yield say.close("failed")
    else:
        content = {"type": "web_search_tool_result_error", "error_code": "unavailable"}
        yield say.open("web_search_tool_result", tool_use_id="srvtoolu_1", content=content)


def anthropics_mcp_call(say):
    yield say.open("mcp_tool_use", id="mcptoolu_1", name="find", server_name="shop", input={})
    content = [{"type": "text", "text": FAILURE}]
    yield say.open("mcp_tool_result", tool_use_id="mcptoolu_1", is_error=True, content=content)


HOSTED_FAILURES = {
    "responses": {
        "an error as text": mcp_call(FAILURE),
        "an error as an object": mcp_call({"type": "http_error", "code": 502, "message": FAILURE}),
        "a search": failed_search,
    },
    "messages": {"is_error": anthropics_mcp_call, "a search": failed_search},
}


@pytest.mark.parametrize(
    ("integration", "step"),
    [
        pytest.param(each, step, id=f"{each}: {name}")
        for each in INTEGRATIONS
        for name, step in HOSTED_FAILURES.get(each.dialect, {}).items()
        if "hosted" in each.shapes and each.module != "strands_agents.py"  # It drops such tools.
        if (each.module, name) != ("langgraph.mjs", "is_error")  # It drops Anthropic's MCP.
    ],
)
def test_a_hosted_tools_failure_is_an_error_and_is_masked(play, step):
    got = play([step, *HELLO], shape="hosted")
    assert got["reason"] == "completed", got["error"]
    assert ["error" in each for each in got["events"] if each["type"] == "tool_result"] == [True]
    assert "hunter2secret" not in json.dumps(got["events"])


@pytest.mark.parametrize(
    "integration",
    [each for each in INTEGRATIONS if "openai_agents" in each.module],
    ids=str,
)
def test_a_sub_agent_whose_model_will_not_stream(players, provider, integration):
    refusal = [{"status": 400, "message": "You must be verified to stream this model."}]
    delegating = [{"call": ["delegate", '{"cents": 1}']}, {"finish": "tool_calls"}]
    provider.scripts = {"Hi": [delegating, HELLO], "sub": [refusal, [{"text": "Hidden"}, STOP]]}
    got = players.play(integration, provider, shape="sub-agent")
    assert [each.get("output") for each in got["events"] if each["type"] == "tool_result"] == [
        "Hidden"
    ]
    assert (totals_of(got), got["usage"]["unmeasured"]) == ({"m": (30, 15)}, 0)
