"""Races on deliveries and their order, and what must hold after each round."""

from .locks import Step
from .model import FIRST_INSTANT
from .rounds import RACERS, Round, field_of, require

_COMPLETED = {"kind": "ok", "source": "completion"}


def _turns(round_: Round) -> None:
    def starts(racer: int) -> list[Step]:
        return [
            {"do": "start", "run_id": f"{key}-{racer}", "key": key, "deliver": True}
            for key in round_.shuffled()
        ]

    round_.race(starts)
    rows = round_.stored().values()
    for key in round_.names:
        line = sorted(
            [row.get("turn", 0), row["status"] or ""] for row in rows if row["key"] == key
        )
        due = [[FIRST_INSTANT + n, "" if n == RACERS[-1] else "cancelled"] for n in RACERS]
        require({"key": key}, "the turns and statuses of its runs", due, line)


def _claims(round_: Round) -> None:
    """Each key has a delivery that is due and one behind it. A third run's owner is dead."""

    def owe(name: str) -> list[Step]:
        start = {"do": "start", "deliver": True}
        return [
            start | {"run_id": f"{name}-due", "key": name},
            start | {"run_id": f"{name}-behind", "key": name},
            start | {"run_id": f"{name}-dead", "lease_ms": 1},
            {"do": "finish", "run_id": f"{name}-due", "terminal": _COMPLETED},
            {"do": "finish", "run_id": f"{name}-behind", "terminal": _COMPLETED},
        ]

    round_.by_reference([step for name in round_.names for step in owe(name)])
    claim = {"do": "claim", "at": FIRST_INSTANT + 1}
    steps = round_.race(lambda _: [claim] * len(round_.names))
    steps += round_.by_reference([claim | {"limit": 100}])  # A claim may pass over a locked run.
    results = [step["result"] for step in steps if isinstance(step["result"], list)]
    claimed = [field_of(each, "run_id") for result in results for each in result]
    stored = round_.stored()
    for name in round_.names:
        for role, claims in (("due", 1), ("behind", 0), ("dead", 1)):
            row = stored.get(f"{name}-{role}", {"history": []})
            require(row, "how often it was claimed", claims, claimed.count(f"{name}-{role}"))
            require(row, "its attempts", claims, row.get("attempts", 0))
            sources = [entry["source"] for entry in row["history"]]
            require(row, "how often it was recovered", int(role == "dead"), sources.count("idle"))


RACES = {"turns": _turns, "claims": _claims}
