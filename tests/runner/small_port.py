"""A ledger written from the specification, that can make one mistake: small_port.py MISTAKE.

It shares only the pure contract and the views' SQL with the SDK, and has just the calls that the
storage cases make.
"""

import json
import os
import sqlite3
import sys
import time
from contextlib import closing, contextmanager, nullcontext
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

from spec_tables import COLUMNS, GO_WITH_THEIR_RUN, INDEXES, KEYS, PREFIX, TYPES

from run_terminal import RunTerminal, collapse, merge_run_terminal
from run_terminal.adapter.serve import answer, serve
from run_terminal.ledger.stores.statements import statements_of

MISTAKE = sys.argv[1]
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
UNIT = 1000 if MISTAKE == "microseconds" else 1
PAGE = "LIMIT 1000"
TIMES = ("created_at", "started_at", "updated_at", "sealed_at")
OUR_DETAILS = ("shutdown", "owner lost", "lease lost")
# The runs that STORE-8 spares, each under the mistake of pruning them.
NEEDED_BY_OTHERS = {
    "owed-answers-pruned": "delivery IN ('owed', 'parked')",
    "turns-pruned": """run_id IN (SELECT run_id FROM run_terminal_passes)
        OR resumes IS NOT NULL OR code = 'input_required'
        OR run_key IN (SELECT run_key FROM run_terminal_runs
            WHERE code = 'input_required' AND closed_by IS NULL)""",
}


class Refusal(Exception):
    def __init__(self, code):
        self.code = code


