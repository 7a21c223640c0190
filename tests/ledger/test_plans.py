"""The work that a statement does must not depend on the plan that PostgreSQL happens to choose."""

import asyncio
import json
import re
from contextlib import contextmanager
from datetime import UTC, datetime
from queue import SimpleQueue
from uuid import uuid4

import psycopg
import pytest
from psycopg.sql import quote

from run_terminal import RunEvent, RunTerminal, Supervisor, Tokens, Usage, open_ledger
from run_terminal.conformance.stores import throwaway_ledger
from run_terminal.ledger.stores.statements import statements_of
from tests.support.sql import run_sql
from tests.support.waiting import until

DONE = RunTerminal("ok", "completion")
ROWS_READ = (
    "SELECT sum(seq_tup_read + idx_tup_fetch) FROM pg_stat_user_tables"
    " WHERE schemaname = current_schema AND relname <> 'run_terminal_format'"
)


@contextmanager
def counted_ledger(target):
    """The server publishes a connection's counts by the time that the connection has gone."""
    name = uuid4().hex
    with open_ledger(f"{target}&application_name={name}") as ledger:
        yield ledger
    sessions = f"SELECT 1 FROM pg_stat_activity WHERE application_name = '{name}'"
    until(lambda: not run_sql(target, sessions))


def nodes(plan):
    yield plan
    for child in plan.get("Plans", ()):
        yield from nodes(child)


@contextmanager
def prepared(target, block):
    """Gives a connection within the ledger's settings, and a function that executes the block."""
    [statement] = statements_of("postgres", block)
    settings = {"lock_timeout": "5000", "read_only": 0, "durable": 1}

    def execute(prefix="", **values):
        given = ", ".join(quote(values.get(name)) for name in statement.names)
        return connection.execute(f"{prefix} EXECUTE it({given})").fetchall()

    with psycopg.connect(target, autocommit=True, cursor_factory=psycopg.RawCursor) as connection:
        for sql, names, _ in statements_of("postgres", "begin_write"):
            connection.execute(sql, [str(settings[name]) for name in names])
        connection.execute(f"PREPARE it AS {statement.sql}")
        yield connection, execute


def signals(first, count):
    return json.dumps([{"run_id": str(first + run), **DONE.to_dict()} for run in range(count)])


def test_a_set_of_signals_is_neither_joined_pair_by_pair_nor_compiled(postgres_target):
    open_ledger(postgres_target).close()
    with prepared(postgres_target, "repeat_signals") as (_, execute):
        [([report],)] = execute("EXPLAIN (ANALYZE, FORMAT JSON)", signals=signals(0, 200))
    assert "JIT" not in report
    assert sum(node.get("Rows Removed by Join Filter", 0) for node in nodes(report["Plan"])) == 0


def test_a_write_is_not_planned_anew_each_time(postgres_target):
    open_ledger(postgres_target).close()
    with prepared(postgres_target, "repeat_signals") as (connection, execute):
        for run in range(10):
            execute(signals=signals(run, 1))
        planned = "SELECT custom_plans FROM pg_prepared_statements WHERE name = 'it'"
        assert connection.execute(planned).fetchall() == [(0,)]


def test_recoveries_do_not_read_the_ended_leases_again_and_again(postgres_target):
    with counted_ledger(postgres_target) as ledger:
        for run in range(100):
            ledger.start(str(run), lease=0.001)
            ledger.finish(str(run), DONE)
        for _ in range(20):
            assert ledger.recover() == []
    [(entries_read,)] = run_sql(
        postgres_target,
        """SELECT idx_tup_read FROM pg_stat_user_indexes
        WHERE schemaname = current_schema AND indexrelname = 'run_terminal_leases_by_expiry'""",
    )
    assert 0 < entries_read < 1000


