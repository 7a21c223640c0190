"""The checks of messages and approvals, which nothing excuses. Each one's input is its run's id."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise

from .evidence import Evidence, Row, is_superseded


def count(seen: Evidence) -> dict[str, int]:
    """How often the soak came to each of the situations that it is there to try."""
    rows, repeats = seen.rows, [each for each in seen.noted("submitted") if not each["is_new"]]
    second_answers = sum(each["got"] != each["run_id"] for each in repeats)
    successors = {row["passed_to"] for row in rows.values() if "passed_to" in row}
    resumed = {row["resumes"] for row in rows.values() if "resumes" in row}
    held = {(each["run_id"], each["row"].get("delivery")) for each in seen.noted("aged")}
    errors = seen.noted("raised")
    failed = {(each["run_id"], each["by"]) for each in errors if each["call"] == "submit"}
    stored = {(run_id, rows[run_id]["owner"]) for run_id in rows.keys() - _stored_at(seen)}
    return {
        "messages": len(_messages(seen)),
        "redeliveries": len(repeats) - second_answers,
        "inputs passed on": sum("passed_to" in row for row in rows.values()),
        "approvals": len(resumed),
        "second answers": second_answers,
        "lapsed requests": sum(row.get("code") == "input_lapsed" for row in rows.values()),
        "stored though submit raised": len(failed & stored),
        "strangers refused": sum(each["call"] == "trespass" for each in errors),
        "bursts owed at a prune": sum((each, "owed") in held for each in successors),
        "approved runs parked at a prune": sum((each, "parked") in held for each in resumed),
    }


def moved_on_from(seen: Evidence) -> set[str]:
    """The runs that asked, and whose key has a later run that is not their answer."""
    return {
        row["run_id"]
        for line in _lines(seen)
        for at, row in enumerate(line)
        if row.get("code") == "input_required"
        and any(later.get("resumes") != row["run_id"] for later in line[at + 1 : at + 3])
    }


def _messages(seen: Evidence) -> list[Row]:
    return sorted((row for row in seen.rows.values() if "input" in row), key=lambda r: r["turn"])


def _lines(seen: Evidence) -> list[list[Row]]:
    of_key = defaultdict(list)
    for row in _messages(seen):
        of_key[row["key"]].append(row)
    return list(of_key.values())


def _acknowledged(seen: Evidence) -> set[str]:
    return {each["got"] for each in seen.noted("submitted")}


def _stored_at(seen: Evidence) -> dict[str, float]:
    return {each["got"]: each["at"] for each in seen.noted("submitted") if each["is_new"]}


def _no_message_is_lost(seen: Evidence) -> Iterator[str]:
    """The delivery of a superseded run is no reply, since a host does nothing with it."""
    replies = Counter[str]()
    for run_id, sends in seen.notes["sent"].items():
        if run_id in seen.rows and not is_superseded(seen.rows[run_id]):
            replies.update(sends[0]["inputs"])
    for run_id in sorted(_acknowledged(seen) | replies.keys()):
        if replies[run_id] != 1:
            yield f"the input of {run_id} is in the deliveries of {replies[run_id]} runs"


def _no_approval_is_lost(seen: Evidence) -> Iterator[str]:
    for run_id, row in seen.rows.items():
        if "resumes" in row and (is_superseded(row) or "passed_to" in row):
            yield f"the approval {run_id} was superseded or passed on"


def _no_approval_works_twice(seen: Evidence) -> Iterator[str]:
    resumers = defaultdict(set)
    for each in (*seen.rows.values(), *seen.noted("began"), *seen.noted("submitted")):
        if paused := each.get("resumes"):
            resumers[paused].add(each.get("got", each["run_id"]))
    for paused, run_ids in resumers.items():
        if len(run_ids) > 1:
            yield f"{paused} was resumed more than once, by {sorted(run_ids)}"
        if seen.rows.get(paused, {}).get("code") != "input_required":
            yield f"{paused} was resumed, though it had not paused"


def _requests_lapse(seen: Evidence) -> Iterator[str]:
    stored_at = _stored_at(seen)
    for line in _lines(seen):
        for row, newer in pairwise(line):
            if (paused := newer.get("resumes")) and paused not in (
                row["run_id"],
                row.get("resumes"),
            ):
                yield f"{paused} was resumed after its chat had moved on to {row['run_id']}"
            if row.get("code") == "input_required" and newer["run_id"] in stored_at:
                asked = seen.notes["asked"].get(row["run_id"], ())
                if any(stored_at[newer["run_id"]] < each["at"] for each in asked):
                    yield f"the request of {row['run_id']} did not lapse, with a message behind it"


def _keys_are_kept_apart(seen: Evidence) -> Iterator[str]:
    given = [(each["key"], (each["got"], each["resumes"])) for each in seen.noted("submitted")]
    given += [(each["key"], (each["run_id"], *each["inputs"])) for each in seen.noted("sent")]
    for key, run_ids in given:
        for run_id in run_ids:
            if run_id in seen.rows and seen.rows[run_id]["key"] != key:
                yield f"{key} was given {run_id}, which is of another key"


def _each_message_is_new_once(seen: Evidence) -> Iterator[str]:
    for run_id, told in seen.notes["submitted"].items():
        if sum(each["is_new"] for each in told) > 1:
            yield f"{run_id} was new twice"


def _inputs_are_handed_over(seen: Evidence) -> Iterator[str]:
    """In the order of their turns, which must be the clock's where one was stored first."""
    inputs, stored_at = defaultdict(list), _stored_at(seen)
    for row in _messages(seen):
        run_id = row["run_id"]
        own = inputs[run_id] = sorted([*inputs[run_id], run_id], key=lambda e: seen.rows[e]["turn"])
        if successor := row.get("passed_to"):
            inputs[successor] += own
        if any(each["inputs"] != own for each in seen.notes["began"].get(run_id, ())):
            yield f"the work of {run_id} was given other inputs than {own}"
        if any(
            each["inputs"] != ([] if successor else own)
            for each in seen.notes["sent"].get(run_id, ())
        ):
            yield f"{run_id} was delivered with other inputs than {[] if successor else own}"
        for first, second in () if successor else pairwise(own):
            if second in stored_at and stored_at[second] < seen.notes["offered"][first][0]["at"]:
                yield f"{run_id} has the inputs {first} and {second} out of order"


CHECKS = (
    _no_message_is_lost,
    _no_approval_is_lost,
    _no_approval_works_twice,
    _requests_lapse,
    _keys_are_kept_apart,
    _each_message_is_new_once,
    _inputs_are_handed_over,
)
