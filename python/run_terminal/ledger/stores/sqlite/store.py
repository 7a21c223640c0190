"""The SQLite store."""

import contextlib
import os
import random
import sqlite3
import threading
import time
import uuid
from dataclasses import replace
from pathlib import Path
from typing import Self
from urllib.parse import quote

from ...errors import LedgerError, LedgerErrorCode, store_failure
from ..forks import abandon
from ..store import Bindings, News, Patience, Row, Script, Store, StoreOptions
from .files import Identities, check_in_place, identify, side_files, size_of, unlock_side_files

_ERROR_CODES: dict[int, LedgerErrorCode] = {
    sqlite3.SQLITE_BUSY: "locked",
    sqlite3.SQLITE_READONLY: "read_only",
    sqlite3.SQLITE_CORRUPT: "corrupt",
    sqlite3.SQLITE_FULL: "disk_full",
    sqlite3.SQLITE_CANTOPEN: "unreachable",
    sqlite3.SQLITE_NOTADB: "not_a_ledger",
}
_LOWEST_VERSION = (3, 25, 0)  # For window functions.
_NEEDS_FOLDER = "in WAL mode, even reading needs a writable folder: work on a copy"
_LONGEST_PAUSE = 0.004
_LOOK_EVERY = 0.015
_LOOKS_AT_ONCE = 5
_FORK_WAITS_SECONDS = 5  # Beyond the lock timeout.
_FORKED_IN_MID_CALL = "it was in use when this process was forked, so its locks cannot be trusted"
_WAL_LIMIT_BYTES = 4 << 20
_WAL_HEADER_BYTES, _FRAME_HEADER_BYTES = 32, 24
_STILL_READ = "a reader still uses the WAL"
_NOT_SCRUBBED = "what was deleted is still in the files, until this call is repeated with success"
_TABLES = "SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage > 0"
_KEY_OF_TABLE = "SELECT 1 FROM pragma_table_info(:name) WHERE pk"
_AT_ONCE, _UNHURRIED = Patience(for_a_lock=0), Patience()
_NO_VALUES: Bindings = {}
_jitter = random.Random()
_inherited: set[str] = set()  # Files to which this process holds its parent's connection.


def connect(
    path: str, *, create: bool, read_only: bool, timeout: float = 0, place: str = ""
) -> sqlite3.Connection:
    """`place` is what errors call the file, if that is not its path."""
    if path != ":memory:" and not create and not Path(path).exists():
        raise store_failure(place or path, "not_a_ledger", "no such file")
    # A read-only connection cannot clear away the -wal and -shm files that it makes, and a
    # writable one would fold a leftover -wal file into the database. So each has its case.
    mode = "ro" if read_only and Path(f"{path}-wal").exists() else "rwc" if create else "rw"
    # With its slashes encoded too, or SQLite would take a UNC path's server for the URI's host.
    uri = path if path == ":memory:" else f"file:{quote(os.fsencode(path), safe='')}?mode={mode}"
    try:
        connection = sqlite3.connect(
            uri, uri=True, timeout=timeout, isolation_level=None, check_same_thread=False
        )
    except sqlite3.Error as error:
        raise translate(place or path, error) from None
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


def _check_library() -> None:
    with contextlib.closing(sqlite3.connect(":memory:")) as probe:
        try:
            probe.execute("SELECT json_valid(1)")
            lack = ""
        except sqlite3.OperationalError:
            lack = " without them"
    if lack or sqlite3.sqlite_version_info < _LOWEST_VERSION:
        need = f"SQLite {'.'.join(map(str, _LOWEST_VERSION))} or later, with its JSON functions"
        found = f"this Python has {sqlite3.sqlite_version}{lack}"
        raise LedgerError("missing_driver", f"the ledger needs {need}, and {found}")


