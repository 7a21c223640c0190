"""Processes of earlier releases, on one ledger with today's, before and after its migration."""

import json
import shutil
from pathlib import Path

import pytest

from run_terminal import RunEvent, RunTerminal, open_ledger
from run_terminal.conformance.client import Adapter
from run_terminal.conformance.judge import judge_all
from tests.support.cases import CASES
from tests.support.sql import dump, run_sql
from tests.support.writers import all_at_once
from tools.node import CURRENT
from tools.released import FIRST

pytestmark = pytest.mark.slow

FIXTURE = Path(__file__).parent / "released/format-1"
EXPORT = FIXTURE.with_suffix(".jsonl").read_text(encoding="utf-8").splitlines()
without_a_pooler = pytest.mark.parametrize("target", ["sqlite", "postgres"], indirect=True)


def restore(fixture, target):
    if "://" in target:
        run_sql(target, fixture.with_suffix(".sql").read_text(encoding="utf-8"))
    else:
        shutil.copy(fixture.with_suffix(".db"), target)


@pytest.fixture
def old_target(target):
    restore(FIXTURE, target)
    return target


@pytest.fixture
def old_adapter(release):
    main = release.home / "typescript/dist/esm/adapter/main.js"
    with Adapter([CURRENT.program, str(main)], 120) as adapter:
        yield adapter


def test_reading_migrates_nothing(writer, old_target):
    before = dump(old_target)
    writer.call("open", target=old_target, read_only=True)
    assert writer.call("export") == EXPORT
    sealed = next(row["run_id"] for row in map(json.loads, EXPORT) if row["sealed"])
    assert writer.call("outcome", run_id=sealed)["output"] is None
    assert [writer.call("runs", **each) for each in ({"tags": {"a": "b"}}, {"parent": "a"})] == [
        [],
        [],
    ]
    assert writer.call("summary", by=["tag:a", "code"])[0]["runs"] == len(EXPORT)
    assert dump(old_target) == before


def test_a_ledger_of_revision_1_is_read_as_it_is(writer, target, cli):
    fixture = FIXTURE.with_name("format-1-revision-1")
    restore(fixture, target)
    export = fixture.with_suffix(".jsonl").read_text(encoding="utf-8").splitlines()
    writer.call("open", target=target, read_only=True)
    assert writer.call("export") == export
    kept = next(row for row in map(json.loads, export) if row.get("output"))
    assert (
        json.loads(cli("show", target, kept["run_id"], "--json").stdout)["output"] == kept["output"]
    )
    assert run_sql(target, "SELECT * FROM run_terminal_format") == [(1, 1)]


def test_several_processes_migrate_at_once(start_writers, old_target):
    writers = start_writers(old_target, 6)
    assert all_at_once(writers, "export", lambda _: {}) == [EXPORT] * 6
    assert run_sql(old_target, "SELECT * FROM run_terminal_format") == [(1, 2)]


def test_a_migration_that_breaks_off_changes_nothing(writer, old_target):
    """A table of the user's has the name of the last index that it makes."""
    run_sql(old_target, "CREATE TABLE run_terminal_runs_parked (mine TEXT)")
    before = dump(old_target)
    assert "run_terminal_runs_parked" in writer.error_of("open", target=old_target)["message"]
    assert dump(old_target) == before
    run_sql(old_target, "DROP TABLE run_terminal_runs_parked")
    writer.call("open", target=old_target)
    assert writer.call("export") == EXPORT


def test_a_later_revision_is_no_obstacle(writer, target, ledger):
    run_sql(
        target,
        "UPDATE run_terminal_format SET revision = 9",
        "ALTER TABLE run_terminal_runs ADD later TEXT",
    )
    writer.call("open", target=target)
    assert writer.call("start", run_id="a")["terminal"] is None


@without_a_pooler
def test_old_and_new_supervisors_share_a_ledger(release, owner_of, target):
    with owner_of(target, release=release) as old:
        for run_id in ("ahead", "superseded", "stopped"):
            old.begin(run_id, key=run_id)
        assert run_sql(target, "SELECT * FROM run_terminal_format") == [
            (1, 1)[: 1 + release.revision]
        ]
        with owner_of(target) as new, open_ledger(target) as ledger:
            new.order("run", "queued", key="ahead", if_busy="queue")
            new.begin("newer", key="superseded", if_busy="take_over")
            assert ledger.get("superseded").sealed
            ledger.stop("stopped")
            assert [old.ending("superseded"), old.ending("stopped")] == ["cancelled"] * 2
            assert ("began", "queued") not in new.events
            assert old.complete("ahead") == "completed"
            new.await_event("began", "queued")
            old.begin("newest", key="superseded")
            assert [new.ending("newer"), old.complete("newest")] == ["cancelled", "completed"]


@without_a_pooler
def test_what_an_old_process_seals_is_delivered_and_what_it_prunes_is_gone(
    old_adapter, target, ledger
):
    def old_step(**step):
        (answer,) = old_adapter.ask("ledger", {"target": target, "steps": [{"at": 2**42, **step}]})[
            "result"
        ]
        return answer["result"]

    ledger.start("orphan", tags={"chat": "7"}, deliver=True, keep_events=600)
    ledger.append_events("orphan", [RunEvent(1, "text", 1, "Hel")])
    ledger.start("kept")
    ledger.finish("kept", RunTerminal("ok", "completion"), output="Hi")
    assert [run["run_id"] for run in old_step(do="recover")] == ["orphan"]
    (delivery,) = ledger.claim_deliveries()
    assert (delivery.tags, delivery.outcome.error) == ({"chat": "7"}, "owner lost")
    assert (delivery.outcome.output, ledger.acknowledge(delivery)) == ("Hel", True)
    assert old_step(do="prune", before="2999-01-01T00:00:00Z") == 2
    for table in ("tags", "outputs", "events"):
        assert run_sql(target, f"SELECT run_id FROM run_terminal_{table}") == []


@without_a_pooler
def test_old_and_new_processes_get_each_others_answers(release, owner_of, target):
    with owner_of(target, release=release) as old, owner_of(target, keep_events=600) as new:
        old.begin("old")
        old.order("emit", "old", text="Hel")
        new.order("read", "old")
        assert (old.complete("old"), new.read("old", 1)) == ("completed", [None, "completed"])
        if release.revision:  # The first release cannot wait for a run.
            new.begin("new")
            old.order("wait", "new")
            new.order("return", "new", result={"total": 25})
            assert old.await_event("waited", "new") == '{"total":25}'


@pytest.mark.parametrize("release", [FIRST], indirect=True)
def test_the_first_releases_adapter_fails_only_a_corrected_result(old_adapter):
    """Its `recover` gave up at an unreadable row, and so left the healthy runs open."""

    def applies(case):
        return old_adapter.supports(case.area) and not case.needs

    surprises = {
        verdict.case.id: verdict.status
        for verdict in judge_all(old_adapter, CASES)
        if verdict.status != ("passed" if applies(verdict.case) else "unsupported")
    }
    assert surprises == {"storage/damage/a-recovery": "failed"}
