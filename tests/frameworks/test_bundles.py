"""One app gives the same results when it is run as it is, and when it is bundled and minified."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from tools.node import ROOT

HERE = Path(__file__).parent
BUNDLERS = {
    "none": None,
    "esbuild": """require(ESBUILD).buildSync({
        entryPoints: ["bundled.mjs"], outfile: "out/app.cjs",
        platform: "node", bundle: true, minify: true, logLevel: "warning" })""",
    "webpack": """require(WEBPACK)({
        entry: "./bundled.mjs", output: { path: `${process.cwd()}/out`, filename: "app.cjs" },
        target: "node", mode: "production" },
        (error, stats) => { if (error || stats.hasErrors()) throw error ?? String(stats); })""",
}
EXPECTED = """\
completed undefined true
failed rate_limited true
cancelled APIUserAbortError true
failed length_truncated true
failed quota true
hard_timeout undefined true
false true missing_driver
"""


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "typescript/dist", "node_modules/run-terminal/typescript/dist")
    shutil.copy(ROOT / "package.json", "node_modules/run-terminal")
    Path("node_modules/openai").symlink_to(HERE / "node_modules/openai")
    for script in HERE.glob("bundled.*"):
        shutil.copy(script, ".")


@pytest.mark.parametrize("bundler", BUNDLERS)
def test_the_app(bundler, project, provider, node):
    if script := BUNDLERS[bundler]:
        script = script.replace("ESBUILD", json.dumps(str(ROOT / "node_modules/esbuild")))
        script = script.replace("WEBPACK", json.dumps(str(HERE / "node_modules/webpack")))
        subprocess.run([*node, "-e", script], check=True)
        shutil.rmtree("node_modules")
    app = "out/app.cjs" if script else "bundled.mjs"
    done = subprocess.run([*node, app], capture_output=True, text=True)
    assert done.stdout == EXPECTED, done.stderr[-2000:]
    assert "npm install pg" in done.stderr
    assert "Cannot find" in done.stderr
