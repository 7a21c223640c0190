"""What the table of situations does not cover, for LangGraph and the Agents SDK in TypeScript."""

import subprocess

import pytest

from tests.frameworks.stage import HERE
from tools.node import ROOT

FRAMEWORKS = ["langgraph", "openai_agents"]


@pytest.mark.parametrize("framework", FRAMEWORKS)
def test_a_frameworks_own_features(node_test, framework):
    node_test(f"{framework}.test.mjs")


def test_the_results_keep_their_types_under_a_strict_compiler(node):
    tsc = [*node, ROOT / "node_modules/typescript/bin/tsc", "--strict", "--noEmit"]
    flags = ["--skipLibCheck", "--preserveSymlinks", "--module", "nodenext"]
    files = [HERE / f"{framework}_types.mts" for framework in FRAMEWORKS]
    done = subprocess.run([*tsc, *flags, *files], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")
