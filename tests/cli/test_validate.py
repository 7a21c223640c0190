import json
from itertools import product

import pytest

from run_terminal import RunTerminal
from run_terminal.files.schemas import validator
from tests.support.sql import run_sql

GOOD = '{"kind": "ok", "source": "completion"}'
BAD = '{"kind": "Aborted", "source": "external"}'


def test_each_bad_row_is_reported_and_reading_goes_on(cli, tmp_path):
    rows = [
        GOOD,
        BAD,
        "",
        '{"Kind": "ok", "source": "idle", "detail": 1}',
        "{oops",
        '{"kind": "ok", "source": "idle", "detail": "\\ud83d"}',
    ]
    cut_inside_a_character = '{"kind": "ok", "source": "idle", "detail": "🛑'.encode()[:-1]
    (tmp_path / "a.jsonl").write_bytes("\n".join([*rows, ""]).encode() + cut_inside_a_character)
    done = cli("validate", "a.jsonl")
    assert done.returncode == 1
    assert done.stdout.splitlines() == [
        "a.jsonl:2: kind: expected one of ok, failed, timeout, aborted, "
        'got "Aborted" (did you mean "aborted"?)',
        'a.jsonl:4: kind: missing (the row has "Kind")',
        "a.jsonl:4: detail: expected text, got 1",
        "a.jsonl:5: not valid JSON at column 2: Expecting property name enclosed in double quotes",
        "a.jsonl:7: not valid UTF-8: the row was cut short, or saved in another encoding",
        "a.jsonl: 6 rows, 4 bad",
    ]


def test_a_row_is_bad_exactly_when_the_schema_says_so(cli):
    missing, fields = object(), ("kind", "source", "detail")
    values = [missing, None, "ok", "idle", "", 0, True, ["ok"], {}]
    rows = [
        {field: value for field, value in zip(fields, each, strict=True) if value is not missing}
        for each in product(values, repeat=3)
    ]
    done = cli("validate", "--json", "-", stdin="\n".join(map(json.dumps, rows)))
    bad = {line for line, row in enumerate(rows, 1) if not validator("terminal").is_valid(row)}
    assert {json.loads(fault)["line"] for fault in done.stdout.splitlines()} == bad
    assert len(rows) - len(bad) == 5


def test_json_output_has_only_faults(cli):
    (fault,) = map(
        json.loads, cli("validate", "--json", "-", stdin=f"{GOOD}\n{BAD}").stdout.splitlines()
    )
    assert fault | {"cause": ""} == {
        "file": "<stdin>",
        "line": 2,
        "field": "kind",
        "value": "Aborted",
        "cause": "",
    }


def test_an_array_reports_the_line_where_an_item_starts(cli, tmp_path):
    (tmp_path / "a.json").write_text(f"[\n {GOOD},\n\n {BAD}\n]")
    assert cli("validate", "a.json").stdout.startswith("a.json:4: kind:")


def test_an_unreadable_target_does_not_hide_the_next(cli):
    done = cli("validate", "missing.jsonl", "-", stdin=GOOD)
    assert (done.returncode, done.stdout) == (2, "<stdin>: 1 row, all valid\n")
    assert "missing.jsonl: No such file" in done.stderr


@pytest.mark.parametrize(("name", "text"), [("a.jsonl", "\n"), ("a.json", "[]"), ("a.yaml", "")])
def test_an_empty_file_is_not_called_valid(cli, tmp_path, name, text):
    (tmp_path / name).write_text(text)
    done = cli("validate", name)
    assert (done.returncode, done.stdout) == (0, "")
    assert done.stderr == f"{name}: warning: no rows, so nothing was checked\n"


@pytest.mark.parametrize(
    ("row", "options", "hint"),
    [
        ({"record": {"terminal": json.loads(BAD)}}, [], "record.terminal"),
        ({"record": {"terminal": GOOD}}, ["--field", "record"], "record.terminal"),
        ({"my runs": [{"reason": "completed"}]}, ["--as", "outcome"], "'my runs.0'"),
        ({"kind": "ok"}, [], ""),
    ],
)
def test_rows_that_need_a_field_get_a_hint(cli, row, options, hint):
    done = cli("validate", *options, "-", stdin=f'{{"record": null}}\n{json.dumps(row)}')
    assert (done.returncode, done.stderr.partition("--field ")[2].strip()) == (1, hint)


