"""Opens a ledger: picks the store, checks its format, and creates or migrates its tables."""

import os
from collections.abc import Callable
from dataclasses import replace

from ..contract.checks import check_duration
from .errors import LedgerError, store_failure
from .ledger import Ledger
from .sqlite import SQLiteStore
from .store import Ask, Store, StoreOptions
from .target import is_postgres

FORMAT = 1
REVISION = 1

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
    store = _connect(_as_text(target), options)
    try:
        _prepare(store)
    except BaseException:
        store.close()
        raise
    return Ledger(store)


def _as_text(target: object) -> str:
    if not isinstance(target, str | os.PathLike):
        raise LedgerError("invalid_target", _NOT_A_TARGET)
    return os.fsdecode(target)


def _connect(target: str, options: StoreOptions) -> Store:
    if is_postgres(target):
        from .postgres import PostgresStore  # The driver is optional.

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
            _migrate(store)
            return
        except LedgerError as error:
            if error.code != "read_only" or revision is None:  # A replica can still be read.
                raise
    store.files += (f"revision-{revision}",)
    store.options = replace(store.options, read_only=True)


def _migrate(store: Store) -> None:
    """In one transaction, so that an interruption leaves the ledger as it was."""
    with store.transaction() as ask:
        ask("write", ("lock_keys", {"keys": [""]}))  # No run has the empty key.
        revision = _revision(store.name, ask)
        if revision is None:
            ask("write", ("create_tables", {}))
        for number in range(revision or 0, REVISION):
            ask("write", (f"revision_{number + 1}", {}))


def _revision(place: str, ask: Ask) -> int | None:
    def read(block: str) -> list[object]:
        return [value for (value,) in ask("scan", (block, {}))[block]]

    if not (columns := read("columns_of_format")):
        return None
    match read("format"), read("revision") if "revision" in columns else [0]:
        case [int(version)], _ if version > FORMAT:
            problem = f"it has format {version}, and this release reads format {FORMAT}"
            raise LedgerError("newer_format", f"{place}: {problem}; upgrade run-terminal")
        case [int(version)], [int(revision)] if version == FORMAT:
            return revision
    raise store_failure(place, "corrupt", "run_terminal_format names no format")
