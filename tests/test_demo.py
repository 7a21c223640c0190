import re
import subprocess
import sys

from tools.node import CURRENT, ROOT


def test_the_gateway_demo_ends_six_runs_in_six_ways(typescript):
    demo = [sys.executable, ROOT / "examples/gateway/gateway.py", CURRENT.program]
    output = subprocess.check_output(demo, text=True)
    assert dict(re.findall(r"^(\w+) +\S+ +\w+ +(\w+/\w+) +yes", output, re.MULTILINE)) == {
        "completes": "ok/completion",
        "stopped": "aborted/external",
        "superseded": "aborted/superseded",
        "stalls": "timeout/idle",
        "rambles": "timeout/run_budget",
        "orphaned": "timeout/idle",
    }
    assert "owner lost" in output
    assert "stopped: cancelled (aborted/external)" in output
