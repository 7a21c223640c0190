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


def beat(
    ask: Ask, run_ids: list[str], renew: bool, usage: Mapping[str, Usage], *first: Step
) -> Beat:
    """`usage` is stored with the renewal, for those runs that it has."""
    listed = {"run_ids": run_ids}
    if renew:
        steps = [*first, ("renew", listed), ("must_stop", listed)]
        if usages := [
            {"id": each} | usage_columns(usage[each]) for each in run_ids if usage.get(each)
        ]:
            steps.append(
                ("keep_usage", {"run_ids": [each["id"] for each in usages], "usages": usages})
            )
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
