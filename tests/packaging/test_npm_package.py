"""The npm package, installed outside the checkout with none of its optional peers."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from tools.node import CURRENT, OLDEST, ROOT

CONSUMER = Path(__file__).parent / "consumer.ts"
TOOLS = ROOT / "node_modules"


@pytest.fixture(scope="module", params=["tarball", "git"])
def project(request, typescript, repository, tmp_path_factory):
    home = tmp_path_factory.mktemp(request.param)
    (home / "package.json").write_text("{}")
    source = f"git+{repository.as_uri()}"
    if request.param == "tarball":
        clone = tmp_path_factory.mktemp("clone")
        shutil.copytree(repository, clone, dirs_exist_ok=True)
        (clone / "node_modules").symlink_to(TOOLS)
        CURRENT.npm("pack", "--pack-destination", home, cwd=clone)
        (source,) = home.glob("*.tgz")
    CURRENT.npm("install", "--no-audit", "--prefer-offline", source, cwd=home)
    return home


def run(project, node, *arguments):
    done = subprocess.run([node.program, *arguments], cwd=project, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_a_strict_consumer_compiles_and_runs_as_esm_and_as_commonjs(project):
    for name in ("esm.mts", "commonjs.cts"):
        shutil.copy(CONSUMER, project / name)
    shutil.copy(CONSUMER.with_name("results.ts"), project / "results.mts")
    strict = ["--strict", "--exactOptionalPropertyTypes", "--module", "node16"]
    run(
        project,
        CURRENT,
        TOOLS / "typescript/bin/tsc",
        *strict,
        "esm.mts",
        "commonjs.cts",
        "results.mts",
    )
    for node in (OLDEST, CURRENT):
        for script in ("esm.mjs", "commonjs.cjs"):
            assert run(project, node, script).splitlines() == [
                "cancelled completed function",
                "3 success goal",
                "false content_filtered refused length_truncated",
            ]


def test_nothing_else_is_installed_and_the_schemas_are_exposed(project):
    assert [each.name for each in project.glob("node_modules/[!.]*")] == ["run-terminal"]
    for schema in ROOT.glob("schema/*.json"):
        script = f'JSON.stringify(require("run-terminal/schema/{schema.name}"))'
        assert json.loads(run(project, OLDEST, "-p", script)) == json.loads(schema.read_bytes())


def test_the_adapter_command_conforms(project, cli, monkeypatch):
    monkeypatch.setenv("PATH", CURRENT.environment["PATH"])
    adapter = project / "node_modules/.bin/run-terminal-adapter"
    report = json.loads(cli("conform", "--json", "--", adapter).stdout)
    assert report["counts"]["all"].keys() == {"passed"}


def test_the_main_entry_bundles_for_a_browser(project):
    (project / "page.js").write_text('export * from "run-terminal";')
    bundle = [TOOLS / ".bin/esbuild", "page.js", "--bundle", "--platform=browser", "--format=esm"]
    code = subprocess.check_output(bundle, cwd=project, env=CURRENT.environment, text=True)
    assert ("Supervisor" in code, "node:" in code) == (True, False)


@pytest.mark.parametrize(
    ("call", "advice"),
    [
        ('require("run-terminal/ledger").openLedger(":memory:")', "npm install better-sqlite3"),
        ('require("run-terminal/ledger").openLedger("postgresql://127.0.0.1/x")', "npm install pg"),
        ('new (require("run-terminal/agent").Agent)().run("Hi")', "npm install openai"),
    ],
)
def test_a_missing_peer_says_what_to_install(project, call, advice):
    assert advice in run(project, OLDEST, "-e", f"{call}.catch((e) => console.log(e.message))")
