"""The SQLite store."""

import os
import random
import sqlite3
import time
from collections.abc import Sequence
from operator import itemgetter
from pathlib import Path
from typing import Any

from .errors import LedgerError, LedgerErrorCode, store_failure
from .statements import PARAMETER, load_statements
from .store import Bindings, Mode, Store, StoreOptions

_ERROR_CODES: dict[int, LedgerErrorCode] = {
    sqlite3.SQLITE_BUSY: "locked",
    sqlite3.SQLITE_READONLY: "read_only",
    sqlite3.SQLITE_CORRUPT: "corrupt",
    sqlite3.SQLITE_FULL: "disk_full",
    sqlite3.SQLITE_CANTOPEN: "unreachable",
    sqlite3.SQLITE_NOTADB: "not_a_ledger",
}
_NEEDS_FOLDER = "in WAL mode, even reading needs a writable folder: work on a copy"
_LONGEST_PAUSE = 0.004
_jitter = random.Random()


def connect(path: str, *, create: bool, read_only: bool, timeout: float = 0) -> sqlite3.Connection:
    file = Path(path)
    if path != ":memory:" and not create and not file.exists():
        raise store_failure(path, "not_a_ledger", "no such file")
    # A read-only connection cannot clear away the -wal and -shm files that it makes, and a
    # writable one would fold a leftover -wal file into the database. So each has its case.
    mode = "ro" if read_only and Path(f"{path}-wal").exists() else "rwc" if create else "rw"
    uri = path if path == ":memory:" else f"{file.absolute().as_uri()}?mode={mode}"
    try:
        connection = sqlite3.connect(
            uri, uri=True, timeout=timeout, isolation_level=None, check_same_thread=False
        )
    except sqlite3.Error as error:
        raise translate(path, error) from None
    if read_only:
        connection.execute("PRAGMA query_only = ON")
    return connection


def translate(place: str, error: sqlite3.Error) -> LedgerError:
    code, file = _code_of(error), Path(place)
    # SQLite says only that it cannot open the file, when it is the -wal file that it cannot make.
    if code == "unreachable" and os.access(file, os.R_OK) and not os.access(file.parent, os.W_OK):
        return store_failure(place, "read_only", _NEEDS_FOLDER)
    return store_failure(place, code, error)


def _code_of(error: sqlite3.Error) -> LedgerErrorCode:
    return _ERROR_CODES.get(getattr(error, "sqlite_errorcode", 0) & 0xFF, "store_error")


class SQLiteStore(Store):
    driver_error = sqlite3.Error

    def __init__(self, path: str, options: StoreOptions) -> None:
        super().__init__(path, load_statements("sqlite", r":\1"))
        self._options = options
        self._connection = connect(path, create=options.create, read_only=options.read_only)
        self._cursor = self._connection.cursor()

    def configure(self) -> None:
        self._run(f"PRAGMA synchronous = {'FULL' if self._options.durable else 'NORMAL'}", {})
        # The journal mode belongs to the file, so a database that is already in use keeps its own.
        is_empty = not self._run("SELECT 1 FROM sqlite_master LIMIT 1", {}).fetchall()
        if is_empty and self._options.create and self._options.wal:
            self._run("PRAGMA page_size = 2048", {})  # Rows are short; commits write whole pages.
            self._run("PRAGMA journal_mode = WAL", {}).fetchall()

    def _begin(self, mode: Mode) -> bool:
        if mode != "read":
            self._run("BEGIN IMMEDIATE", {})
        return mode != "read"

    def _now(self) -> int:
        return self._options.clock() if self._options.clock else time.time_ns() // 1_000_000

    def _run(self, sql: str, parameters: Bindings) -> sqlite3.Cursor:
        # SQLite's own busy handler skips some locks, and backs off so far that writers starve.
        deadline = None
        while True:
            try:
                return self._cursor.execute(sql, parameters)
            except sqlite3.OperationalError as error:
                deadline = deadline or time.monotonic() + self._options.lock_timeout
                if _code_of(error) != "locked" or time.monotonic() >= deadline:
                    raise
            time.sleep(_jitter.uniform(0, _LONGEST_PAUSE))

    def _run_many(self, sql: str, batch: Sequence[Bindings]) -> None:
        # The driver binds by position faster than by name.
        values_of = itemgetter(*PARAMETER.findall(sql))
        self._cursor.executemany(PARAMETER.sub("?", sql), map(values_of, batch))

    def _roll_back(self) -> None:
        self._connection.rollback()

    def _translate(self, error: Any) -> LedgerError:
        return translate(self.name, error)

    def _disconnect(self) -> None:
        self._connection.close()
