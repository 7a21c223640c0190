"""Claims and settles the deliveries that sealed runs are owed (DELIVERY rules)."""

import secrets
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ..contract.outcome import RunOutcome
from ..contract.text import redact_error, storable
from .columns import to_outcome, to_record
from .errors import LedgerError
from .store import Ask, Step
from .tags import Tags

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
    before, after = ({row[0] for row in answers[block]} for block in ("held_before", "held"))
    claimed: list[Delivery | LedgerError] = []
    for row in answers["claim_deliveries"]:
        try:
            record = to_record(row)
            outcome = to_outcome(record, row)
            assert outcome
            named = (record.run_id, record.key, record.tags)
            claimed.append(Delivery(*named, outcome, record.attempts, token))
        except LedgerError as error:
            claimed.append(error)
    return Exchange(
        claimed,
        stale=[each for each in reports if each.delivery.run_id not in before],
        locked=[each for each in reports if each.delivery.run_id in after],
    )


def _settle(reports: Sequence[Report], max_attempts: int) -> Iterator[Step]:
    if not reports:
        return
    yield "held_before", _claims(reports)
    yield (
        "settle",
        _claims([each for each in reports if each.error is None]) | {"state": "delivered"},
    )
    for each in reports:
        if each.error is not None:
            attempt, error = each.delivery.attempt, storable(redact_error(each.error))
            delay = min(_FIRST_DELAY_MS * 2 ** min(attempt - 1, 20), _LONGEST_DELAY_MS)
            fate = (
                {"state": "owed", "delay_ms": delay}
                if attempt < max_attempts
                else {"state": "parked"}
            )
            yield "settle", _claims([each]) | fate | {"error": error}
    yield "held", _claims(reports)


def _claims(reports: Sequence[Report]) -> dict[str, object]:
    return {
        "run_ids": [delivery.run_id for delivery, _ in reports],
        "claims": [f"{delivery.token} {delivery.run_id}" for delivery, _ in reports],
    }
