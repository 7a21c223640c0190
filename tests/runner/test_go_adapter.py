import json
import shutil
import subprocess

import pytest

from tools.node import ROOT

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not shutil.which("go"), reason="needs Go 1.19 or later on PATH"),
]


def test_the_worked_example_conforms(cli, tmp_path):
    build = ["go", "build", "-buildvcs=false", "-o", tmp_path / "adapter"]
    subprocess.run(build, cwd=ROOT / "examples/go-adapter", check=True)
    report = json.loads(cli("conform", "--json", "--", "./adapter").stdout)
    passed = {area for area, counts in report["counts"].items() if counts.keys() == {"passed"}}
    assert (report["ok"], passed) == (True, {"terminal", "merge", "resolve"})


def test_the_schemas_patterns_compile_in_re2(tmp_path):
    patterns = []
    for file in (ROOT / "schema").glob("*.json"):
        json.loads(file.read_text(), object_hook=lambda each: patterns.append(each.get("pattern")))
    patterns = [pattern for pattern in patterns if pattern]
    (tmp_path / "main.go").write_text(
        'package main\nimport ("os"; "regexp")\n'
        "func main() { for _, pattern := range os.Args[1:] { regexp.MustCompile(pattern) } }"
    )
    done = subprocess.run(["go", "run", "main.go", *patterns], cwd=tmp_path, capture_output=True)
    assert (done.stderr, done.returncode, len(patterns) > 5) == (b"", 0, True)
