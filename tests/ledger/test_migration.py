"""Ledgers and real processes of earlier releases, and the migration that ends their format."""

import json
import re
import shutil
import subprocess
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import pytest

from run_terminal import open_ledger
from run_terminal.conformance.client import Adapter
from run_terminal.conformance.model import FIRST_INSTANT
from run_terminal.ledger.opening import FORMAT
from tests.support.owners import Owner
from tests.support.sql import dump, run_sql
from tests.support.waiting import until
from tests.support.writers import Writer, all_at_once
from tools.node import CURRENT, ROOT
from tools.released import END_OF_FORMAT_1, LAST

FIXTURES = sorted((Path(__file__).parent / "released").glob("format-*.db"))
OLDEST, WITH_EVENTS = (FIXTURES[0].with_stem(name) for name in ("format-1", "format-1-revision-2"))
AFTER_EVERY_LEASE = 1_803_893_500_001  # A run of the fixtures has one until 1 March 2027.
DONE = {"kind": "ok", "source": "completion"}
STOP = {"kind": "aborted", "source": "external"}

each_fixture = pytest.mark.parametrize("fixture", FIXTURES, ids=lambda file: file.stem)
of_the_last_release = pytest.mark.parametrize("release", [END_OF_FORMAT_1], indirect=True)
without_a_pooler = pytest.mark.parametrize("target", ["sqlite", "postgres"], indirect=True)


def restore(fixture, target):
    if "://" in target:
        run_sql(target, fixture.with_suffix(".sql").read_text(encoding="utf-8"))
    else:
        shutil.copy(fixture, target)


def export_of(fixture):
    return fixture.with_suffix(".jsonl").read_text(encoding="utf-8").splitlines()


def format_of(target):
    [(number,)] = run_sql(target, "SELECT format FROM run_terminal_format")
    return number


def open_once(sdk, target, now):
    if sdk == "python":
        open_ledger(target, clock=lambda: now).close()
        return
    script = f"""
        import {{ openLedger }} from "run-terminal/ledger";
        await (await openLedger({json.dumps(target)}, {{ clock: () => {now} }})).close();"""
    subprocess.run([CURRENT.program, "--input-type=module", "--eval", script], cwd=ROOT, check=True)


def results_of(adapter, target, *steps, at=FIRST_INSTANT):
    given = {"target": target, "steps": [{"at": at} | step for step in steps]}
    answers = adapter.ask("ledger", given)["result"]
    assert [answer for answer in answers if "error" in answer] == []
    return [answer["result"] for answer in answers]


@pytest.fixture
def old_target(target):
    restore(OLDEST, target)
    return target


@pytest.fixture(params=["python", "node24"])
def sdk(request, typescript):
    return request.param


@each_fixture
def test_a_released_ledger_opens_whole_and_works(sdk, adapter, fixture, target):
    restore(fixture, target)
    open_once(sdk, target, AFTER_EVERY_LEASE)
    take = partial(results_of, adapter(sdk), target, at=AFTER_EVERY_LEASE)
    assert take({"do": "export"}) == [export_of(fixture)]
    owed = [
        row["run_id"]
        for row in map(json.loads, export_of(fixture))
        if row.get("delivery") == "owed"
    ]
    stopped, claimed, *_, inputs = take(
        {"do": "finish", "run_id": "running", "terminal": STOP},
        {"do": "claim", "limit": 9},
        {"do": "start", "run_id": "asks", "key": "chat-2", "input": "pay"},
        {"do": "finish", "run_id": "asks", "terminal": DONE, "code": "input_required"},
        {"do": "start", "run_id": "answers", "key": "chat-2", "input": "yes", "resumes": "asks"},
        {"do": "inputs", "run_id": "answers"},
    )
    assert (stopped["status"], inputs) == ("cancelled", ["yes"])
    assert [delivery["run_id"] for delivery in claimed] == owed


@each_fixture
def test_a_released_export_imports(fixture, target, cli):
    assert cli("import", target, fixture.with_suffix(".jsonl")).returncode == 0
    assert cli("export", target).stdout == fixture.with_suffix(".jsonl").read_text(encoding="utf-8")


