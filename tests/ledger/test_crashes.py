"""Killed writers, and a server that goes away."""

import json
from random import Random

import pytest

from tests.support.scripts import LANGUAGES
from tests.support.writers import Writer
from tools.postgres import Server

STOP = {"kind": "aborted", "source": "external"}


@pytest.mark.slow
def test_sigkill_loses_no_acknowledged_write(start_writers, target, ledger, cli):
    random = Random(1)
    survivors = start_writers(target, 2)
    acknowledged = []
    for turn in range(100):
        survivor = survivors[(turn + 1) % 2]
        with Writer(LANGUAGES[turn % 2]) as victim:
            victim.call("open", target=target)
            for run in range(60):
                victim.send("finish", run_id=f"victim-{turn}-{run}", terminal=STOP)
                survivor.send("finish", run_id=f"survivor-{turn}-{run}", terminal=STOP)
            acknowledged += [victim.result() for _ in range(random.randint(1, 20))]
            victim.process.kill()
            whole_lines = (line for line in victim.process.stdout if line.endswith("\n"))
            acknowledged += [json.loads(line)["result"] for line in whole_lines]
        acknowledged += [survivor.result() for _ in range(60)]

    stored = {run.run_id: run.to_dict() for run in ledger.runs()}
    assert [row for row in acknowledged if stored.get(row["run_id"]) != row] == []
    assert all(row["sealed"] for row in stored.values()), "a finish was half written"
    assert cli("validate", target).stdout.endswith(f"{len(stored):,} rows, all valid\n")


def test_the_same_ledger_works_after_postgres_restarts(writer, postgres_binaries):
    with Server(postgres_binaries) as server:
        writer.call("open", target=server.url)
        writer.call("start", run_id="a")
        server.stop()
        assert writer.error_of("observe", run_id="a", terminal=STOP)["code"] == "unreachable"
        server.start()
        assert writer.call("observe", run_id="a", terminal=STOP)["status"] == "cancelled"
        server.stop()
        server.start()  # This time the ledger made no call in between.
        assert writer.call("finish", run_id="a", terminal=STOP)["sealed"]
        assert len(writer.call("history", run_id="a")) == 2
