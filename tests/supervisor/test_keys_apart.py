"""Whatever is done with one key, the other's runs go as they would have gone without it."""

import json
from random import Random

import pytest

from run_terminal.conformance.stores import throwaway_ledger

LEDGER = {"lease_ms": 30_000, "tick_ms": 100, "timeout_ms": 1000}
STEP_MS = 500  # Several ticks, since other runs shift the moments at which those fall.
POLICIES = ("supersede", "take_over", "queue", "collect", "reject")
REPORTS = {"run": "runs", "submit": "runs", "stop": "stops", "attach": "attachments"}
REPORTS |= {"elsewhere": "answers"}
# These come from the ledger by id, which the other key may have taken after a prune.
BY_ID = ("stored", "sealed", "history", "late", "kept")


def draw(random, count):
    """Actions, each with its key. Bob tries Ann's ids too, once a run of hers has had them."""
    ids, accepted, unpruned = {"ann": ["ann-0"], "bob": ["bob-0"]}, [], []
    for number in range(1, count + 1):
        key = random.choice(["ann", "bob"])
        new, old, text = f"{key}-{number}", random.choice(ids[key][-3:]), f"{key} says {number}"
        named = random.choice([*accepted[-3:], old]) if key == "bob" else old
        start = {"do": random.choice(["run", "submit", "submit"]), "run_id": new, "key": key}
        start |= {"input": text, "deliver": True, "tags": {"user": key}}
        again = random.choice([*(accepted if key == "bob" else unpruned)[-3:], new])
        steps = [
            {"do": "start", "run_id": new, "key": key, "input": text, "lease_ms": 1250},
            {"do": "stop", "key": key},
            {"do": "erase", "key": key},
            {"do": "erase", "tags": {"user": key}},
            {"do": "runs", "key": key, "with_outcomes": True},
        ]
        choices = [
            (5, start | {"if_busy": random.choice(POLICIES), "delay_ms": random.choice([0, 720])}),
            (3, start | {"resumes": named}),
            (3, start | {"run_id": again}),
            (2, {"do": "emit", "run_id": old, "text": text}),
            (4, {"do": "request_input", "run_id": old, "requests": [{"id": "r", "message": text}]}),
            (6, {"do": "return", "run_id": old, "text": text}),
            (1, {"do": "stop", "key": key}),
            (2, {"do": "attach", "key": key, "ended_within_ms": 60_000}),
            (2, {"do": "elsewhere", "step": random.choice(steps)}),
            (1, {"do": "elsewhere", "step": {"do": "prune", "before": "2000-01-01T00:00:00Z"}}),
        ]
        [action] = random.choices([each for _, each in choices], [odds for odds, _ in choices])
        action = action | {"at": number * STEP_MS}
        if action.get("step", {}).get("do") == "prune":
            unpruned.clear()
            yield None, action
            continue
        if key == "bob" and action.get("run_id") in set(ids["ann"]) - set(unpruned):
            ids["ann"].remove(action["run_id"])  # The adapter could not tell their works apart.
        if action.get("step", action).get("run_id") == new:
            ids[key].append(new)
            if key == "ann" and "resumes" not in action and action.get("if_busy") != "reject":
                accepted.append(new)
                unpruned.append(new)
        yield key, action
        if action["do"] == "request_input":
            yield key, {"at": action["at"], "do": "return", "run_id": old}


def play(adapter, server_url, actions):
    """What the callers of each key were told."""
    timeline = [{"at": 0, "do": "deliver"}, *(action for _, action in actions)]
    given = {"ledger": LEDGER, "keep_events_ms": 600_000, "timeline": timeline}
    with throwaway_ledger(server_url) as target:
        given |= {"until": timeline[-1]["at"] + 5000} | ({"target": target} if server_url else {})
        report = adapter.ask("turns", given)["result"]
    told = {"ann": [], "bob": [], None: []}
    for key, action in actions:
        if action["do"] in REPORTS:
            told[key].append(report[REPORTS[action["do"]]].pop(0))
    for delivery in report["deliveries"]:
        told[delivery["key"]].append(delivery)
    return timeless(told)


def timeless(value):
    if isinstance(value, list):
        return list(map(timeless, value))
    if not isinstance(value, dict):
        return value
    left_out = (*BY_ID, "at", "duration_ms")
    return {
        name: each is not None if str(name).endswith("_at") else timeless(each)
        for name, each in value.items()
        if name not in left_out
    }


@pytest.mark.parametrize("sdk", ["python", "node24"])
def test_bob_neither_sees_nor_changes_anns_runs(adapter, sdk, server_url):
    refusals = set()
    for seed in range(15):
        actions = list(draw(Random(seed), 40))
        together = play(adapter(sdk), server_url, actions)
        alone = play(adapter(sdk), server_url, [each for each in actions if each[0] != "bob"])
        assert together["ann"] == alone["ann"], seed
        assert "ann says" not in json.dumps(together["bob"]), seed
        assert "bob says" not in json.dumps(together["ann"]), seed
        refusals |= {each.get("raised") for each in together["bob"] if isinstance(each, dict)}
    assert {"already_started", "not_resumable", "key_busy"} <= refusals