def test_a_list_of_a_rare_key_is_planned_for_that_key(postgres_target):
    with counted_ledger(postgres_target) as ledger:
        ledger.observe_many((f"run-{run}", DONE) for run in range(2000))
        run_sql(postgres_target, "UPDATE run_terminal_runs SET run_key = 'common'")
        run_sql(postgres_target, "VACUUM ANALYZE run_terminal_runs")
    [(before,)] = run_sql(postgres_target, ROWS_READ)
    with counted_ledger(postgres_target) as ledger:
        for _ in range(6):  # The server would keep a plan from now on.
            assert len(ledger.runs(key="common")) == 2000
    [(common,)] = run_sql(postgres_target, ROWS_READ)
    with counted_ledger(postgres_target) as ledger:
        for key in ["common"] * 6 + ["rare"]:
            ledger.runs(key=key)
    [(after,)] = run_sql(postgres_target, ROWS_READ)
    assert (after - common) - (common - before) < 100


@pytest.mark.parametrize("block", ["take_leases", "supersede", "stop_keys", "holders"])
def test_sqlite_does_not_scan_the_runs_though_it_analysed_only_one(tmp_path, block):
    with open_ledger(target := tmp_path / "runs.db") as ledger:
        ledger.start("a", key="chat")
    run_sql(target, "ANALYZE")
    for statement in statements_of("sqlite", block):
        plan = run_sql(target, "EXPLAIN QUERY PLAN " + re.sub(r":\w+", "'[]'", statement.sql))
        assert [step for *_, step in plan if re.match(r"SCAN run\b", step)] == []


@pytest.mark.parametrize("since", ["", " if_since"])
def test_sqlite_finds_unfinished_tools_by_their_own_index(tmp_path, since):
    open_ledger(target := tmp_path / "runs.db").close()
    [statement] = statements_of("sqlite", "counts", f"if_unfinished{since}")
    plan = run_sql(target, "EXPLAIN QUERY PLAN " + re.sub(r":\w+", "0", statement.sql))
    assert any("run_terminal_runs_unfinished" in step for *_, step in plan)


def test_a_page_of_an_export_reads_only_its_own_history(postgres_url):
    [statement] = statements_of("postgres", "whole_runs", "page_of_ids")
    page = statement.sql.replace("$1", "'run-4000'")
    with throwaway_ledger(postgres_url) as target, open_ledger(target) as ledger:
        ledger.observe_many((f"run-{run:04}", RunTerminal("ok", "idle")) for run in range(5000))
        only_merge_joins = ("SET enable_nestloop = off", "SET enable_hashjoin = off")
        explain = f"EXPLAIN (ANALYZE, FORMAT JSON) {page}"
        [([report],)] = run_sql(target, *only_merge_joins, "SET enable_seqscan = off", explain)
    (scan,) = (node for node in nodes(report["Plan"]) if node.get("Alias") == "history")
    rows = scan["Actual Rows"] + scan.get("Rows Removed by Filter", 0)
    assert rows * scan["Actual Loops"] == 500


@pytest.mark.parametrize(
    "starts",
    [
        pytest.param([{"key": str(run), "deliver": True} for run in range(300)], id="a backlog"),
        pytest.param([{"key": "chat", "deliver": run == 299} for run in range(300)], id="a past"),
    ],
)
def test_a_claim_reads_few_runs_though_its_plan_was_made_for_none(postgres_target, starts):
    with counted_ledger(postgres_target) as consumer:
        assert consumer.claim_deliveries() == []
        with counted_ledger(postgres_target) as producer:
            for run, options in enumerate(starts):
                producer.start(str(run), **options)
                producer.finish(str(run), DONE)
        [(before,)] = run_sql(postgres_target, ROWS_READ)
        assert len(consumer.claim_deliveries()) == 1
    [(after,)] = run_sql(postgres_target, ROWS_READ)
    assert 0 < after - before < 100


