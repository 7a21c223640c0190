"""Holds what the workers noted against what the ledger has."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

from run_terminal import RunOutcome, RunTerminal, open_ledger
from run_terminal.ledger.whole_run import WholeRun

from .storm import LEASE, Storm

Rows = dict[str, dict[str, Any]]
Notes = dict[str, dict[str, list[dict[str, Any]]]]  # By event, and then by run.

_EXPECTED_ERRORS = {"key_busy", "unreachable", "locked"}


class Report(NamedTuple):
    counts: dict[str, int]
    faults: list[str]


def check(storm: Storm) -> Report:
    with open_ledger(storm.target, read_only=True) as ledger:
        rows = {row["run_id"]: row for row in ledger.export_rows()}
    notes = _read_notes(storm)
    checks = (_nothing_is_lost, _leases_hold, _turns_do_not_overlap, _deliveries_hold)
    counts = {
        "runs": len(rows),
        **{f"{harm}s": count for harm, count in storm.harms.items()},
        "stops": len(notes["stopped"]),
        "recovered": sum(_lost_its_lease(row) for row in rows.values()),
        "sent twice": sum(len(sends) > 1 for sends in notes["sent"].values()),
        **Counter(each["code"] for raised in notes["raised"].values() for each in raised),
    }
    return Report(counts, [fault for each in checks for fault in each(storm, rows, notes)])


def _read_notes(storm: Storm) -> Notes:
    notes: Notes = defaultdict(lambda: defaultdict(list))
    files = [file for file in storm.folder.iterdir() if not file.suffix]
    lines = [(file.name, line) for file in files for line in file.read_text().split("\n")[:-1]]
    for note in sorted(
        (json.loads(line) | {"by": by} for by, line in lines), key=lambda n: n["at"]
    ):
        notes[note["event"]][note["run_id"]].append(note)
    return notes


def _owner(run_id: str) -> str:
    return run_id.rpartition("-")[0]


def _lost_its_lease(row: dict[str, Any]) -> bool:
    return any(entry["detail"] in ("owner lost", "lease lost") for entry in row["history"])


def _nothing_is_lost(storm: Storm, rows: Rows, notes: Notes) -> Iterator[str]:
    for run_id, row in rows.items():
        WholeRun.from_dict(row)  # Its terminal must be the fold of its history.
        if not row["sealed"]:
            yield f"{run_id} is still open"
    for run_id in notes["began"].keys() - rows.keys():
        yield f"{run_id} began, and is not in the ledger"
    for run_id, (stop, *_) in notes["stopped"].items():
        if (
            rows.get(run_id, {}).get("terminal")
            != RunTerminal("aborted", "external", stop["by"]).to_dict()
        ):
            yield f"the stop of {run_id} was acknowledged, and does not stand"
    for run_id, (told,) in notes["ended"].items():
        row = rows.get(run_id, {})
        reason = (
            row.get("terminal")
            and RunOutcome.from_terminal(RunTerminal.from_dict(row["terminal"])).reason
        )
        # A recovery seals a run before its owner can store what it had emitted.
        output = told["output"] if row and _lost_its_lease(row) else row.get("output")
        if (told["reason"], told["code"], told["output"]) != (reason, row.get("code"), output):
            yield f"the caller of {run_id} was told {told}, and the ledger has {row}"
    for run_id, raised in notes["raised"].items():
        for each in raised:
            if each["code"] not in _EXPECTED_ERRORS and each["by"] not in storm.frozen:
                yield f"{run_id} raised {each['code']}"
            if each["code"] == "key_busy" and run_id in rows:
                yield f"{run_id} was rejected, and yet stored"


def _leases_hold(storm: Storm, rows: Rows, notes: Notes) -> Iterator[str]:
    for run_id, row in rows.items():
        # A start whose answer was lost may have landed, and then nobody owns its run.
        if not _lost_its_lease(row) or run_id in notes["raised"] or _owner(run_id) in storm.frozen:
            continue
        if run_id in notes["ended"] or _owner(run_id) not in storm.killed_at:
            yield f"{run_id} lost its lease, though its owner could reach the ledger"


def _turns_do_not_overlap(storm: Storm, rows: Rows, notes: Notes) -> Iterator[str]:
    spans = defaultdict(list)
    for run_id, (began, *again) in notes["began"].items():
        if again:
            yield f"{run_id} began twice"
        if run_id in rows and int(rows[run_id]["key"]) % 2 == 0 and began["by"] not in storm.frozen:
            left = notes["left"].get(run_id)
            until = left[0]["at"] if left else storm.killed_at[began["by"]]
            spans[rows[run_id]["key"]].append((began["at"], until, run_id))
    for of_key in spans.values():
        for (_, until, first), (since, _, second) in pairwise(sorted(of_key)):
            if since < until or rows[first]["turn"] > rows[second]["turn"]:
                yield f"{second} overlapped {first}, or came out of its turn"


def _deliveries_hold(storm: Storm, rows: Rows, notes: Notes) -> Iterator[str]:
    of_key = defaultdict(list)
    for run_id, row in rows.items():
        if row.get("delivery") != "delivered" or not (sends := notes["sent"].get(run_id)):
            yield f"{run_id} was not delivered"
            continue
        of_key[row["key"]].append((row["turn"], sends[0]["at"], run_id))
        if any(send["output"] != row.get("output") for send in sends):
            yield f"{run_id} was delivered with another output"
        is_excused = any(send["by"] in storm.frozen for send in sends)
        for send in () if is_excused else sends[:-1]:
            if not 0 <= storm.killed_at.get(send["by"], 0) - send["at"] < LEASE:
                yield f"{run_id} was sent again, though {send['by']} lived to acknowledge it"
    for deliveries in of_key.values():
        for (_, first_at, first), (_, second_at, second) in pairwise(sorted(deliveries)):
            if second_at < first_at:
                yield f"{second} was delivered before {first}"
