"""What the ledger needs from a database: named statements, run one session at a time."""

import contextlib
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from .errors import LedgerError

Row = Sequence[Any]
Bindings = Mapping[str, object]
# "block" is a write that is a single named block, which a store may run with no transaction.
Mode = Literal["read", "block", "transaction"]


@dataclass(frozen=True)
class StoreOptions:
    create: bool
    read_only: bool
    durable: bool
    wal: bool
    lock_timeout: float
    clock: Callable[[], int] | None


class Store(ABC):
    driver_error: type[Exception]

    def __init__(self, name: str, statements: Mapping[str, list[str]]) -> None:
        self.name = name
        self._statements = statements
        self._turn = threading.RLock()
        self._in_session = False
        self._closed = False

    @contextlib.contextmanager
    def session(self, mode: Mode) -> Iterator[int | None]:
        """Sole use of the connection. Gives the `now` parameter for the statements within."""
        with self._turn:
            if self._closed:
                raise LedgerError("closed", f"{self.name}: the ledger is closed")
            if self._in_session:
                raise LedgerError("locked", f"{self.name}: called from within one of its own calls")
            try:
                self._in_session = True
                in_transaction = self._begin(mode)
                yield self._now()
                if in_transaction:
                    self._run("COMMIT", {})
            except BaseException as error:
                with contextlib.suppress(self.driver_error):
                    self._roll_back()
                if isinstance(error, self.driver_error):
                    raise self._translate(error) from None
                raise
            finally:
                self._in_session = False

    def query(self, name: str, parameters: Bindings) -> list[Row]:
        """Run a block, and give the rows of its last statement."""
        for sql in self._statements[name]:
            cursor = self._run(sql, parameters)
        rows: list[Row] = cursor.fetchall()
        return rows

    def execute(self, name: str, parameters: Bindings) -> int:
        """Run a block, and give the number of rows that it changed."""
        return sum(self._run(sql, parameters).rowcount for sql in self._statements[name])

    def execute_many(self, name: str, batch: Sequence[Bindings]) -> None:
        for sql in self._statements[name]:
            self._run_many(sql, batch)

    def close(self) -> None:
        with self._turn:
            self._closed = True
            self._disconnect()

    @abstractmethod
    def configure(self) -> None:
        """Apply the options to the connection, within the first session."""

    @abstractmethod
    def _begin(self, mode: Mode) -> bool:
        """Get ready for a session, and tell whether that opened a transaction."""

    @abstractmethod
    def _now(self) -> int | None: ...

    @abstractmethod
    def _run(self, sql: str, parameters: Bindings) -> Any: ...

    @abstractmethod
    def _run_many(self, sql: str, batch: Sequence[Bindings]) -> None: ...

    @abstractmethod
    def _roll_back(self) -> None: ...

    @abstractmethod
    def _translate(self, error: Any) -> LedgerError: ...

    @abstractmethod
    def _disconnect(self) -> None: ...
