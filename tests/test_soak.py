"""A short form of `make soak`, and proof that its check can fail."""

import json
from contextlib import ExitStack

import pytest

from tests.support.sql import run_sql
from tools.postgres import Server
from tools.soak.check import check
from tools.soak.storm import Storm

pytestmark = pytest.mark.slow

TAMPERINGS = {
    "UPDATE run_terminal_runs SET code = 'other' WHERE code = 'quota'": "was told",
    "UPDATE run_terminal_runs SET turn = 10000000000000 - turn": "was delivered before",
    "UPDATE run_terminal_runs SET delivery = 'parked' WHERE kind = 'ok'": "was not delivered",
    "DELETE FROM run_terminal_events WHERE last_number = 4": "events, and the ledger has",
    "DELETE FROM run_terminal_runs WHERE source = 'external'": "does not stand",
}
# Each is a false note about a run that completed, from an owner that was never killed.
LIES = [
    ({"event": "stopped", "key": None, "detail": "lost"}, "does not stand"),
    ({"event": "stopped", "key": "7", "detail": "lost"}, "does not stand"),
    ({"event": "raised", "code": "unreachable"}, "is a ghost"),
    ({"event": "sent", "ending": ["failed", None, None]}, "delivered with another ending"),
    ({"event": "attached"}, "never got the end"),
    ({"event": "gave up", "code": "run_deleted"}, "failed with run_deleted"),
    ({"event": "read", "after": 0, "events": [[5, None]], "ending": []}, "got [[5, None]], and"),
    ({"event": "read", "after": 9, "events": [[5, None]], "ending": []}, "got another ending"),
]


REVERSED_TURNS = "turn = 10000000000000 - turn WHERE input IS NOT NULL"
# Each spoils only the submitted runs, and brings faults that were not there before.
TAMPERINGS_OF_TURNS = {
    f"SET {REVERSED_TURNS}": ["out of order"],
    f"SET {REVERSED_TURNS} AND TRUE": [],  # This puts them back.
    "SET code = NULL WHERE code = 'input_required'": ["though it had not paused"],
    "SET resumes = 'message-0' WHERE resumes IS NOT NULL": ["was resumed more than once"],
    "SET passed_to = NULL": ["is in 0 runs", "was given", "was delivered with other inputs"],
}
# False notes about one message, and the fault that each brings.
LIES_OF_TURNS = {
    "ran twice": {"event": "began", "inputs": [], "resumes": None},
    "was new twice": {"event": "submitted", "got": "", "is_new": True, "resumes": None},
    "raised key_busy": {"event": "refused", "code": "key_busy"},
    "raised already_started": {"event": "unanswered", "code": "already_started"},
}


def a_completed_run_of_a_survivor(storm):
    query = "SELECT run_id FROM run_terminal_runs WHERE kind = 'ok' AND input IS NULL"
    completed = run_sql(storm.target, query)
    runs = ((run_id, run_id.rpartition("-")[0]) for (run_id,) in completed)
    return next(run for run in runs if run[1] not in storm.killed_at)


def spoil_the_turns(storm):
    lies = [{"run_id": "message-0", "at": 0, **lie} for lie in LIES_OF_TURNS.values()]
    (storm.folder / "liar").write_text("".join(f"{json.dumps(lie)}\n" for lie in lies * 2))
    faults = " ".join(check(storm).faults)
    assert [fault for fault in LIES_OF_TURNS if fault not in faults] == []
    (storm.folder / "liar").unlink()
    for tampering, brought in TAMPERINGS_OF_TURNS.items():
        run_sql(storm.target, f"UPDATE run_terminal_runs {tampering}")
        before, faults = faults, " ".join(check(storm).faults)
        assert [fault for fault in brought if fault in before or fault not in faults] == []


@pytest.mark.parametrize("store", ["sqlite", "postgres"])
def test_2000_runs_in_a_storm(store, typescript, tmp_path, request):
    with ExitStack() as stack:
        server = None
        if store == "postgres":
            server = stack.enter_context(Server(request.getfixturevalue("postgres_binaries")))
        storm = Storm(server.url if server else str(tmp_path / "runs.db"), server, tmp_path, seed=1)
        storm.blow(runs=2000, pause=1)
        counts, faults = check(storm)
        assert faults == []
        assert counts["recovered"] > 0
        assert counts["readings"] > 100
        assert min(counts["redeliveries"], counts["inputs passed on"], counts["approvals"]) > 1
        run_id, owner = a_completed_run_of_a_survivor(storm)
        notes = (tmp_path / owner).read_text()
        for lie, fault in LIES:
            note = json.dumps({"run_id": run_id, "at": 0, **lie})
            (tmp_path / owner).write_text(f"{notes}{note}\n")
            assert fault in " ".join(check(storm).faults)
        (tmp_path / owner).write_text(notes)
        spoil_the_turns(storm)
        for tampering, fault in TAMPERINGS.items():
            run_sql(storm.target, tampering)
            assert fault in " ".join(check(storm).faults)