def test_messages_escape_only_what_cannot_be_seen(cli):
    row = json.dumps({"kind": "annulé 🛑\u200b\u202e\\u00e9", "source": "idle"})
    shown = 'got "annulé 🛑\\u200b\\u202e\\\\u00e9"'
    assert shown in cli("validate", "-", stdin=row).stdout
    assert shown in json.loads(cli("validate", "--json", "-", stdin=row).stdout)["cause"]
    assert 'mean "état"?' in cli("validate", "--field", "etat", "-", stdin='{"état": 1}').stderr


def test_as_names_the_schema(cli):
    assert cli("validate", "--as", "outcome", "-", stdin='{"reason": "completed"}').returncode == 0
    assert "reason: missing" in cli("validate", "--as", "outcome", "-", stdin=GOOD).stdout


def test_field_reaches_through_objects_and_json_text(cli):
    rows = [
        {"record": {"terminal": json.loads(GOOD)}},
        {"record": json.dumps({"terminal": BAD})},
        {"record": {"terminal": "cancelled"}},
        {"record": "lost"},
        {"record": {"terminal": None}},
        {"other": 1},
    ]
    lines = cli(
        "validate", "--field", "record.terminal", "-", stdin="\n".join(map(json.dumps, rows))
    ).stdout.splitlines()
    assert lines[0].startswith("<stdin>:2: record.terminal.kind: expected one of")
    assert lines[1:] == [
        '<stdin>:3: record.terminal: expected an object, got "cancelled"',
        '<stdin>:4: record: expected an object, got "lost"',
        "<stdin>: 6 rows, 3 bad, 2 with no value to check",
    ]


def test_a_field_that_no_row_has_is_an_error(cli):
    row = {"record": {"terminal": None} | dict.fromkeys(map(str, range(100)))}
    done = cli("validate", "--field", "record.termnal", "-", stdin=json.dumps(row))
    assert done.returncode == 2
    assert 'no row has the field record.termnal (did you mean "terminal"?)' in done.stderr
    assert done.stderr.endswith("and 93 more\n")


@pytest.mark.parametrize(
    ("damage", "report"),
    [
        (
            "UPDATE run_terminal_runs SET kind = 'failed' WHERE run_id = 'b'",
            ':b: terminal: expected "aborted/external", which is the fold',
        ),
        (
            "UPDATE run_terminal_history SET source = 'user' WHERE run_id = 'b'",
            ': run "b": source: expected one of',
        ),
        (
            "DELETE FROM run_terminal_history WHERE run_id = 'b'",
            ': run "b": history: expected 1 entries, got 0',
        ),
    ],
)
def test_a_damaged_ledger(cli, target, ledger, damage, report):
    ledger.observe_many((run_id, RunTerminal("aborted", "external")) for run_id in "abc")
    run_sql(target, damage)
    done = cli("validate", target)
    assert (done.returncode, report in done.stdout) == (1, True), done.stdout
    assert done.stdout.endswith("3 rows, 1 bad\n")


def test_ledger_rows_in_a_file(cli, ledger):
    row = ledger.finish("a", RunTerminal("ok", "completion")).to_dict()
    done = cli(
        "validate", "-", stdin=f"{json.dumps(row)}\n{json.dumps(row | {'status': 'failure'})}"
    )
    assert done.stdout.splitlines() == [
        '<stdin>:2: status: expected "success", which follows from the terminal, got "failure"',
        "<stdin>: 2 rows, 1 bad",
    ]


def test_a_users_own_table(cli, target, server_url):
    column_type = "JSONB" if server_url else "TEXT"
    run_sql(
        target,
        f'CREATE TABLE "my ""jobs%" (id INTEGER PRIMARY KEY, ending {column_type})',
        f"""INSERT INTO "my ""jobs%" VALUES (7, '{GOOD}'), (8, '{BAD}'), (9, NULL)""",
    )
    done = cli("validate", target, "--table", 'my "jobs%', "--column", "ending")
    assert ":id=8: kind: expected" in done.stdout
    assert done.stdout.endswith("3 rows, 1 bad, 1 with no value to check\n")
    assert (
        'did you mean "ending"?'
        in cli("validate", target, "--table", 'my "jobs%', "--column", "endng").stderr
    )
    assert (
        "no table" in cli("validate", target, "--table", "x; DROP TABLE y", "--column", "a").stderr
    )
    assert "not a ledger" in cli("validate", target).stderr
