"""Gives each ledger case an empty store of its own, and the runner a way into it."""

import re
import sqlite3
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import quote

from ..ledger.stores.sqlite.store import translate
from ..ledger.stores.statements import Database, statements_of
from ..ledger.stores.target import is_postgres
from ..packaged import CONFORMANCE_DIRECTORY
from .model import Sql

_LOCK_TIMEOUT = 20
_FORMAT_1 = CONFORMANCE_DIRECTORY / "cases" / "storage" / "format-1.sql"
_NOT_IN_FORMAT_1 = {
    "sqlite": r' COLLATE "C"| REFERENCES run_terminal_runs ON DELETE CASCADE',
    "postgres": r"(?s) WITHOUT ROWID|CREATE TRIGGER .*? END;\n",
}
_TO_FORMAT_2 = (
    "create_other_tables",
    "move_to_other_tables",
    "reshape_runs",
    "create_indexes",
    "create_views",
    "create_triggers",
)


@contextmanager
def throwaway_ledger(postgres_url: str | None = None) -> Iterator[str]:
    """A target for `open_ledger`: a new file, or a new schema on the given server."""
    if postgres_url is None:
        with tempfile.TemporaryDirectory(prefix="run-terminal-") as folder:
            yield str(Path(folder) / "runs.db")
        return
    from ..ledger.stores.postgres.url import session  # The driver is optional.

    schema = f"run_terminal_test_{uuid.uuid4().hex}"
    with session(postgres_url) as connection:
        connection.execute(f"CREATE SCHEMA {schema}")
        try:
            separator = "&" if "?" in postgres_url else "?"
            yield f"{postgres_url}{separator}options={quote(f'-csearch_path={schema}')}"
        finally:
            connection.execute(f"DROP SCHEMA {schema} CASCADE")


@contextmanager
def own_transaction(target: str, statements: Sql) -> Iterator[list[dict[str, Any]]]:
    """Run the statements past any adapter, give the last one's rows, and commit on leaving."""
    store: Database = "postgres" if is_postgres(target) else "sqlite"
    with _connection(target) as connection:
        if store == "sqlite" and {"format": 1} in statements:
            connection.execute("PRAGMA journal_mode = WAL")  # As the SDKs make a new file.
        cursor = connection.execute("BEGIN" if store == "postgres" else "BEGIN IMMEDIATE")
        for sql in _for_store(store, statements):
            cursor = connection.execute(sql)
        names = [column[0] for column in cursor.description or ()]
        yield [dict(zip(names, map(_as_json, row), strict=True)) for row in names and cursor]
        connection.execute("COMMIT")


def _for_store(store: Database, statements: Sql) -> Iterator[str]:
    for statement in statements:
        match statement:
            case str():
                yield statement
            case {"format": 1}:
                script = re.sub(_NOT_IN_FORMAT_1[store], "", _FORMAT_1.read_text(encoding="utf-8"))
                yield from filter(None, script.split(";\n"))
            case {"format": 2}:
                for block in _TO_FORMAT_2:
                    yield from (each.sql for each in statements_of(store, block))
            case _ if store in statement:
                yield statement[store]


@contextmanager
def _connection(target: str) -> Iterator[Any]:
    if is_postgres(target):
        from ..ledger.stores.postgres.url import session

        with session(target) as connection:
            connection.execute(f"SET lock_timeout = '{_LOCK_TIMEOUT}s'")
            yield connection
        return
    try:
        with closing(sqlite3.connect(target, _LOCK_TIMEOUT, isolation_level=None)) as file:
            yield file
    except sqlite3.Error as error:
        raise translate(Path(target).name, error) from None


def _as_json(value: object) -> object:
    """A value of any type but text and numbers must not pass for one of those."""
    return value if isinstance(value, str | int | float | None) else {"stored as": repr(value)}
