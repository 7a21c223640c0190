"""A short form of `make soak`, and proof that its check can fail."""

from contextlib import ExitStack

import pytest

from tests.support.sql import run_sql
from tools.postgres import Server
from tools.soak.check import check
from tools.soak.storm import Storm

TAMPERINGS = {
    "UPDATE run_terminal_runs SET code = 'other' WHERE code = 'quota'": "was told",
    "UPDATE run_terminal_runs SET turn = 10000000000000 - turn": "was delivered before",
    "UPDATE run_terminal_runs SET delivery = 'parked'": "was not delivered",
    "DELETE FROM run_terminal_runs WHERE source = 'external'": "does not stand",
}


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
        for tampering, fault in TAMPERINGS.items():
            run_sql(storm.target, tampering)
            assert fault in " ".join(check(storm).faults)
