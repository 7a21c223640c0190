"""The checks of the runs that were submitted. Each one's input is its own id."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from .findings import OUTAGES, Limit, Notes, Rows

Inputs = dict[str, list[str]]  # What the ledger gives for each run.

_REFUSALS = {*OUTAGES, "draining", "not_resumable"}


def check_turns(rows: Rows, inputs: Inputs, notes: Notes) -> Iterator[str]:
    yield from _each_id_runs_once(notes)
    yield from _no_input_is_lost(rows, inputs, notes)
    yield from _inputs_are_in_order(rows, inputs, notes)
    yield from _inputs_are_handed_over(rows, inputs, notes)
    yield from _each_approval_is_resumed_once(rows, notes)
    yield from _errors_have_a_cause(notes)


def count_turns(rows: Rows, notes: Notes) -> dict[str, int]:
    repeats = [each for told in notes["submitted"].values() for each in told if not each["is_new"]]
    second_answers = sum(each["got"] != each["run_id"] for each in repeats)
    return {
        "messages": len(rows),
        "redeliveries": len(repeats) - second_answers,
        "inputs passed on": sum("passed_to" in row for row in rows.values()),
        "approvals": sum("resumes" in row for row in rows.values()),
        "second answers": second_answers,
    }


def _is_superseded(row: dict[str, Any]) -> bool:
    return (row["terminal"] or {}).get("source") == "superseded"


def _may_have_been_withdrawn(notes: Notes, run_id: str) -> bool:
    return any(each["code"] in OUTAGES for each in notes["refused"].get(run_id, ()))


def _each_id_runs_once(notes: Notes) -> Iterator[str]:
    for run_id, (_, *again) in notes["began"].items():
        if again:
            yield f"the work of {run_id} ran twice"
    for run_id, told in notes["submitted"].items():
        if sum(each["is_new"] for each in told) > 1:
            yield f"{run_id} was new twice"


def _no_input_is_lost(rows: Rows, inputs: Inputs, notes: Notes) -> Iterator[str]:
    standing = (run_id for run_id, row in rows.items() if not _is_superseded(row))
    places = Counter(each for run_id in standing for each in inputs[run_id])
    for run_id, told in notes["submitted"].items():
        if places[run_id] == 1 or all(each["got"] != run_id for each in told):
            continue
        heir, seen = run_id, set()
        while "passed_to" in rows.get(heir, {}) and heir not in seen:
            seen.add(heir)
            heir = rows[heir]["passed_to"]
        is_withdrawn = heir not in rows and _may_have_been_withdrawn(notes, heir)
        if is_withdrawn and heir != run_id:
            yield Limit("inputs that passed to a withdrawn start")
        elif is_withdrawn and not any(each["is_new"] for each in told):
            yield Limit("redeliveries that found a start before it was withdrawn")
        else:
            yield f"the input of {run_id} is in {places[run_id]} runs that were not superseded"


def _inputs_are_in_order(rows: Rows, inputs: Inputs, notes: Notes) -> Iterator[str]:
    """By the ledger's turns, and by the clock where one was stored before the other was sent."""
    told = (each for told in notes["submitted"].values() for each in told)
    stored_at = {each["run_id"]: each["at"] for each in told if each["is_new"]}
    for run_id, given in inputs.items():
        for first, second in pairwise(given):
            is_late = second in stored_at and stored_at[second] < notes["offered"][first][0]["at"]
            if is_late or rows[first]["turn"] >= rows[second]["turn"]:
                yield f"{run_id} has the inputs {first} and {second} out of order"


def _inputs_are_handed_over(rows: Rows, inputs: Inputs, notes: Notes) -> Iterator[str]:
    for run_id, (began, *_) in notes["began"].items():
        if began["inputs"] != (stored := inputs.get(run_id)):
            yield f"the work of {run_id} was given {began['inputs']}, and the ledger has {stored}"
    for run_id, sends in notes["sent"].items():
        owed = [] if "passed_to" in rows.get(run_id, {}) else inputs.get(run_id)
        if any(each["inputs"] != owed for each in sends):
            yield f"{run_id} was delivered with other inputs than {owed}"


def _each_approval_is_resumed_once(rows: Rows, notes: Notes) -> Iterator[str]:
    resumers = defaultdict(set)
    for run_id, row in rows.items():
        resumers[row.get("resumes")].add(run_id)
    for run_id, began in notes["began"].items():
        for each in began:
            resumers[each["resumes"]].add(run_id)
    for each in (each for told in notes["submitted"].values() for each in told):
        if each["got"] in rows or not _may_have_been_withdrawn(notes, each["got"]):
            resumers[each["resumes"]].add(each["got"])
    for paused, run_ids in resumers.items():
        if paused and len(run_ids) > 1:
            yield f"{paused} was resumed more than once, by {sorted(run_ids)}"
        if paused and rows.get(paused, {}).get("code") != "input_required":
            yield f"{paused} was resumed, though it had not paused"


def _errors_have_a_cause(notes: Notes) -> Iterator[str]:
    for run_id, refused in notes["refused"].items():
        for code in {each["code"] for each in refused} - _REFUSALS:
            yield f"submitting {run_id} raised {code}"
    for run_id, failures in notes["unanswered"].items():
        for code in {each["code"] for each in failures} - OUTAGES:
            if not (code == "run_deleted" and _may_have_been_withdrawn(notes, run_id)):
                yield f"the handle of {run_id} raised {code}"
