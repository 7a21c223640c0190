"""Opens a ledger: picks the store, checks its format, and creates its tables."""

import os
from collections.abc import Callable

from ..contract.checks import check_duration
from .errors import LedgerError, store_failure
from .ledger import Ledger
from .sqlite import SQLiteStore
from .store import Store, StoreOptions
from .target import is_postgres

FORMAT = 1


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
    store = _connect(os.fspath(target), options)
    try:
        _prepare(store, options)
    except BaseException:
        store.close()
        raise
    return Ledger(store)


def _connect(target: str, options: StoreOptions) -> Store:
    if is_postgres(target):
        from .postgres import PostgresStore  # The driver is optional.

        return PostgresStore(target, options)
    return SQLiteStore(target, options)


def _prepare(store: Store, options: StoreOptions) -> None:
    with store.session("read"):
        store.configure()
        if _has_ledger(store):
            return
    if not options.create:
        raise store_failure(store.name, "not_a_ledger", "it has no run_terminal_ tables")
    with store.session("transaction"):
        store.execute("lock_key", {"key": ""})  # No run has the empty key.
        if not _has_ledger(store):
            store.execute("create_tables", {})


def _has_ledger(store: Store) -> bool:
    if not store.query("has_tables", {}):
        return False
    match store.query("format", {}):
        case [[int(version)]] if version == FORMAT:
            return True
        case [[int(version)]] if version > FORMAT:
            problem = f"it has format {version}, and this release reads format {FORMAT}"
            raise LedgerError("newer_format", f"{store.name}: {problem}; upgrade run-terminal")
    raise store_failure(store.name, "corrupt", "run_terminal_format names no format")