@pytest.mark.parametrize("code", [None, "input_required"])
def test_a_claim_reads_a_keys_backlog_only_once(postgres_target, code):
    def send_one(ledger):
        [delivery] = ledger.claim_deliveries(limit=64)
        assert ledger.acknowledge(delivery)
        return delivery.run_id

    with counted_ledger(postgres_target) as ledger:
        for run in range(400):
            ledger.start(f"{run:03}", key="chat", supersede=False, deliver=True)
            ledger.finish(f"{run:03}", DONE, code=code)
        assert send_one(ledger) == "000"
    [(before,)] = run_sql(postgres_target, ROWS_READ)
    with counted_ledger(postgres_target) as ledger:
        assert [send_one(ledger) for _ in range(3)] == ["001", "002", "003"]
    [(after,)] = run_sql(postgres_target, ROWS_READ)
    assert 0 < after - before < 200


def test_a_reader_at_the_end_of_a_long_log_reads_only_that(postgres_target):
    events_read = ROWS_READ + " AND relname = 'run_terminal_events'"
    with counted_ledger(postgres_target) as reader:
        assert reader.events("a") == []  # The plan is made for empty tables.
        with counted_ledger(postgres_target) as owner:
            owner.start("a", keep_events=600)
            for number in range(1, 301):
                owner.append_events("a", [RunEvent(number, "text", 1, "x")])
        [(before,)] = run_sql(postgres_target, events_read)
        assert len(reader.events("a", after=298)) == 2
    [(after,)] = run_sql(postgres_target, events_read)
    assert before < 1000 and 0 < after - before < 10


@pytest.mark.parametrize(
    "filters",
    [
        {"sealed": False, "started": True},
        {"delivery": "owed", "sealed": True},
        {"delivery": "parked"},
        {"code": "rare"},
        {"parent": "rare"},
        {"tags": {"rare": "yes"}},
        {"tags": {"rare": "yes"}, "since": datetime(2001, 1, 1, tzinfo=UTC)},
        {"key": "rare"},
        {"unfinished_tools": True},
        {"unfinished_tools": True, "since": datetime(2001, 1, 1, tzinfo=UTC)},
    ],
    ids=lambda filters: " ".join(filters),
)
def test_counting_a_few_runs_reads_no_others_though_the_plan_was_made_for_none(
    postgres_target, filters
):
    with counted_ledger(postgres_target) as ledger:
        for _ in range(12):  # The server keeps a plan only after several uses.
            assert ledger.counts(**filters) == ledger.summary("ending", **filters) == []
        with counted_ledger(postgres_target) as writer:
            writer.observe_many((str(run), DONE) for run in range(1000))
        [(before,)] = run_sql(postgres_target, ROWS_READ)
        assert ledger.counts(**filters) == ledger.summary("ending", **filters) == []
    [(after,)] = run_sql(postgres_target, ROWS_READ)
    assert after - before < 100


def ask(ledger, run_id, key):
    ledger.start(run_id, key=key, input=run_id, tags={"user": key}, deliver=key == "chat")
    ledger.finish(run_id, DONE, code="input_required", requests=[{"id": "pay"}])


def answer_a_request(ledger):
    ask(ledger, "asks", "long")
    ledger.start("answers", key="long", input="yes", resumes="asks")
    ledger.finish("answers", DONE)


def let_a_request_lapse(ledger):
    ledger.start("overtaken", key="long")
    ledger.start("newer", key="long", supersede=False)
    assert ledger.finish("overtaken", DONE, code="input_required").code == "input_lapsed"


def deliver_a_request(ledger):
    ask(ledger, "asks", "chat")
    [delivery] = ledger.claim_deliveries()
    assert delivery.outcome.code == "input_required"


def pass_inputs_on(ledger):
    for run_id in "abc":
        ledger.start(run_id, key="long", input=run_id)
    assert ledger.inputs("c") == ["a", "b", "c"]


