"""What `follow` counts and shows with the official clients, in both languages."""

import json
import subprocess
import sys
from itertools import product
from pathlib import Path

import pytest

from tests.support.dialects import typed

APIS = ("completions", "responses", "messages")
FORMS = ("request", "create")
ANSWER = [{"text": "Hello"}, {"finish": "stop"}]


@pytest.fixture(params=["py", "mjs"])
def ask(request, provider, node):
    """Each question is an API, a form of `follow`, and the server's replies."""
    program = [sys.executable, "-P"] if request.param == "py" else node
    script = Path(__file__).with_name(f"ask_clients.{request.param}")

    def ask(*questions):
        asked = []
        for number, (api, form, *replies) in enumerate(questions):
            provider.scripts[str(number)] = replies
            messages = [{"role": "user", "content": str(number)}]
            body = {"model": "asked", "input" if api == "responses" else "messages": messages}
            asked.append([api, form, body | ({"max_tokens": 9} if api == "messages" else {})])
        done = subprocess.run([*program, script, json.dumps(asked)], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return [json.loads(line) for line in done.stdout.splitlines()]

    return ask


def counts(answer, kind):
    by_model = answer["outcome"]["usage"]["by_model"]
    return {model: tokens[kind] for model, tokens in by_model.items() if tokens.get(kind)}


def test_a_failure_is_counted_under_the_model_that_was_asked(ask):
    failures = [[{"status": 429}], [{"status": 500}], [{"text": "Hel"}], [{"text": "Hel"}, "reset"]]
    questions = list(product(APIS, FORMS, failures))
    for question, answer in zip(questions, ask(*questions), strict=True):
        assert counts(answer, "failed_calls") == {"asked": 1}, question
        was_turned_away = question[-1] == [{"status": 429}]
        assert answer["outcome"]["usage"]["unmeasured"] == (0 if was_turned_away else 1), question


def test_usage_is_asked_for_unless_the_server_refuses(ask, provider):
    refusal = [{"status": 400, "message": "Unknown parameter: stream_options"}]
    *measured, refused, mistaken = ask(
        *((api, "request", ANSWER) for api in APIS),
        ("completions", "request", refusal, ANSWER),
        ("completions", "request", [{"status": 400}], ANSWER),
    )
    for answer in measured:
        usage = answer["outcome"]["usage"]
        assert (list(usage["by_model"]), usage["unmeasured"]) == (["m"], 0)
        assert usage["output_tokens"] > 0
    assert (refused["outcome"]["output"], counts(refused, "failed_calls")) == ("Hello", {})
    assert mistaken["outcome"]["code"] == "bad_request"
    asked = ["stream_options" in each for each in provider.requests]
    assert asked == [True, False, False, True, False, True]


def test_a_stop_keeps_the_input_that_anthropic_reported_and_is_no_failure(ask):
    whole, *stopped = ask(
        ("messages", "request", ANSWER),
        *(("messages", form, [{"text": "Stop me"}, "stall"]) for form in FORMS),
    )
    for answer in stopped:
        assert answer["outcome"]["reason"] == "cancelled"
        assert counts(answer, "input_tokens") == counts(whole, "input_tokens") != {}
        assert (counts(answer, "failed_calls"), answer["outcome"]["usage"]["unmeasured"]) == ({}, 1)


def test_a_hosted_tool_shows_its_real_input_and_fails_without_its_password(ask):
    words = [{"type": "text", "text": "No way into postgres://ann:hunter2@db/shop"}]
    item = {"type": "mcp_call", "id": "a", "name": "find", "server_label": "s", "arguments": ""}
    error = {"type": "mcp_tool_execution_error", "content": words}
    use = {"type": "mcp_tool_use", "id": "a", "name": "find", "server_name": "s", "input": {"q": 1}}
    result = {"type": "mcp_tool_result", "tool_use_id": "a", "is_error": True, "content": words}
    responses = [
        typed("response.output_item.added", output_index=0, item=item),
        typed("response.mcp_call_arguments.done", item_id="a", arguments='{"q": 1}'),
        typed("response.output_item.done", output_index=0, item=item | {"error": error}),
    ]
    messages = [
        typed("content_block_start", index=7, content_block=use),
        typed("content_block_start", index=8, content_block=result),
    ]
    for answer in ask(
        ("responses", "create", [{"text": "Hi"}, {"raw": "".join(responses)}, *ANSWER]),
        ("messages", "create", [{"text": "Hi"}, {"raw": "".join(messages)}, *ANSWER]),
    ):
        call, failure = (each for each in answer["events"] if each["type"].startswith("tool_"))
        assert call["input"] == {"q": 1}
        assert failure["error"].startswith("No way into postgres://")
        assert "hunter2" not in json.dumps(answer)
