"""The `ledger` operation: steps on a real ledger, with time under the case's control."""

import json
from collections.abc import Callable
from datetime import datetime
from functools import partial
from importlib.util import find_spec
from typing import Any
from weakref import WeakKeyDictionary

from .. import Delivery, Ledger, RunEvent, RunOutcome, RunTerminal, Usage, open_ledger
from ..contract.outcome import read_retry_after
from ..contract.times import format_time
from .serve import answer

AREAS = ["ledger", "memory", "deliveries"]

_FILTERS = ("status", "key", "sealed", "reason", "code", "tags", "parent", "delivery")
_FILTERS_OF_OPERATORS = (
    "ending",
    "detail",
    "owner",
    "model",
    "started",
    "run_id",
    "unfinished_tools",
)
# A case cannot know a claim's token, so it names the claim by its run and its attempt.
_claims: WeakKeyDictionary[Ledger, dict[tuple[str, int], Delivery]] = WeakKeyDictionary()


def available_stores() -> list[str]:
    return ["sqlite", "postgres"] if find_spec("psycopg") else ["sqlite"]


def run_steps(given: Any) -> object:
    now = 0
    answers = []
    with open_ledger(given["target"], durable=False, clock=lambda: now) as ledger:
        for step in given["steps"]:
            now = step["at"]
            answers.append(answer(partial(run_step, ledger), step))
    return answers


def run_step(ledger: Ledger, step: Any) -> object:
    return _plain(_STEPS[step["do"]](ledger, step))


def _plain(value: Any) -> object:
    if isinstance(value, list):
        return [_plain(item) for item in value]
    return value.to_dict() if hasattr(value, "to_dict") else value


def _terminal(step: Any) -> RunTerminal:
    return RunTerminal.from_dict(step["terminal"])


def describe_delivery(delivery: Delivery) -> dict[str, object]:
    named: dict[str, object] = {
        "run_id": delivery.run_id,
        "key": delivery.key,
        "tags": delivery.tags,
    }
    kept = {"inputs": list(delivery.inputs) or None, "progress": delivery.progress}
    named |= {name: value for name, value in kept.items() if value is not None}
    return named | {"attempt": delivery.attempt, "outcome": delivery.outcome.to_dict()}


def _given(step: Any, *names: str) -> dict[str, Any]:
    return {name: step[name] for name in names if name in step}


def _start(ledger: Ledger, step: Any) -> object:
    def seconds(given: Any) -> Any:
        return given / 1000 if type(given) in (int, float) else given

    lease, keep = seconds(step.get("lease_ms", 30_000)), seconds(step.get("keep_events_ms"))
    options = _given(
        step,
        "key",
        "supersede",
        "parent",
        "tags",
        "deliver",
        "input",
        "resumes",
        "collect",
        "waits",
    )
    return ledger.start(step["run_id"], lease=lease, keep_events=keep, **options)


def _filters(ledger: Ledger, step: Any) -> dict[str, Any]:
    filters = _given(step, *_FILTERS, *_FILTERS_OF_OPERATORS)
    filters |= {
        name: datetime.fromisoformat(at) for name, at in _given(step, "since", "until").items()
    }
    if "silent_for_ms" in step:
        filters["silent_for"] = step["silent_for_ms"] / 1000
    return filters | {"before": ledger.get(step["before_run"]) if "before_run" in step else None}


def describe_for_the_host(outcome: RunOutcome) -> dict[str, Any]:
    return {name: getattr(outcome, name) for name in ("run_id", "key", "tags", "duration_ms")}


def _runs(ledger: Ledger, step: Any) -> object:
    records = ledger.runs(**_given(step, "limit", "with_outcomes"), **_filters(ledger, step))
    if not step.get("with_outcomes"):
        return records
    return [
        each.to_dict()
        | {"ending": each.ending}
        | {"outcome": each.outcome and each.outcome.to_dict() | describe_for_the_host(each.outcome)}
        for each in records
    ]