def test_a_released_log_is_read_whole_also_where_its_rows_overlap(tmp_path):
    open_once("python", copy := shutil.copy(WITH_EVENTS, tmp_path), AFTER_EVERY_LEASE)
    with open_ledger(copy, clock=lambda: 1772357600000) as ledger:
        assert [event.number for event in ledger.events("talking")] == [1, 2, 3, 4]
        assert ledger.events("dead-with-events")[-1].outcome.output == "You owe\ufffd 25 😀"
        [end] = ledger.events("expired")
        assert (end.number, end.outcome.output) == (3, "You owe 1")
        assert ledger.outcome("with-json").output == {"total": [25, "é"]}


@of_the_last_release
@without_a_pooler
def test_old_totals_count_each_token_once(release, sdk, adapter, target, tmp_path):
    def finish(run_id, tokens):
        usage = {"by_model": {"m": {"input_tokens": tokens}}}
        return {"do": "finish", "run_id": run_id, "terminal": DONE, "usage": usage}

    main = release.home / "typescript/dist/esm/adapter/main.js"
    with Adapter([CURRENT.program, str(main)], 120) as old:
        *_, export = results_of(
            old,
            target,
            {"do": "start", "run_id": "a", "tags": {"team": "x"}},
            {"do": "start", "run_id": "b", "parent": "a", "tags": {"team": "y"}},
            {"do": "start", "run_id": "c", "parent": "b"},
            {"do": "start", "run_id": "dead", "tags": {"team": "z"}},
            {"do": "start", "run_id": "orphan", "parent": "dead"},
            *map(finish, ["c", "b", "a", "orphan"], [100, 110, 111, 51_000]),
            {"do": "export"},
        )
    open_once(sdk, target, later := FIRST_INSTANT + 30_000)
    summary, rows = {"do": "summary", "by": "tag:team"}, list(map(json.loads, export))
    [migrated] = results_of(adapter(sdk), target, summary, at=later)
    copy = str(tmp_path / "copy.db")
    _, imported = results_of(adapter(sdk), copy, {"do": "import", "rows": rows}, summary, at=later)
    assert imported == migrated
    totals = {each["tag:team"]: (each["input_tokens"], each["unmeasured"]) for each in migrated}
    assert totals == {None: (0, 0), "x": (1, 0), "y": (110, 0), "z": (51_000, 1)}


@of_the_last_release
@without_a_pooler
def test_a_conversation_goes_on_after_the_migration(release, sdk, adapter, target):
    requests, usage = [{"id": "pay"}], {"by_model": {"m": {"input_tokens": 7}}}
    paused = {"terminal": DONE, "code": "input_required", "requests": requests, "usage": usage}
    main = release.home / "typescript/dist/esm/adapter/main.js"
    with Adapter([CURRENT.program, str(main)], 120) as old:
        *_, export = results_of(
            old,
            target,
            {"do": "start", "run_id": "a", "key": "chat", "input": "é\0"},
            {"do": "start", "run_id": "b", "key": "chat", "input": {"n": 0}, "deliver": True},
            {"do": "finish", "run_id": "a", "terminal": DONE},
            {"do": "finish", "run_id": "b"} | paused,
            {"do": "start", "run_id": "c", "key": "other", "input": False, "waits": True},
            {"do": "export"},
        )
    open_once(sdk, target, later := FIRST_INSTANT + 30_000)
    migrated, [delivery], resumer, _, collected = results_of(
        adapter(sdk),
        target,
        {"do": "export"},
        {"do": "claim"},
        {"do": "start", "run_id": "yes", "key": "chat", "resumes": "b"},
        {"do": "start", "run_id": "d", "key": "other", "input": 2, "collect": True},
        {"do": "inputs", "run_id": "d"},
        at=later,
    )
    assert migrated == export
    assert (delivery["inputs"], delivery["outcome"]["requests"]) == (["é\0", {"n": 0}], requests)
    assert (resumer["resumes"], collected) == ("b", [False, 2])


