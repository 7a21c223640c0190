"""A ledger with every call, that can make one mistake: whole_port.py MISTAKE.

Its tables, migration, turns, tags' table, claims and orders are written from the specification.
The SDK makes the other calls, so that it is a whole port, which a mistake must be found in.
"""

import json
import secrets
import time
from contextlib import closing
from itertools import count

from small_port import MISTAKE, Database, Refusal
from spec_tables import COLUMNS, PREFIX

from run_terminal import RunTerminal, merge_run_terminal, open_ledger, redact
from run_terminal.adapter.ledger import AREAS, run_step
from run_terminal.adapter.serve import answer, serve
from run_terminal.contract.checks import check_count
from run_terminal.contract.text import storable

LATEST_TURN = """SELECT max(turn) AS turn FROM run_terminal_records
WHERE run_key = ? AND (sealed_at IS NULL OR delivery = 'owed')"""
DUE = """SELECT delivery.*, run.sealed_at, run.tags
FROM run_terminal_deliveries AS delivery JOIN run_terminal_runs AS run USING (run_id)
WHERE is_sealed = 1 AND due_at <= ? AND NOT EXISTS (
  SELECT 1 FROM run_terminal_deliveries
  WHERE run_key = delivery.run_key AND state = 'owed' AND turn < delivery.turn)"""
# The table of STORE-12: what each new table gets from the runs of format 1.
MOVES = {
    "leases": """run_key, COALESCE(turn, 0), resumes, lease_ms, lease_expires_at,
        CASE WHEN phase IN ('queued', 'paused') THEN phase END, last_active_at, NULL, NULL, NULL
        FROM run_terminal_runs WHERE started_at IS NOT NULL AND sealed_at IS NULL""",
    "deliveries": """run_key, COALESCE(turn, 0), delivery,
        CASE WHEN sealed_at IS NULL THEN 0 ELSE 1 END,
        CASE WHEN deliver_at < -100000000000000 THEN started_at ELSE deliver_at END,
        NULL, attempts, claim_token, delivery_error
        FROM run_terminal_runs WHERE delivery IS NOT NULL""",
    "inputs": "input FROM run_terminal_runs WHERE input IS NOT NULL",
    "passes": "passed_to FROM run_terminal_runs WHERE passed_to IS NOT NULL",
    "requests": "requests FROM run_terminal_runs WHERE requests IS NOT NULL",
    "progress": "progress FROM run_terminal_runs WHERE progress IS NOT NULL",
}
numbers = count()


def order(text):
    if MISTAKE == "utf-16-order":
        return text.encode("utf-16-be")
    return (text.casefold(), text) if MISTAKE == "locale-order" else text


class Tables(Database):
    def __init__(self, target):
        super().__init__(target)
        if self.format() == 1 and MISTAKE == "no-migration":
            raise Refusal("store_error")
        if self.format() in (None, 1):
            with self.reading(self.format, "migration-not-atomic", key="") as stored:
                if stored is None:
                    self.create()
                elif stored == 1:
                    self.migrate()
        if self.format() > 2:
            raise Refusal("newer_format")

    def migrate(self):
        live = "SELECT 1 FROM run_terminal_runs WHERE lease_expires_at > ?"
        if self.sql(live, int(time.time() * 1000)) and MISTAKE != "migration-under-a-lease":
            raise Refusal("older_format")
        for table, columns in COLUMNS.items():
            if not (present := self.columns(table)):
                self.create_table(table)
            for column in columns:
                if present and column[0] not in present:
                    self.sql(f"ALTER TABLE {PREFIX}{table} ADD COLUMN {self.definition(*column)}")
        for table, rows in MOVES.items():
            if f"{table}-not-migrated" != MISTAKE:
                self.sql(f"INSERT INTO {PREFIX}{table} SELECT run_id, {rows}")
        self.sql("""UPDATE run_terminal_outputs SET is_json = (SELECT output_is_json
            FROM run_terminal_runs WHERE run_id = run_terminal_outputs.run_id)""")
        for name in ("by_key", "by_lease", "in_line", "to_deliver", "parked", "by_passed_to"):
            self.sql(f"DROP INDEX run_terminal_runs_{name}")
        for name in () if self.is_a_server else ("runs_deleted", "logs_deleted"):
            self.sql(f"DROP TRIGGER {PREFIX}{name}")
        for name in set(self.columns("runs")) - {name for name, *_ in COLUMNS["runs"]}:
            self.sql(f"ALTER TABLE run_terminal_runs DROP COLUMN {name}")
        self.create_the_rest()
        self.sql("UPDATE run_terminal_format SET format = 2, revision = 0")

    def change(self, table, run_id, **columns):
        settings = ", ".join(f"{name} = ?" for name in columns)
        query = f"UPDATE {PREFIX}{table} SET {settings} WHERE run_id = ?"
        self.sql(query, *columns.values(), run_id)

    def change_turn(self, run_id, turn):
        self.change("runs", run_id, turn=turn)
        for table in ("leases", "deliveries"):
            self.change(table, run_id, turn=turn or 0)


