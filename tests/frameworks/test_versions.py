"""The declared ranges, and the versions in which the frameworks' private parts were read."""

import json
import shutil
import subprocess
import sys
import tomllib
from importlib.metadata import version

import pytest

from run_terminal.frameworks.versions import LOWEST
from tools.node import ROOT

PACKAGE = json.loads((ROOT / "package.json").read_text())

# Before you raise a version here, read in the new one what is leant on, and look for a public way.
LEANT_ON = {
    "langchain-core 1.9.6": "langgraph/internals.py: how a call is made, and whether it streams",
    "langchain-openai 1.8.11": "langgraph/internals.py: `_should_stream_usage`",
    "langchain-anthropic 1.9.3": "langgraph/internals.py: how an event becomes a chunk",
    "langchain 1.7.1": "langgraph/__init__.py: the words of the middleware's notices at a limit",
    "langgraph-prebuilt 1.2.0": "langgraph/tool_uses.py: a ToolNode's locals; its agent's notice",
    "pydantic-ai-slim 2.82.0": "pydantic_ai/internals.py: a stream's profile and `_map_` methods",
    "npm:langchain 1.6.7": "langgraph.ts: the words of the middleware's notices at a limit",
    "npm:@openai/agents 0.20.0": "openai_agents.ts: a model's `_model`",
    "npm:@ai-sdk/openai-compatible 3.0.103": "ai_sdk/model.ts: a model's `config.includeUsage`",
}


@pytest.mark.parametrize("read_in", LEANT_ON)
def test_private_parts_were_read_in_the_version_that_is_tested(read_in):
    package, read = read_in.split()
    if package.startswith("npm:"):
        manifest = ROOT / "tests/frameworks/node_modules" / package[4:] / "package.json"
        assert json.loads(manifest.read_text())["version"] == read, LEANT_ON[read_in]
    else:
        assert version(package) == read, LEANT_ON[read_in]


def test_the_extras_declare_what_is_checked():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    for extra, packages in LOWEST.items():
        declared = project["optional-dependencies"][extra]
        assert declared == [f"{name}>={lowest}" for name, lowest in packages.items()]


@pytest.mark.parametrize(
    ("extra", "package"), [(extra, each) for extra in LOWEST for each in LOWEST[extra]]
)
def test_an_older_python_package_is_refused(tmp_path, extra, package):
    (info := tmp_path / f"{package.replace('-', '_')}-0.4.0.dist-info").mkdir()
    (info / "METADATA").write_text(f"Name: {package}\nVersion: 0.4.0\n")
    command = [sys.executable, "-c", f"import run_terminal.frameworks.{extra.replace('-', '_')}"]
    error = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stderr
    assert f"needs {package} {LOWEST[extra][package]} or later, and found 0.4.0" in error


@pytest.mark.parametrize("load", ["require", "await import"])
def test_an_older_npm_package_is_refused(tmp_path, node, load):
    modules = {"@anthropic-ai/sdk": "anthropic", "@openai/agents": "openai-agents"}
    modules |= {"@langchain/langgraph": "langgraph", "ai": "ai", "openai": "openai"}
    ours = tmp_path / "node_modules/run-terminal"
    shutil.copytree(ROOT / "typescript/dist", ours / "typescript/dist")
    shutil.copy(ROOT / "package.json", ours)
    for name in modules:
        (folder := tmp_path / "node_modules" / name).mkdir(parents=True)
        (folder / "package.json").write_text('{"version": "0.4.0"}')
    script = f"""(async () => {{
        const {{ Supervisor }} = {load}("run-terminal");
        for (const name of {json.dumps(list(modules.values()))}) {{
            const {{ follow }} = {load}(`run-terminal/frameworks/${{name}}`);
            console.log((await new Supervisor().run((run) => follow(run, () => {{}}))).error);
        }}
    }})()"""
    errors = subprocess.check_output([*node, "-e", script], cwd=tmp_path, text=True).splitlines()
    lowest = {name: each[2:] for name, each in PACKAGE["peerDependencies"].items()}
    lowest |= {"ai": "7.1.1", "openai": "5.0.0"}
    for name, error in zip(modules, errors, strict=True):
        assert f"needs {name} {lowest[name]} or later, and found 0.4.0" in error
