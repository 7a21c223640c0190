"""Reaches a ledger's database behind the ledger's back."""

import sqlite3
from contextlib import closing, contextmanager

import psycopg


def raw_connection(target):
    if str(target).startswith("postgres"):
        return psycopg.connect(target, autocommit=True, prepare_threshold=None)
    return closing(sqlite3.connect(target, timeout=60, isolation_level=None))


def run_sql(target, *statements):
    """Gives the last statement's rows."""
    with raw_connection(target) as connection:
        cursors = [connection.execute(statement) for statement in statements]
        return cursors[-1].fetchall() if cursors[-1].description else None


@contextmanager
def holding_the_lock(target):
    with raw_connection(target) as connection:
        if isinstance(connection, sqlite3.Connection):
            connection.execute("BEGIN IMMEDIATE")
        else:
            connection.execute("BEGIN")
            connection.execute("LOCK run_terminal_runs IN EXCLUSIVE MODE")
        yield connection
        connection.execute("COMMIT")


def dump(target):
    """The rows of each of the ledger's tables, whichever its format has."""
    catalog = "SELECT name FROM sqlite_master WHERE type = 'table'"
    if str(target).startswith("postgres"):
        catalog = "SELECT tablename FROM pg_tables WHERE schemaname = current_schema"
    return {
        table: sorted(run_sql(target, f"SELECT * FROM {table}"), key=repr)
        for (table,) in run_sql(target, catalog)
        if table.startswith("run_terminal_")
    }
