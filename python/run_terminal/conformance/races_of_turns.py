"""Races on inputs and approvals, and what must hold after each round."""

from .locks import Step
from .model import FIRST_INSTANT
from .rounds import Round, require

_PAUSED = {"terminal": {"kind": "ok", "source": "completion"}, "code": "input_required"}


def _bursts(round_: Round) -> None:
    key = round_.names[0]

    def submit_and_begin(racer: int) -> list[Step]:
        start = {"do": "start", "key": key, "collect": True, "waits": True}
        steps = [start | {"run_id": name, "input": name} for name in round_.shuffled()]
        steps.insert(2 * racer + 1, {"do": "begin", "run_id": steps[2 * racer]["run_id"]})
        return steps

    steps = round_.race(submit_and_begin, refusal="already_started")
    started = sorted(step["run_id"] for step in steps if step["do"] == "start")
    require({"key": key}, "the starts that were taken", round_.names, started)
    rows = [row for row in round_.stored().values() if row["key"] == key]
    line = sorted(rows, key=lambda row: row.get("turn", 0))
    left = [row["run_id"] for row in line if not row["terminal"]]
    begun = [step["result"] for step in steps if step["do"] == "begin"]
    lost = [run for run in begun if run and not run.get("terminal") and run["run_id"] not in left]
    require({"key": key}, "the runs that were collected after they had begun", [], lost)
    asked = round_.by_reference([{"do": "inputs", "run_id": run_id} for run_id in left])
    inputs = [each for step in asked for each in step["result"]]
    require({"key": key}, "the inputs of its runs", [row["run_id"] for row in line], inputs)


def _approvals(round_: Round) -> None:
    def answers(racer: int) -> list[Step]:
        start = {"do": "start", "at": FIRST_INSTANT + 1}
        return [
            start | {"run_id": f"{name}-{racer}", "resumes": name, "key": name}
            for name in round_.shuffled()
        ]

    for step in ({"do": "start"}, {"do": "finish"} | _PAUSED):
        round_.by_reference([step | {"run_id": name, "key": name} for name in round_.names])
    taken = round_.race(answers, refusal="already_resumed")
    stored = [
        row["resumes"] for row in round_.stored().values() if row.get("resumes") in round_.names
    ]
    require(taken, "the runs that were resumed", round_.names, sorted(stored))
    require(
        taken, "the starts that were taken", round_.names, sorted(each["resumes"] for each in taken)
    )


RACES = {"bursts": _bursts, "approvals": _approvals}
