"""The commands with which an operator asks what happened, and mends deliveries."""

import json
import shlex
import subprocess
import sys
import threading

import pytest

from run_terminal import RunTerminal, Supervisor, open_ledger
from run_terminal.contract.usage import TOKEN_KINDS
from tests.support.sql import run_sql
from tests.support.waiting import until

COMPLETED, FAILED = RunTerminal("ok", "completion"), RunTerminal("failed", "provider", "slow down")


@pytest.fixture
def filled(target):
    now = [1_000_000]
    with open_ledger(target, clock=lambda: now[0]) as ledger:
        ledger.start("root", tags={"model": "large"})
        for run_id, parent in (("a", "root"), ("a1", "a"), ("b", "root")):
            ledger.start(run_id, parent=parent, tags={"model": "small"})
        now[0] += 250
        ledger.finish("a1", FAILED, code="rate_limited")
        now[0] += 1250
        ledger.finish("a", RunTerminal("timeout", "idle"))
        ledger.finish("b", RunTerminal("aborted", "external"))
        ledger.finish("root", COMPLETED, output="one\r\n\ttwo\x1b[2J\rthree\n")
    return target


def rows(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("--status failure --status timeout", "a a1"),
        ("--reason failed", "a a1"),
        ("--code rate_limited", "a1"),
        ("--tag model=small --parent root", "a b"),
        ("--until 1970-01-01T00:16:40Z", ""),
        ("--until 1h --tag model=large", "root"),
    ],
)
def test_filters(cli, filled, flags, expected):
    done = cli("runs", filled, "--json", *flags.split())
    assert (done.returncode, [row["run_id"] for row in rows(done)]) == (0, expected.split())


def test_durations_and_groups(cli, filled):
    assert "250ms  rate_limited  slow down" in cli("runs", filled).stdout
    by = ("--reason", "failed", "--by", "tag:model")
    assert (
        cli("runs", filled, *by).stdout == "MODEL  RUNS  MEDIAN  P95\nsmall  2     250ms   1.5s\n"
    )
    assert rows(cli("runs", filled, *by, "--json")) == [
        {"tag:model": "small", "runs": 2, "median_ms": 250, "p95_ms": 1500}
        | dict.fromkeys((*TOKEN_KINDS, "failed_calls", "unmeasured"), 0)
    ]
    assert cli("runs", filled, "--by", "tag:model,code", "--limit", 1).stdout.split("\n")[:-1] == [
        "MODEL  CODE  RUNS  MEDIAN  P95",
        "small  -     2     1.5s    1.5s",
    ]
    assert "or tag:NAME" in cli("runs", filled, "--by", "colour").stderr
    assert "NAME=VALUE" in cli("runs", filled, "--tag", "model").stderr


def test_show_draws_the_tree_and_prints_the_output_safely(cli, filled):
    assert cli("show", filled, "root").stdout.endswith(
        "root\n"
        "├─ a: timeout (timeout/idle), 1.5s\n"
        "│  └─ a1: failure (failed/provider), rate_limited, 250ms\n"
        "└─ b: cancelled (aborted/external), 1.5s\n"
        "\noutput\n│ one\n│ \ttwo\\u001b[2J\\rthree\n"
    )
    (row,) = rows(cli("show", filled, "root", "--json"))
    assert (row["output"][:3], [each["parent"] for each in row["descendants"]]) == (
        "one",
        ["root", "a", "root"],
    )


