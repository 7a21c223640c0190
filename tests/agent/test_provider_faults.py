"""Both Agents, through the official clients, against a loopback server."""

import json
import os
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.support.provider import API_KEY
from tests.support.scripts import LANGUAGES, script_command

pytestmark = [pytest.mark.parametrize("language", LANGUAGES), pytest.mark.usefixtures("typescript")]

# Each prompt, with the output that must be kept and a part of the error.
FAULTS = {
    "401": ([None], "Refused [REDACTED] and [REDACTED]"),
    "429": ([None], "429"),
    "500": ([None], "500"),
    "reset": ([None, "Hel"], ""),  # A reset may discard what the client had yet to read.
    "cut": (["Hel"], "provider_error: the stream ended with no finish reason"),
    "error": (["Hel"], "overloaded"),
    "length": (["Hello"], "length_truncated"),
    "content_filter": (["Hello"], "content_filtered"),
    "refusal": (["Hel"], "refused: I cannot help."),
}


@contextmanager
def asking(language, provider, action, *prompts):
    command = script_command(language, Path(__file__).parent / "ask", action, *prompts)
    environment = os.environ | provider.environment | {"OPENAI_MODEL_NAME": "small"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, env=environment, **pipes) as process:
        yield [json.loads(process.stdout.readline()) for _ in prompts]
    assert process.returncode == 0


def test_a_normal_stream(language, provider):
    with asking(language, provider, "nothing", "Hi") as (outcome,):
        assert (outcome["reason"], outcome["output"]) == ("completed", "Hello")
    messages = [{"role": "system", "content": "Be brief"}, {"role": "user", "content": "Hi"}]
    usage = {"stream_options": {"include_usage": True}}
    assert provider.requests == [{"model": "small", "messages": messages, "stream": True} | usage]
    assert outcome["usage"]["input_tokens"] == 10


def test_a_server_that_will_not_be_asked_for_usage(language, provider):
    refusal = [{"status": 422, "message": "stream_options: extra inputs are not permitted"}]
    provider.scripts["Hi"] = [refusal, [{"text": "Hello"}, {"finish": "stop"}]]
    with asking(language, provider, "nothing", "Hi") as (outcome,):
        assert (outcome["reason"], outcome["usage"]["unmeasured"]) == ("completed", 1)


def test_no_fault_ends_as_completed(language, provider):
    with asking(language, provider, "nothing", *FAULTS) as outcomes:
        for (prompt, (outputs, error)), outcome in zip(FAULTS.items(), outcomes, strict=True):
            assert outcome["reason"] == "failed", prompt
            assert outcome["output"] in outputs, prompt
            assert error in outcome["error"], prompt
    assert [outcome["code"] for outcome in outcomes] == [
        *("bad_request", "rate_limited", "provider_error"),
        *("provider_error", "provider_error", "provider_error"),
        *("length_truncated", "content_filtered", "refused"),
    ]
    assert API_KEY not in json.dumps(outcomes)
    assert len(provider.requests) == len(FAULTS)


@pytest.mark.parametrize(
    ("action", "reason", "source"),
    [
        ("stop", "cancelled", "external"),
        ("timeout", "hard_timeout", "run_budget"),
        ("idle_timeout", "failed", "idle"),
    ],
)
def test_a_stall_with_keep_alives_is_ended_and_its_connection_closed(
    language, provider, action, reason, source
):
    with asking(language, provider, action, "stall") as (outcome,):
        assert (outcome["reason"], outcome["terminal"]["source"], outcome["output"]) == (
            reason,
            source,
            "Hel",
        )
        assert provider.client_left.wait(60)
