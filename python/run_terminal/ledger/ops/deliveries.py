"""Claims and settles the deliveries that sealed runs are owed (DELIVERY rules)."""

import secrets
from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ...contract.json_value import optional_json
from ...contract.outcome import RunOutcome
from ...contract.text import quote, redact_error, storable
from ..errors import LedgerError
from ..model.tags import Tags
from ..stores.store import Ask, Row, Step, ids_of
from .leases import seal_expired
from .rows import inputs_by_successor, read_each, to_outcome, to_record, to_values

MAX_ATTEMPTS = 12
_FIRST_DELAY_MS = 1000
_LONGEST_DELAY_MS = 300_000


Save = Callable[["Delivery", str | None], Awaitable[bool]]


class _CanSave:
    # A slot, and no field: `asdict` and `pickle` serialize a dataclass's fields.
    __slots__ = ("_save",)
    _save: Save


@dataclass(frozen=True, slots=True)
class Delivery(_CanSave):
    """A claim on the delivery of one run's outcome. `attempt` counts from 1."""

    run_id: str
    key: str | None
    tags: Tags = field(hash=False)
    outcome: RunOutcome
    attempt: int
    token: str
    inputs: Sequence[Any] = field(default=(), hash=False)
    progress: Any = field(default=None, hash=False)  # What an earlier attempt has saved.

    async def save(self, progress: object) -> None:
        """Keep any JSON for the next attempt. Raises if the claim has passed to another."""
        if not await self._save(self, optional_json("progress", progress)):
            raise LedgerError("claim_lost", f"the claim on run {quote(self.run_id)} is not current")

    def save_sync(self, progress: object) -> None:
        import asyncio  # The ledger has no other use for it.

        asyncio.run(self.save(progress))


class Terms(NamedTuple):
    claim_ms: int
    max_attempts: int


class Report(NamedTuple):
    delivery: Delivery
    error: str | None = None  # None if it was sent.
    after_ms: int | None = None  # Then it waits that long, and has spent no attempt.


class Exchange(NamedTuple):
    claimed: list[Delivery | LedgerError]
    stale: list[Report]  # Their claims had passed to others.
    locked: list[Report]  # They must be reported again.


def exchange(
    ask: Ask, reports: Sequence[Report], limit: int, terms: Terms, save: Save, *first: Step
) -> Exchange:
    """Settle some claims, and then make up to `limit` new ones, in one transaction."""
    token = secrets.token_hex(12)
    steps = [*first, *_settle(reports, terms.max_attempts)]
    if limit:
        claim = {"limit": limit, "token": token, **terms._asdict()}
        steps += [seal_expired("if_owed_a_delivery"), ("bring_back", {})]
        steps += [("claim_deliveries", claim), ("set_aside", {})]
        steps.append(("passed_inputs", claim | {"successors": "claimed_runs"}))
    answers = ask("write", *steps)
    before, after = set(ids_of(answers["held_before"])), set(ids_of(answers["held_after"]))
    passed = inputs_by_successor(answers["passed_inputs"])

    def to_delivery(row: Row) -> Delivery:
        if row["overtaken_by"]:  # A newer message has come since its seal.
            row = row | {"code": "input_lapsed", "requests": None}
        record = to_record(row)
        outcome = to_outcome(row, record)
        assert outcome
        run_id = record.run_id
        inputs = to_values(run_id, [*passed.get(run_id, ()), row["input"]])
        [progress] = to_values(run_id, [row["progress"] or "null"])
        named = (run_id, record.key, record.tags)
        delivery = Delivery(*named, outcome, record.attempts, token, inputs, progress)
        object.__setattr__(delivery, "_save", save)
        return delivery

    return Exchange(
        list(read_each(to_delivery, answers["claim_deliveries"]).values()),
        stale=[each for each in reports if each.delivery.run_id not in before],
        locked=[each for each in reports if each.delivery.run_id in after],
    )


def renewal(deliveries: Sequence[Delivery], terms: Terms) -> Step:
    return "renew_claims", _claims([Report(each) for each in deliveries]) | {
        "claim_ms": terms.claim_ms
    }


def save_progress(ask: Ask, delivery: Delivery, progress: str | None) -> bool:
    claim = _claims([Report(delivery)])
    save = ("save_progress", claim | {"progress": progress})
    return bool(ask("write", ("lock_listed", claim), save, ("held_after", claim))["held_after"])


def _settle(reports: Sequence[Report], max_attempts: int) -> Iterator[Step]:
    if not reports:
        return
    yield "held_before", _claims(reports)
    sent = [each for each in reports if each.error is None]
    yield "acknowledge", _claims(sent)
    for each in reports:
        if each.error is not None:
            attempt, error = each.delivery.attempt, storable(redact_error(each.error))
            delay = min(_FIRST_DELAY_MS * 2 ** min(attempt - 1, 20), _LONGEST_DELAY_MS)
            fate: dict[str, object] = {"state": "owed", "delay_ms": delay, "unspent": 0}
            if each.after_ms is not None:
                fate |= {"delay_ms": each.after_ms, "unspent": 1}
            elif attempt >= max_attempts:
                fate |= {"state": "parked", "delay_ms": None}
            yield "postpone", _claims([each]) | fate | {"error": error}
    yield "held_after", _claims(reports)


def _claims(reports: Sequence[Report]) -> dict[str, object]:
    return {
        "run_ids": [each.delivery.run_id for each in reports],
        "claims": [f"{each.delivery.token} {each.delivery.run_id}" for each in reports],
    }