def _claim(ledger: Ledger, step: Any) -> object:
    options = _given(step, "limit", "max_attempts")
    claimed = ledger.claim_deliveries(claim=step.get("claim_ms", 30_000) / 1000, **options)
    _claims.setdefault(ledger, {}).update({(each.run_id, each.attempt): each for each in claimed})
    return [describe_delivery(each) for each in claimed]


def _settle(ledger: Ledger, step: Any) -> object:
    if not (delivery := _claims.get(ledger, {}).get((step["run_id"], step["attempt"]))):
        return None
    if step["do"] == "acknowledge":
        return ledger.acknowledge(delivery)
    if step["do"] == "save":
        delivery.save_sync(step["progress"])
        return True
    after = read_retry_after(step.get("after_ms"))
    return ledger.postpone(delivery, step["error"], after=after, **_given(step, "max_attempts"))


_STEPS: dict[str, Callable[[Ledger, Any], object]] = {
    "start": _start,
    "observe": lambda ledger, step: ledger.observe(step["run_id"], _terminal(step)),
    "observe_many": lambda ledger, step: ledger.observe_many(
        (pair["run_id"], _terminal(pair)) for pair in step["pairs"]
    ),
    "stop": lambda ledger, step: ledger.stop(step["key"], step.get("detail")),
    "stop_run": lambda ledger, step: ledger.stop_run(step["run_id"], step.get("detail")),
    "trail": lambda ledger, step: ledger.trail(step["run_id"]),
    "heartbeat": lambda ledger, step: ledger.heartbeat(
        step["run_ids"],
        renew=step.get("renew", True),
        usage={each: Usage.from_dict(row) for each, row in step.get("usage", {}).items()},
    ),
    "finish": lambda ledger, step: ledger.finish(
        step["run_id"],
        _terminal(step),
        **_given(step, "code", "output", "requests"),
        usage=Usage.from_dict(step["usage"]) if "usage" in step else Usage(),
        retry_after=read_retry_after(step.get("retry_after_ms")),
    ),
    "recover": lambda ledger, _: ledger.recover(),
    "get": lambda ledger, step: ledger.get(step["run_id"]),
    "history": lambda ledger, step: ledger.history(step["run_id"]),
    "outcome": lambda ledger, step: ledger.outcome(step["run_id"]),
    "append_events": lambda ledger, step: ledger.append_events(
        step["run_id"], list(map(RunEvent.from_dict, step["events"]))
    ),
    "events": lambda ledger, step: ledger.events(step["run_id"], step.get("after", 0)),
    "expire_events": lambda ledger, _: ledger.expire_events(),
    "runs": _runs,
    "summary": lambda ledger, step: ledger.summary(step["by"], **_filters(ledger, step)),
    "owed_since": lambda ledger, _: (at := ledger.owed_since()) and format_time(at),
    "claim": _claim,
    "acknowledge": _settle,
    "postpone": _settle,
    "save": _settle,
    "begin": lambda ledger, step: ledger.begin(step["run_id"]),
    "inputs": lambda ledger, step: ledger.inputs(step["run_id"]),
    "set_tags": lambda ledger, step: ledger.set_tags(step["run_id"], step["tags"]),
    "retry_delivery": lambda ledger, step: ledger.retry_delivery(step["run_id"]),
    "discard_delivery": lambda ledger, step: ledger.discard_delivery(step["run_id"]),
    "prune": lambda ledger, step: ledger.prune(
        datetime.fromisoformat(step["before"]), **_given(step, "unstarted")
    ),
    "erase": lambda ledger, step: ledger.erase(**_given(step, "key", "tags")),
    "export": lambda ledger, _: [
        json.dumps(row, ensure_ascii=False, separators=(",", ":")) for row in ledger.export_rows()
    ],
    "import": lambda ledger, step: ledger.import_rows(step["rows"]),
}
