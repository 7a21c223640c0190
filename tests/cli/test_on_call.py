"""What someone on call asks of the commands, and of the views that they share with the pages."""

import asyncio
import json
import threading
from datetime import UTC, datetime, timedelta

import pytest

from run_terminal import LedgerError, RunEvent, RunTerminal, Supervisor, open_ledger
from run_terminal.contract.usage import Tokens, Usage
from run_terminal.views.filters import (
    read_end_of_period,
    read_filters,
    read_seconds,
    read_time_or_age,
)
from run_terminal.views.open_runs import open_runs
from run_terminal.views.runs import descendants, without_text
from run_terminal.views.story import conversation, story_of
from tests.support.sql import run_sql

COMPLETED = RunTerminal("ok", "completion")


def table(done):
    assert done.returncode == 0, done.stderr
    return [" ".join(line.split()) for line in done.stdout.splitlines()]


def ids(done):
    return [json.loads(line)["run_id"] for line in done.stdout.splitlines()]


def test_a_stop_ends_a_dead_workers_run_and_its_children(cli, target, ledger):
    with open_ledger(target, clock=lambda: 0) as long_ago:
        for run_id, key in (("by id", None), ("by key", "chat"), ("another", None)):
            long_ago.start(run_id, key)
            long_ago.start(f"child {run_id}", parent=run_id)
    for done in (cli("stop", target, "by id "), cli("stop", target, "--key", "chat")):
        assert (done.stderr, "cancelled aborted/external yes" in table(done)[1]) == ("", True)
    assert [run.run_id for run in ledger.runs(sealed=False)] == ["another", "child another"]


def test_a_stop_wins_and_the_error_that_it_masks_loses(cli, target, ledger):
    async def work(run):
        run.emit("Let me see")
        try:
            await asyncio.Future()
        finally:
            raise ConnectionError("socket closed")

    async def main():
        handle = Supervisor(ledger, lease=600).start(work, run_id="a", grace=600)
        await anext(handle.stream())
        await handle.stop()
        await handle.outcome()

    asyncio.run(main())
    stop, error = story_of(ledger, ledger.get("a")).signals
    assert "cancelled" in stop.sentence and "cancelled" in error.sentence
    lines = table(cli("show", target, "a"))
    assert lines[0] == "a: cancelled (aborted/external)"
    assert [line.partition(" ")[2] for line in lines if "MERGE" in line] == [
        "aborted/external won the first signal (MERGE-1) -",
        "failed/provider lost aborted/external is sticky (MERGE-2) socket closed",
    ]


def test_a_failure_is_told_before_a_stop_that_came_while_a_child_wound_down(memory):
    supervisor = Supervisor(memory, lease=600)

    async def main():
        has_begun, is_winding_down, may_end = (asyncio.Event() for _ in range(3))

        async def child(run):
            has_begun.set()
            try:
                await asyncio.Future()
            finally:
                is_winding_down.set()
                await may_end.wait()

        async def work(run):
            supervisor.start(child, parent=run, grace=600)
            await has_begun.wait()
            raise ConnectionError("overloaded")

        handle = supervisor.start(work, run_id="a")
        await is_winding_down.wait()
        await handle.stop()
        may_end.set()
        await handle.outcome()

    asyncio.run(main())
    signals = story_of(memory, memory.get("a")).signals
    assert [(step.observation.terminal.kind, step.verdict) for step in signals] == [
        ("failed", "won"),
        ("aborted", "won"),
    ]


def test_a_paused_run_is_not_stuck(target, ledger):
    for run_id in ("paused", "silent"):
        ledger.start(run_id, lease=600)
    run_sql(
        target,
        "UPDATE run_terminal_runs SET owner = 'web-1'",
        "UPDATE run_terminal_leases SET last_active_at = 0, phase = NULLIF(run_id, 'silent')",
    )
    found = [
        (run.record.phase, run.trouble, bool(run.silent_ms)) for run in open_runs(ledger, 30, 9)
    ]
    assert found == [("working", "stuck", True), ("paused", None, False)]


