import json
import shutil
import subprocess

import pytest

from tools.node import ROOT


@pytest.mark.skipif(not shutil.which("go"), reason="needs Go 1.19 or later on PATH")
def test_the_worked_example_conforms(cli, tmp_path):
    build = ["go", "build", "-buildvcs=false", "-o", tmp_path / "adapter"]
    subprocess.run(build, cwd=ROOT / "examples/go-adapter", check=True)
    report = json.loads(cli("conform", "--json", "--", "./adapter").stdout)
    passed = {area for area, counts in report["counts"].items() if counts.keys() == {"passed"}}
    assert (report["ok"], passed) == (True, {"terminal", "merge", "resolve"})
