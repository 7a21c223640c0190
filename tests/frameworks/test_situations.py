"""One table of situations, against every integration in every format that it speaks."""

import json

import pytest
import yaml

from tests.frameworks.stage import HERE, INTEGRATIONS, asks_in_words, in_words

SITUATIONS = yaml.safe_load((HERE / "situations.yaml").read_text())["situations"]
OPTIONS = ("shape", "cue", "accept", "again", "token_budget", "grants")


def departures_of(integration, name):
    return [each for each in integration.departures if name in each["situations"]]


def as_played_by(integration, name):
    situation = dict(SITUATIONS[name])
    for departure in departures_of(integration, name):
        expect = situation["expect"] | departure.get("expect", {})
        situation |= departure | {"expect": expect}
    return situation


def applies(integration, situation):
    has_the_shape = situation.get("shape", "plain") in integration.shapes
    return has_the_shape and integration.dialect in situation.get("dialects", [integration.dialect])


def play(players, integration, provider, situation, **setting):
    provider.asked.clear()
    provider.scripts = {"Hi": situation.get("replies"), "Go on": situation.get("then")}
    provider.scripts |= situation.get("scripts", {})
    options = {name: situation[name] for name in OPTIONS if name in situation}
    return players.play(integration, provider, then="then" in situation, **options | setting)


@pytest.mark.parametrize(
    ("integration", "name"),
    [
        pytest.param(each, name, id=f"{each}: {name}")
        for each in INTEGRATIONS
        for name in SITUATIONS
        if applies(each, SITUATIONS[name])
    ],
)
def test_a_situation(players, provider, integration, name):
    situation = as_played_by(integration, name)
    got, expect = play(players, integration, provider, situation), situation["expect"]
    assert summary_of(got, situation) in expected_of(situation, integration), got["error"]
    for field in {"result", "retry_after_ms"} & expect.keys():
        assert got.get(field) == expect[field]
    if "source" in expect:
        assert got["terminal"]["source"] == expect["source"]
        assert got["retryable"] == expect.get("retryable", True)
    if "never_sent" in expect:
        assert expect["never_sent"] not in json.dumps(provider.requests[-1])
    if situation.get("cue") in ("pace", "take long at a tool call") or "slow 1" in got["tools"]:
        assert got["idle_periods"] > 5
    if situation.get("cue") == "stop at text":
        assert provider.client_left.wait(60)
    if "requests" in expect:
        # A whole further run gives anything that was left going its chance.
        assert play(players, integration, provider, SITUATIONS["a normal answer"])["tools"] == []
        assert len(provider.requests) == expect["requests"] + 1
    if not {"cue", "grants"} & situation.keys():
        compare_with_the_framework_alone(players, integration, provider, situation, got)


def compare_with_the_framework_alone(players, integration, provider, situation, got):
    replies = [each for script in provider.scripts.values() for each in script or ()]
    alone = play(players, integration, provider, situation, alone=True)
    is_whole = alone["result"] in ("Hello", "aabb")
    if all(map(is_sound, replies)):
        assert is_whole or not situation["expect"].get("result"), alone["error"]
    elif situation.get("shape") not in ("retry", "fallback", "chat"):
        return  # Nothing in the program makes up for the fault, so any answer is only passed off.
    if is_whole and "token_budget" not in situation:
        assert (got["reason"], got["result"]) == ("completed", alone["result"])


def is_sound(reply):
    return reply[-1] in ({"finish": "stop"}, {"finish": "tool_calls"})


def summary_of(got, situation):
    usage = got.get("usage", {"by_model": {}, "unmeasured": 0})
    tokens = [usage.get(f"{kind}_tokens", 0) for kind in ("input", "output", "cache_read")]
    events, output = in_words(got["events"], got.get("earlier_events", ())), got["output"]
    if situation.get("any_order"):
        events = sorted(line.lstrip("0123456789 ") for line in events)
        output = output and "\n\n".join(sorted(output.split("\n\n")))
    ending = {"reason": got["reason"], "code": got.get("code"), "output": output}
    counts = {
        "tokens": tokens,
        "models": list(usage["by_model"]),
        "unmeasured": usage["unmeasured"],
    }
    asks = list(asks_in_words(got.get("requests", ()), got["events"]))
    return ending | counts | {"events": events, "asks": asks, "tools": sorted(got["tools"])}


def expected_of(situation, integration):
    """Anthropic tells the input's count first, so a call that began has it, however it ends."""
    measured, unmeasured = situation["expect"]["usage"]
    is_refused = "status" in (situation.get("replies") or [[{}]])[0][0]
    if integration.dialect != "messages" or integration.drops_early_input or is_refused:
        return [with_inputs(situation, measured)]
    inputs = [measured + unmeasured]
    if situation.get("cue") == "idle at the stall":  # No event tells that the count has come.
        inputs.append(measured)
    return [with_inputs(situation, each) for each in inputs]


def with_inputs(situation, inputs):
    expect = situation["expect"]
    code, (measured, unmeasured) = expect.get("code"), expect["usage"]
    return {
        "reason": expect.get("reason", "failed" if code else "completed"),
        "code": code,
        "output": expect.get("output"),
        "tokens": [10 * inputs, 5 * measured, 4 * inputs],
        "models": ["m"],
        "unmeasured": unmeasured,
        "events": sorted(expect["events"]) if situation.get("any_order") else expect["events"],
        "asks": expect.get("asks", []),
        "tools": expect.get("tools", []),
    }


def test_every_departure_is_from_a_situation_that_is_played_and_has_a_reason():
    for integration in INTEGRATIONS:
        for departure in integration.departures:
            assert departure["why"]
            assert all(
                SITUATIONS[name].get("shape", "plain") in integration.shapes
                for name in departure["situations"]
            )


@pytest.mark.parametrize(
    "integration", [each for each in INTEGRATIONS if "client_create" in each.module], ids=str
)
def test_a_connection_that_stays_open_after_the_reply(players, provider, integration):
    assert players.play(integration, provider, prompt="linger")["reason"] == "completed"
    assert provider.client_left.wait(60)
