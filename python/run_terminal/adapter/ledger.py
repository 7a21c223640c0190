"""The `ledger` operation: steps on a real ledger, with time under the case's control."""

import json
from collections.abc import Callable
from datetime import datetime
from functools import partial
from importlib.util import find_spec
from typing import Any

from .. import Ledger, RunTerminal, open_ledger
from .serve import answer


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


def _start(ledger: Ledger, step: Any) -> object:
    lease = step.get("lease_ms", 30_000)
    seconds = lease / 1000 if type(lease) in (int, float) else lease
    return ledger.start(step["run_id"], step.get("key"), seconds, step.get("supersede", True))


def _runs(ledger: Ledger, step: Any) -> object:
    since = datetime.fromisoformat(step["since"]) if "since" in step else None
    return ledger.runs(step.get("status"), step.get("key"), since, sealed=step.get("sealed"))


_STEPS: dict[str, Callable[[Ledger, Any], object]] = {
    "start": _start,
    "observe": lambda ledger, step: ledger.observe(step["run_id"], _terminal(step)),
    "observe_many": lambda ledger, step: ledger.observe_many(
        (pair["run_id"], _terminal(pair)) for pair in step["pairs"]
    ),
    "stop": lambda ledger, step: ledger.stop(step["key"], step.get("detail")),
    "heartbeat": lambda ledger, step: ledger.heartbeat(
        step["run_ids"], renew=step.get("renew", True)
    ),
    "finish": lambda ledger, step: ledger.finish(step["run_id"], _terminal(step)),
    "recover": lambda ledger, _: ledger.recover(),
    "get": lambda ledger, step: ledger.get(step["run_id"]),
    "history": lambda ledger, step: ledger.history(step["run_id"]),
    "runs": _runs,
    "prune": lambda ledger, step: ledger.prune(datetime.fromisoformat(step["before"])),
    "export": lambda ledger, _: [
        json.dumps(row, ensure_ascii=False, separators=(",", ":")) for row in ledger.export_rows()
    ],
    "import": lambda ledger, step: ledger.import_rows(step["rows"]),
}
