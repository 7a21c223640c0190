"""Runs the JavaScript tests in this folder, on the oldest Node and the current one."""

import os
import subprocess
from pathlib import Path

import pytest

from tools.node import CURRENT, OLDEST

pytestmark = pytest.mark.usefixtures("typescript")


def assert_passes(node, name, **variables):
    command = [node.program, Path(__file__).parent / f"{name}.test.mjs"]
    # A limit for the whole file, since Node 18.4 has no flag that gives each test one.
    done = subprocess.run(
        command, capture_output=True, text=True, env=os.environ | variables, timeout=300
    )
    assert (done.returncode, " fail 0" in done.stdout) == (0, True), done.stdout + done.stderr


@pytest.mark.parametrize("node", ["node18", "node24"])
@pytest.mark.parametrize("name", ["contract", "supervisor", "live_runs", "surroundings", "sse"])
def test_javascript(node, name):
    assert_passes(OLDEST if node == "node18" else CURRENT, name)


def test_defaults():
    assert_passes(CURRENT, "defaults")


def test_ledger(target):
    assert_passes(CURRENT, "ledger", LEDGER=target)
