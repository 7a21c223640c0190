"""Opens a ledger: picks the store, checks its format, and creates or migrates its tables."""

import os
from collections.abc import Callable
from dataclasses import replace

from ..contract.checks import check_duration
from .errors import LedgerError, store_failure
from .ledger import Ledger
from .stores.sqlite.store import SQLiteStore
from .stores.store import Ask, Store, StoreOptions, rows_of
from .stores.target import is_postgres

FORMAT = 1
REVISION = 2

_NOT_A_TARGET = (
    "give a file's path or a postgresql:// URL, as text: a ledger makes its own connections"
)


def open_ledger(
    target: str | os.PathLike[str],
    *,
    durable: bool = True,
    wal: bool = True,
    create: bool = True,
    read_only: bool = False,
    lock_timeout: float = 5.0,
    clock: Callable[[], int] | None = None,
) -> Ledger:
    """Open a SQLite file, `":memory:"` or a `postgresql://` URL.

    Without `durable`, a power cut may lose the last writes. `wal` applies to a new SQLite file.
    `clock`, for tests, gives milliseconds since 1970.
    """
    options = StoreOptions(
        create=create and not read_only,
        read_only=read_only,
        durable=durable,
        wal=wal,
        lock_timeout=check_duration("lock_timeout", lock_timeout),
        clock=clock,
    )
    store = _connect(target, options)
    try:
        _prepare(store)
    except BaseException:
        store.close()
        raise
    return Ledger(store)


def _connect(given: object, options: StoreOptions) -> Store:
    if not isinstance(given, str | os.PathLike):
        raise LedgerError("invalid_target", _NOT_A_TARGET)
    if is_postgres(target := os.fsdecode(given)):
        from .stores.postgres.store import PostgresStore  # The driver is optional.

        return PostgresStore(target, options)
    return SQLiteStore(target, options)


def _prepare(store: Store) -> None:
    revision = _revision(store.name, store.ask)
    if revision is None and not store.options.create:
        raise store_failure(store.name, "not_a_ledger", "it has no run_terminal_ tables")
    if revision is not None and revision >= REVISION:
        return
    if not store.options.read_only:
        try:
            store.transaction(lambda ask: _migrate(store.name, ask))
            return
        except LedgerError as error:
            if error.code != "read_only" or revision is None:  # A replica can still be read.
                raise
    store.files += tuple(f"revision-{each}" for each in reversed(range(revision or 0, REVISION)))
    store.options = replace(store.options, read_only=True)


def _migrate(place: str, ask: Ask) -> None:
    """In one transaction, so that an interruption leaves the ledger as it was."""
    ask("write", ("lock_keys", {"keys": [""]}))  # No run has the empty key.
    if (revision := _revision(place, ask)) is None:
        ask("write", ("create_tables", {}))
    for number in range(revision or 0, REVISION):
        ask("write", (f"revision_{number + 1}", {}))


def _revision(place: str, ask: Ask) -> int | None:
    def read(block: str, column: str) -> list[object]:
        return [row[column] for row in rows_of(ask, "scan", block)]

    if not (columns := read("columns_of_format", "name")):
        return None
    match read("format", "format"), read("revision", "revision") if "revision" in columns else [0]:
        case [int(version)], _ if version > FORMAT:
            problem = f"it has format {version}, and this release reads format {FORMAT}"
            raise LedgerError("newer_format", f"{place}: {problem}; upgrade run-terminal")
        case [int(version)], [int(revision)] if version == FORMAT:
            return revision
    raise store_failure(place, "corrupt", "run_terminal_format names no format")
