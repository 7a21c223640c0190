"""`conform` against adapters that are wrong, broken or hostile."""

import fnmatch
import json
import re
import shlex
import subprocess
import sys
import time
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml

from run_terminal.conformance.cases import BUILT_IN, built_in_files
from run_terminal.conformance.verdict import Verdict
from tests.support.cases import CASES

OURS = [sys.executable, "-m", "run_terminal.adapter"]
STOP_CASE = "merge/races/stop-and-provider-error"


def wrong(*arguments):
    return [sys.executable, str(Path(__file__).parent / "wrong_adapter.py"), *map(str, arguments)]


def assert_all_end(pid_file):
    """A killed process may take a moment to go, and lingers as a zombie until it is reaped."""
    pids = ",".join(pid_file.read_text().split())
    for _ in range(1000):
        states = subprocess.run(["ps", "-o", "stat=", "-p", pids], capture_output=True, text=True)
        if all(state.startswith("Z") for state in states.stdout.split()):
            return
        time.sleep(0.02)
    pytest.fail(f"still running: {pids}")


def test_last_writer_wins_fails_and_the_rule_is_named(cli):
    done = cli("conform", "--case", STOP_CASE, "--", *wrong("last-writer-wins"))
    assert done.returncode == 1
    for part in (
        "races.yaml",
        "MERGE-2: A sticky current terminal stays.",
        '"user /stop"',
        'expected: "aborted"',
        'actual:   "failed"',
    ):
        assert part in done.stdout


def test_selection(cli):
    report = json.loads(
        cli("conform", "--json", "--area", "merge", "--rule", "merge-1", "--", *OURS).stdout
    )
    assert {(case["id"].split("/")[0], "MERGE-1" in case["rules"]) for case in report["cases"]} == {
        ("merge", True)
    }
    done = cli("conform", "--area", "mrege", "--", *OURS)
    assert (done.returncode, 'did you mean "merge"?' in done.stderr) == (2, True)


def test_only_the_files_that_may_hold_a_selected_case_are_read():
    assert built_in_files(ids=[STOP_CASE]) == [BUILT_IN / "merge/races.yaml"]
    for kind, patterns, names_of in (
        ("areas", ["merge", "s*"], lambda case: [case.area]),
        ("rules", ["MERGE-1", "LEDGER-1?", "FINISH*"], lambda case: case.rules),
        ("ids", ["*/races/*", "me*", "merge/ra?es/*"], lambda case: [case.id]),
    ):
        for pattern in patterns:
            needed = {case.path for case in CASES if fnmatch.filter(names_of(case), pattern)}
            assert set() < needed <= set(built_in_files(**{kind: [pattern]})), pattern


def test_a_pattern_that_another_option_rules_out_is_no_mistake(cli):
    options = ["--area", "merge", "--case", STOP_CASE, "--case", "ledger/*"]
    report = json.loads(cli("conform", "--json", *options, "--", *OURS).stdout)
    assert [case["id"] for case in report["cases"]] == [STOP_CASE]


def test_unsupported_is_never_passed(cli):
    done = cli("conform", "--json", "--area", "resolve", "--", *wrong("none"))
    assert done.returncode == 1
    assert {case["status"] for case in json.loads(done.stdout)["cases"]} == {"unsupported"}


def test_a_pass_says_why_cases_were_unsupported(cli):
    greeting = json.dumps(
        {"protocol": 1, "name": "bare", "areas": ["merge", "ledger"], "stores": []}
    )
    ours = f"{shlex.join(OURS)} | {{ read -r _; echo {shlex.quote(greeting)}; cat; }}"
    areas = [word for area in ("merge", "ledger", "urls", "resolve") for word in ("--area", area)]
    done = cli("conform", *areas, "--", "sh", "-c", ours)
    in_the_ledger = sum(case.area == "ledger" for case in CASES)
    unlisted = sum(case.area in ("urls", "resolve") for case in CASES)
    assert done.stdout.splitlines()[-3:] == [
        f"{in_the_ledger} unsupported: the adapter has no sqlite driver",
        f"{unlisted} unsupported: the adapter's greeting does not list resolve, urls",
        "bare: PASSED",
    ]


