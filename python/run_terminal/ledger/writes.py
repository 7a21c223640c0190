"""Commits any mix of signals, starts and stops in one transaction. One call is a set of one.

Withdrawals are applied first, then stops, signals and starts, each kind in its given order. A write
that is refused, or whose row is unreadable, changes nothing and costs the others nothing.
"""

import secrets
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from operator import itemgetter
from typing import Any

from ..contract.errors import ContractError
from ..contract.terminal import RunTerminal
from ..contract.text import MAX_OUTPUT, storable
from .columns import RECORD_WIDTH, tag_rows, tags_column, to_records
from .errors import KeyBusyError, LedgerError
from .record import RunRecord
from .signals import as_stored
from .store import Answers, Ask, Bindings, Step
from .tags import Tags


@dataclass(slots=True)
class Signal:
    run_id: str
    terminal: RunTerminal
    seals: bool = False
    is_known: bool = False  # To the run's owner, who then needs no wake-up.
    note: RunTerminal | None = None  # Observed first.
    code: str | None = None  # Kept if this terminal stands.
    result: str | None = None  # The output if this terminal stands, or if the run has completed.
    emitted: str | None = None  # The output otherwise.
    is_repeat: bool = False  # Then it is left out if it could no longer change the run.


def new_token() -> int:
    return secrets.randbits(52) + 1


@dataclass(slots=True)
class Start:
    run_id: str
    key: str | None
    lease_ms: int
    supersedes: bool
    rejects: bool = False
    asks_if_behind: bool = False
    parent: str | None = None
    tags: Tags = field(default_factory=dict)
    delivers: bool = False
    token: int = field(default_factory=new_token)
    is_in_doubt: bool = False  # An earlier try with this token may have landed.


@dataclass(slots=True)
class Withdrawal:
    """Takes back the start with this token, if that has landed."""

    run_id: str
    key: str | None
    token: int


@dataclass(slots=True)
class Stop:
    run_id: str | None
    key: str | None
    terminal: RunTerminal
    age_ms: int | None = None  # Only for a repeat: the time since it was asked for.
    is_in_doubt: bool = False  # An earlier try may have landed.


@dataclass(slots=True)
class Written:
    records: list[RunRecord]
    is_behind: bool = False  # A start that has open runs ahead of it.
    took_effect: bool = False  # A stop that became some run's terminal.


Member = dict[str, Any]
Write = Signal | Start | Stop | Withdrawal


def commit(ask: Ask, writes: Sequence[Write]) -> list[Written | Exception]:
    """One answer for each write. It raises only if the whole transaction failed."""
    signals = [write for write in writes if isinstance(write, Signal)]
    starts = [write for write in writes if isinstance(write, Start)]
    stops = [write for write in writes if isinstance(write, Stop)]
    steps = list(_lock(writes)) if len(writes) > 1 or not signals else []
    if withdrawals := [write for write in writes if isinstance(write, Withdrawal)]:
        steps.append(("withdraw", _tokens(withdrawals)))
    if stops:
        steps += _stop(stops)
    if signals:
        steps += _signal(signals)
    if starts:
        steps += _start(starts)
    if run_ids := {write.run_id for write in writes if not isinstance(write, Stop)}:
        steps.append(("written", {"run_ids": list(run_ids)}))
    answers = ask("write", *steps)
    records = to_records(answers["written"])
    started = _starts_answers(starts, records, answers) if starts else iter(())
    stopped = _stops_answers(stops, answers) if stops else iter(())
    return [
        _just(records[write.run_id])
        if isinstance(write, Signal)
        else Written([])
        if isinstance(write, Withdrawal)
        else next(started if isinstance(write, Start) else stopped)
        for write in writes
    ]


def observe_all(ask: Ask, pairs: Iterable[tuple[str, RunTerminal]]) -> None:
    """Like a set of signals, but nothing is read back."""
    members = [_member(run_id, terminal) for run_id, terminal in pairs]
    ask("write", *_in_rounds(members, reads_nothing=1))


def _lock(writes: Sequence[Write]) -> Iterator[Step]:
    keyed = [write for write in writes if not isinstance(write, Signal) and write.key is not None]
    if keyed:
        yield "lock_keys", {"keys": [write.key for write in keyed]}
    signalled = list({each.key for each in keyed if not isinstance(each, Start) or each.supersedes})
    run_ids = [write.run_id for write in writes if write.run_id is not None]
    yield "lock_runs", {"run_ids": run_ids, "keys": signalled}


def _member(run_id: str, terminal: RunTerminal, **others: object) -> dict[str, Any]:
    detail = terminal.detail and as_stored(terminal).detail
    return {
        "run_id": run_id,
        "kind": terminal.kind,
        "source": terminal.source,
        "detail": detail,
        **others,
    }


def _in_rounds(
    members: list[dict[str, Any]], selection: str = "listed_signals", reads_nothing: int = 0
) -> list[Step]:
    """A statement takes each run once, so a run's second signal goes into a second one."""
    rounds: list[list[Bindings]] = []
    taken: dict[str, int] = {}
    for member in sorted(members, key=itemgetter("run_id")):  # The order in which runs are locked.
        number = taken[member["run_id"]] = taken.get(member["run_id"], -1) + 1
        if number == len(rounds):
            rounds.append([])
        rounds[number].append(member)
    return [
        (f"signal({selection})", {"signals": each, "reads_nothing": reads_nothing})
        for each in rounds
    ]


