"""Holds what the workers noted against what the ledger has."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

from run_terminal import RunOutcome, RunTerminal, open_ledger
from run_terminal.ledger.model.whole_run import WholeRun

from .chat_platform import PREFIX
from .check_turns import check_turns, count_turns
from .findings import OUTAGES, Limit, Notes, Rows
from .storm import LEASE, Storm

_EXPECTED_ERRORS = {"key_busy", *OUTAGES}
_RUNS_THAT_SHOW_IT_IS_BACK = 80  # Two for each caller.


class Report(NamedTuple):
    counts: dict[str, int]
    faults: list[str]


def check(storm: Storm) -> Report:
    with open_ledger(storm.target, read_only=True) as ledger:
        rows = {row["run_id"]: row for row in ledger.export_rows()}
        turns = {run_id: rows.pop(run_id) for run_id in list(rows) if run_id.startswith(PREFIX)}
        turns = {run_id: row for run_id, row in turns.items() if row.get("started_at")}
        inputs = {run_id: ledger.inputs(run_id) for run_id in turns}
    notes, notes_of_turns = _read_notes(storm)
    checks = (
        _nothing_is_lost,
        _stops_stand,
        _no_run_is_a_ghost,
        _endings_agree,
        _leases_hold,
        _turns_do_not_overlap,
        _deliveries_hold,
        _no_event_is_lost,
        _readers_get_the_truth,
    )
    found = [finding for each in checks for finding in each(storm, rows, notes)]
    found += _nothing_is_lost(storm, turns, notes_of_turns)
    found += check_turns(turns, inputs, notes_of_turns)
    recovered = {run_id for run_id, row in rows.items() if _was_recovered(row)}
    counts = {
        "runs": len(rows),
        **{f"{harm}s": count for harm, count in storm.harms.items()},
        "stops": sum(map(len, notes["stopped"].values())),
        "readings": sum(map(len, notes["read"].values())),
        "readings of dead owners' runs": len(recovered & notes["read"].keys()),
        "unconfirmed": sum(not told["is_confirmed"] for (told,) in notes["ended"].values()),
        "recovered": sum(_lost_its_lease(row) for row in rows.values()),
        "sent twice": sum(len(sends) > 1 for sends in notes["sent"].values()),
        **count_turns(turns, notes_of_turns),
        **Counter(each["code"] for raised in notes["raised"].values() for each in raised),
        **Counter(each for each in found if isinstance(each, Limit)),
    }
    return Report(counts, [each for each in found if not isinstance(each, Limit)])


def _read_notes(storm: Storm) -> tuple[Notes, Notes]:
    """Those of the runs that were started, and those of the runs that were submitted."""
    started, submitted = (defaultdict(lambda: defaultdict(list)) for _ in range(2))
    files = [file for file in storm.folder.iterdir() if not file.suffix]
    lines = [(file.name, line) for file in files for line in file.read_text().split("\n")[:-1]]
    for note in sorted(
        (json.loads(line) | {"by": by} for by, line in lines), key=lambda n: n["at"]
    ):
        notes = submitted if note["run_id"].startswith(PREFIX) else started
        notes[note["event"]][note["run_id"]].append(note)
    return started, submitted


def _owner(run_id: str) -> str:
    return run_id.rpartition("-")[0]


def _was_recovered(row: dict[str, Any]) -> bool:
    return any(entry["detail"] == "owner lost" for entry in row["history"])


def _lost_its_lease(row: dict[str, Any]) -> bool:
    return _was_recovered(row) or any(entry["detail"] == "lease lost" for entry in row["history"])


def _outslept_its_lease(storm: Storm, row: dict[str, Any] | None) -> bool:
    return bool(row) and _owner(row["run_id"]) in storm.frozen and _was_recovered(row)


def _is_cancelled(row: dict[str, Any]) -> bool:
    return _ending(row)[0] == "cancelled"


def _ending(row: dict[str, Any]) -> list[str | None]:
    reason = (
        row["terminal"] and RunOutcome.from_terminal(RunTerminal.from_dict(row["terminal"])).reason
    )
    emitted = (
        "" if "event_count" in row else "".join(each["text"] for each in row.get("events", ()))
    )
    return [reason, row.get("code"), row.get("output", emitted or None)]


def _is_withdrawn(row: dict[str, Any]) -> bool:
    return row["sealed"] and not row.get("delivery")


def _died_first(storm: Storm, notes: Notes, note: dict[str, Any]) -> bool:
    """Whether its process was killed before it was back at work, and could store what it owed."""
    began = (each for each, *_ in notes["began"].values() if each["by"] == note["by"])
    later = sum(each["at"] > note["at"] for each in began)
    return note["by"] in storm.killed_at and later < _RUNS_THAT_SHOW_IT_IS_BACK


def _met_a_long_lock(storm: Storm, note: dict[str, Any]) -> bool:
    return any(since - LEASE < note["at"] < until + LEASE for since, until in storm.long_locks)


def _nothing_is_lost(storm: Storm, rows: Rows, notes: Notes) -> Iterator[str]:
    for run_id, row in rows.items():
        WholeRun.from_dict(row)  # Its terminal must be the fold of its history.
        if row.get("started_at") and not row["sealed"]:
            yield f"{run_id} is still open"
    for run_id in notes["began"].keys() - rows.keys():
        yield f"{run_id} began, and is not in the ledger"


def _stops_stand(storm: Storm, rows: Rows, notes: Notes) -> Iterator[str]:
    reached = defaultdict(list)
    for row in rows.values():
        for entry in row["history"]:
            reached[entry["detail"]].append(row)
    for stop in (stop for stops in notes["stopped"].values() for stop in stops):
        run_id, detail = stop["run_id"], stop["detail"]
        stored = [
            row
            for row in reached[detail]
            if run_id == row["run_id"] or stop["key"] == row.get("key", "")
        ]
        if any(row["terminal"].get("detail") == detail for row in stored):
            continue
        fault = f"the stop of {run_id} returned true, and does not stand"
        if stop["by"] != _owner(run_id):
            yield fault
        elif any(_is_cancelled(row) for row in stored):
            yield Limit("stops stored behind another")
        elif _outslept_its_lease(storm, rows.get(run_id)):
            yield Limit("stops of a frozen owner")
        elif _died_first(storm, notes, stop):
            yield Limit("stops of a killed owner")
        else:
            yield fault


def _no_run_is_a_ghost(storm: Storm, rows: Rows, notes: Notes) -> Iterator[str]:
    for run_id, raised in notes["raised"].items():
        for each in raised:
            if each["code"] not in _EXPECTED_ERRORS:
                yield f"{run_id} raised {each['code']}"
        if not (row := rows.get(run_id, {})).get("started_at") or _is_withdrawn(row):
            continue
        code = raised[0]["code"]
        if code != "key_busy" and _outslept_its_lease(storm, row):
            yield Limit("ghosts of a frozen owner")
        elif code != "key_busy" and _died_first(storm, notes, raised[0]):
            yield Limit("ghosts of a killed owner")
        else:
            yield f"{run_id} is a ghost: its caller had {code}, and yet it is stored"


def _endings_agree(storm: Storm, rows: Rows, notes: Notes) -> Iterator[str]:
    for run_id, (told,) in notes["ended"].items():
        row = rows.get(run_id)
        stored = _ending(row) if row else None
        if stored and _was_recovered(row):  # It was sealed before its owner could store an output.
            stored[2] = told["ending"][2]
        if told["ending"] == stored:
            continue
        fault = f"the caller of {run_id} was told {told['ending']}, and the ledger has {stored}"
        if told["is_confirmed"] and told["ending"][0] != "cancelled":  # A stop stands unconfirmed.
            yield fault
        elif _outslept_its_lease(storm, row):
            yield Limit("endings of a frozen owner")
        elif not told["is_confirmed"] and row and _is_cancelled(row) and not _was_recovered(row):
            yield Limit("unconfirmed endings that a stop or a newer turn overtook")
        elif _died_first(storm, notes, told):
            yield Limit("endings of a killed owner")
        else:
            yield fault


def _leases_hold(storm: Storm, rows: Rows, notes: Notes) -> Iterator[str]:
    for run_id, row in rows.items():
        if not _lost_its_lease(row) or _owner(run_id) in storm.frozen:
            continue
        if not (told := notes["ended"].get(run_id) or notes["raised"].get(run_id)):
            is_excused = _owner(run_id) in storm.killed_at
        elif _was_recovered(row):
            is_excused = _died_first(storm, notes, told[0])
        else:
            is_excused = _met_a_long_lock(storm, told[0])
        if not is_excused:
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
        if not row.get("started_at") or (run_id in notes["raised"] and _is_withdrawn(row)):
            continue
        if row.get("delivery") != "delivered" or not (sends := notes["sent"].get(run_id)):
            yield f"{run_id} was not delivered"
            continue
        of_key[row["key"]].append((row["turn"], sends[0]["at"], run_id))
        if any(send["ending"] != _ending(row) for send in sends):
            yield f"{run_id} was delivered with another ending"
        is_excused = any(send["by"] in storm.frozen for send in sends) or _met_a_long_lock(
            storm, sends[0]
        )
        for send in () if is_excused else sends[:-1]:
            if not 0 <= storm.killed_at.get(send["by"], 0) - send["at"] < LEASE:
                yield f"{run_id} was sent again, though {send['by']} lived to acknowledge it"
    for deliveries in of_key.values():
        for (_, first_at, first), (_, second_at, second) in pairwise(sorted(deliveries)):
            if second_at < first_at:
                yield f"{second} was delivered before {first}"


def _no_event_is_lost(storm: Storm, rows: Rows, notes: Notes) -> Iterator[str]:
    for run_id, (told,) in notes["ended"].items():
        row = rows.get(run_id, {})
        stored = len(row.get("events", ()))
        if row.get("sealed") and not _was_recovered(row) and stored != told["events"]:
            yield f"{run_id} had {told['events']} events, and the ledger has {stored}"


def _readers_get_the_truth(storm: Storm, rows: Rows, notes: Notes) -> Iterator[str]:
    for run_id, readings in notes["read"].items():
        if not (row := rows.get(run_id)):
            yield f"a reader got the end of {run_id}, which is not in the ledger"
            continue
        stored = [[each["number"], each["text"]] for each in row.get("events", ())]
        for each in readings:
            if each["events"] != [*stored[each["after"] :], [len(stored) + 1, None]]:
                yield f"a reader of {run_id} got {each['events']}, and the ledger has {stored}"
            if each["ending"] != _ending(row):
                yield f"a reader of {run_id} got another ending"
    for run_id, attempts in notes["gave up"].items():
        is_gone = not rows.get(run_id, {}).get("started_at")  # Its start was withdrawn.
        for code in {each["code"] for each in attempts} - _EXPECTED_ERRORS:
            if not (code == "run_deleted" and is_gone):
                yield f"a reader of {run_id} failed with {code}"
    for run_id, attached in notes["attached"].items():
        finished = notes["read"].get(run_id, []) + notes["gave up"].get(run_id, [])
        for reader in Counter(each["by"] for each in attached) - Counter(
            each["by"] for each in finished
        ):
            if reader not in storm.killed_at:
                yield f"a reader of {run_id} in {reader} never got the end"
