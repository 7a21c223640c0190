"""Streams one column of a user's own table, and never writes to the database."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from typing import Any

from ..contract.text import quote
from ..files.limits import InputError
from ..files.schemas import did_you_mean, listed
from ..ledger.stores.sqlite import store as sqlite
from ..ledger.stores.target import display_name, is_postgres

Cells = Iterator[tuple[object, object]]

_POSTGRES_COLUMNS = """
    SELECT attname, attnum = ANY (coalesce(indkey::int2[], '{}'))
    FROM pg_attribute LEFT JOIN pg_index ON indrelid = attrelid AND indisprimary
    WHERE attrelid = to_regclass(%s) AND attnum > 0 AND NOT attisdropped ORDER BY attnum
"""


def read_column(target: str, table: str, column: str) -> Cells:
    """Each cell, after its place: the row's primary key, or else its number."""
    read = _read_postgres if is_postgres(target) else _read_sqlite
    return read(target, table, column)


def _read_sqlite(path: str, table: str, column: str) -> Cells:
    try:
        with closing(sqlite.connect(path, create=False, read_only=True, timeout=5)) as connection:
            connection.text_factory = _decode
            columns = connection.execute("SELECT name, pk FROM pragma_table_xinfo(?)", [table])
            keys = _primary_key(path, table, column, columns.fetchall())
            selected = ", ".join(map(_identifier, [column, *keys]))
            yield from _cells(
                keys, connection.execute(f"SELECT {selected} FROM {_identifier(table)}")
            )
    except sqlite3.Error as error:
        raise sqlite.translate(path, error) from None


def _read_postgres(url: str, table: str, column: str) -> Cells:
    from ..ledger.stores.postgres.url import session  # The driver is optional.

    name = ".".join(map(_identifier, table.split(".", 1)))
    with session(url) as connection, connection.transaction():
        connection.execute("SET TRANSACTION READ ONLY")
        columns = connection.execute(_POSTGRES_COLUMNS, [name]).fetchall()
        keys = _primary_key(display_name(url), table, column, columns)
        selected = ", ".join(f"{_identifier(each)}::text" for each in [column, *keys])
        with connection.cursor("run_terminal_validate") as cursor:
            cursor.itersize = 2000
            yield from _cells(keys, cursor.execute(f"SELECT {selected} FROM {name}"))


def _primary_key(place: str, table: str, column: str, columns: list[Any]) -> list[str]:
    names = [name for name, _ in columns]
    if not names:
        raise InputError(f"{place}: no table {quote(table)}")
    if column not in names:
        problem = f"{table} has no column {quote(column)}{did_you_mean(column, names)}"
        raise InputError(f"{place}: {problem}; it has {listed(names)}")
    return [name for name, is_key in columns if is_key]


def _cells(keys: list[str], rows: Iterable[Any]) -> Cells:
    for number, (cell, *key) in enumerate(rows, 1):
        place = ",".join(f"{name}={value}" for name, value in zip(keys, key, strict=True))
        yield place or number, _decode(cell) if isinstance(cell, bytes) else cell


def _decode(data: bytes) -> str:
    return data.decode(errors="surrogateescape")


def _identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
