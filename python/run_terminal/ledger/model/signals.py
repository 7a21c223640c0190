"""The terminals that the ledger and the supervisor share."""

from ...contract.outcome import mask_failure
from ...contract.terminal import RunTerminal
from ...contract.text import storable

SUPERSEDED = RunTerminal("aborted", "superseded")


def stop_signal(detail: str | None = None) -> RunTerminal:
    return RunTerminal("aborted", "external", detail)


def as_stored(terminal: RunTerminal) -> RunTerminal:
    """The terminal as the ledger gives it back (LEDGER-10)."""
    detail = mask_failure(terminal).detail
    return RunTerminal(terminal.kind, terminal.source, detail and storable(detail))