class SQLiteStore(Store):
    database = "sqlite"
    is_a_server = False

    def __init__(self, path: str, options: StoreOptions) -> None:
        super().__init__(path, options)
        self._path = path if path == ":memory:" else str(Path(path).absolute())
        self._connection: sqlite3.Connection | None = None
        self._identity: Identities = {}  # The database's, for all of a ledger's connections.
        self._open_files: Identities = {}
        self._wal_file = ""
        self._has_only_short_calls = False
        self._seen: object = None
        self._is_held_for_a_fork = False
        self._mind_forks()

    def another(self) -> Self:
        if self._path == ":memory:":
            return self
        other = type(self)(self._path, replace(self.options, create=False))
        other._identity, other._has_only_short_calls = self._identity, True
        return other

    def await_news(self) -> News:
        """It goes straight to the connection, since an idle process does this all day."""
        patience = Patience()
        for _ in range(_LOOKS_AT_ONCE):
            time.sleep(_LOOK_EVERY)
            with self._lock:
                if not self._connection:
                    self._get_ready(patience)
                seen, self._seen = self._seen, self._run("PRAGMA data_version", {}, patience)
            if seen != self._seen:
                return None
        return []

    def scrub(self) -> None:
        """`secure_delete` would miss the copies that page splits and other writers have left."""

        def job() -> None:
            self._vacuum()
            deadline = time.monotonic() + self.options.lock_timeout
            while not self._empty_wal():
                if time.monotonic() >= deadline:
                    raise store_failure(self.name, "locked", _STILL_READ)
                time.sleep(_jitter.uniform(0, _LONGEST_PAUSE))

        try:
            if self._path != ":memory:":
                self._use(_UNHURRIED, job, writes=True, by=None)
        except LedgerError as error:
            raise LedgerError(error.code, f"{error}; {_NOT_SCRUBBED}") from None

    def _vacuum(self) -> None:
        """It would renumber the rows of a table with no key or index, so each is lent an index."""
        with contextlib.ExitStack() as indexes:
            for row in self._run(_TABLES):
                is_the_apps = not row["name"].startswith(("sqlite_", "run_terminal_"))
                if not is_the_apps or self._run(_KEY_OF_TABLE, row):
                    continue
                index, table = f"run_terminal_{uuid.uuid4().hex}", row["name"].replace('"', '""')
                self._run(f'CREATE INDEX {index} ON "{table}" (0) WHERE 0')
                indexes.callback(self._run, f"DROP INDEX IF EXISTS {index}")
            self._run("VACUUM")

    def _empty_wal(self) -> bool:
        """The first commit after a whole checkpoint begins the WAL anew, and cuts off the rest."""
        if not size_of(self._wal_file):
            return True
        if not self._checkpoint(_UNHURRIED):
            return False
        try:
            self._run("PRAGMA journal_size_limit = 0")
            self._run("BEGIN IMMEDIATE")
            [header] = self._run("SELECT * FROM pragma_user_version, pragma_page_size")
            self._run(f"PRAGMA user_version = {header['user_version']}")  # Writes one page.
            self._run("COMMIT")
        finally:
            self._run(f"PRAGMA journal_size_limit = {_WAL_LIMIT_BYTES}")
        one_page: int = _WAL_HEADER_BYTES + _FRAME_HEADER_BYTES + header["page_size"]
        return size_of(self._wal_file) <= one_page

    def _checkpoint(self, patience: Patience) -> bool:
        """Copy the WAL into the database as far as readers allow, and say whether that was all.

        Before SQLite 3.51.3, commits are lost if a writer begins the WAL anew just as a checkpoint
        starts. So a second connection holds the write lock. The modes that take that lock
        themselves will not do, since they go on without it when it is busy.
        """
        guard = connect(self._path, create=False, read_only=False, place=self.name)
        with contextlib.closing(guard):
            self._run("BEGIN IMMEDIATE", {}, patience, guard)
            [result] = self._run("PRAGMA wal_checkpoint(PASSIVE)", {}, _AT_ONCE)
        return not result["busy"] and result["checkpointed"] == result["log"]

    def _get_ready(self, patience: Patience) -> None:
        check_in_place(self.name, self._identity)
        if self._connection:
            return
        _check_library()
        path, create, read_only = self._path, self.options.create, self.options.read_only
        if _inherited and os.path.realpath(path) in _inherited:
            raise store_failure(self.name, "unreachable", _FORKED_IN_MID_CALL)
        if path != ":memory:" and not read_only:
            unlock_side_files(path)
        self._connection = connect(path, create=create, read_only=read_only, place=self.name)
        try:
            self._configure(patience)
            if path != ":memory:":
                self._wal_file = side_files(path)[0]
                self._identity = self._identity or identify(path)
                self._open_files = self._identity | self._identify_side_files(patience)
        except BaseException:
            self._disconnect()
            raise

    def _configure(self, patience: Patience) -> None:
        def run(sql: str) -> list[Row]:
            return self._run(sql, {}, patience)

        options = self.options
        # The journal mode belongs to the file, so a database that is already in use keeps its own.
        if not run("SELECT 1 FROM sqlite_master LIMIT 1") and options.create and options.wal:
            run("PRAGMA page_size = 2048")  # Rows are short; commits write whole pages.
            run("PRAGMA journal_mode = WAL")
        # Without WAL, only EXTRA flushes the step that commits. On macOS, only fullfsync flushes.
        safest = "FULL" if self._is_wal(patience) else "EXTRA"
        run(f"PRAGMA synchronous = {safest if options.durable else 'NORMAL'}")
        run(f"PRAGMA fullfsync = {options.durable}")
        run("PRAGMA wal_autocheckpoint = 0")  # See `_checkpoint`.
        run(f"PRAGMA journal_size_limit = {_WAL_LIMIT_BYTES}")  # So a larger file is a full one.
        if self._has_only_short_calls:  # Or a statement on a set of runs journals itself in a file.
            run("PRAGMA temp_store = MEMORY")

    def _identify_side_files(self, patience: Patience) -> Identities:
        self._run("PRAGMA schema_version", {}, patience)  # A read opens them, and holds them.
        return identify(*side_files(self._path)) if self._is_wal(patience) else {}

    def _is_wal(self, patience: Patience) -> bool:
        return self._run("PRAGMA journal_mode", {}, patience) == [{"journal_mode": "wal"}]

    def _exchange(self, script: Script, patience: Patience) -> list[list[Row]]:
        results, ours = [], dict[str, int]()
        for (sql, names, _), given in script:
            if names and not ours:  # The time is read only when the wait for the lock is over.
                ours = {"now": self._now(), "spared_ms": patience.spared_ms}
            results.append(self._run(sql, {**given, **ours}, patience))
        if script and script[-1][0].block == "end_write":
            self._confirm_write()
            with contextlib.suppress(LedgerError, OSError):  # The next commit tries again.
                if size_of(self._wal_file) > _WAL_LIMIT_BYTES:
                    self._checkpoint(_AT_ONCE)
        return results

    def _confirm_write(self) -> None:
        """Only here are the side files checked too, since each look costs a system call."""
        try:
            check_in_place(self.name, self._open_files)
        except LedgerError as error:
            self._identity = self._open_files  # So that later calls fail before they begin.
            error.is_in_doubt = True
            raise

    def _now(self) -> int:
        return self.options.clock() if self.options.clock else time.time_ns() // 1_000_000

    def _run(
        self,
        sql: str,
        values: Bindings = _NO_VALUES,
        patience: Patience = _UNHURRIED,
        connection: sqlite3.Connection | None = None,
    ) -> list[Row]:
        # SQLite's own busy handler skips some locks, and backs off so far that writers starve.
        connection = connection or self._connection
        assert connection
        deadline = None
        while True:
            try:
                cursor = connection.execute(sql, values)
                names = [column[0] for column in cursor.description or ()]
                return [dict(zip(names, row, strict=False)) for row in cursor]
            except sqlite3.Error as error:
                wait = min(self.options.lock_timeout, patience.for_a_lock)
                deadline = deadline or time.monotonic() + wait
                if _code_of(error) != "locked" or time.monotonic() >= deadline:
                    raise translate(self.name, error) from None
            time.sleep(_jitter.uniform(0, _LONGEST_PAUSE))

    def _roll_back(self) -> None:
        if self._connection:
            with contextlib.suppress(sqlite3.Error):
                self._connection.rollback()

    def _disconnect(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None
            self._writers += 1  # The next connection counts its versions anew.
            self._seen = None

    def _before_fork(self) -> None:
        """SQLite would believe that the child holds the locks of any connection that it inherits.

        So the connection is closed between two calls, and each process opens it when it needs it.
        """
        longest = min(self.options.lock_timeout + _FORK_WAITS_SECONDS, threading.TIMEOUT_MAX)
        self._is_held_for_a_fork = self._lock.acquire(timeout=longest)
        if self._is_at_rest and self._path != ":memory:":
            self._disconnect()

    def _after_fork_in_parent(self) -> None:
        if self._is_held_for_a_fork:
            self._is_held_for_a_fork = False
            self._lock.release()

    def _after_fork_in_child(self) -> None:
        if self._connection and not self._is_at_rest:
            abandon(self._connection)  # Closing it would roll the parent's transaction back.
            self._connection = None
            if self._path == ":memory:":
                self._is_closed = True
            else:
                _inherited.add(os.path.realpath(self._path))
        self._is_held_for_a_fork = False
        super()._after_fork_in_child()

    @property
    def _is_at_rest(self) -> bool:
        return self._is_held_for_a_fork and not self._is_in_use
