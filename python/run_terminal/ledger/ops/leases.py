"""Renews leases, and seals the runs whose leases ran out."""

from collections.abc import Iterator, Mapping
from operator import itemgetter
from typing import NamedTuple

from ...contract.usage import NO_USAGE, Usage
from ..errors import LedgerError
from ..stores.store import Ask, Step, ids_of, rows_of
from .rows import Found, read_each, to_record, usage_columns

_PAGE = 500


class Beat(NamedTuple):
    must_stop: dict[str, Found]
    unrenewed: list[str]  # Their rows were locked or unreadable.
    displaced: list[str]  # They are another's now.


class Vitals(NamedTuple):
    """What a renewal stores about a run. What it lacks stays as it is."""

    usage: Usage = NO_USAGE
    silent_ms: int | None = None
    is_paused: bool = False


def beat(
    ask: Ask,
    run_ids: list[str],
    renew: bool,
    vitals: Mapping[str, Vitals],
    tokens: Mapping[str, int],
    *first: Step,
) -> Beat:
    """`tokens` are those of the named runs among them."""
    listed = {"run_ids": run_ids, "tokens": list({str(token) for token in tokens.values()})}
    owned = [{"run_id": run_id, "token": token} for run_id, token in tokens.items()]
    looks: list[Step] = [("must_stop", listed)]
    if owned:
        looks.append(("displaced", {"owned": owned}))
    if renew:
        kept = _keep({each: vitals[each] for each in run_ids if each in vitals})
        answers = ask("write", *first, ("renew", listed), *kept, *looks)
    else:
        answers = ask("read", *looks)
    rows = sorted(answers["must_stop"], key=itemgetter("run_id"))
    return Beat(read_each(to_record, rows), ids_of(answers["renew"]), ids_of(answers["displaced"]))


def expired_pages(ask: Ask) -> list[list[str]]:
    run_ids = sorted(ids_of(rows_of(ask, "read", "all_expired")))
    return [run_ids[first : first + _PAGE] for first in range(0, len(run_ids), _PAGE)]


def recover(ask: Ask, run_ids: list[str]) -> list[Found]:
    """The runs that this call sealed, and an error for each that cannot be read."""
    answers = ask(
        "write", seal_expired("if_listed", run_ids=run_ids), ("records", {"run_ids": run_ids})
    )
    sealed = set(ids_of(answers["recover"]))
    records = sorted(read_each(to_record, answers["records"]).items())
    return [each for run_id, each in records if run_id in sealed or isinstance(each, LedgerError)]


def seal_expired(which: str, **given: object) -> Step:
    return "recover", {"which": which, **given}


def _keep(vitals: Mapping[str, Vitals]) -> Iterator[Step]:
    activity = [
        {
            "run_id": run_id,
            "silent_ms": each.silent_ms,
            "phase": "paused" if each.is_paused else None,
        }
        for run_id, each in vitals.items()
        if each.silent_ms is not None
    ]
    usage = [
        {"run_id": id, **usage_columns(each.usage)} for id, each in vitals.items() if each.usage
    ]
    if activity:
        yield "keep_activity", {"activity": activity}
    if usage:
        yield "keep_usage", {"usage": usage}
