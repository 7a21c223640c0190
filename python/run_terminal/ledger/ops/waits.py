"""Looks at the runs that are waited for: by a caller, or by a run behind them in their line."""

from typing import NamedTuple

from ..stores.store import Ask, ids_of
from .leases import seal_expired

_WRITES_IN_A_LOOK = 2  # The next tick goes on, so that leases are renewed in between.


class Sighting(NamedTuple):
    ended: list[str]  # Awaited runs that are sealed, or that cannot be read.
    blockers: dict[str, str]  # For each queued run that must go on waiting, a run ahead of it.


def look(ask: Ask, awaited: list[str], queued: list[str], *, may_write: bool) -> Sighting:
    """It only reads, unless a run that is waited for has a dead owner, or must be asked to tell."""
    wanted = {"look_at_awaited": awaited, "look_ahead": queued}
    looks = [(block, {"run_ids": run_ids}) for block, run_ids in wanted.items() if run_ids]
    attended: set[str] = set()  # Those that stay needy are locked or unreadable.
    for writes_left in reversed(range(_WRITES_IN_A_LOOK + 1 if may_write else 1)):
        answers = ask("read", *looks)
        seen, ahead = answers["look_at_awaited"], answers["look_ahead"]
        needy = {row["run_id"] for row in seen + ahead if row["needs_attention"]} - attended
        if not (writes_left and needy):
            break
        ask(
            "write",
            ("mark_awaited", {"run_ids": list(needy)}),
            seal_expired("if_listed", run_ids=list(needy)),
            seal_expired("if_ahead_of_listed", run_ids=queued),
        )
        attended |= needy
    ended = ids_of(row for row in seen if row["has_ended"])
    return Sighting(ended, {row["waiter"]: row["run_id"] for row in ahead})
