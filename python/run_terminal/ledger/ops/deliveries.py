"""Claims and settles the deliveries that sealed runs are owed (DELIVERY rules)."""

import secrets
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ...contract.outcome import RunOutcome
from ...contract.text import redact_error, storable
from ..errors import LedgerError
from ..model.tags import Tags
from ..stores.store import Ask, Row, Step, ids_of
from .rows import read_each, to_outcome, to_record

MAX_ATTEMPTS = 12
_FIRST_DELAY_MS = 1000
_LONGEST_DELAY_MS = 300_000


@dataclass(frozen=True, slots=True)
class Delivery:
    """A claim on the delivery of one run's outcome. `attempt` counts from 1."""

    run_id: str
    key: str | None
    tags: Tags = field(hash=False)
    outcome: RunOutcome
    attempt: int
    token: str


class Terms(NamedTuple):
    claim_ms: int
    max_attempts: int


class Report(NamedTuple):
    delivery: Delivery
    error: str | None = None  # None if it was sent.


class Exchange(NamedTuple):
    claimed: list[Delivery | LedgerError]
    stale: list[Report]  # Their claims had passed to others.
    locked: list[Report]  # They must be reported again.


def exchange(
    ask: Ask, reports: Sequence[Report], limit: int, terms: Terms, *first: Step
) -> Exchange:
    """Settle some claims, and then make up to `limit` new ones, in one transaction."""
    token = secrets.token_hex(12)
    steps = [*first, *_settle(reports, terms.max_attempts)]
    if limit:
        claim = {"limit": limit, "token": token, **terms._asdict()}
        steps += [("signal(expired_with_deliveries)", {}), ("claim_deliveries", claim)]
    answers = ask("write", *steps)
    before, after = set(ids_of(answers["held_before"])), set(ids_of(answers["held"]))

    def to_delivery(row: Row) -> Delivery:
        record = to_record(row)
        outcome = to_outcome(row, record)
        assert outcome
        return Delivery(record.run_id, record.key, record.tags, outcome, record.attempts, token)

    return Exchange(
        list(read_each(to_delivery, answers["claim_deliveries"]).values()),
        stale=[each for each in reports if each.delivery.run_id not in before],
        locked=[each for each in reports if each.delivery.run_id in after],
    )


def _settle(reports: Sequence[Report], max_attempts: int) -> Iterator[Step]:
    if not reports:
        return
    yield "held_before", _claims(reports)
    sent = [each for each in reports if each.error is None]
    yield "settle", _claims(sent) | {"state": "delivered"}
    for each in reports:
        if each.error is not None:
            attempt, error = each.delivery.attempt, storable(redact_error(each.error))
            delay = min(_FIRST_DELAY_MS * 2 ** min(attempt - 1, 20), _LONGEST_DELAY_MS)
            again = {"state": "owed", "delay_ms": delay}
            fate = again if attempt < max_attempts else {"state": "parked"}
            yield "settle", _claims([each]) | fate | {"error": error}
    yield "held", _claims(reports)


def _claims(reports: Sequence[Report]) -> dict[str, object]:
    return {
        "run_ids": [delivery.run_id for delivery, _ in reports],
        "claims": [f"{delivery.token} {delivery.run_id}" for delivery, _ in reports],
    }
