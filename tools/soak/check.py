"""Holds what the workers noted against what the ledger has, or had until it was pruned."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from run_terminal.ledger.model.whole_run import WholeRun

from . import check_turns, excuses
from .chat_platform import PREFIX
from .evidence import Evidence, Note, Row, ending, signalled_at, was_recovered
from .excuses import Excuse, Finding, excuse

_OUTAGES = {"unreachable", "locked"}
_REFUSALS = {
    "follow": {"key_busy"},
    "submit": {"draining", "not_resumable"},
    "trespass": {"draining", "not_resumable", "already_started"},
}


class Report(NamedTuple):
    counts: dict[str, int]
    faults: list[str]


def check(seen: Evidence) -> Report:
    found = [finding for each in CHECKS for finding in each(seen)]
    excused = [each for each in found if isinstance(each, Excuse)]
    counts = {
        "runs": len(seen.rows),
        "pruned": len(seen.pruned),
        **Counter(f"{harm.kind}s" for harm in seen.harms),
        "stops": len(seen.noted("stopped")),
        "streams": len(seen.noted("streamed")),
        "readings": len(seen.noted("read")),
        "unconfirmed": sum(not each["is_confirmed"] for each in seen.noted("told")),
        "recovered": sum(map(was_recovered, seen.rows.values())),
        **check_turns.count(seen),
        **Counter(each["code"] for each in seen.noted("raised")),
        **Counter(f"{each.what} (excused by a {each.harm.kind})" for each in excused),
    }
    faults = [each for each in found if isinstance(each, str)]
    return Report(counts, [*faults, *excuses.past_their_ceilings(excused)])


def _every_run_ends(seen: Evidence) -> Iterator[Finding]:
    for run_id, row in seen.rows.items():
        WholeRun.from_dict(row)  # Its terminal must be the fold of its history.
        if not row["sealed"]:
            yield f"{run_id} is still open"


def _work_begins_once(seen: Evidence) -> Iterator[Finding]:
    for run_id, (_, *again) in seen.notes["began"].items():
        if again:
            yield f"the work of {run_id} ran twice"
        if run_id not in seen.rows:
            yield f"{run_id} began, and is not in the ledger"


def _errors_are_true(seen: Evidence) -> Iterator[Finding]:
    for each in seen.noted("raised"):
        run_id, call, code = each["run_id"], each["call"], each["code"]
        if code not in _OUTAGES | _REFUSALS.get(call, set()):
            yield f"{call} {run_id} raised {code}"
        elif code == "key_busy" and run_id in seen.rows:
            yield f"{run_id} was refused, and yet it is stored"
        elif call == "follow" and not run_id.startswith(PREFIX) and run_id in seen.notes["began"]:
            yield f"the start of {run_id} raised {code}, and yet its work began"


def _stops_stand(seen: Evidence) -> Iterator[Finding]:
    rows = (*seen.rows.values(), *seen.unstarted)
    standing = {(row["terminal"] or {}).get("detail") for row in rows}
    for stop in seen.noted("stopped"):
        if stop["detail"] not in standing:
            fault = f"the stop of {stop['run_id']} returned true, and does not stand"
            row = seen.rows.get(stop["run_id"])
            is_by_owner = not stop["key"] and (not row or row["owner"] == stop["by"])
            yield _overtaken(seen, stop, excuses.UNSTORED_STOP, fault) if is_by_owner else fault


def _streams_end_as_stored(seen: Evidence) -> Iterator[Finding]:
    for each in seen.noted("streamed"):
        run_id, row = each["run_id"], seen.rows.get(each["run_id"])
        if not _agrees(each, row):
            yield f"a stream of {run_id} ended as {each['ending']}, not as {row and ending(row)}"
        elif each["events"] != (stored := len(row.get("events", ()))):
            yield f"{run_id} had {each['events']} events, and the ledger has {stored}"


def _outcomes_are_as_stored(seen: Evidence) -> Iterator[Finding]:
    for each in seen.noted("told"):
        run_id, row = each["run_id"], seen.rows.get(each["run_id"])
        if not _agrees(each, row):
            fault = f"the caller of {run_id} was told {each['ending']}, not {row and ending(row)}"
            # A stop by key that raises has still ended its own supervisor's runs.
            raised = seen.notes["stop raised"].get(each.get("detail"), [])
            stops = seen.notes["stopped"].get(run_id, []) + raised
            has_stopped_it = any(stop["by"] == each["by"] for stop in stops)
            is_its_own_word = not each["is_confirmed"] or (
                has_stopped_it and each["ending"][0] == "cancelled"
            )
            yield (
                _overtaken(seen, each, excuses.UNSTORED_ENDING, fault) if is_its_own_word else fault
            )


def _agrees(note: Note, row: Row | None) -> bool:
    """The caller of a recovered run gets all the text that it emitted, stored or not."""
    parts = 2 if row and was_recovered(row) and note["event"] == "told" else 3
    return bool(row) and note["ending"][:parts] == ending(row)[:parts]


def _overtaken(seen: Evidence, note: Note, what: str, fault: str) -> Finding:
    """An owner that was cut off knew something, and another's write or its death came first."""
    if row := seen.rows.get(note["run_id"]):
        reason, code, _ = ending(row)
        has_a_cause = was_recovered(row) or reason == "cancelled" or code == "input_lapsed"
    else:
        has_a_cause = bool(seen.harms_to(note["by"], "kill"))
    return excuse(what, excuses.cutting_off(seen, note) if has_a_cause else [], fault)


