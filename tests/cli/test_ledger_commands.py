import json

import pytest

from run_terminal import RunTerminal, open_ledger

COMPLETED = RunTerminal("ok", "completion")


@pytest.fixture
def filled(target):
    with open_ledger(target, clock=lambda: 1_000_000) as ledger:
        ledger.start("done", key="chat")
        ledger.finish("done", COMPLETED)
        ledger.observe("done", RunTerminal("timeout", "idle", "\x1b late 😀"))
        ledger.start("orphan")
    with open_ledger(target) as ledger:
        ledger.start("live", key="chat", lease=3600)
    return target


def field(done, name):
    return [json.loads(line)[name] for line in done.stdout.splitlines()]


def test_runs(cli, filled):
    assert field(cli("runs", filled, "--json"), "run_id") == ["done", "orphan", "live"]
    assert field(cli("runs", filled, "--json", "--key", "chat", "--open"), "run_id") == ["live"]
    assert field(cli("runs", filled, "--json", "--since", "1h"), "run_id") == ["live"]
    assert field(cli("runs", filled, "--json", "--counts"), "runs") == [2, 1]
    table = cli("runs", filled, "--status", "running", "--limit", 1).stdout
    assert ("live" in table, "orphan" in table, "the newest 1 of 2 runs" in table) == (
        True,
        False,
        True,
    )


def test_show(cli, filled):
    assert (
        "late     the run was already sealed (LEDGER-3)  \\u001b late 😀"
        in cli("show", filled, "done").stdout
    )
    assert [
        step["verdict"] for step in field(cli("show", filled, "done", "--json"), "history")[0]
    ] == ["won", "late"]
    assert cli("show", filled, "nobody").returncode == 2


def test_stop(cli, filled):
    assert field(cli("stop", filled, "--key", "chat", "--json"), "status") == ["cancelled"]
    assert "already had its ending" in cli("stop", filled, "done").stderr
    assert "no such run has started" in cli("stop", filled, "typo").stderr
    assert cli("stop", filled).returncode == 2


def test_a_key_given_as_a_run_id_stores_nothing(cli, filled):
    assert "use --key" in cli("stop", filled, "chat").stderr
    assert field(cli("runs", filled, "--json"), "run_id") == ["done", "orphan", "live"]


@pytest.mark.parametrize("duration", ["90s", "1.5h", "5 m", "30d", "2w"])
def test_an_age_and_a_silence_are_written_alike(cli, filled, duration):
    done = cli("runs", filled, "--since", duration, "--silent-for", duration)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(("age", "cause"), [("30", "ambiguous"), ("999999999w", "before the year")])
def test_an_age_that_names_no_time_is_refused(cli, filled, age, cause):
    done = cli("prune", filled, "--before", age)
    assert (done.returncode, cause in done.stderr) == (2, True)


def test_recover_and_prune(cli, filled):
    assert field(cli("recover", filled, "--json"), "run_id") == ["orphan"]
    assert cli("prune", filled, "--before", "30d").stdout == "pruned 1 run\n"
    assert "ambiguous" in cli("prune", filled, "--before", "2026-03-01").stderr
    assert field(cli("runs", filled, "--json"), "run_id") == ["orphan", "live"]


def test_export_and_import_lose_nothing(cli, tmp_path, target):
    with open_ledger(tmp_path / "from.db", durable=False) as source:
        source.observe_many((f"run-{run}", COMPLETED) for run in range(1200))
        source.observe_many(
            [("noisy", RunTerminal("ok", "idle", "\u2028é" * 2000))] * 200
        )  # Over 1 MiB.
    cli("export", "from.db", "--output", "all.jsonl")
    assert cli("import", target, "all.jsonl").stdout == "1,201 added, 0 updated, 0 unchanged\n"
    assert cli("import", target, "all.jsonl").stdout == "0 added, 0 updated, 1,201 unchanged\n"
    assert cli("export", target).stdout == (tmp_path / "all.jsonl").read_text(encoding="utf-8")
    assert "File exists" in cli("export", "from.db", "--output", "from.db").stderr


def test_an_import_is_all_or_nothing(cli, tmp_path, target, ledger):
    with open_ledger(tmp_path / "from.db") as source:
        source.observe_many((f"run-{run:03}", COMPLETED) for run in range(600))
    export = cli("export", "from.db").stdout
    done = cli("import", target, "-", stdin=export + '{"run_id": "cut')
    assert (done.returncode, done.stderr.startswith("<stdin>:601: not valid JSON")) == (1, True)
    ledger.observe("run-599", RunTerminal("aborted", "external"))
    done = cli("import", target, "-", stdin=export)
    assert (done.returncode, 'run "run-599" is already stored' in done.stderr) == (1, True)
    assert [run.status for run in ledger.runs()] == ["cancelled"]


@pytest.mark.parametrize(
    "call",
    [
        "runs",
        "show a",
        "export",
        "validate",
        "stop a",
        "recover",
        "prune --before 1d",
        "import none.jsonl",
    ],
)
def test_a_mistyped_path_creates_nothing(cli, tmp_path, call):
    command, *arguments = call.split()
    done = cli(command, "typo.db", *arguments)
    mistyped = "none.jsonl" if command == "import" else "typo.db"
    assert (done.returncode, f"{mistyped}: " in done.stderr) == (2, True), done.stderr
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    "call",
    ["import runs.db {}", "fold {}", "export runs.db --output={}", "runs runs.db {}", "{} runs"],
)
@pytest.mark.parametrize(
    "server",
    [
        "postgresql://app:hunter2/x@db/runs",
        "password=hunter2/x",
        "postgresql//app:hunter2@db/runs",
        "app:hunter2@db/runs",
        "postgresql://app:hunter2/runs",
    ],
)
def test_a_server_in_the_wrong_place_keeps_its_password(cli, tmp_path, call, server):
    open_ledger(tmp_path / "runs.db").close()
    done = cli(*call.format(server).split())
    assert (done.returncode, "hunter2" in done.stderr) == (2, False)


def test_a_ledger_given_to_fold_gets_one_message(cli, tmp_path):
    open_ledger(tmp_path / "runs.db").close()
    (message,) = cli("fold", "runs.db").stderr.splitlines()
    assert "a SQLite database" in message


def test_reading_changes_no_file(cli, tmp_path):
    with open_ledger(tmp_path / "runs.db") as ledger:
        ledger.start("a")
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    for call in (["runs"], ["show", "a"], ["export"], ["validate"]):
        assert cli(call[0], "runs.db", *call[1:]).returncode == 0
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before
