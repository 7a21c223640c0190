"""Renews leases, seals the runs whose leases ran out, and looks at runs that are waited for."""

from collections.abc import Iterator
from typing import NamedTuple

from .columns import to_records
from .errors import LedgerError
from .record import RunRecord
from .store import Ask, Step

PAGE = 500
_WRITES_IN_A_LOOK = 2  # The next tick goes on, so that leases are renewed in between.
_SEAL_EXPIRED = "signal_and_list(expired_of_listed)"


class Beat(NamedTuple):
    must_stop: dict[str, RunRecord | LedgerError]
    unrenewed: list[str]  # Their rows were locked or unreadable.


class Sighting(NamedTuple):
    ended: list[str]  # Awaited runs that are sealed, or that cannot be read.
    blockers: dict[str, str]  # For each queued run that must go on waiting, a run ahead of it.


def beat(ask: Ask, run_ids: list[str], renew: bool, *first: Step) -> Beat:
    listed = {"run_ids": run_ids}
    if renew:
        answers = ask("write", *first, ("renew", listed), ("must_stop", listed))
    else:
        answers = ask("read", ("must_stop", listed))
    return Beat(to_records(answers["must_stop"]), [run_id for (run_id,) in answers["renew"]])


def expired_pages(ask: Ask) -> list[list[str]]:
    run_ids = [run_id for (run_id,) in ask("read", ("all_expired", {}))["all_expired"]]
    return [run_ids[first : first + PAGE] for first in range(0, len(run_ids), PAGE)]


def recover(ask: Ask, run_ids: list[str]) -> list[RunRecord | LedgerError]:
    """The runs that this call sealed, and an error for each that cannot be read."""
    answers = ask("write", (_SEAL_EXPIRED, {"run_ids": run_ids}), ("written", {"run_ids": run_ids}))
    sealed = {row[0] for row in answers[_SEAL_EXPIRED]}
    records = sorted(to_records(answers["written"]).items())
    return [each for run_id, each in records if run_id in sealed or isinstance(each, LedgerError)]


def look(ask: Ask, awaited: list[str], queued: list[str], *, may_write: bool) -> Sighting:
    """It only reads, unless a run that is waited for has a dead owner, or must be asked to tell."""
    attended: set[str] = set()
    for writes_left in reversed(range(_WRITES_IN_A_LOOK + 1 if may_write else 1)):
        answers = ask("read", *_looks(awaited, queued))
        seen, ahead = answers["look_at_awaited"], answers["look_ahead"]
        needy = {run_id for run_id, needs_attention, _ in (*seen, *ahead) if needs_attention}
        if not (
            writes_left and needy - attended
        ):  # Those that stay needy are locked or unreadable.
            break
        listed, behind = {"run_ids": list(needy - attended)}, {"run_ids": queued}
        ask(
            "write",
            ("mark_awaited", listed),
            (_SEAL_EXPIRED, listed),
            ("signal(expired_ahead)", behind),
        )
        attended |= needy
    ended = [run_id for run_id, _, has_ended in seen if has_ended]
    return Sighting(ended, {waiter: blocker for blocker, _, waiter in ahead})


def _looks(awaited: list[str], queued: list[str]) -> Iterator[Step]:
    if awaited:
        yield "look_at_awaited", {"run_ids": awaited}
    if queued:
        yield "look_ahead", {"run_ids": queued}