@without_a_pooler
def test_a_live_lease_refuses_the_migration_until_its_run_has_ended(release, writer, target):
    with Owner("python", target, release=release) as old:
        old.begin("busy")
        before = dump(target)
        error = writer.error_of("open", target=target)
        assert (error["code"], dump(target)) == ("older_format", before)
        assert 'the lease of run "busy": drain the old processes' in error["message"]
        assert re.search(r"wait [1-9]\d* s for their leases", error["message"])
        assert old.complete("busy") == "completed"
        writer.call("open", target=target)
    assert writer.call("get", run_id="busy")["status"] == "success"


@without_a_pooler
def test_an_old_process_that_is_still_connected_can_start_nothing(release, owner_of, target):
    with owner_of(target, release=release) as old:
        old.begin("before")
        assert old.complete("before") == "completed"
        open_ledger(target).close()
        migrated = dump(target)
        old.order("run", "after", key="chat")
        assert old.ending("after") == "store_error"
        assert (("began", "after") in old.events, dump(target)) == (False, migrated)


@each_fixture
def test_a_reader_is_told_how_to_migrate(writer, fixture, target):
    restore(fixture, target)
    before = dump(target)
    error = writer.error_of("open", target=target, read_only=True)
    assert (error["code"], dump(target)) == ("older_format", before)
    assert "run `run-terminal migrate`" in error["message"]


def test_the_command_migrates(old_target, cli):
    refused = cli("export", old_target)
    assert (refused.returncode, "run-terminal migrate" in refused.stderr) == (2, True)
    for _ in range(2):
        done = cli("migrate", old_target)
        assert (done.returncode, done.stdout) == (0, f"the ledger has format {FORMAT}\n")
    assert cli("export", old_target).stdout.splitlines() == export_of(OLDEST)


def test_the_command_names_a_live_lease(old_target, cli):
    lease = "UPDATE run_terminal_runs SET lease_expires_at = 253402300799999"
    run_sql(old_target, f"{lease} WHERE run_id = 'running'")
    refused = cli("migrate", old_target)
    assert (refused.returncode, 'run "running"' in refused.stderr) == (2, True)
    assert format_of(old_target) == 1


def test_the_command_makes_no_ledger(tmp_path, cli):
    assert (cli("migrate", "mistyped.db").returncode, list(tmp_path.iterdir())) == (2, [])


def test_several_processes_migrate_at_once(start_writers, old_target):
    writers = start_writers(old_target, 6)
    assert all_at_once(writers, "export", lambda _: {}) == [export_of(OLDEST)] * 6
    assert format_of(old_target) == FORMAT


def test_a_migration_that_breaks_off_changes_nothing(writer, old_target):
    """A table of the user's has the name of an index that it makes."""
    run_sql(old_target, "CREATE TABLE run_terminal_runs_paused (mine TEXT)")
    before = dump(old_target)
    assert "run_terminal_runs_paused" in writer.error_of("open", target=old_target)["message"]
    assert dump(old_target) == before
    run_sql(old_target, "DROP TABLE run_terminal_runs_paused")
    writer.call("open", target=old_target)
    assert writer.call("export") == export_of(OLDEST)


def test_a_column_that_the_app_has_added_is_never_lost(writer, old_target):
    run_sql(old_target, "ALTER TABLE run_terminal_runs ADD COLUMN mine TEXT DEFAULT 'kept'")
    if "://" in old_target:
        writer.call("open", target=old_target)
    else:
        assert 'your column "mine"' in writer.error_of("open", target=old_target)["message"]
    assert set(run_sql(old_target, "SELECT mine FROM run_terminal_runs")) == {("kept",)}


@contextmanager
def stalling_a_files_migration(target):
    """Its last statement writes more than the cache holds, and then never ends."""
    forever = "WITH RECURSIVE counter (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM counter)"
    run_sql(
        target,
        "CREATE TABLE filler (bytes BLOB)",
        f"""CREATE TRIGGER stall AFTER UPDATE OF format ON run_terminal_format BEGIN
        INSERT INTO filler VALUES (zeroblob(40000000));
        SELECT count(*) FROM ({forever} SELECT n FROM counter); END""",
    )
    yield lambda: Path(f"{target}-wal").exists() and Path(f"{target}-wal").stat().st_size > 10**7
    run_sql(target, "DROP TRIGGER stall")