def test_reports_keep_text_as_text(cli):
    def report(form):
        return cli(
            "conform", "--format", form, "--case", "merge/races/[fs]*", "--", *wrong("none")
        ).stdout

    suite = ElementTree.fromstring(report("junit"))
    assert (suite.get("name"), suite.get("tests"), suite.get("failures")) == (
        "<wrong> | *one* \\u0007",
        "3",
        "2",
    )
    assert "MERGE-2" in suite.find("testcase/failure").text
    assert report("markdown").startswith("# \\<wrong\\> \\| \\*one\\* \\\\u0007: FAILED")


@pytest.mark.parametrize(
    ("entries", "status", "message"),
    [
        ([STOP_CASE], 0, "PASSED"),
        ([STOP_CASE, "ledger/merging/*"], 0, "PASSED"),
        ([STOP_CASE, "merge/races/first-*"], 1, "passed, but is listed as a known failure"),
        ([STOP_CASE, "merge/gone"], 1, "merge/gone matches no case"),
    ],
)
def test_known_failures_are_strict(cli, tmp_path, entries, status, message):
    (tmp_path / "known.yaml").write_text(
        "".join(f"- {{case: {case}, reason: no merge}}\n" for case in entries)
    )
    selection = ["--case", STOP_CASE, "--case", "merge/races/first-signal"]
    done = cli("conform", *selection, "--known-failures", "known.yaml", "--", *wrong("none"))
    assert (done.returncode, message in done.stdout) == (status, True)


@pytest.mark.parametrize(
    ("fault", "status", "message"),
    [
        ("crash", 1, "ended with status 1 before its answer"),
        ("flood", 1, "sent a line longer than 16 MiB"),
        ("wrong-id", 1, "answered request 0 instead of 1"),
        ("malformed", 1, "sent a malformed answer"),
        ("banner", 2, 'printed "Starting up \\u001b[2J..." instead of its greeting'),
        ("version", 2, "speaks protocol 2; this runner speaks 1"),
        ("chatty", 0, "PASSED"),
        ("newer", 0, "does not know, and passed over: time_travel\n"),
    ],
)
def test_a_broken_adapter_is_reported_and_ended(cli, tmp_path, fault, status, message):
    done = cli(
        "conform",
        "--timeout",
        120,
        "--case",
        "merge/races/first-signal",
        "--",
        *wrong(fault, "pids"),
    )
    assert (done.returncode, message in done.stdout + done.stderr) == (status, True), done.stdout
    assert "hunter2" not in done.stdout
    assert_all_end(tmp_path / "pids")


def test_a_hanging_adapter_is_given_up_on(cli, tmp_path):
    (tmp_path / "hang.sh").write_text(
        """echo $$ >> pids; echo '{"protocol":1,"name":"","areas":["merge"]}'; sleep 600"""
    )
    done = cli(
        "conform", "--timeout", 2, "--case", "merge/races/first-signal", "--", "sh", "hang.sh"
    )
    assert (done.returncode > 0, "within 2 s" in done.stdout + done.stderr) == (True, True)
    assert_all_end(tmp_path / "pids")


def test_an_adapter_that_keeps_crashing_is_not_restarted_for_ever(cli, tmp_path):
    assert "broke down 3 times" in cli("conform", "--", *wrong("crash", "pids")).stdout
    assert len((tmp_path / "pids").read_text().splitlines()) == 3


def test_ending_the_runner_ends_the_adapter(tmp_path):
    pids = tmp_path / "pids"
    command = [
        sys.executable,
        "-m",
        "run_terminal",
        "conform",
        "--timeout",
        "600",
        "--",
        *wrong("hang", pids),
    ]
    with subprocess.Popen(command) as runner:
        while not (pids.exists() and pids.read_text()):
            time.sleep(0.02)
        runner.terminate()
    assert_all_end(pids)


@pytest.mark.parametrize(
    "options",
    [["--seed", "1"], ["--json", "--against", "x"], ["--rule", "MERGE-1", "--against", "x"]],
)
def test_an_option_with_no_effect_is_refused(cli, options):
    done = cli("conform", *options, "--", *OURS)
    assert (done.returncode, f"{options[0]} has no effect here" in done.stderr) == (2, True)


