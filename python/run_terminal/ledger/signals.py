"""The terminals that the ledger itself observes."""

from ..contract.terminal import RunTerminal

SUPERSEDED = RunTerminal("aborted", "superseded")
OWNER_LOST = RunTerminal("timeout", "idle", "owner lost")


def stop_signal(detail: str | None = None) -> RunTerminal:
    return RunTerminal("aborted", "external", detail)
