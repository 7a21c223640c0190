"""What the ledger needs from a database: one connection, which runs scripts of named blocks."""

import threading
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from math import inf
from typing import Any, Literal, NamedTuple, Protocol, Self, TypeVar

import msgspec

from ..errors import LedgerError
from .forks import ForkAware
from .statements import Database, Statement, slots_of, statements_of

T = TypeVar("T")
Row = dict[str, Any]
Bindings = Mapping[str, object]
# A block's name, with the fragments for its slots and its parameters. Lists are sent as JSON.
Step = tuple[str, Bindings]
Answers = dict[str, list[Row]]  # The rows that each block gave.
Script = list[tuple[Statement, Bindings]]
Mode = Literal["read", "scan", "write"]  # A scan may read whole tables.
News = list[str] | None  # The ids of runs that have changed, or None if any may have.


def to_json(value: object) -> str:
    return msgspec.json.encode(value, enc_hook=str.__str__).decode()  # The hook is for subclasses.


class Ask(Protocol):
    def __call__(self, mode: Mode, /, *steps: Step) -> Answers: ...


def rows_of(ask: Ask, mode: Mode, block: str, **given: object) -> list[Row]:
    return ask(mode, (block, given))[block]


def ids_of(rows: Iterable[Row]) -> list[str]:
    return [row["run_id"] for row in rows]


class Patience(NamedTuple):
    """How many seconds a call waits at most, if the store's options do not say less."""

    for_a_lock: float = inf
    for_an_answer: float = inf
    meanwhile: Callable[[], None] | None = None  # Called while a server is busy with the call.
    spared_ms: int = 0  # How long a lease must have been out for the call to recover its run.


@dataclass(frozen=True)
class StoreOptions:
    create: bool
    read_only: bool
    durable: bool
    wal: bool
    lock_timeout: float
    clock: Callable[[], int] | None


_UNHURRIED = Patience()
_DEFAULTS: dict[str, object] = {"even_if_unreadable": 0}


class Store(ForkAware, ABC):
    """It connects at its first call, and again when it has lost its connection."""

    database: Database
    is_a_server: bool  # A server locks rows. A file is locked whole.

    def __init__(self, name: str, options: StoreOptions) -> None:
        self.name = name
        self.options = options
        self._writers = 0  # How often the writer, or the connection, has changed.
        self._last_writer: object = None
        self._lock = threading.RLock()
        self._is_in_use = False
        self._is_closed = False

    @property
    def names_its_news(self) -> bool:
        """Whether `await_news` tells which runs have changed."""
        return False

    def ask(
        self, mode: Mode, /, *steps: Step, patience: Patience = _UNHURRIED, by: object = None
    ) -> Answers:
        """Run the steps as one transaction, in one round trip. `by` is for `version`."""
        script = (f"begin_{mode}", {}), *steps, (f"end_{mode}", {})
        return self._use(patience, lambda: self._send(patience, *script), mode == "write", by)

    def transaction(self, body: Callable[[Ask], T], patience: Patience = _UNHURRIED) -> T:
        """For the rare writes that depend on what they read. The calls within share one commit."""

        def job() -> T:
            self._send(patience, ("begin_write", {}))
            result = body(lambda _, *steps: self._send(patience, *steps))
            self._send(patience, ("end_write", {}))
            return result

        return self._use(patience, job, writes=True, by=None)

    def scrub(self) -> None:
        """Clear what has been deleted out of the store's files, where a client can."""

    def version(self, patience: Patience, by: object) -> object:
        """Two versions are equal only if nobody but `by` has written in between."""
        if not statements_of(self.database, "version"):
            return object()
        with self._lock:
            self._note_write(by)
            return self._writers, self.ask("read", ("version", {}), patience=patience)["version"]

    def close(self) -> None:
        self._is_closed = True
        with self._lock:
            self._disconnect()

    def _after_fork_in_child(self) -> None:
        self._lock = threading.RLock()
        self._is_in_use = False

    def _note_write(self, by: object) -> None:
        self._writers += by is not self._last_writer
        self._last_writer = by

    def _use(self, patience: Patience, job: Callable[[], T], writes: bool, by: object) -> T:
        with self._lock:
            if self._is_closed:
                raise LedgerError("closed", f"{self.name}: the ledger is closed")
            if self._is_in_use:
                raise LedgerError("locked", f"{self.name}: called from within one of its own calls")
            try:
                self._is_in_use = True
                self._get_ready(patience)
                if writes:
                    self._note_write(by)
                return job()
            except BaseException:
                self._roll_back()
                raise
            finally:
                self._is_in_use = False

    def _send(self, patience: Patience, *steps: Step) -> Answers:
        script: Script = []
        for name, given in steps:
            choices = (str(given[slot]) for slot in slots_of(self.database, name))
            if statements := statements_of(self.database, name, *choices):
                values = {n: to_json(v) if type(v) is list else v for n, v in given.items()}
                script += [(statement, _DEFAULTS | values) for statement in statements]
        answers: Answers = defaultdict(list)
        for (statement, _), rows in zip(script, self._exchange(script, patience), strict=True):
            if rows:
                answers[statement.block] += rows
        return answers

    @abstractmethod
    def another(self) -> Self:
        """A store with its own connection to this database, or itself if there can be only one."""

    @abstractmethod
    def await_news(self) -> News:
        """Wait a moment for others' writes. Raises `NotImplementedError` where none are told."""

    @abstractmethod
    def _get_ready(self, patience: Patience) -> None: ...

    @abstractmethod
    def _exchange(self, script: Script, patience: Patience) -> list[list[Row]]:
        """Each statement's rows. It supplies the store's parameters, and raises `LedgerError`."""

    @abstractmethod
    def _roll_back(self) -> None:
        """Never raises."""

    @abstractmethod
    def _disconnect(self) -> None: ...
