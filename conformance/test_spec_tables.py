"""The specification describes exactly the tables that the SDK makes."""

import re
import sqlite3
from contextlib import closing

import pytest

from run_terminal import open_ledger
from tests.runner.spec_tables import COLUMNS, GO_WITH_THEIR_RUN, INDEXES, KEYS, PREFIX, TYPES, VIEWS


@pytest.fixture
def database(tmp_path):
    open_ledger(tmp_path / "runs.db", durable=False).close()
    with closing(sqlite3.connect(tmp_path / "runs.db")) as connection:
        yield connection


def definitions(database, kind):
    query = "SELECT name, sql FROM sqlite_master WHERE type = ? AND sql IS NOT NULL"
    return {name.removeprefix(PREFIX): sql for name, sql in database.execute(query, [kind])}


def in_the_order_that_counts(tables):
    return tables | {"runs": sorted(tables["runs"])}


def test_every_column(database):
    described = {
        table: [(name, TYPES.get(word, word), is_required) for name, word, is_required in columns]
        for table, columns in COLUMNS.items()
    }
    # A primary key of a single column is not marked as required.
    query = """SELECT name, type, "notnull" AND NOT (pk AND (SELECT max(pk) FROM columns) = 1)
        FROM columns"""
    query = f"WITH columns AS (SELECT * FROM pragma_table_info(?)) {query} ORDER BY cid"
    made = {
        name: database.execute(query, [PREFIX + name]).fetchall()
        for name in definitions(database, "table")
    }
    assert in_the_order_that_counts(made) == in_the_order_that_counts(described)


def test_every_primary_key(database):
    query = "SELECT name FROM pragma_table_info(?) WHERE pk ORDER BY pk"
    made = {
        table: ", ".join(name for (name,) in database.execute(query, [PREFIX + table]))
        for table in COLUMNS
    }
    assert made == {"format": ""} | KEYS


def test_every_index(database):
    made = {
        name: " ".join(sql.split()).partition(f" ON {PREFIX}")[2]
        for name, sql in definitions(database, "index").items()
    }
    assert made == INDEXES


def test_every_trigger(database):
    made = {
        name: set(re.findall(rf"(?:DELETE FROM|UPDATE) {PREFIX}(\w+)", sql))
        for name, sql in definitions(database, "trigger").items()
    }
    assert made == {"runs_deleted": set(GO_WITH_THEIR_RUN), "runs_sealed": {"leases", "deliveries"}}


def test_every_view(database):
    query = "SELECT name FROM pragma_table_info(?) ORDER BY name"
    made = {
        view: [name for (name,) in database.execute(query, [PREFIX + view])]
        for view in definitions(database, "view")
    }
    assert made == {view: sorted(names) for view, names in VIEWS.items()}
