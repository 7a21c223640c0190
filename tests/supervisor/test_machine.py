"""Every reachable state of both state machines."""

import json
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import get_args

from run_terminal.supervisor.state import Phase
from tests.support.scripts import LANGUAGES, script_command


def test_the_invariants_hold_and_both_machines_reach_as_many_states(typescript):
    commands = (script_command(name, Path(__file__).parent / "explore") for name in LANGUAGES)
    with ThreadPoolExecutor() as pool:
        python, node = map(json.loads, pool.map(subprocess.check_output, commands))
    assert python.keys() == set(get_args(Phase))
    assert python == node
