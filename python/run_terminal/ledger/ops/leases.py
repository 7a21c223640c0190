"""Renews leases, and seals the runs whose leases ran out."""

from collections.abc import Mapping
from typing import NamedTuple

from ...contract.usage import Usage
from ..errors import LedgerError
from ..stores.store import Ask, Step, ids_of, rows_of
from .rows import Found, read_each, to_record, usage_columns

SEAL_EXPIRED = "signal_and_list(expired_of_listed)"
_PAGE = 500


class Beat(NamedTuple):
    must_stop: dict[str, Found]
    unrenewed: list[str]  # Their rows were locked or unreadable.


class Vitals(NamedTuple):
    """What a renewal stores about a run. What it lacks stays as it is."""

    usage: Usage
    silent_ms: int | None = None
    is_paused: bool = False


def beat(
    ask: Ask, run_ids: list[str], renew: bool, vitals: Mapping[str, Vitals], *first: Step
) -> Beat:
    listed = {"run_ids": run_ids}
    if renew:
        steps = [*first, ("renew", listed), ("must_stop", listed)]
        if changed := [each for each in run_ids if each in vitals]:
            members = [_to_member(each, vitals[each]) for each in changed]
            steps.append(("keep_vitals", {"run_ids": changed, "vitals": members}))
        answers = ask("write", *steps)
    else:
        answers = ask("read", ("must_stop", listed))
    return Beat(read_each(to_record, answers["must_stop"]), ids_of(answers["renew"]))


def expired_pages(ask: Ask) -> list[list[str]]:
    run_ids = ids_of(rows_of(ask, "read", "all_expired"))
    return [run_ids[first : first + _PAGE] for first in range(0, len(run_ids), _PAGE)]


def recover(ask: Ask, run_ids: list[str]) -> list[Found]:
    """The runs that this call sealed, and an error for each that cannot be read."""
    answers = ask("write", (SEAL_EXPIRED, {"run_ids": run_ids}), ("written", {"run_ids": run_ids}))
    sealed = set(ids_of(answers[SEAL_EXPIRED]))
    records = sorted(read_each(to_record, answers["written"]).items())
    return [each for run_id, each in records if run_id in sealed or isinstance(each, LedgerError)]


def _to_member(run_id: str, vitals: Vitals) -> dict[str, object]:
    activity = {"silent_ms": vitals.silent_ms, "phase": "paused" if vitals.is_paused else None}
    return {"id": run_id, **activity, **usage_columns(vitals.usage)}
