"""A good stream with text and tool calls, cut at every chunk before its finish reason."""

import json
import re
from random import Random

import pytest

from tests.frameworks.stage import INTEGRATIONS
from tests.support.dialects import DIALECTS

FINISH = re.compile(r'"finish_reason": "|"response\.completed"|"message_delta"')


def good_stream(dialect, random):
    """Its events, and its tool calls."""
    say, calls = DIALECTS[dialect]({"stream_options": {"include_usage": True}}), []
    text = say.begin() + "".join(
        say.text(random.choice(["Let ", "me ", "see."])) for _ in range(random.randint(1, 2))
    )
    for number in range(2):
        name, cents = random.choice(["quick", "refund"]), random.randrange(10_000, 100_000)
        text += say.call(f"call_{100 + number}", name, json.dumps({"cents": cents}))
        calls.append(f"{name} {cents}")
    return re.findall(r".+?\n\n", text + say.finish("tool_calls"), re.DOTALL), calls


@pytest.mark.parametrize("integration", INTEGRATIONS, ids=str)
def test_no_cut_completes_the_run_or_runs_a_tool(players, provider, integration):
    events, calls = good_stream(integration.dialect, Random(f"cuts {integration}"))

    def play(count):
        provider.asked.clear()
        first = [{"raw": event} for event in events[:count]]
        provider.scripts = {"Hi": [first, [{"text": "Hello"}, {"finish": "stop"}]]}
        return players.play(integration, provider)

    whole = play(len(events))
    assert whole["reason"] == "completed", whole["error"]
    assert sorted(whole["tools"]) == (sorted(calls) if "tools" in integration.shapes else [])
    may_run = set(calls) if integration.starts_whole_calls_early else set()
    for count in range(1, 1 + next(at for at, event in enumerate(events) if FINISH.search(event))):
        got = play(count)
        assert (got["reason"], got.get("code")) == ("failed", "provider_error"), (
            count,
            got["error"],
        )
        assert set(got["tools"]) <= may_run, count
