"""Decides which store a request runs on, and gives it a ledger there."""

from typing import Any

from ..ledger.errors import LedgerError
from .client import Adapter, AdapterError
from .model import TIMELINE_OPS, Case
from .stores import own_transaction, throwaway_ledger

_ONE_RUN = {
    "ledger": {"lease_ms": 3000, "tick_ms": 100, "timeout_ms": 1000},
    "timeline": [{"at": 0, "do": "run", "run_id": "a"}, {"at": 1, "do": "return", "run_id": "a"}],
    "until": 2,
}


def store_for(op: str, given: Any, postgres_url: str | None) -> str | None:
    if op == "ledger" or (op in TIMELINE_OPS and "ledger" in given):
        return "postgres" if postgres_url else "sqlite"
    return None


def stores_of(case: Case, postgres_url: str | None) -> set[str]:
    inputs = [check.input for check in case.checks] or [None]
    return {store for given in inputs if (store := store_for(case.op, given, postgres_url))}


def server_for(adapter: Adapter, op: str, postgres_url: str | None) -> str | None:
    """The server, unless these are timelines and the adapter plays those only on its own SQLite."""
    if not (postgres_url and op in TIMELINE_OPS):
        return postgres_url
    if op not in adapter.takes_a_target:
        has_a_driver = "postgres" in adapter.stores
        adapter.takes_a_target[op] = has_a_driver and _plays_there(adapter, op, postgres_url)
    return postgres_url if adapter.takes_a_target[op] else None


def ask(
    adapter: Adapter, op: str, given: Any, postgres_url: str | None, extra_time: float = 0
) -> dict[str, Any]:
    if op != "ledger" and store_for(op, given, postgres_url) != "postgres":
        return adapter.ask(op, given, extra_time)
    with throwaway_ledger(postgres_url) as target:
        return adapter.ask(op, given | {"target": target}, extra_time)


def _plays_there(adapter: Adapter, op: str, postgres_url: str) -> bool:
    """Only the tables can tell, since an older adapter may ignore the key, refuse it or crash."""
    with throwaway_ledger(postgres_url) as target:
        try:
            adapter.ask(op, _ONE_RUN | {"target": target})
            with own_transaction(target, ["SELECT format FROM run_terminal_format"]):
                return True
        except (AdapterError, LedgerError):
            return False
