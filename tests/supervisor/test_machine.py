"""Every reachable state of both state machines."""

import json
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import get_args

import pytest

from run_terminal.supervisor.core.state import Phase
from tests.support.scripts import LANGUAGES, script_command
from tools.generate import FOLDER, phases_page


@pytest.mark.slow
def test_the_invariants_hold_and_both_machines_reach_as_many_states(typescript):
    commands = (script_command(name, Path(__file__).parent / "explore") for name in LANGUAGES)
    with ThreadPoolExecutor() as pool:
        python, node = map(json.loads, pool.map(subprocess.check_output, commands))
    assert python["states"].keys() == set(get_args(Phase))
    assert python == node
    assert (FOLDER / "phases.md").read_text() == phases_page(node["moves"]), "run `make generate`"
