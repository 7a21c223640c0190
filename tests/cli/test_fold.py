import json
from datetime import UTC, datetime

import pytest

from run_terminal.files.iso_time import read_time

BUDGET = {"run_id": "7", "kind": "timeout", "source": "run_budget", "at": "2026-03-01T09:30:00Z"}
STOP = {"run_id": "7", "kind": "aborted", "source": "external", "at": "2026-03-01T09:30:01Z"}
CLEAN = f"{json.dumps(STOP)}\n{json.dumps(BUDGET)}\n"
TIMED_OUT = {
    "run_id": "7",
    "terminal": {"kind": "timeout", "source": "run_budget", "detail": None},
    "status": "timeout",
}


def endings(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("clean.jsonl", CLEAN),
        ("windows.log", "\ufeff" + CLEAN.replace("\n", "\r\n \r\n")),
        ("joined.jsonl", "\ufeff" + CLEAN.replace("\n", "\n\ufeff", 1).rstrip()),
        ("typed.jsonl", CLEAN.replace('"timeout"', '" Timeout "').replace('"at"', '"At"')),
        ("numbers.jsonl", CLEAN.replace('"7"', "7", 1).replace('"7"', '7.0, "host": "a"')),
        ("array.JSON", json.dumps([STOP, BUDGET], indent=2)),
        ("lines.json", CLEAN),
        (
            "list.yaml",
            "- &a {run_id: 7, kind: aborted, source: external}\n"
            "- <<: *a\n  kind: TIMEOUT\n  source: run_budget\n  at: 2026-03-01 10:30:00 +01:00\n",
        ),
        ("documents.yml", "---\n" + CLEAN.replace("\n", "\n---\n")),
    ],
)
def test_files_as_people_save_them(cli, tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())
    done = cli("fold", "--json", name)
    assert (endings(done), done.stderr, done.returncode) == ([TIMED_OUT], "", 0)


def test_an_empty_log_says_so(cli):
    done = cli("fold", "--json", "-")
    assert (done.stdout, done.stderr, done.returncode) == ("", "no rows to fold\n", 0)


def test_arrival_merges_in_file_order(cli):
    assert endings(cli("fold", "--json", "--arrival", "-", stdin=CLEAN))[0]["status"] == "cancelled"


def test_yaml_does_not_retype_text(cli, tmp_path):
    (tmp_path / "a.yaml").write_text(
        "- {run_id: 007, kind: ok, source: idle, detail: no}\n"
        "- {run_id: 1.10, kind: ok, source: idle, detail: 404}"
    )
    rows = endings(cli("fold", "--json", "a.yaml"))
    assert [(row["run_id"], row["terminal"]["detail"]) for row in rows] == [
        ("007", "no"),
        ("1.10", "404"),
    ]


def test_explain_gives_each_signal_its_rule(cli):
    signals = [
        "ok/completion",
        "timeout/idle",
        "failed/provider",
        "timeout/run_budget",
        "aborted/external",
    ]
    log = "\n".join(
        json.dumps(dict(zip(("run_id", "kind", "source"), ["a", *s.split("/")], strict=True)))
        for s in signals
    )
    (run,) = endings(cli("fold", "--json", "--arrival", "--explain", "-", stdin=log))
    assert [f"{step['verdict']} {step['rule']}" for step in run["signals"]] == [
        "won MERGE-1",
        "won MERGE-3",
        "lost MERGE-5",
        "won MERGE-4",
        "lost MERGE-2",
    ]


def test_bad_rows_are_reported_and_the_rest_are_folded(cli):
    bad = [
        STOP | {"at": "2026-03-01T09:30:00"},
        STOP | {"at": 1772357400},
        STOP | {"source": "extrenal"},
        STOP | {"run_id": None},
        STOP | {"run_id": True},
        [],
    ]
    done = cli("fold", "--json", "-", stdin=CLEAN + "\n".join(map(json.dumps, bad)))
    assert (endings(done), done.returncode) == ([TIMED_OUT], 1)
    expected = [
        '<stdin>:3: at: "2026-03-01T09:30:00" is ambiguous: it has no UTC offset',
        "<stdin>:4: at: 1772357400 is ambiguous: a bare number",
        'got "extrenal" (did you mean "external"?)',
        "<stdin>:6: run_id: missing",
        "<stdin>:7: run_id: expected text or a whole number, got true",
        "<stdin>:8: expected an object, got a list",
        "6 bad rows left out",
    ]
    lines = done.stderr.splitlines()
    assert [part for part, line in zip(expected, lines, strict=True) if part not in line] == []


@pytest.mark.parametrize(
    "text",
    [
        "2026-03-01T09:30:30Z",
        " 2026-03-01 09:30:30,0 z",
        "2026-03-01 9:30:30 UTC",
        "20260301T103030+0100",
        "2026-03-01T04:30:30\N{MINUS SIGN}05",
        "2026-03-01T09:30.5Z",
        "2026-W09-7T09:30:30Z",
        "2026-060T09:30:30Z",
        "2026-03-01T09:30:30.000000001Z",
    ],
)
def test_any_iso_8601_time_with_an_offset(text):
    assert read_time(text) == datetime(2026, 3, 1, 9, 30, 30, tzinfo=UTC)


def test_the_ends_of_a_day():
    midnight = datetime(2017, 1, 1, tzinfo=UTC)
    assert read_time("2016-12-31T24:00Z") == midnight
    assert read_time("2016-12-31T23:59:59.5Z") < read_time("2016-12-31T23:59:60Z") < midnight


@pytest.mark.parametrize(
    "text",
    [
        "2026-02-30T00:00Z",
        "2026-366T00:00Z",
        "2026-03-01T25:00Z",
        "2026-03-01T24:00:00.5Z",
        "2026-03-01T24:01Z",
        "2026-03-01T09:30+24:00",
        "0001-01-01T00:00+01",
        "01/02/2026",
        "2026-03-01",
    ],
)
def test_times_that_name_no_instant(text):
    with pytest.raises(ValueError, match="write a time with an offset"):
        read_time(text)
