"""Opens a ledger: picks the store, checks its format, and creates or migrates its tables."""

import os
import time
from collections.abc import Callable

from ..contract.checks import check_duration
from ..contract.text import quote
from .errors import LedgerError, store_failure
from .ledger import Ledger
from .stores.sqlite.store import SQLiteStore
from .stores.store import Ask, Patience, Store, StoreOptions, rows_of
from .stores.target import is_postgres

FORMAT = 2

_LAST_STEPS = ("create_indexes", "create_views", "create_triggers")
_CREATION = ("create_first_tables", "create_other_tables", *_LAST_STEPS)
_REVISIONS = ("revision_1", "revision_2")
_TO_FORMAT_2 = ("create_other_tables", "move_to_other_tables", "reshape_runs", *_LAST_STEPS)
# Whoever wants a table waits behind a migration that waits for it, as for a `pg_dump`.
_SHORT_TRY = Patience(for_a_lock=0.05)
_PAUSE_SECONDS = 0.5
_LOCK_TIMEOUTS_TO_TRY_FOR = 60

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
    steps = _steps_due(store.name, store.ask)
    if steps == _CREATION and not store.options.create:
        raise store_failure(store.name, "not_a_ledger", "it has no run_terminal_ tables")
    if steps and store.options.read_only:
        raise _too_old(store.name, "run `run-terminal migrate` on it, or open it once for writing")
    if steps and not store.is_a_server:
        store.ask("read", ("before_migration", {}))
        store.transaction(lambda ask: _migrate(store.name, ask))
    elif steps:
        _migrate_in_short_tries(store)


def _migrate_in_short_tries(store: Store) -> None:
    deadline = time.monotonic() + _LOCK_TIMEOUTS_TO_TRY_FOR * store.options.lock_timeout
    while True:
        try:
            return store.transaction(lambda ask: _migrate(store.name, ask), _SHORT_TRY)
        except LedgerError as error:
            if error.code != "locked" or time.monotonic() >= deadline:
                raise
        time.sleep(_PAUSE_SECONDS)


def _migrate(place: str, ask: Ask) -> None:
    """In one transaction, so that an interruption leaves the ledger as it was."""
    ask("write", ("lock_keys", {"keys": [""]}))  # No run has the empty key.
    steps = _steps_due(place, ask)
    if steps and steps != _CREATION:
        ask("write", ("lock_tables", {}))
        for row in rows_of(ask, "read", "live_lease"):
            holder = f"an older process still holds the lease of run {quote(row['run_id'])}"
            wait = f"if they are dead, wait {row['seconds_left']} s for their leases to run out"
            raise _too_old(place, f"{holder}: drain the old processes, or {wait}")
        for row in rows_of(ask, "read", "added_columns"):
            column = f"your column {quote(row['name'])} of run_terminal_runs"
            raise _too_old(place, f"that would lose {column}, so move it to a table of your own")
    for step in steps:
        ask("write", (step, {}))


def _steps_due(place: str, ask: Ask) -> tuple[str, ...]:
    if not rows_of(ask, "scan", "has_tables"):
        return _CREATION
    match [(row["format"], row["revision"]) for row in rows_of(ask, "scan", "format")]:
        case [(int(version), _)] if version > FORMAT:
            problem = f"it has format {version}, and this release reads format {FORMAT}"
            raise LedgerError("newer_format", f"{place}: {problem}; upgrade run-terminal")
        case [(version, _)] if version == FORMAT:
            return ()
        case [(1, int(revision))] if 0 <= revision <= 2:
            return (*_REVISIONS[revision:], *_TO_FORMAT_2)
    raise store_failure(place, "corrupt", "run_terminal_format names no format")


def _too_old(place: str, advice: str) -> LedgerError:
    problem = f"it has format 1, and must be migrated to format {FORMAT}"
    return LedgerError("older_format", f"{place}: {problem}; {advice}")
