"""The published praisonaiagents merges as this project does, and differs only where listed."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[1]
PEER = ROOT / "conformance/peers/praisonaiagents"
VENV = ROOT / "build/peer-venv"


@pytest.fixture(scope="module")
def report():
    if not (VENV / ".installed").exists():
        pytest.skip("praisonaiagents is not installed: `make peers` puts it in build/peer-venv")
    conform = [sys.executable, "-m", "run_terminal", "conform", "--json", "--timeout", "60"]
    known = ["--known-failures", PEER / "known-failures.yaml"]
    adapter = [VENV / "bin/python", PEER / "adapter.py"]
    done = subprocess.run([*conform, *known, "--", *adapter], capture_output=True, text=True)
    assert done.stdout, done.stderr
    return json.loads(done.stdout)


def test_it_fails_exactly_the_known_failures(report):
    assert [case["id"] for case in report["cases"] if case["status"] in ("failed", "error")] == []
    assert report["problems"] == []


def test_it_passes_the_whole_merge_grid(report):
    grid = [case for case in report["cases"] if case["id"].startswith("merge/grid/")]
    assert {case["status"] for case in grid} == {"passed"}


def test_each_known_failure_says_whose_rule_it_breaks(report):
    groups = {case["group"] for case in report["cases"] if case["status"] == "known"}
    assert groups == {"Departs from its own documentation", "A rule that only run-terminal has"}