@contextmanager
def stalling_a_servers_migration(target):
    """Its last statement waits at a gate."""
    run_sql(
        target,
        "CREATE TABLE gate (is_open INTEGER)",
        """CREATE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        WHILE NOT EXISTS (SELECT FROM gate) LOOP PERFORM pg_sleep(0.01); END LOOP;
        RETURN NULL; END $$""",
        """CREATE TRIGGER stall AFTER UPDATE OF format ON run_terminal_format
        EXECUTE FUNCTION stall()""",
    )
    yield lambda: run_sql(
        target, "SELECT 1 FROM pg_locks WHERE relation = CAST('gate' AS REGCLASS)"
    )
    run_sql(target, "INSERT INTO gate VALUES (1)", "DROP TRIGGER stall ON run_terminal_format")


@without_a_pooler
def test_a_migration_that_is_killed_changes_nothing(writer, old_target, start_writers):
    before = dump(old_target)
    stalling = stalling_a_servers_migration if "://" in old_target else stalling_a_files_migration
    with stalling(old_target) as is_at_its_last_statement:
        writer.send("open", target=old_target)
        until(is_at_its_last_statement)
        writer.process.kill()
        writer.process.wait()
    assert dump(old_target) == before
    [successor] = start_writers(old_target, 1)
    assert successor.call("export") == export_of(OLDEST)


@contextmanager
def dump_under_way(binaries, target):
    """A real pg_dump, which holds its locks until its output has been read."""
    run_sql(target, "CREATE TABLE filler AS SELECT repeat('x', 10000000)")
    [(schema,)] = run_sql(target, "SELECT current_schema")
    command = [binaries / "pg_dump", "--schema", schema, target]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as backup:
        assert any(line.startswith(b"COPY ") for line in backup.stdout)
        try:
            yield
        finally:
            backup.stdout.read()
    assert backup.returncode == 0


@pytest.mark.parametrize("release", [LAST], indirect=True)
def test_a_migration_that_waits_for_a_backup_holds_up_no_worker(
    release, writer, postgres_target, postgres_binaries
):
    """Behind a migration that stayed in the lock's queue, the worker's calls would time out."""
    waiting = """SELECT virtualtransaction FROM pg_locks WHERE NOT granted
        AND mode = 'AccessExclusiveLock' AND relation IN (
            CAST('run_terminal_runs' AS REGCLASS), CAST('run_terminal_format' AS REGCLASS))"""
    tries = []

    def another_try():
        tries.extend(new := set(run_sql(postgres_target, waiting)).difference(tries))
        return new

    patience = {"lock_timeout": 5, "ledger_timeout": 20}
    with Owner("python", postgres_target, release=release, **patience) as worker:
        run_ids = ["a", "b", "c"]
        for run_id in run_ids:
            worker.begin(run_id)
        with dump_under_way(postgres_binaries, postgres_target):
            writer.send("open", target=postgres_target, lock_timeout=600)
            for run_id in run_ids:
                until(another_try)
                assert worker.complete(run_id) == "completed"
            assert format_of(postgres_target) == 1
    assert (writer.result(), format_of(postgres_target)) == (None, FORMAT)
    assert [run["status"] for run in writer.call("runs")] == ["success"] * 3


@pytest.mark.parametrize("language", ["python", "node"])
def test_a_process_that_has_read_the_oldest_format_sees_anothers_migration(
    language, typescript, postgres_target, postgres_binaries
):
    """The migration adds a column to the table that both have read with a prepared statement."""
    waiting = """SELECT pid FROM pg_locks WHERE NOT granted AND relation IN (
        CAST('run_terminal_runs' AS REGCLASS), CAST('run_terminal_format' AS REGCLASS))"""
    restore(OLDEST, postgres_target)
    have_tried = set()

    def both_have_tried():
        have_tried.update(run_sql(postgres_target, waiting))
        return len(have_tried) >= 2

    with Writer(language) as one, Writer(language) as other:
        with dump_under_way(postgres_binaries, postgres_target):
            for each in (one, other):
                each.send("open", target=postgres_target, lock_timeout=600)
            until(both_have_tried)
        assert (one.result(), other.result()) == (None, None)
    assert format_of(postgres_target) == FORMAT