def test_a_stuck_run_is_shown_as_stuck(cli, tmp_path):
    with open_ledger(file := tmp_path / "runs.db", durable=False) as ledger:
        for run_id in ("silent", "fresh"):
            ledger.start(run_id, lease=3600)
    run_sql(
        file,
        "UPDATE run_terminal_runs SET owner = 'web-1'",
        "UPDATE run_terminal_leases SET last_active_at = expires_at - lease_ms"
        " - CASE run_id WHEN 'silent' THEN 600000 ELSE 0 END",
    )
    assert "It looks stuck: it has been silent for 10m 0s." in cli("show", file, "silent").stdout
    assert "stuck" not in cli("show", file, "fresh").stdout


def test_a_stopped_thread_that_runs_on_is_marked(cli, target, ledger):
    def ignore_the_stop(run):
        has_begun.set()
        may_end.wait()

    has_begun, may_end = threading.Event(), threading.Event()
    handle = Supervisor(ledger, lease=600).submit_sync(ignore_the_stop, run_id="a", grace=0.01)
    try:
        has_begun.wait()
        ledger.stop_run("a")
        handle.outcome_sync()
    finally:
        may_end.set()
    assert "abandoned its work went on after it was told to stop" in table(cli("show", target, "a"))
    assert "ABANDONED" in table(cli("runs", target))[0]


def test_the_owners_of_a_run_and_what_became_of_its_tools(cli, target, ledger):
    async def first(run):
        await run.remember("plan")
        for id, error in (("look", None), ("look", "not found")):  # One id, in two rounds.
            run.message().tool_call(id, "search", {})
            async with run.tool(id):
                run.tool_result(id, None if error else "found", error=error)
        message = run.message()
        message.tool_call("pay", "refund\x1b[2J", {})
        message.tool_call("tell", "mail", {})
        await run.remember("calls")
        async with run.tool("pay"):
            is_paying.set()
            await asyncio.Future()

    def fates():
        return [each.fate for each in story_of(ledger, ledger.get("a")).tools]

    is_paying = threading.Event()
    old, new = (Supervisor(ledger, name=name, lease=600, tick=0.05) for name in ("old", "new"))
    old.register("reply", first)
    handle = old.submit_sync("reply", run_id="a")
    is_paying.wait()
    assert fates() == ["gave a result", "failed", "running", "not begun"]
    old.drain_sync()
    new.register("reply", lambda run: "Done")
    handle.outcome_sync()
    new.drain_sync()
    assert fates() == ["gave a result", "failed", "may have taken effect", "did not run"]
    shown = cli("show", target, "a").stdout
    assert "old shut down, and new carried the run on." in shown and "\x1b" not in shown
    [row] = map(json.loads, cli("show", target, "a", "--json").stdout.splitlines())
    assert (row["owners"][0]["previous"], row["tools"][2]["id"]) == ("old", "pay")
    ledger.finish("clean", COMPLETED)
    header, listed, *_ = table(cli("runs", target, "--unfinished-tools"))
    assert "MAY HAVE RUN" in header and listed.startswith("a ") and " pay " in listed
    assert ids(cli("runs", target, "--unfinished-tools", "--json")) == ["a"]
    assert len(ids(cli("runs", target, "--json"))) == 2


def test_text_and_tools_are_in_order(memory):
    rows = [
        {"type": "text", "message": 1, "text": "Let me "},
        {"type": "text", "message": 1, "text": "look."},
        {"type": "tool_call", "message": 1, "id": "1", "name": "search", "input": {}},
        {"type": "text", "message": 1, "text": "Found."},
    ]
    memory.start("a", keep_events=600)
    events = [RunEvent.from_dict(row | {"number": at}) for at, row in enumerate(rows, 1)]
    memory.append_events("a", events)
    story = story_of(memory, memory.get("a"))
    assert [each.text for each in story.passages] == ["Let me look.", "{}", "Found."]
    assert [each.fate for each in story.tools] == ["no result on record"]