def _readers_get_what_is_stored(seen: Evidence) -> Iterator[Finding]:
    for each in seen.noted("read"):
        run_id, row = each["run_id"], seen.rows.get(each["run_id"])
        stored = [[event["number"], event["text"]] for event in (row or {}).get("events", ())]
        if not _agrees(each, row):
            yield f"a reader of {run_id} got another ending"
        elif each["events"] != [*stored[each["after"] :], [len(stored) + 1, None]]:
            yield f"a reader of {run_id} got {each['events']}, and the ledger has {stored}"


def _leases_hold(seen: Evidence) -> Iterator[Finding]:
    for run_id, row in seen.rows.items():
        if lost_at := signalled_at(row, "owner lost"):
            kills = seen.harms_to(row["owner"], "kill")
            if any(each.since < seen.moment(lost_at) for each in kills):
                continue
            harms = excuses.outlasting_the_lease(seen, row, lost_at, "freeze")
        elif lost_at := signalled_at(row, "lease lost"):
            harms = excuses.outlasting_the_lease(seen, row, lost_at, "freeze", "lock")
        else:
            continue
        fault = f"{run_id} lost its lease, though its owner could renew it"
        yield excuse(excuses.LOST_LEASE, harms, fault)


def _turns_do_not_overlap(seen: Evidence) -> Iterator[Finding]:
    """A recovered run has lost its key with its lease, which `_leases_hold` judges."""
    spans = defaultdict(list)
    for run_id, (left, *_) in seen.notes["left"].items():
        if (row := seen.rows.get(run_id)) and int(row["key"]) % 2 == 0 and not was_recovered(row):
            began = seen.notes["began"][run_id][0]
            spans[row["key"]].append((began["at"], left["at"], row["turn"], run_id))
    for of_key in spans.values():
        for (_, until, turn, first), (since, _, next_turn, second) in pairwise(sorted(of_key)):
            if since < until or turn > next_turn:
                yield f"{second} overlapped {first}, or came out of its turn"


def _each_run_is_delivered_once(seen: Evidence) -> Iterator[Finding]:
    for run_id, row in seen.rows.items():
        sends, state = seen.notes["sent"].get(run_id, []), row.get("delivery")
        if state == "passed":
            if sends or "passed_to" not in row or run_id in seen.notes["began"]:
                yield f"the delivery of {run_id} has passed, though the run had its own to make"
        elif not sends or (state != "delivered" and run_id not in seen.pruned):
            yield f"{run_id} was not delivered"
        # All but one of the senders must have been kept from acknowledging it within their claim.
        causes = sorted((excuses.outlasting_the_claim(seen, each) for each in sends), key=bool)
        for harms in causes[1:]:
            yield excuse(excuses.REPEAT, harms, f"{run_id} was sent again for no reason")


def _deliveries_are_as_stored(seen: Evidence) -> Iterator[Finding]:
    lapsed = check_turns.moved_on_from(seen)
    for each in seen.noted("sent"):
        row = seen.rows.get(run_id := each["run_id"])
        has_lapsed = run_id in lapsed and each["ending"][:2] == ["completed", "input_lapsed"]
        if not (row and (each["ending"] == ending(row) or has_lapsed)):
            yield f"{run_id} was delivered as {each['ending']}, not as {row and ending(row)}"


def _deliveries_are_in_order(seen: Evidence) -> Iterator[Finding]:
    """A parked delivery gives up its place."""
    of_key = defaultdict(list)
    for run_id, (first, *_) in seen.notes["sent"].items():
        if (row := seen.rows.get(run_id)) and run_id not in seen.notes["unparked"]:
            of_key[row["key"]].append((row["turn"], first["at"], run_id))
    for deliveries in of_key.values():
        for (_, first_at, first), (_, second_at, second) in pairwise(sorted(deliveries)):
            if second_at < first_at:
                yield f"{second} was delivered before {first}"


CHECKS = (
    *check_turns.CHECKS,
    _streams_end_as_stored,
    _outcomes_are_as_stored,
    _readers_get_what_is_stored,
    _every_run_ends,
    _work_begins_once,
    _errors_are_true,
    _stops_stand,
    _leases_hold,
    _turns_do_not_overlap,
    _each_run_is_delivered_once,
    _deliveries_are_as_stored,
    _deliveries_are_in_order,
)