def test_a_command_that_does_not_exist(cli):
    done = cli("conform", "--", "./no-such-adapter")
    assert (done.returncode, 'cannot start "./no-such-adapter"' in done.stderr) == (2, True)


@pytest.mark.slow
def test_a_disagreement_shrinks_to_a_case_that_can_be_committed(cli, tmp_path):
    done = cli("conform", "--against", shlex.join(OURS), "--seed", 7, "--", *wrong("none"))
    assert done.returncode == 1
    cases = [document["cases"][0] for document in yaml.safe_load_all(done.stdout)]
    assert {len(case["input"]["observations"]) for case in cases} == {2}
    (tmp_path / "found.yaml").write_text(done.stdout, encoding="utf-8")
    assert cli("conform", "--cases", "found.yaml", "--", *OURS).returncode == 0
    assert cli("conform", "--cases", "found.yaml", "--", *wrong("none")).returncode == 1


@pytest.mark.slow
def test_each_difference_is_reported_and_shrinks_to_itself(cli, tmp_path):
    """An input with both mistakes could shrink from either one to the other."""
    port = [sys.executable, Path(__file__).with_name("altered_sdk.py"), "two-ledger-mistakes"]
    options = ["--area", "ledger", "--rounds", 25, "--against", shlex.join(OURS)]
    done = cli("conform", *options, "--", *port)
    cases = [document["cases"][0] for document in yaml.safe_load_all(done.stdout)]
    steps = {case["description"].split(" in ")[1]: case["input"]["steps"] for case in cases}
    assert [step["do"] for step in steps["ledger prune: result"]] == ["prune"]
    assert [step["do"] for step in steps["ledger import: result.updated"]] == ["import"]
    assert (done.returncode, "2 distinct differences" in done.stderr) == (1, True)


@pytest.mark.slow
def test_a_failure_shows_one_step_and_a_command_that_repeats_it(cli, tmp_path):
    port = [sys.executable, Path(__file__).with_name("small_port.py"), "prune-of-one-page"]
    report = cli("conform", "--rule", "LEDGER-18", "--", *port).stdout
    failure = dict(re.findall(r"^  (\w+(?: \d)?):(.*)", report.split("\n\n")[0], re.MULTILINE))
    assert list(failure) == [
        *("file", "rule", "in", "step 4", "differs", "expected", "actual", "repeat")
    ]
    assert json.loads(failure["step 4"])["do"] == "prune"
    assert (failure["expected"].strip(), failure["actual"].strip()) == ("2100", "1000")
    again = cli(*shlex.split(failure["repeat"])[1:])
    assert again.stdout.split("\n\n")[0] == report.split("\n\n")[0]


def test_a_failure_shows_its_whole_rule():
    case = next(case for case in CASES if "OUTCOME-5" in case.rules)
    assert "| `abort`, `drain`, `shutdown` | `aborted` |" in Verdict(case, "failed").explain()


@pytest.mark.slow
def test_a_timeline_that_is_played_on_sqlite_is_no_pass_on_a_server(cli, postgres_url):
    port = [sys.executable, Path(__file__).with_name("altered_sdk.py"), "ignores-a-target"]
    cases = ["--cases", BUILT_IN / "shared_runs/others-in-line.yaml"]
    done = cli("conform", "--timeout", 120, "--postgres", postgres_url, *cases, "--", *port)
    assert (done.returncode, "made no ledger at" in done.stdout) == (1, True), done.stdout


@pytest.mark.slow
def test_a_failure_on_a_server_keeps_its_url_to_itself(cli, postgres_url):
    port = [sys.executable, Path(__file__).with_name("small_port.py"), "other-tables"]
    url = f"{postgres_url}{'&' if '?' in postgres_url else '?'}password=hunter2"
    done = cli("conform", "--postgres", url, "--case", "storage/crossing/*", "--", *port)
    assert "the runner's SQL failed" in done.stdout
    assert ("--postgres URL --" in done.stdout, "hunter2" in done.stdout) == (True, False)
