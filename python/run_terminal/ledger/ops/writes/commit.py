"""Commits any mix of writes in one transaction. One call is a set of one.

A write that is refused, or whose row is unreadable, changes nothing and costs the others nothing.
"""

from collections.abc import Iterator, Sequence

from ...model.record import RunRecord
from ...stores.store import Answers, Ask, Step
from ..rows import read_each, to_record, to_standing
from .begin import BeginWrite
from .events import EventsWrite
from .hand_over import HandOverWrite
from .journal import JournalWrite
from .rewrite import RewriteWrite
from .signal import SignalWrite
from .start import StartWrite
from .stop import StopWrite
from .tags import TagsWrite
from .usage import UsageWrite
from .write import Answer, Write

# The order in which they are applied. The writes of one kind keep their given order.
_KINDS: tuple[type[Write], ...] = (
    *(StopWrite, EventsWrite, RewriteWrite, TagsWrite, UsageWrite, JournalWrite),
    *(SignalWrite, HandOverWrite, BeginWrite, StartWrite),
)


def commit(ask: Ask, writes: Sequence[Write]) -> list[Answer]:
    """One answer for each write. It raises only if the whole transaction failed."""
    return _commit(ask, writes)[0]


def commit_and_get(ask: Ask, write: Write) -> RunRecord | None:
    """Its run's whole record, as the write leaves it."""
    [answer], answers = _commit(ask, [write], ("records", {"run_ids": [write.run_id]}))
    record = next(map(to_record, answers["records"]), None)
    if isinstance(answer, Exception):
        raise answer
    return record


def _commit(ask: Ask, writes: Sequence[Write], *last: Step) -> tuple[list[Answer], Answers]:
    of_kind: dict[type[Write], list[Write]] = {kind: [] for kind in _KINDS}
    for write in writes:
        of_kind[type(write)].append(write)
    groups = [(kind, group) for kind, group in of_kind.items() if group]
    steps = list(_lock(writes))
    for kind, group in groups:
        steps += kind.steps(group)
    if run_ids := {write.run_id for write in writes if write.is_read_back}:
        steps.append(("written", {"run_ids": list(run_ids)}))
    answers = ask("write", *steps, *last)
    runs = read_each(to_standing, answers["written"])
    answered = {kind: kind.answer(group, answers, runs) for kind, group in groups}
    return [next(answered[type(write)]) for write in writes], answers


def _lock(writes: Sequence[Write]) -> Iterator[Step]:
    if keyed := [write for write in writes if write.key is not None]:
        yield "lock_keys", {"keys": [write.key for write in keyed]}
    whole = list({write.key for write in keyed if write.reach == "all"})
    of_rivals = list({write.key for write in keyed if write.reach == "rivals"})
    run_ids = [run_id for write in writes for run_id in write.run_ids if run_id is not None]
    yield "lock_runs", {"run_ids": run_ids, "keys": whole, "keys_of_rivals": of_rivals}