def pass_a_delivery_on(ledger):
    supervisor, options = Supervisor(ledger, tick=600), {"key": "long", "deliver": True}
    supervisor.submit_sync(lambda _: "", run_id="a", input="a", delay=600, **options)
    assert supervisor.run_sync(lambda run: "".join(run.inputs), input="b", **options).output == "ab"
    supervisor.wait_sync("a")
    assert ledger.get("a").delivery == "passed"


def erase_a_user(ledger):
    for key in ("one", "two"):
        ledger.start(key, key=key, input=key, tags={"user": key})
        ledger.start(f"child of {key}", parent=key)
    assert (ledger.erase(key="one"), ledger.erase(tags={"user": "two"})) == (2, 2)


def carry_a_run_on(ledger):
    def work(run):
        run.remember_sync("call")
        with run.tool("pay"):
            run.tool_result("pay", len(run.history_sync()))

    async def wait_for_ever(run):
        await asyncio.Future()

    ends = SimpleQueue()
    first, second = (Supervisor(ledger, tick=600, lease=3600, on_end=ends.put) for _ in range(2))
    first.register("reply", wait_for_ever)
    first.submit_sync("reply", key="short", replaces="old")
    first.drain_sync()
    second.register("reply", work)
    assert ends.get().tools_begun == 1
    second.drain_sync()


def find_a_turns_neighbours(ledger):
    trail = ledger.trail("long-50-passed")
    assert (trail["before"], trail["superseded_by"]) == ("long-49-yes", "long-50")


def report_tokens(ledger):
    Supervisor(ledger, tick=600).run_sync(lambda run: run.add_usage("m", input_tokens=1))


def count_a_trees_tokens(ledger):
    ledger.start("total", key="tree", tags={"user": "tree"})
    ledger.start("part", parent="total")
    ledger.finish("total", DONE, usage=Usage({"m": Tokens(7)}))
    for filters in ({"key": "tree"}, {"tags": {"user": "tree"}}):
        assert ledger.summary([], **filters)[0]["input_tokens"] == 7


def prune_a_conversation(ledger):
    assert ledger.prune(datetime(2001, 1, 1, tzinfo=UTC)) == 2


@pytest.mark.parametrize(
    "act",
    [
        answer_a_request,
        let_a_request_lapse,
        deliver_a_request,
        pass_inputs_on,
        pass_a_delivery_on,
        erase_a_user,
        carry_a_run_on,
        find_a_turns_neighbours,
        report_tokens,
        count_a_trees_tokens,
        prune_a_conversation,
    ],
    ids=lambda act: act.__name__,
)
def test_a_turn_reads_neither_its_keys_past_nor_other_keys(postgres_target, act):
    rows_read = """SELECT relname, seq_tup_read + idx_tup_fetch FROM pg_stat_user_tables
        WHERE schemaname = current_schema AND idx_tup_fetch IS NOT NULL"""
    with open_ledger(postgres_target, clock=lambda: 0) as long_ago:
        ask(long_ago, "old", "short")
        long_ago.start("old answer", key="short", resumes="old")
        long_ago.finish("old answer", DONE)
    with counted_ledger(postgres_target) as ledger:
        for run in range(100):
            for key in ("long", str(run)):
                ledger.start(f"{key}-{run}-passed", key=key, input=run)
                ask(ledger, f"{key}-{run}", key)
                ledger.start(f"{key}-{run}-yes", key=key, input=run, resumes=f"{key}-{run}")
            for role in ("passed", "yes"):
                ledger.finish(f"long-{run}-{role}", DONE)
    before = dict(run_sql(postgres_target, rows_read))
    with counted_ledger(postgres_target) as ledger:
        act(ledger)
    read = {table: count - before[table] for table, count in run_sql(postgres_target, rows_read)}
    if act is prune_a_conversation:
        read["run_terminal_runs"] -= 602  # It finds what is old by one walk through the runs.
    assert read["run_terminal_runs"] > 0
    assert {table: count for table, count in read.items() if count >= 100} == {}