def _signal(signals: list[Signal]) -> list[Step]:
    members, repeats, outputs = list[Member](), list[Member](), list[Bindings]()
    for each in signals:
        if each.note:
            members.append(_member(each.run_id, each.note, is_known=1))
        member = _member(each.run_id, each.terminal, is_known=int(each.is_known))
        if each.seals:
            outputs += _outputs(each, member)
            member |= {"seals": 1, "code": each.code}
        (repeats if each.is_repeat else members).append(member)
    steps = _in_rounds(repeats, "repeated_signals") + _in_rounds(members)
    return steps + ([("keep_outputs", {"outputs": outputs})] if outputs else [])


def _outputs(signal: Signal, member: dict[str, Any]) -> list[Bindings]:
    is_either = signal.result is None or signal.result == signal.emitted
    texts = {None: signal.emitted} if is_either else {1: signal.result, 0: signal.emitted}
    return [
        member
        | {"output": storable(text, MAX_OUTPUT), "is_cut": int(len(text) > MAX_OUTPUT)}
        | {"if_it_stands": if_it_stands}
        for if_it_stands, text in texts.items()
        if text is not None
    ]


def _tokens(writes: Sequence[Start | Withdrawal]) -> Bindings:
    return {"starts": [{"run_id": each.run_id, "token": each.token} for each in writes]}


def _start(starts: list[Start]) -> Iterator[Step]:
    members, counts = [], dict[str | None, int]()
    for each in starts:
        behind = counts[each.key] = counts.get(each.key, -1) + 1
        members.append(
            {
                "run_id": each.run_id,
                "run_key": each.key,
                "lease_ms": each.lease_ms,
                "parent": each.parent,
                "tags": tags_column(each.tags),
                "delivers": int(each.delivers),
                "rejects": int(each.rejects),
                "behind": behind,
                "token": each.token,
            }
        )
    if repeated := [each for each in starts if each.is_in_doubt]:
        yield "renew_repeated", _tokens(repeated)
    if rejecting := [each.key for each in starts if each.rejects]:
        yield "signal(expired_of_keys)", {"keys": rejecting}
    yield "start", {"starts": sorted(members, key=itemgetter("run_id"))}
    tagged = (each for each in starts if each.tags)
    if tags := [tag for each in tagged for tag in tag_rows(each.run_id, each.tags, each.token)]:
        yield "index_tags", {"tags": tags}
    if newer := [each for each in starts if each.supersedes and each.key is not None]:
        yield "signal(rivals)", _tokens(newer)
    if rejecting:
        yield "holders", {"keys": rejecting, "tokens": [str(each.token) for each in starts]}
    if asking := [each.run_id for each in starts if each.asks_if_behind]:
        yield "blockers", {"run_ids": asking}


def _stop(stops: list[Stop]) -> Iterator[Step]:
    firsts, repeats, by_key = list[Member](), list[Member](), list[Member]()
    for each in stops:
        member = _member(each.run_id or "", each.terminal, run_key=each.key, age_ms=each.age_ms)
        (by_key if each.key else firsts if each.age_ms is None else repeats).append(member)
    run_ids = [member["run_id"] for member in firsts + repeats]
    targets = {"run_ids": run_ids, "keys": [member["run_key"] for member in by_key]}
    yield "before_stops", targets
    yield from _in_rounds(repeats, "repeated_signals") + _in_rounds(firsts)
    if by_key:
        yield "signal(stops_of_keys)", {"stops": by_key}
    yield "stop_targets", targets
    if any(each.is_in_doubt for each in stops):
        yield "sealed_since_stops", {"stops": by_key}


def _just(record: RunRecord | LedgerError, is_behind: bool = False) -> Written | Exception:
    return record if isinstance(record, LedgerError) else Written([record], is_behind)


def _starts_answers(
    starts: list[Start], records: dict[str, RunRecord | LedgerError], answers: Answers
) -> Iterator[Written | Exception]:
    tokens = {row[0]: row[RECORD_WIDTH] for row in answers["written"]}
    behind = {run_id for run_id, blocker in answers["blockers"] if blocker is not None}
    for each in starts:
        record = records.get(each.run_id)
        if isinstance(record, LedgerError) or (record and tokens[each.run_id] == each.token):
            yield _just(record, each.run_id in behind)
        elif each.key is None or (record and record.started_at):
            yield ContractError("already_started", "run_id", each.run_id)
        else:
            holders = [run_id for key, run_id in answers["holders"] if key == each.key]
            yield KeyBusyError(each.key, holders)


def _stops_answers(stops: list[Stop], answers: Answers) -> Iterator[Written | Exception]:
    before, after = to_records(answers["before_stops"]), to_records(answers["stop_targets"])
    open_of_key: dict[str | None, list[RunRecord]] = {}
    for _, record in sorted(after.items()):
        if isinstance(record, RunRecord) and not record.sealed:
            open_of_key.setdefault(record.key, []).append(record)
    for each in stops:
        if each.run_id is None:
            records = open_of_key.get(each.key, [])
        elif isinstance(record := after[each.run_id], RunRecord):
            records = [record]
        else:
            yield record
            continue
        stored = as_stored(each.terminal)
        has_it = (run.run_id for run in records if run.terminal == stored and not run.sealed)
        is_new = (getattr(before.get(run_id), "terminal", None) != stored for run_id in has_it)
        took_effect = any(is_new)
        if each.is_in_doubt:  # What the earlier try did counts too, though the run may have ended.
            sealed = to_records(row for row in answers["sealed_since_stops"] if row[1] == each.key)
            found = (getattr(run, "terminal", None) for run in (*records, *sealed.values()))
            took_effect = stored in found
        yield Written(records, took_effect=took_effect)
