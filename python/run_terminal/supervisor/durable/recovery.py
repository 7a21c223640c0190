"""Seals the runs of dead owners."""

from ...ledger.errors import LedgerError
from ...ledger.supervisor_connection import SupervisorConnection
from ..runtime.log import warn
from .leases import Leases


class Recovery:
    def __init__(self, connection: SupervisorConnection, leases: Leases) -> None:
        self._leases = leases
        self._connection = connection
        self._pages: list[list[str]] = []

    def do_a_page(self) -> bool:
        pages, self._pages = self._pages, []  # After a failure, it begins afresh.
        if not pages:
            self._pages = self._connection.expired_pages()
            return bool(self._pages)
        # This process is alive, though it may have been frozen, and is about to renew its own.
        others = [run_id for run_id in pages[0] if not self._leases.holds(run_id)]
        for each in self._connection.recover(others) if others else ():
            if isinstance(each, LedgerError):
                warn("a run whose lease ran out cannot be recovered", each)
            else:
                warn("it was sealed, since its owner's lease had run out", run_id=each.run_id)
        self._pages = pages[1:]
        return bool(self._pages)
