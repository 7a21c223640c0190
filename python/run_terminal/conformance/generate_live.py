"""Seeded timelines with readers, children, busy keys and consumers, among other actions."""

from collections.abc import Callable
from functools import partial
from random import Random
from typing import Any

from .generate import NAMES, Source, any_thrown, how_many, json_value, outcome, terminal
from .generate_stateful import any_action, run_action

_RUNS = "abcde"
_LEDGER = {"lease_ms": 90, "tick_ms": 20, "timeout_ms": 70}
_POLICIES = ["supersede", "take_over", "queue", "queue", "reject"]

Action = dict[str, Any]


def _ending(random: Random) -> Action:
    actions: list[Action] = [
        {"do": "throw", "thrown": any_thrown(random)},
        {"do": "return", "verdict": random.choice([terminal, outcome])(random)},
        {"do": "request_input"},
    ]
    return random.choice(actions) | {"run_id": random.choice("ab")}


def _live(random: Random) -> Action:
    actions: list[Action] = [
        {"do": "read", "after": random.randrange(3)},
        {"do": "read", "take": 1},
        {"do": "emit", "text": random.choice(["", "x", "y"])},
        {"do": "on_stop"},
        {"do": "pause", "budget": True},
        {"do": "resume"},
        {"do": "drain", "wait_ms": 5 + 10 * random.randrange(9)},
    ]
    return random.choice(actions) | {"run_id": random.choice("ab")}


def _child(random: Random) -> Action:
    parent, run_id = sorted(random.sample("a" + _RUNS, 2))
    child = run_action(random, run_id) | {"parent": parent}
    return random.choice([child, child, _live(random), _end_any(random)])


def _busy_key(random: Random) -> Action:
    busy = {"key": "chat", "if_busy": random.choice(_POLICIES)}
    return random.choice([run_action(random, random.choice(_RUNS)) | busy, _end_any(random)])


def _shared(random: Random) -> Action:
    own, other = {"run_id": random.choice(_RUNS)}, {"run_id": random.choice("xy")}
    start = {"do": "start", "key": "chat", "lease_ms": 55, "supersede": False, "deliver": True}
    actions: list[Action] = [
        run_action(random, own["run_id"]) | {"deliver": True, "tags": {"to": "you"}},
        {"do": "elsewhere", "step": start | other},
        {"do": "elsewhere", "step": {"do": "finish", "terminal": terminal(random)} | other},
        {"do": "wait"} | random.choice([own, other, other | {"timeout_ms": 35}]),
        {"do": "deliver", "fails": {"a": 1}, "max_attempts": random.randint(1, 2)},
    ]
    return random.choice(actions)


def _stall(random: Random) -> Action:
    return random.choice([{"do": "outage", "mode": "stall"}, {"do": "restore"}])


def _outage(random: Random) -> Action:
    begin = {"do": "outage", "mode": random.choice(["lose", "lose", "refuse", "hang"])}
    return random.choice([begin, begin, {"do": "restore"}, {"do": "stop", "key": "chat"}])


def _saying(random: Random) -> Action:
    value = json_value(random) if random.random() < 0.8 else "$nan"
    message = {"message": f"m{random.randrange(random.choice([2, 30]))}"}
    actions: list[Action] = [
        {"do": random.choice(["emit", "emit", "reason"]), "text": random.choice("xy")} | message,
        {"do": "emit", "text": "z"},
        {"do": "retract"} | message,
        {"do": "tool_call", "id": "c1", "name": "search", "value": value} | message,
        {"do": "tool_result", "id": "c1", "value": value},
        {"do": "publish", "name": "status", "value": value},
        {"do": "return", "value": value},
        {"do": "attach", "after": random.randrange(3), "pieces": random.random() < 0.3},
    ]
    return random.choice(actions) | {"run_id": random.choice("aab")}


def _with_many_messages(random: Random) -> dict[str, Any]:
    given = _timeline([_saying, _saying, _child], random)
    said = {"at": 0, "do": "emit", "run_id": "a"}
    count = random.choice([0, 0, 11])
    given["timeline"][1:1] = [said | {"message": f"m{n}", "text": str(n)} for n in range(count)]
    return given


def _stored(random: Random) -> Action:
    numbers = range(random.randint(1, 2), random.choice([3, 12]))
    pieces = [{"number": n, "type": "text", "message": n, "text": str(n)} for n in numbers]
    start = {"do": "start", "key": "chat", "lease_ms": 95, "keep_events_ms": 65, "supersede": False}
    steps: list[Action] = [
        start,
        {"do": "append_events", "events": pieces},
        {"do": "finish", "terminal": terminal(random)},
    ]
    actions: list[Action] = [
        *({"do": "elsewhere", "step": step | {"run_id": "x"}} for step in steps),
        {"do": "elsewhere", "step": {"do": "events", "run_id": random.choice("ax")}},
        {"do": "attach", "run_id": "x", "after": random.randrange(2)},
        {"do": "attach", "key": "chat", "ended_within_ms": 45},
    ]
    return random.choice(actions)


def _with_stored_events(random: Random) -> dict[str, Any]:
    return _timeline([_saying, _stored, _stored, _outage], random) | {"keep_events_ms": 105}


def _spending(random: Random) -> Action:
    counts = {"input_tokens": random.randrange(9), "output_tokens": random.randrange(3)}
    parent, child = sorted(random.sample("abc", 2))
    actions: list[Action] = [
        *[{"do": "add_usage", "model": random.choice(NAMES), "counts": counts}] * 3,
        run_action(random, child) | {"parent": parent, "token_budget": random.randint(1, 12)},
    ]
    return {"run_id": random.choice("abc")} | random.choice(actions)


