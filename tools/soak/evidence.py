"""What the checks are given: the runs, the notes of the workers, and the harms that were done."""

import json
from collections import defaultdict
from datetime import datetime
from typing import Any, NamedTuple

from run_terminal import RunOutcome, RunTerminal, open_ledger

from .storm import Harm, Storm

Row = dict[str, Any]
Note = dict[str, Any]


class Evidence(NamedTuple):
    rows: dict[str, Row]  # Each run that started. A pruned one is as the pruner last saw it.
    pruned: set[str]
    unstarted: list[Row]  # A stop came, and then no start.
    notes: dict[str, dict[str, list[Note]]]  # By event, and then by run, oldest first.
    harms: list[Harm]
    epoch: float

    def noted(self, event: str) -> list[Note]:
        return [note for notes in self.notes[event].values() for note in notes]

    def moment(self, time: str) -> float:
        """A time of the ledger's, by the clock of the notes."""
        return datetime.fromisoformat(time).timestamp() - self.epoch

    def harms_to(self, worker: str, *kinds: str) -> list[Harm]:
        return [each for each in self.harms if each.kind in kinds and each.victim in (None, worker)]


def gather(storm: Storm) -> Evidence:
    notes = defaultdict(lambda: defaultdict(list))
    files = [file for file in storm.folder.iterdir() if not file.suffix]
    lines = ((file.name, line) for file in files for line in file.read_text().split("\n")[:-1])
    for note in sorted(
        (json.loads(line) | {"by": by} for by, line in lines), key=lambda n: n["at"]
    ):
        notes[note["event"]][note["run_id"]].append(note)
    with open_ledger(storm.target, read_only=True) as ledger:
        exported = list(ledger.export_rows())
    kept = {row["run_id"]: row for row in exported if row.get("started_at")}
    unstarted = [row for row in exported if not row.get("started_at")]
    aged = {run_id: seen[-1]["row"] for run_id, seen in notes["aged"].items()}
    pruned = aged.keys() - kept.keys()
    return Evidence(aged | kept, pruned, unstarted, notes, storm.harms, storm.epoch)


def ending(row: Row) -> list[str | None]:
    """The reason, the code and the output, as the workers note them."""
    terminal = row["terminal"] and RunTerminal.from_dict(row["terminal"])
    reason = terminal and RunOutcome.from_terminal(terminal).reason
    events = () if "event_count" in row else row.get("events", ())
    emitted = "".join(each["text"] for each in events)
    return [reason, row.get("code"), row.get("output", emitted or None)]


def signalled_at(row: Row, detail: str) -> str | None:
    return next((each["at"] for each in row["history"] if each["detail"] == detail), None)


def was_recovered(row: Row) -> bool:
    return bool(signalled_at(row, "owner lost"))


def is_superseded(row: Row) -> bool:
    return (row["terminal"] or {}).get("source") == "superseded"
