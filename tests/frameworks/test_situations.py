"""One table of situations, against every integration in every format that it speaks."""

import json
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

import pytest

HERE = Path(__file__).parent
DIALECTS = ("completions", "responses", "messages")
CLIENTS = ("create", "stream")


class Integration(NamedTuple):
    language: str
    name: str
    dialect: str


INTEGRATIONS = [
    Integration(language, name, dialect)
    for language, names in (
        ("python", ("langgraph", "pydantic-ai", "openai-agents")),
        ("node", ("ai",)),
    )
    for name in (*names, *CLIENTS)
    for dialect in DIALECTS
    if (name, dialect) != ("openai-agents", "messages")
]

# The prompt, and then the reason, the code and the output.
SITUATIONS = {
    "a normal answer": ("Hi", "completed", None, "Hello"),
    "a slow tool": ("call slow", "completed", None, "Hello"),
    "parallel tools": ("call quick slow", "completed", None, "Hello"),
    "a tool that fails": ("call broken", "completed", None, "Hello"),
    "approval awaited": ("call pay", "completed", "input_required", None),
    "a stream cut off": ("cut", "failed", "provider_error", "Hel"),
    "an error in the stream": ("error", "failed", "provider_error", "Hel"),
    "length": ("length", "failed", "length_truncated", "Hello"),
    "a content filter": ("content_filter", "failed", "content_filtered", "Hello"),
    "an empty reply": ("empty", "failed", "empty_reply", None),
    "400": ("400", "failed", "bad_request", None),
    "429": ("429", "failed", "rate_limited", None),
    "500": ("500", "failed", "provider_error", None),
    "the step limit": ("call again", "failed", "step_limit", None),
    "long reasoning": ("think", "completed", None, "Hello"),
    "a stall": ("stall", "failed", None, "Hel"),
}
# A client runs no tools. The provider's own take their place, where it has them.
FOR_CLIENTS = {
    "a slow tool": {"responses", "messages"},
    "approval awaited": {"responses"},
    "the step limit": {"messages"},
    "a tool that fails": set(),
}


def expected_of(integration, situation):
    """The table's row, or how this integration is meant to depart from it."""
    _, name, dialect = integration
    prompt, reason, code, output = SITUATIONS[situation]
    match situation:
        case "a slow tool" if name in CLIENTS:
            prompt = "hosted"
        case "approval awaited" if name in CLIENTS:
            prompt, output = "hosted approval", "Hello"
        case "the step limit" if name in CLIENTS:
            prompt, output = "pause_turn", "Hello"
        case "parallel tools" if name in CLIENTS:
            output = None
        case "a tool that fails" if name in ("langgraph", "pydantic-ai"):
            reason, code, output = "failed", "KeyError", None  # The others tell the model.
        case "a stall" if name == "langgraph":
            prompt = "stall on comments"  # It cannot tell an empty delta from reasoning.
        case "a content filter" if dialect == "messages":
            code = "refused"  # Anthropic has only this word.
    if (name, dialect) == ("openai-agents", "completions") and situation in HIDDEN:
        reason, code = "completed", None
    return prompt, reason, code, output


# openai-agents drops the finish reason of Chat Completions, as docs/frameworks.md warns.
HIDDEN = ("a stream cut off", "length", "a content filter")


@pytest.fixture(scope="module")
def players(node):
    commands = {"python": [sys.executable, "player.py"], "node": [*node, "player.mjs"]}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "cwd": HERE}
    with ExitStack() as stack:
        yield {
            language: stack.enter_context(subprocess.Popen(command, **pipes))
            for language, command in commands.items()
        }


@pytest.fixture
def play(players, provider, integration):
    def ask(prompt, **options):
        player = players[integration.language]
        names = {"integration": integration.name, "dialect": integration.dialect}
        request = names | {"url": provider.root, "prompt": prompt} | options
        print(json.dumps(request), file=player.stdin, flush=True)
        while "go_on" in (answer := json.loads(player.stdout.readline())):
            provider.go_on.set()
        return answer

    return ask


def each(integrations):
    return pytest.mark.parametrize("integration", integrations, ids="-".join)


@pytest.mark.parametrize(
    ("integration", "situation"),
    [
        pytest.param(each, situation, id=f"{'-'.join(each)}: {situation}")
        for each in INTEGRATIONS
        for situation in SITUATIONS
        if each.name not in CLIENTS or each.dialect in FOR_CLIENTS.get(situation, DIALECTS)
    ],
)
def test_the_ending(play, integration, situation):
    prompt, *expected = expected_of(integration, situation)
    got = play(prompt)
    assert [got["reason"], got.get("code"), got["output"]] == expected, got["error"]
    if expected == ["completed", None, "Hello"]:
        assert got["result"] == "Hello"
    if situation in ("a slow tool", "long reasoning"):
        assert got["idle_periods"] > 5
    if situation == "a stall":
        assert (got["terminal"]["source"], got["retryable"]) == ("idle", True)
    if situation == "approval awaited":
        assert got["tools"] == []


def assert_nothing_follows(play, provider):
    """A whole further run gives anything that was left going its chance."""
    requests = len(provider.requests)
    assert play("Hi")["tools"] == []
    assert (requests, len(provider.requests)) == (1, 2)


@each(INTEGRATIONS)
def test_a_stop_during_the_text(play, provider):
    got = play("stall", stop=True)
    assert (got["reason"], got.get("code"), got["output"]) == ("cancelled", None, "Hel")
    assert provider.client_left.wait(60)
    assert_nothing_follows(play, provider)


@each([each for each in INTEGRATIONS if each.name not in CLIENTS])
def test_a_stop_during_a_tool(play, provider):
    got = play("call stopping")
    assert (got["reason"], got.get("code"), got["tools"]) == ("cancelled", None, ["stopping"])
    assert_nothing_follows(play, provider)


@each([each for each in INTEGRATIONS if each.name == "create"])
def test_a_connection_that_stays_open_after_the_reply(play, provider):
    assert play("linger")["reason"] == "completed"
    assert provider.client_left.wait(60)