def _turn(random: Random) -> Action:
    run_id = random.choice(_RUNS)
    message = {
        "do": "submit",
        "key": "chat",
        "input": random.choice([run_id, json_value(random)]),
        "delay_ms": random.choice([0, 0, 15]),
    }
    other = {
        "do": "start",
        "run_id": "x",
        "key": "chat",
        "input": "x",
        "collect": True,
        "lease_ms": 55,
    }
    actions: list[Action] = [
        *(message | {"if_busy": each} for each in ("collect", "collect", "supersede", "queue")),
        message | {"resumes": random.choice("ab")},
        {
            "do": "request_input",
            "requests": [{"id": random.choice(NAMES), "value": json_value(random)}],
        },
        {"do": "set_tags", "tags": {random.choice(NAMES): random.choice([run_id, ""])}},
        {"do": random.choice(["pause", "resume"])},
        {"do": "return"},
        {"do": "elsewhere", "step": other | {"waits": True}},
    ]
    return random.choice(actions) | {"run_id": run_id}


def _approvals(random: Random) -> dict[str, Any]:
    """Each run asks about a call, and the next one answers. Then the last is streamed."""
    actions: list[Action] = []
    for number in range(random.choice([1, 2, 3, 11])):
        call = {"id": f"c{number}", "value": json_value(random)}
        kind = random.choice(["client_tool", "approval"])
        answer = {"r": random.choice([True, False, json_value(random)])}
        resumes = {"resumes": f"r{number - 1}", "input": answer} if number else {}
        steps: list[Action] = [
            {"do": "submit", "key": "chat"} | resumes,
            {"do": "tool_call", "message": "m", "name": "pay"} | call,
            {
                "do": "request_input",
                "requests": [{"id": "r", "tool_call_id": call["id"], "kind": kind}],
            },
            {"do": "return"},
        ]
        actions += [{"at": number, "run_id": f"r{number}"} | step for step in steps]
    stream: Action = {"do": "attach", "protocol": random.choice(["ai-sdk", "ag-ui", "events"])}
    stream |= {"options": {name: random.random() < 0.5 for name in ("continues", "tools")}}
    timeline = [*actions, actions[-1] | stream]
    return {"ledger": _LEDGER, "keep_events_ms": 500, "timeline": timeline, "until": 20}


def _looking(random: Random) -> Action:
    steps: list[Action] = [
        {"do": "runs", "with_outcomes": True},
        {"do": "runs", "silent_for_ms": 5 + 10 * random.randrange(6)},
        {"do": "summary", "by": ["ending", random.choice(["model", "owner"])]},
    ]
    actions: list[Action] = [
        *({"do": "elsewhere", "step": step} for step in steps),
        {"do": random.choice(["touch", "pause", "resume"]), "run_id": random.choice("ab")},
    ]
    return random.choice(actions)


def _with_a_name(random: Random) -> dict[str, Any]:
    return _timeline([_looking, _looking, _spending, _busy_key], random) | {"name": "w1"}


def _end_any(random: Random) -> Action:
    return {"do": random.choice(["return", "return", "stop"]), "run_id": random.choice(_RUNS)}


def _timeline(special: list[Callable[[Random], Action]], random: Random) -> dict[str, Any]:
    with_ledger = random.random() < 0.5 or bool(
        {_shared, _stall, _outage, _looking}.intersection(special)
    )
    makers = special * 2
    makers.append(partial(any_action, with_ledger=with_ledger))
    times = sorted(10 * random.randrange(20) for _ in range(how_many(random, 1, 16)))
    actions = [{"at": at} | random.choice(makers)(random) for at in times]
    ledger = {"ledger": _LEDGER} if with_ledger else {}
    timeline = [{"at": 0} | run_action(random, "a"), *actions]
    return ledger | {"strict": random.random() < 0.7, "timeline": timeline, "until": 500}


LIVE = [
    Source("live", "endings", "ENDING-4 ENDING-10", partial(_timeline, [_ending])),
    Source("live", "live_runs", "LIVE-2", partial(_timeline, [_live])),
    Source("live", "children", "CHILD-1", partial(_timeline, [_child])),
    Source(
        "live", "busy_keys", "BUSY-2 BUSY-3", partial(_timeline, [_busy_key, _busy_key, _child])
    ),
    Source("live", "load", "LOAD-1", partial(_timeline, [_busy_key, _busy_key, _stall])),
    Source("live", "shared_runs", "SHARE-1", partial(_timeline, [_shared, _shared, _busy_key])),
    Source("live", "outages", "OUTAGE-1", partial(_timeline, [_outage, _shared, _busy_key])),
    Source("events", "events", "EVENT-2", _with_many_messages),
    Source("events", "stored_events", "LOG-6 LOG-8", _with_stored_events),
    Source("events", "usage", "USAGE-2 USAGE-3", partial(_timeline, [_spending, _spending])),
    Source("turns", "turns", "TURN-1 TURN-3 TURN-5", partial(_timeline, [_turn, _turn, _turn])),
    Source("turns", "sse", "SSE-8 SSE-15", _approvals, ("turns", "stored_events")),
    Source("operators", "operators", "OPERATOR-2 OPERATOR-3 OPERATOR-5", _with_a_name),
]
