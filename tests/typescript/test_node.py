"""Runs the JavaScript tests in this folder, on the oldest Node and the current one."""

import os
import subprocess
from pathlib import Path

import pytest

from tools.node import CURRENT, OLDEST

pytestmark = pytest.mark.usefixtures("typescript")


def assert_passes(node, name, **variables):
    command = [node.program, Path(__file__).parent / f"{name}.test.mjs"]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | variables)
    assert (done.returncode, " fail 0" in done.stdout) == (0, True), done.stdout + done.stderr


@pytest.mark.parametrize("node", [OLDEST, CURRENT], ids=["node18", "node24"])
@pytest.mark.parametrize("name", ["contract", "supervisor", "live_runs", "surroundings"])
def test_javascript(node, name):
    assert_passes(node, name)


def test_ledger(target):
    assert_passes(CURRENT, "ledger", LEDGER=target)
