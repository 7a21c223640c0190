"""The specification describes exactly the tables that the SDK makes."""

import re
import sqlite3
from contextlib import closing

import pytest

from run_terminal import open_ledger
from run_terminal.conformance.spec import rules

PREFIX = "run_terminal_"
STORAGE = "\n\n".join(text for rule, text in rules().items() if rule.startswith("STORE-"))
TYPES = {"id": "TEXT", "time": "BIGINT"}


def rows_under(heading):
    for table in re.findall(rf"^\| {heading} .*\n.*\n((?:\|.*\n?)+)", STORAGE, re.MULTILINE):
        for line in table.splitlines():
            yield [cell.strip() for cell in line.replace("`", "").split("|")[1:-1]]


@pytest.fixture
def database(tmp_path):
    open_ledger(tmp_path / "runs.db", durable=False).close()
    with closing(sqlite3.connect(tmp_path / "runs.db")) as connection:
        yield connection


def definitions(database, kind):
    query = "SELECT name, sql FROM sqlite_master WHERE type = ? AND sql IS NOT NULL"
    return {name.removeprefix(PREFIX): sql for name, sql in database.execute(query, [kind])}


def test_every_column_in_its_order(database):
    described, table = {}, ""
    for named, columns, kind, _ in rows_under(r"table \| column"):
        table, word = named or table, kind.removesuffix(", required")
        described.setdefault(table, []).extend(
            (name, TYPES.get(word, word), word != kind) for name in columns.split(", ")
        )
    # The rules give a primary key in words, and one of a single column is not marked as required.
    query = """SELECT name, type, "notnull" AND NOT (pk AND (SELECT max(pk) FROM columns) = 1)
        FROM columns"""
    query = f"WITH columns AS (SELECT * FROM pragma_table_info(?)) {query} ORDER BY cid"
    assert described == {
        name: database.execute(query, [PREFIX + name]).fetchall()
        for name in definitions(database, "table")
    }


def test_every_index(database):
    described = {
        name: on + (where and f" WHERE {where}") for name, on, where in rows_under(r"index \| on")
    }
    assert described == {
        name: " ".join(sql.split()).partition(f" ON {PREFIX}")[2]
        for name, sql in definitions(database, "index").items()
    }


def test_every_trigger(database):
    assert set(re.findall(r"the trigger `(\w+)`", STORAGE)) == set(definitions(database, "trigger"))
