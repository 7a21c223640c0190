"""`validate` finds what an export has lost, and passes whatever a ledger can come to hold."""

import asyncio
import json
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from run_terminal import Supervisor, open_ledger

RELEASED = sorted((Path(__file__).parents[1] / "ledger/released").glob("*.jsonl"))


async def ask(run):
    run.emit("Shall I")
    run.emit(" pay?")
    run.add_usage("model", input_tokens=5)
    run.request_input([{"id": "one"}, {"id": "two"}])


async def pay(run):
    return "Paid"


@pytest.fixture
def ledger(tmp_path):
    """The run `b` resumes `a`, and is owed a delivery, so pruning spares both."""

    async def converse():
        supervisor = Supervisor(ledger, keep_events=60)
        await supervisor.run(ask, run_id="a", key="chat")
        await supervisor.run(pay, run_id="b", key="chat", resumes="a", deliver=True)
        await supervisor.drain()

    with open_ledger(tmp_path / "runs.db", durable=False) as ledger:
        asyncio.run(converse())
        yield ledger


def validate(cli, rows):
    done = cli("validate", "-", stdin="\n".join(map(json.dumps, rows)))
    return done.returncode, done.stdout.replace("<stdin>:", "").splitlines()


@pytest.mark.parametrize(
    ("spoil", "fault"),
    [
        (lambda a: a["events"].pop(), "events: has 1 of the 2 that event_count gives"),
        (
            lambda a: a["usage"].update(input_tokens=6),
            "usage.input_tokens: is 6, but by_model adds up to 5",
        ),
        (
            lambda a: a["requests"][1].update(id="one"),
            'requests: the id "one" is there more than once',
        ),
        (lambda a: a.update(parent="a"), 'parent: "a" leads in a circle'),
    ],
)
def test_a_spoiled_run_is_reported(cli, ledger, spoil, fault):
    a, b = ledger.export_rows()
    spoil(a)
    assert validate(cli, [a, b]) == (1, [f"1: {fault}", " 2 rows, 1 bad"])


@pytest.mark.parametrize("field", ["parent", "resumes", "passed_to"])
def test_a_circle_of_runs(cli, ledger, field):
    a, b = ledger.export_rows()
    faults = [f'1: {field}: "b" leads in a circle', f'2: {field}: "a" leads in a circle']
    rows = [a | {field: "b"}, b | {field: "a"}]
    assert validate(cli, rows) == (1, [*faults, " 2 rows, 2 bad"])


def test_a_long_chain_and_links_of_different_kinds_make_no_circle(cli, ledger):
    _, b = ledger.export_rows()
    links = ({"run_id": f"r{n}", "resumes": f"r{n - 1}" if n else None} for n in range(2000))
    rows = [b | each for each in links]
    rows[0]["passed_to"] = "r1999"
    assert validate(cli, rows) == (0, [" 2,000 rows, all valid"])


def test_a_link_to_a_missing_run_is_counted(cli, ledger):
    _, b = ledger.export_rows()
    counted = " 1 row, all valid, with 1 link to runs that are pruned or elsewhere"
    assert validate(cli, [b]) == (0, [counted])


def test_links_that_pruning_leaves_are_counted(cli, ledger):
    ledger.start("first", key="other", input="Hello")
    ledger.start("second", key="other", input="Hello?")
    ledger.finish("second", ledger.get("a").terminal)
    assert ledger.prune(datetime.now(UTC) + timedelta(days=1)) == 1
    counted = "runs.db: 3 rows, all valid, with 1 link to runs that are pruned or elsewhere\n"
    assert cli("validate", "runs.db").stdout == counted


def test_an_erased_run_has_lost_nothing(cli, ledger):
    assert ledger.erase(key="chat") == 2
    assert cli("validate", "runs.db").stdout == "runs.db: 2 rows, all valid\n"


@pytest.mark.parametrize("export", RELEASED, ids=lambda path: path.name)
def test_a_released_export_is_valid(cli, export):
    assert cli("validate", str(export)).returncode == 0