def test_a_chat_is_in_the_order_of_its_turns(cli, target):
    with open_ledger(target, clock=lambda: 0) as ledger:
        for run_id in "dcba":
            ledger.start(run_id, key="chat", input=run_id.upper())
        assert [turn.input for turn in conversation(ledger, "chat", 3)] == ["C", "B", "A"]
        assert [turn.input for turn in conversation(ledger, "chat", up_to="c")] == ["D", "C"]
        assert conversation(ledger, "another", up_to="c") == []
    assert {"previous d", "next b", "superseded by b"} <= set(table(cli("show", target, "c")))


def test_every_child_is_within_reach(memory):
    memory.start("root")
    for child in range(230):
        memory.start(f"{child:03}", parent="root")
    assert len(list(descendants(memory, "root"))) == 230
    assert [each.record.run_id for each in descendants(memory, "root", 2)] == ["228", "229"]


def test_failures_are_grouped_by_code_with_samples(cli, target, ledger):
    for run in range(25):
        failure = RunTerminal("failed", "provider", f"slow down\x1b (req_{run})")
        ledger.finish(f"{run:02}", failure, code="rate_limited")
    for run_id in "ab":
        ledger.finish(run_id, RunTerminal("failed", "provider", "no key"), code="KeyError")
    ledger.finish("fine", COMPLETED)
    assert table(cli("runs", target, "--failures")) == [
        "ENDING RUNS SAMPLE DETAIL",
        "rate_limited 25 24 slow down\\u001b (req_24)",
        "23 slow down\\u001b (req_23)",
        "22 slow down\\u001b (req_22)",
        "KeyError 2 b no key",
    ]


def test_which_model_failed_most_and_which_tenant_used_most(cli, target, ledger):
    def child(run):
        run.add_usage("large", input_tokens=5000, output_tokens=50)

    def parent(run):
        run.add_usage("small", input_tokens=100, output_tokens=1)
        supervisor.run_sync(child, run_id="child", parent=run)

    supervisor = Supervisor(ledger)
    supervisor.run_sync(parent, run_id="parent", tags={"tenant": "acme"})
    for run_id, model in (("x", "flaky"), ("y", "small"), ("z", "small")):
        ledger.start(run_id, tags={"tenant": "busy"})
        tokens = Tokens(input_tokens=10, failed_calls=3 if model == "flaky" else 0)
        ledger.finish(
            run_id, COMPLETED, usage=Usage({model: tokens}, unmeasured=int(run_id == "x"))
        )
    worst = table(cli("runs", target, "--by", "model", "--sort", "failed-calls", "--limit", 1))
    assert worst[1].startswith("flaky 1 ") and worst[1].endswith(" 3 10+ 0+")
    assert "may be short" in worst[2]
    spent = table(
        cli("runs", target, "--since", "yesterday", "--by", "tag:tenant", "--sort", "tokens")
    )
    assert spent[1].startswith("acme ") and spent[1].endswith(" 5,100 51")
    listed = table(cli("runs", target))
    tokens = {line.split()[0]: line.split()[-3] for line in listed[1:6]}
    assert tokens == {"parent": "101", "child": "5,050", "x": "10+", "y": "10", "z": "10"}
    assert "in all: 5 runs, 5,130+ tokens in, 51+ out" in listed


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ({"ending": ["cancelled"]}, "keyed"),
        ({"ending": ["stopped "]}, "keyed"),
        ({"key": "chat "}, "keyed"),
        ({"key": "spaced "}, "spaced"),
        ({"key": " keyed"}, "keyed"),
        ({"key": "lone"}, "lone"),
        ({"code": "KeyError "}, "lone"),
        ({"tags": {"plan": "free "}}, "keyed"),
        ({"detail": "line one\r\nline two"}, "lone"),
        ({"detail": "line one\\nline two"}, "lone"),
    ],
    ids=str,
)
def test_filters_as_people_type_them(memory, typed, expected):
    memory.start("keyed", key="chat", tags={"plan": "free"})
    memory.stop("chat")
    memory.start("spaced", key="spaced ")
    memory.start("plain", key="spaced")
    memory.finish("lone", RunTerminal("failed", "provider", "line one\nline two"), code="KeyError")
    assert [run.run_id for run in memory.runs(**read_filters(memory, typed))] == [expected]