def as_text(stored):
    if stored is None:
        return None
    instant = EPOCH + timedelta(milliseconds=stored // UNIT)
    return instant.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def as_stored(text):
    return text and (datetime.fromisoformat(text) - EPOCH) // timedelta(milliseconds=1) * UNIT


def terminal_of(row):
    detail = row["detail"].decode() if isinstance(row["detail"], bytes) else row["detail"]
    return row["kind"] and RunTerminal(row["kind"], row["source"], detail)


def columns_of(terminal):
    columns = terminal.to_dict()
    if MISTAKE == "details-as-bytes" and terminal.detail is not None:
        columns["detail"] = terminal.detail.encode()
    return columns


class Database:
    def __init__(self, target):
        self.is_a_server = "://" in target
        self.depth = 0
        if self.is_a_server:
            import psycopg

            self.connection = psycopg.connect(target, autocommit=True)
            self.sql(f"SET lock_timeout = {1 if MISTAKE == 'no-waiting' else 60_000}")
            return
        if MISTAKE == "wiped-at-open":
            Path(target).unlink(missing_ok=True)
        self.connection = sqlite3.connect(
            ":memory:" if MISTAKE == "in-memory" else target,
            timeout=0 if MISTAKE == "no-waiting" else 60,
            isolation_level=None,
        )
        self.sql("PRAGMA synchronous = OFF")

    def sql(self, text, *values):
        if MISTAKE == "other-tables":
            text = text.replace("run_terminal_", "port_")
        cursor = self.connection.execute(
            text.replace("?", "%s" if self.is_a_server else "?"), values
        )
        names = [column[0] for column in cursor.description or ()]
        return [dict(zip(names, row, strict=True)) for row in names and cursor]

    def columns(self, table):
        query = "SELECT name FROM pragma_table_info(?)"
        if self.is_a_server:
            query = """SELECT column_name AS name FROM information_schema.columns
                WHERE table_schema = current_schema AND table_name = ?"""
        prefix = "port_" if MISTAKE == "other-tables" else PREFIX
        return [row["name"] for row in self.sql(query, prefix + table)]

    def format(self):
        if not self.columns("format"):
            return None
        return self.sql("SELECT format FROM run_terminal_format")[0]["format"]

    def definition(self, name, word, is_required):
        collates = word == "id" and self.is_a_server and MISTAKE != "no-collation"
        kind = TYPES.get(word, word) + ' COLLATE "C"' * collates
        return f"{name} {kind}" + " NOT NULL" * is_required

    def create_table(self, table):
        parts = [self.definition(*column) for column in COLUMNS[table]]
        if table == "runs":
            parts.sort()  # Any order must do for the reference.
        if table in KEYS:
            parts.append(f"PRIMARY KEY ({KEYS[table]})")
        if self.is_a_server and table in GO_WITH_THEIR_RUN and MISTAKE != "no-cascade":
            parts.append("FOREIGN KEY (run_id) REFERENCES run_terminal_runs ON DELETE CASCADE")
        self.sql(f"CREATE TABLE run_terminal_{table} ({', '.join(parts)})")

    def create_cascade(self):
        if not self.is_a_server:
            body = "".join(
                f"DELETE FROM {PREFIX}{table} WHERE run_id = old.run_id;"
                for table in GO_WITH_THEIR_RUN
            )
            trigger = "TRIGGER run_terminal_runs_deleted AFTER DELETE ON run_terminal_runs"
            self.sql(f"CREATE {trigger} BEGIN {body} END")

    def create_seal_trigger(self):
        body = "DELETE FROM run_terminal_leases WHERE run_id = new.run_id;"
        if MISTAKE != "trigger-ignores-deliveries":
            body += "UPDATE run_terminal_deliveries SET is_sealed = 1 WHERE run_id = new.run_id;"
        action = f"BEGIN {body} END"
        if self.is_a_server:
            function = "FUNCTION run_terminal_runs_sealed()"
            code = f"$$ BEGIN {body} RETURN NULL; END $$"
            self.sql(f"CREATE {function} RETURNS trigger LANGUAGE plpgsql AS {code}")
            action = f"EXECUTE {function}"
        self.sql(f"""CREATE TRIGGER run_terminal_runs_sealed AFTER UPDATE ON run_terminal_runs
            FOR EACH ROW WHEN (old.sealed_at IS NULL AND new.sealed_at IS NOT NULL) {action}""")

    def create_the_rest(self):
        for name, on in INDEXES.items() if MISTAKE != "no-indexes" else ():
            self.sql(f"CREATE INDEX IF NOT EXISTS {PREFIX}{name} ON {PREFIX}{on}")
        for view, *_ in statements_of("postgres" if self.is_a_server else "sqlite", "create_views"):
            self.sql(view.replace("'ending'", "'working'") if MISTAKE == "wrong-view" else view)
        self.create_seal_trigger()
        if MISTAKE != "no-cascade":
            self.create_cascade()

    def create(self):
        for table in COLUMNS:
            self.create_table(table)
        self.create_the_rest()
        self.sql("INSERT INTO run_terminal_format VALUES (2, 0)")

    @contextmanager
    def atomic(self, key=None):
        if self.depth:
            yield
            return
        self.sql("BEGIN" if self.is_a_server else "BEGIN IMMEDIATE")
        self.depth += 1
        try:
            if self.is_a_server and key is not None:
                lock = "SELECT pg_advisory_xact_lock(hashtextextended(?, 0))"
                self.sql(lock, f"run_terminal {key}")
            if self.is_a_server and key != "":
                self.sql("LOCK run_terminal_runs IN EXCLUSIVE MODE")
            yield
            self.sql("COMMIT")
        finally:
            self.depth -= 1
            self.connection.rollback()

    @contextmanager
    def reading(self, read, mistake, key=None):
        """A transaction, and what `read` gives within it or, by the mistake, before it."""
        if mistake == MISTAKE:
            stale = read()
            time.sleep(float(os.environ.get("GAP", 0.005)))  # So that every race meets the gap.
        with self.atomic(key):
            yield stale if mistake == MISTAKE else read()


class Ledger(Database):
    now = 0

    def __init__(self, target):
        super().__init__(target)
        if not self.format():
            with self.reading(self.format, "racing-creation", key="") as stored:
                if not stored:
                    self.create()
        if (stored := self.format()) != 2 and MISTAKE != "format-unchecked":
            raise Refusal("newer_format" if stored > 2 else "older_format")

    def select(self, condition="TRUE", *values, limit=""):
        query = f"SELECT * FROM run_terminal_records WHERE {condition} ORDER BY run_id {limit}"
        return self.sql(query, *values)

    def insert(self, table, row, on_conflict=""):
        places = ", ".join("?" * len(row))
        query = f"INSERT INTO run_terminal_{table} ({', '.join(row)}) VALUES ({places})"
        self.sql(f"{query} {on_conflict}", *row.values())

    def put(self, run_id, **changes):
        row = {"run_id": run_id, "created_at": self.now, "updated_at": self.now, "observed": 0}
        updates = ", ".join(f"{name} = excluded.{name}" for name in changes)
        self.insert("runs", row | changes, f"ON CONFLICT (run_id) DO UPDATE SET {updates}")

    def put_lease(self, run_id, expires_at):
        for run in self.select("run_id = ? AND sealed_at IS NULL", run_id):
            row = {name: run[name] for name in ("run_id", "run_key", "lease_ms")}
            if MISTAKE == "lease-without-its-key":
                del row["run_key"]
            renewal = "ON CONFLICT (run_id) DO UPDATE SET expires_at = excluded.expires_at"
            self.insert("leases", row | {"turn": 0, "expires_at": expires_at}, renewal)

    def signal(self, run_id, observed, seals=False):
        read = partial(self.select, "run_id = ?", run_id)
        with self.reading(read, "merge-not-atomic") as found:
            current = terminal_of(found[0]) if found else None
            row = next(iter(read()), {"observed": 0, "sealed_at": None})
            is_erased = row.get("erased_at") and MISTAKE != "erasure-ignored"
            if is_erased and observed.detail not in OUR_DETAILS:
                observed = RunTerminal(observed.kind, observed.source)
            entry = row["observed"] + 1
            changes = {"observed": entry}
            if row["sealed_at"] is None:
                changes |= columns_of(merge_run_terminal(current, observed))
                changes["updated_at"] = self.now
                if seals:
                    changes["sealed_at"] = self.now
                    changes["sealed_by"] = entry - (MISTAKE == "sealed-by-off-by-one")
            self.put(run_id, **changes)
            place = {"run_id": run_id, "entry": entry, "observed_at": self.now}
            self.insert("history", place | columns_of(observed))
            return self.get(run_id)

    def observe(self, run_id, terminal):
        return self.signal(run_id, RunTerminal.from_dict(terminal))

    def finish(self, run_id, terminal):
        return self.signal(run_id, RunTerminal.from_dict(terminal), seals=True)

    def observe_many(self, pairs):
        with nullcontext() if MISTAKE == "half-a-batch" else self.atomic():
            for pair in pairs:
                self.observe(**pair)

    def start(self, run_id, key=None, lease_ms=30_000):
        rivals = "run_key = ? AND sealed_at IS NULL AND COALESCE(source, '') <> 'superseded'"
        if MISTAKE != "approvals-superseded":
            rivals += " AND resumes IS NULL"

        def read():
            started = self.select("run_id = ? AND started_at IS NOT NULL", run_id)
            return started, self.select(rivals, key)

        with self.reading(read, "start-not-atomic", key) as (started, earlier):
            if started:
                raise Refusal("already_started")
            for row in earlier:
                self.signal(row["run_id"], RunTerminal("aborted", "superseded"))
            times = {"started_at": self.now, "updated_at": self.now}
            self.put(run_id, run_key=key, lease_ms=lease_ms, **times)
            self.put_lease(run_id, self.now + lease_ms * UNIT)
            return self.get(run_id)

    def stop(self, key, detail=None):
        with self.atomic():
            rows = self.select("run_key = ? AND sealed_at IS NULL", key)
            stop = RunTerminal("aborted", "external", detail)
            return [self.signal(row["run_id"], stop) for row in rows]

    def heartbeat(self, run_ids):
        with self.atomic():
            rows = [row for run_id in run_ids for row in self.select("run_id = ?", run_id)]
            for row in rows:
                if MISTAKE == "stalled-by-a-bad-row":
                    self.written(row)
                self.put_lease(row["run_id"], self.now + row["lease_ms"] * UNIT)
        return [self.written(row) for row in rows if row["kind"]]

    def recover(self):
        readable = "COALESCE(kind, 'ok') IN ('ok', 'failed', 'timeout', 'aborted')"
        condition = f"lease_expires_at <= ? AND {readable}"
        if MISTAKE == "stalled-by-a-bad-row":
            condition = "lease_expires_at <= ?"
        condition += " AND (work IS NULL OR kind IS NOT NULL OR lease_expires_at <= ?)"
        limit = PAGE * (MISTAKE == "recovery-of-one-page")
        read = partial(self.select, condition, self.now, self.now - 600_000 * UNIT, limit=limit)
        with self.reading(read, "recovery-not-atomic") as rows:
            lost = RunTerminal("timeout", "idle", "owner lost")
            return [self.signal(row["run_id"], lost, seals=True) for row in rows]

    def written(self, row):
        try:
            terminal = terminal_of(row)
        except ValueError:
            raise Refusal("corrupt") from None
        return {
            "run_id": row["run_id"],
            "key": row["run_key"],
            "terminal": terminal and terminal.to_dict(),
            "status": terminal and collapse(terminal),
            "sealed": row["sealed_at"] is not None,
            **{name: as_text(row[name]) for name in TIMES},
            "lease_ms": row["lease_ms"],
            "lease_expires_at": as_text(row["lease_expires_at"]),
        }

    def get(self, run_id):
        return next(map(self.written, self.select("run_id = ?", run_id)), None)

    def runs(self):
        return [self.written(row) for row in self.select()]

    def history(self, run_id):
        (run,) = self.select("run_id = ?", run_id)
        rows = self.sql("SELECT * FROM run_terminal_history WHERE run_id = ? ORDER BY 2", run_id)
        last = len(rows)
        if run["sealed_by"] is not None:
            last = run["sealed_by"] + (MISTAKE == "sealed-by-off-by-one")
        return [
            terminal_of(row).to_dict()
            | {"at": as_text(row["observed_at"]), "late": row["entry"] > last}
            for row in rows
        ]

    def export(self):
        rows = self.select(limit=PAGE * (MISTAKE == "export-of-one-page"))
        wholes = [self.written(row) | {"history": self.history(row["run_id"])} for row in rows]
        return [json.dumps(each, ensure_ascii=False, separators=(",", ":")) for each in wholes]

    def import_(self, rows):
        with self.atomic():
            for row in rows:
                for entry in row["history"]:
                    self.signal(row["run_id"], RunTerminal.from_dict(entry), row["sealed"])
                times = {name: as_stored(row.get(name)) for name in TIMES}
                self.put(
                    row["run_id"], run_key=row.get("key"), lease_ms=row.get("lease_ms"), **times
                )
                if expires_at := as_stored(row.get("lease_expires_at")):
                    self.put_lease(row["run_id"], expires_at)
        return {"added": len(rows)}

    def prune(self, before):
        with self.atomic():
            limit = PAGE * (MISTAKE == "prune-of-one-page")
            spared = [rule for mistake, rule in NEEDED_BY_OTHERS.items() if mistake != MISTAKE]
            condition = f"sealed_at < ? AND ({' OR '.join(spared)}) IS NOT TRUE"
            rows = self.select(condition, as_stored(before), limit=limit)
            for row in rows:
                for table in ("history", "runs"):
                    self.sql(f"DELETE FROM run_terminal_{table} WHERE run_id = ?", row["run_id"])
            return len(rows)

    def take(self, step):
        self.now, call = step.pop("at") * UNIT, step.pop("do").replace("import", "import_")
        return getattr(self, call)(**step)


def take_steps(given):
    ledger = Ledger(given["target"])
    if MISTAKE == "written-at-exit":
        uncommitted.append(ledger.atomic())
        uncommitted[-1].__enter__()
        return [answer(ledger.take, step) for step in given["steps"]]
    with (
        closing(ledger.connection),
        ledger.atomic() if MISTAKE == "written-at-close" else nullcontext(),
    ):
        return [answer(ledger.take, step) for step in given["steps"]]


uncommitted = []
if __name__ == "__main__":
    hello = {"name": MISTAKE, "areas": ["ledger"], "stores": ["sqlite", "postgres"]}
    serve(hello, {"ledger": take_steps})
    for transaction in uncommitted:
        transaction.__exit__(None, None, None)
