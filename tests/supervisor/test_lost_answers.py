"""A write lands, and its connection is cut before the answer arrives."""

import json
import subprocess
from pathlib import Path

import pytest

from run_terminal import open_ledger
from tests.support.scripts import LANGUAGES, script_command
from tools.postgres import Server
from tools.proxy import Proxy


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_start_whose_answer_is_lost_goes_on_once(language, typescript, postgres_binaries):
    with Server(postgres_binaries) as server, Proxy(server.url) as proxy:
        lost = proxy.lose_an_answer(b'"lease_ms"')
        command = script_command(language, Path(__file__).parent / "owner", proxy.url, 60)
        done = subprocess.run(command, input="Hello", capture_output=True, text=True, timeout=120)
        assert lost.is_set()
        assert done.returncode == 0, done.stderr
        *beginnings, ending = done.stdout.splitlines()
        assert (beginnings, json.loads(ending)) == (["began"], ["completed", "Hello", None])
        with open_ledger(server.url) as ledger:
            assert [(run.run_id, run.sealed) for run in ledger.runs()] == [("a", True)]
