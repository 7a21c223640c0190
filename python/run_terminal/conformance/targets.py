"""Decides which store a request runs on, and gives it a ledger there."""

from typing import Any

from ..ledger.errors import LedgerError
from .client import Adapter, AdapterError
from .model import TIMELINE_OPS, Case
from .stores import own_transaction, throwaway_ledger


def store_for(op: str, given: Any, postgres_url: str | None) -> str | None:
    if op == "ledger" or (op in TIMELINE_OPS and "ledger" in given):
        return "postgres" if postgres_url else "sqlite"
    return None


def stores_of(case: Case, postgres_url: str | None) -> set[str]:
    inputs = [check.input for check in case.checks] or [None]
    return {store for given in inputs if (store := store_for(case.op, given, postgres_url))}


def ask(
    adapter: Adapter, op: str, given: Any, postgres_url: str | None, extra_time: float = 0
) -> dict[str, Any]:
    if op != "ledger" and store_for(op, given, postgres_url) != "postgres":
        return adapter.ask(op, given, extra_time)
    with throwaway_ledger(postgres_url) as target:
        answer = adapter.ask(op, given | {"target": target}, extra_time)
        if op != "ledger" and "result" in answer:
            _require_a_ledger(target)
        return answer


def _require_a_ledger(target: str) -> None:
    """A timeline that was played on SQLite must not count as a pass on PostgreSQL."""
    try:
        with own_transaction(target, ["SELECT format FROM run_terminal_format"]):
            pass
    except LedgerError:
        raise AdapterError("the adapter made no ledger at the timeline's `target`") from None