def test_wait_exits_by_the_ending(cli, filled, ledger):
    statuses = [cli("wait", filled, run_id).returncode for run_id in ("root", "a1", "b", "typo")]
    assert statuses == [0, 1, 3, 2]
    ledger.start("live", lease=3600)
    for run_id in ("live", "not started"):
        assert cli("wait", filled, run_id, "--timeout", "0.05").returncode == 124
    command = [sys.executable, "-m", "run_terminal", "wait", filled, "live", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as waiting:
        ledger.finish("live", RunTerminal("timeout", "run_budget"), output="Hel")
        assert json.load(waiting.stdout)["output"] == "Hel"
    assert waiting.returncode == 5


def test_parked_deliveries(cli, target, ledger):
    for run_id in "abc":
        ledger.start(run_id, deliver=True)
        ledger.finish(run_id, COMPLETED)
    for delivery in ledger.claim_deliveries(3):
        ledger.postpone(delivery, "chat not found", max_attempts=1)
    assert cli("deliveries", "list", target).stdout.count("chat not found") == 3
    retried = cli("deliveries", "retry", target, "a", "typo")
    assert (retried.returncode, retried.stdout, "typo" in retried.stderr) == (1, "a: owed\n", True)
    assert cli("deliveries", "discard", target).returncode == 2
    assert len(rows(cli("deliveries", "discard", target, "--all", "--json"))) == 2
    assert [run.delivery for run in ledger.runs()] == ["owed", "discarded", "discarded"]


def test_a_mistyped_stop_can_be_pruned(cli, target, ledger):
    cli("stop", target, "typo")
    before = ("--before", "2999-01-01T00:00:00Z")
    assert cli("prune", target, *before).stdout == "pruned 0 runs\n"
    assert cli("prune", target, *before, "--unstarted").stdout == "pruned 1 run\n"


def test_recover_names_an_unreadable_run_and_seals_the_rest(cli, target):
    with open_ledger(target, clock=lambda: 0) as long_ago:
        for run_id in ("a", "odd", "z"):
            long_ago.start(run_id)
    run_sql(target, "UPDATE run_terminal_runs SET kind = 'paused' WHERE run_id = 'odd'")
    done = cli("recover", target, "--json")
    assert ([row["run_id"] for row in rows(done)], done.returncode) == (["a", "z"], 1)
    assert 'run "odd"' in done.stderr


def test_the_row_after_a_crashs_padding_is_read(cli, tmp_path):
    row = '{"run_id": "%s", "kind": "ok", "source": "completion"}\n'
    (tmp_path / "log.jsonl").write_text(row % "a" + '{"run_id": "cu' + "\0" * 300 + row % "b")
    done = cli("fold", "log.jsonl", "--json")
    assert ([each["run_id"] for each in rows(done)], done.returncode) == (["a", "b"], 1)
    assert "log.jsonl:2: NUL bytes" in done.stderr


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("--ending idle_timeout --ending stopped", "a b"),
        ("--detail 'slow down'", "a1"),
        ("--before b --limit 1", "a1"),
        ("--unstarted", ""),
    ],
)
def test_endings_and_pages(cli, filled, flags, expected):
    done = cli("runs", filled, "--json", *shlex.split(flags))
    assert (done.returncode, [row["run_id"] for row in rows(done)]) == (0, expected.split())


def test_a_listing_brings_outputs_along(cli, filled):
    outputs = [row.get("output") for row in rows(cli("runs", filled, "--json", "--with-output"))]
    assert outputs == [None, None, None, "one\r\n\ttwo\x1b[2J\rthree\n"]
    assert "one\\r\\n\\ttwo\\u001b" in cli("runs", filled, "--with-output").stdout


def test_what_is_stuck_and_what_it_cost(cli, ledger, target):
    def stall(run):
        run.add_usage("small", input_tokens=1200, output_tokens=3)
        may_end.wait()

    may_end, supervisor = threading.Event(), Supervisor(ledger, name="web-1", lease=6)
    ledger.start("of an older release", lease=600)
    supervisor.submit_sync(stall, run_id="stalled")
    try:
        until(lambda: ledger.runs(silent_for=1))
        table = [
            line.split() for line in cli("now", target, "--stuck-after", "1s").stdout.splitlines()
        ]
        silent = rows(cli("runs", target, "--json", "--silent-for", "1", "--owner", "web-1"))
    finally:
        may_end.set()
        supervisor.drain_sync(600)
    assert (table[1][:4], table[1][-1], table[2][0]) == (
        ["stalled", "-", "web-1", "working"],
        "stuck",
        "of",
    )
    assert [row["run_id"] for row in silent] == ["stalled"]
    cost = cli("runs", target, "--by", "model", "--model", "small").stdout.splitlines()
    assert cost[0].endswith("TOKENS IN  TOKENS OUT") and cost[1].split()[-2:] == ["1,200", "3"]
    assert "owner      web-1" in cli("show", target, "stalled").stdout