class Ledger(Tables):
    now = 0

    def __init__(self, target):
        super().__init__(target)
        self.sdk = open_ledger(target, durable=False, lock_timeout=60, clock=lambda: self.now)
        self.tokens = {}

    def close(self):
        self.sdk.close()
        self.connection.close()

    def take(self, step):
        self.now = step["at"]
        result = getattr(self, f"do_{step['do']}", self.by_the_sdk)(step)
        if step["do"] in ("stop", "heartbeat", "recover", "claim"):
            result.sort(key=lambda run: order(run["run_id"]))
        return result

    def by_the_sdk(self, step):
        return run_step(self.sdk, step)

    def do_start(self, step):
        if MISTAKE == "turn-not-atomic" and str(step.get("key", "")).isprintable():
            (latest,) = self.sql(LATEST_TURN, str(step.get("key", "")))
        run = self.by_the_sdk(step)
        if MISTAKE == "turn-not-atomic" and run["key"]:
            self.change_turn(run["run_id"], max(self.now, (latest["turn"] or 0) + 1))
        if MISTAKE == "tags-dated-by-the-start":
            query = "UPDATE run_terminal_tags SET created_at = ? WHERE run_id = ?"
            self.sql(query, self.now, run["run_id"])
        return run

    def do_import(self, step):
        # Without the database's help, it clears the side tables itself.
        if MISTAKE == "no-cascade":
            self.create_cascade()
        try:
            counts = self.by_the_sdk(step)
        finally:
            if MISTAKE == "no-cascade" and not self.is_a_server:
                self.sql("DROP TRIGGER run_terminal_runs_deleted")
        for row in step.get("rows", ()):
            if MISTAKE == "imported-tags-not-listed":
                self.sql("DELETE FROM run_terminal_tags WHERE run_id = ?", row["run_id"])
            if MISTAKE == "imported-turns-lost":
                self.change_turn(row["run_id"], None)
        return counts

    do_prune = do_import

    def do_runs(self, step):
        """It goes by each run's own tags, and so has no need of their table."""
        wanted = {storable(name): storable(value) for name, value in step.pop("tags", {}).items()}
        limit = step.pop("limit", None)
        runs = [
            run for run in self.by_the_sdk(step) if wanted.items() <= run.get("tags", {}).items()
        ]
        time = "sealed_at" if MISTAKE == "listed-by-the-seal" else "created_at"
        runs.sort(key=lambda run: (run[time] or run["created_at"], order(run["run_id"])))
        return runs if limit is None else runs[::-1][: check_count("limit", limit, 0)][::-1]

    def do_summary(self, step):
        def place(group):
            values = [value for name, value in group.items() if name in step["by"]]
            return -group["runs"], [(each is not None, order(each or "")) for each in values]

        return sorted(self.by_the_sdk(step), key=place)

    def do_export(self, _):
        def written(row):
            if "tags" in row:
                row["tags"] = {name: row["tags"][name] for name in sorted(row["tags"], key=order)}
            line = json.dumps(row, ensure_ascii=False, separators=(",", ":"))
            escapes = {0x2028: "\\u2028", ord("<"): "\\u003c"}  # As Go's encoder does.
            return line.translate(escapes) if MISTAKE == "export-escapes-too-much" else line

        return list(map(written, sorted(self.sdk.export_rows(), key=lambda r: order(r["run_id"]))))

    def do_claim(self, step):
        limit = check_count("limit", step.get("limit", 1))
        most = check_count("max_attempts", step.get("max_attempts", 12))
        self.recover_the_owed()
        since = "sealed_at" if MISTAKE == "waiting-from-the-seal" else "due_at"
        claimed = []
        with self.reading(self.due, "claim-not-atomic") as due:
            for row in sorted(due, key=lambda row: (row[since], order(row["run_id"])))[:limit]:
                if MISTAKE != "left-aside":
                    self.change("deliveries", row["run_id"], aside=None)
                if row["attempts"] >= most:
                    why = "its last claim ran out" if row["claim_token"] else row["error"]
                    kept = row["claim_token"] if MISTAKE == "token-outlives-parking" else None
                    self.settle(row["run_id"], "parked", why, claim_token=kept)
                    continue
                run_id, attempt = row["run_id"], row["attempts"] + 1
                token = self.tokens[run_id, attempt] = self.new_token(attempt)
                ends = self.now + step.get("claim_ms", 30_000)
                self.change("deliveries", run_id, due_at=ends, attempts=attempt, claim_token=token)
                tags = json.loads(row["tags"] or "{}")
                claimed.append(
                    {"run_id": run_id, "key": row["run_key"], "tags": tags, "attempt": attempt}
                )
        return [each | {"outcome": self.sdk.outcome(each["run_id"]).to_dict()} for each in claimed]

    def due(self):
        if self.depth and self.is_a_server:
            self.sql("SELECT 1 FROM run_terminal_deliveries ORDER BY run_id FOR UPDATE")
        return self.sql(DUE, self.now)

    def recover_the_owed(self):
        dead = """SELECT * FROM run_terminal_records
            WHERE delivery = 'owed' AND lease_expires_at <= ?"""
        lost = RunTerminal("timeout", "idle", "owner lost").to_dict()
        if not self.sql(dead, self.now):
            return
        with self.atomic():
            for row in self.sql(dead, self.now):
                entry = row["observed"] + 1
                values = (row["run_id"], entry, *lost.values(), self.now)
                self.sql("INSERT INTO run_terminal_history VALUES (?, ?, ?, ?, ?, ?)", *values)
                seal = {"sealed_at": self.now, "sealed_by": entry, "updated_at": self.now}
                current = row["kind"] and RunTerminal(row["kind"], row["source"], row["detail"])
                merged = merge_run_terminal(current, RunTerminal(**lost)).to_dict()
                self.change("runs", row["run_id"], observed=entry, **seal, **merged)

    def new_token(self, attempt):
        repeating = {"token-from-a-counter": next(numbers), "token-from-the-attempt": attempt}
        return str(repeating.get(MISTAKE, secrets.token_hex(12)))

    def settle(self, run_id, state, error=None, **others):
        columns = {"state": state, "error": error, "due_at": None, "claim_token": None}
        self.change("deliveries", run_id, **columns | others)

    def do_postpone(self, step):
        run_id, attempt = step["run_id"], step["attempt"]
        if not (token := self.tokens.get((run_id, attempt))):
            return None
        with self.atomic():
            held = "SELECT 1 FROM run_terminal_deliveries WHERE run_id = ? AND claim_token = ?"
            if not self.sql(held, run_id, token):
                return False
            if step["do"] == "acknowledge":
                self.settle(run_id, "delivered")
                return True
            text = step["error"][:4096] if MISTAKE == "cut-before-redaction" else step["error"]
            if attempt >= step.get("max_attempts", 12):
                self.settle(run_id, "parked", storable(redact(text)))
            else:
                due = self.now + min(1000 * 2 ** (attempt - 1), 300_000)
                self.settle(run_id, "owed", storable(redact(text)), due_at=due)
            return True

    do_acknowledge = do_postpone


def take_steps(given):
    with closing(Ledger(given["target"])) as ledger:
        return [answer(ledger.take, step) for step in given["steps"]]


serve({"name": MISTAKE, "areas": AREAS, "stores": ["sqlite", "postgres"]}, {"ledger": take_steps})