def test_an_ending_beside_a_status_is_refused(cli, target, ledger):
    done = cli("runs", target, "--ending", "cancelled", "--ending", "rate_limited")
    assert (done.returncode, "no mixture" in done.stderr) == (2, True)


@pytest.mark.parametrize(
    ("text", "seconds"),
    [("1.5h", 5400), ("1w", 604_800), ("1h 30m", 5400), ("2 Days ", 172_800), ("250ms", 0.25)],
)
def test_a_duration_is_also_an_age(text, seconds):
    earliest, found = datetime.now(UTC), read_time_or_age(text)
    assert read_seconds(text) == seconds
    assert earliest <= found + timedelta(seconds=seconds) <= datetime.now(UTC)


@pytest.mark.parametrize(
    ("text", "hours"),
    [("Today", 0), ("14:00", 14), ("yesterday 9:30 ", -14.5), ("14:00+02:00", 12)],
)
def test_a_time_of_day_is_todays_in_utc(text, hours):
    earliest, found = datetime.now(UTC), read_time_or_age(text) - timedelta(hours=hours)
    days = (earliest.date(), datetime.now(UTC).date())
    assert (found.date() in days, f"{found:%T%z}") == (True, "00:00:00+0000")


@pytest.mark.parametrize(
    ("since", "until", "expected"),
    [
        ("21:00", "23:00", ["evening"]),
        ("21:00", "03:00", ["evening", "night"]),
        ("01:00", "23:00", ["night", "morning"]),
        ("21:00", None, ["evening", "night", "morning"]),
    ],
)
def test_times_of_day_are_of_the_latest_such_period(cli, tmp_path, since, until, expected):
    now, file = datetime.now(UTC), tmp_path / "runs.db"
    zone = f"{11 - now.hour:+03}:00"  # There it is between 11:00 and noon.
    for run_id, hours_ago in {"evening": 14, "night": 9, "morning": 1}.items():
        at = int((now - timedelta(hours=hours_ago)).timestamp() * 1000)
        with open_ledger(file, durable=False, clock=lambda at=at: at) as ledger:
            ledger.start(run_id)
    flags = [f"--{end}={at}{zone}" for end, at in {"since": since, "until": until}.items() if at]
    assert ids(cli("runs", file, "--json", *flags)) == expected


def test_a_time_of_day_that_only_ends_a_period_is_todays(memory):
    earliest = read_time_or_age(text := "03:00+05:00")
    found = read_filters(memory, {"until": read_end_of_period(text)})["until"]
    assert found in (earliest, read_time_or_age(text))


@pytest.mark.parametrize("text", ["2026-03-01 00:00:00", "2026-03-01T00:00:00.000Z", "2026-03-01"])
def test_a_time_is_read_as_a_list_shows_it(text):
    assert read_time_or_age(text) == datetime(2026, 3, 1, tzinfo=UTC)


@pytest.mark.parametrize(
    "text", ["", "25:00", "2026-02-30", "01/02/2026", "1 month", "-5m", "1h30"]
)
def test_what_is_no_time_is_refused(text):
    for read in (read_time_or_age, read_seconds):
        with pytest.raises(ValueError, match="such as"):
            read(text)


def test_a_damaged_row_can_be_named_without_its_text(target, ledger):
    ledger.start("a")
    run_sql(target, """UPDATE run_terminal_runs SET tags = '"my card is 4111"'""")
    with pytest.raises(LedgerError, match="4111") as raised:
        ledger.get("a")
    assert without_text(raised.value) == 'run "a" is damaged, and the command line can tell how'
