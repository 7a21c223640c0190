"""`recover_every`: seals the runs of dead owners."""

from ...ledger.errors import LedgerError
from ...ledger.supervisor_connection import SupervisorConnection
from ..runtime.log import warn


class Recovery:
    def __init__(self, connection: SupervisorConnection) -> None:
        self._connection = connection
        self._pages: list[list[str]] = []

    def do_a_page(self) -> bool:
        pages, self._pages = self._pages, []  # After a failure, it begins afresh.
        if not pages:
            self._pages = self._connection.expired_pages()
            return bool(self._pages)
        for each in self._connection.recover(pages[0]):
            if isinstance(each, LedgerError):
                warn("a run whose lease ran out cannot be recovered", each)
            else:
                warn("it was sealed, since its owner's lease had run out", run_id=each.run_id)
        self._pages = pages[1:]
        return bool(self._pages)
