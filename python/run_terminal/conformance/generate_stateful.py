"""Seeded ledger steps and supervisor timelines. Few runs and a coarse clock make them collide."""

from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial
from random import Random
from typing import Any

from .generate import NAMES, Generator, Source, how_many, terminal, thrown
from .model import FIRST_INSTANT

_RUNS = ["a", "b", "c"]
_KEYS = ["chat", "other"]


def _step(random: Random, at: int) -> dict[str, Any]:
    run = {"run_id": random.choice(_RUNS)}
    signal = run | {"terminal": terminal(random)}
    key = {"key": random.choice(_KEYS)}
    time = datetime.fromtimestamp(at // 1000, UTC).isoformat()
    fields: Any
    do, fields = random.choice(
        [
            ("start", run | {"lease_ms": random.choice([500, 2000])}),
            ("start", run | key | {"lease_ms": 1000}),
            ("observe", signal),
            ("observe_many", {"pairs": [signal, run | {"terminal": terminal(random)}]}),
            ("finish", signal),
            ("stop", key),
            ("heartbeat", {"run_ids": random.sample(_RUNS, 2)}),
            ("recover", {}),
            ("runs", random.choice([key, {"status": "running"}, {"since": time}])),
            ("prune", {"before": time}),
        ]
    )
    return {"at": at, "do": do, **fields}


def _remembering_step(random: Random, at: int) -> dict[str, Any]:
    run = {"run_id": random.choice(_RUNS)}
    names = random.sample(["m", "m", *NAMES], random.choice([1, 1, 8]))
    tags = {"tags": {name: random.choice(["x", "", "\0", "😀"]) for name in names}}
    start = run | tags | {"key": "chat", "lease_ms": 1000, "deliver": True, "supersede": False}
    finish = run | {
        "terminal": terminal(random),
        "code": "quota",
        "output": random.choice(["é", "\0", ""]),
    }
    claim = run | {"attempt": random.randint(1, 2)}
    fields: Any
    do, fields = random.choice(
        [
            *[("start", start), ("finish", finish)] * 2,
            *[("claim", {"limit": 2, "claim_ms": 500, "max_attempts": 2})] * 3,
            ("acknowledge", claim),
            ("postpone", claim | {"error": "token=abc", "max_attempts": 2}),
            (random.choice(["retry_delivery", "discard_delivery", "outcome"]), run),
            ("runs", random.choice([tags, {"code": "quota"}, {"reason": ["failed", "aborted"]}])),
            ("runs", {"status": random.sample(["running", "success"], random.randint(0, 2))}),
            ("summary", {"by": random.sample(["status", "reason", "code", "tag:m"], 2)}),
        ]
    )
    return {"at": at, "do": do, **fields} if random.random() < 0.8 else _step(random, at)


def _steps(step: Callable[[Random, int], dict[str, Any]], random: Random) -> dict[str, Any]:
    times = sorted(
        FIRST_INSTANT + 500 * random.randrange(10) for _ in range(how_many(random, 1, 14))
    )
    return {"steps": [*(step(random, at) for at in times), {"at": times[-1], "do": "export"}]}


def run_action(random: Random, run_id: str) -> dict[str, Any]:
    action: dict[str, Any] = {"do": "run", "run_id": run_id, "grace_ms": random.choice([10, 50])}
    action["on_interrupt"] = random.choice(["end", "ignore", "ignore", "return", "throw"])
    limits = {name: 10 * random.randint(1, 20) for name in ("timeout_ms", "idle_timeout_ms")}
    return action | {k: v for k, v in (limits | {"key": "chat"}).items() if random.random() < 0.5}


def any_action(random: Random, with_ledger: bool) -> dict[str, Any]:
    run = {"run_id": random.choice(["a", *_RUNS])}
    actions = [
        run_action(random, run["run_id"]),
        run_action(random, random.choice(_RUNS)),
        *({"do": "emit", "text": text} | run for text in "xyz"),
        *({"do": do} | run for do in ("touch", "pause", "resume", "return", "stop")),
        {"do": "return", "text": "done"} | run,
        {"do": "throw", "thrown": thrown(random)} | run,
        random.choice([{"do": "stop", "key": "chat", "detail": "by key"}, {"do": "drain"}]),
    ]
    if with_ledger:
        actions += [
            *({"do": "elsewhere", "step": _step(random, 0)} for _ in range(4)),
            {"do": "outage", "mode": random.choice(["refuse", "hang"])},
            {"do": "restore"},
        ]
    return random.choice(actions)


def _busy_action(random: Random) -> dict[str, Any]:
    """The ledger is often out of reach, so that calls pile up and leases run out."""
    outages = [{"do": "outage", "mode": mode} for mode in ("hang", "hang", "refuse")]
    others = [any_action(random, with_ledger=True) for _ in range(5)]
    return random.choice([*outages, {"do": "restore"}, {"do": "restore"}, *others])


def _timeline(random: Random) -> dict[str, Any]:
    with_ledger = random.random() < 0.5
    return _timeline_of(partial(any_action, with_ledger=with_ledger), with_ledger, random)


def _timeline_of(action: Generator, with_ledger: bool, random: Random) -> dict[str, Any]:
    times = sorted(10 * random.randrange(20) for _ in range(random.randint(1, 14)))
    actions = [{"at": at} | action(random) for at in times]
    ledger = {"ledger": {"lease_ms": 90, "tick_ms": 20, "timeout_ms": 70}} if with_ledger else {}
    return ledger | {"timeline": [{"at": 0} | run_action(random, "a"), *actions], "until": 500}


STATEFUL = [
    Source("ledger", "ledger", "LEDGER-1", partial(_steps, _step)),
    Source("ledger", "deliveries", "DELIVERY-2", partial(_steps, _remembering_step)),
    Source("supervisor", "supervisor", "SUPERVISOR-3", _timeline),
    Source("supervisor", "supervisor", "SUPERVISOR-18", partial(_timeline_of, _busy_action, True)),
]
