"""Tests a copy of the tree with the lowest version that it declares of each dependency.

python -m tools.floors [PYTEST_ARGUMENT...]
"""

import compileall
import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
import venv
from collections.abc import Sequence
from pathlib import Path

from .node import CURRENT, OLDEST, ROOT

HOME = ROOT / "build/floors"
TREE = HOME / "tree"
PYTHON = HOME / "venv/bin/python"
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]

# What the tests themselves need of the `dev` extra, at its usual versions.
TEST_TOOLS = ("pytest", "hypothesis", "nodejs-")
TRACING_SDK = "@opentelemetry/sdk-trace-node"
# For each dependency, the tests that lean on it most.
TESTS = (
    "tests/cli/test_fold.py",
    "tests/cli/test_limits_and_terminals.py",
    "tests/cli/test_validate.py",
    "tests/cli/test_ui.py",
    "tests/agent",
    "tests/ledger/test_connections.py",
    "tests/ledger/test_under_load.py::test_news_needs_no_tick",
    "conformance/test_cases.py",
    "--deselect=conformance/test_cases.py::test_case[node24-",  # Node 18 uses both drivers.
    # It reads the timeout from a header that the oldest openai does not send.
    "--deselect=tests/agent/test_agent.py::test_a_run_with_a_limit_lifts_the_clients_own_timeout",
)
# The frameworks need newer versions of the rest, so they are laid over the environment of
# `make frameworks`, and tested apart.
FRAMEWORKS = HOME / "frameworks"
FRAMEWORK_EXTRAS = ("anthropic", "langgraph", "openai-agents", "pydantic-ai")
FRAMEWORK_PEERS = (
    "@anthropic-ai/sdk",
    "@langchain/core",
    "@langchain/langgraph",
    "@openai/agents",
    "ai",
)
THEIR_COMPANIONS = (
    *("@ai-sdk/anthropic", "@ai-sdk/openai", "@ai-sdk/openai-compatible"),
    *("@langchain/anthropic", "@langchain/openai", "langchain", "openai", "zod"),
)
FRAMEWORK_TESTS = (
    *("tests/frameworks/test_situations.py", "tests/frameworks/test_usage.py"),
    *("tests/frameworks/test_ai_chats.py", "-k"),
    "(around or granted or during or half or chats or test_usage and (cut or totals or advisor))"
    " and not mastra and not strands",
)


def python_floors(*, of_frameworks: bool = False) -> list[str]:
    groups = {"": PROJECT["dependencies"], **PROJECT["optional-dependencies"], "dev": []}
    names = [name for name in groups if (name in FRAMEWORK_EXTRAS) == of_frameworks]
    declared = [each for name in names for each in groups[name]]
    return ["==".join(_parts(r"([\w.\[\]-]+)>=([\d.]+)(?:,<[\d.]+)?", each)) for each in declared]


def node_floors() -> list[str]:
    package = _read_json(ROOT / "package.json")
    floors = []
    for group in ("dependencies", "peerDependencies", "optionalDependencies"):
        for name, versions in package.get(group, {}).items():
            if name in FRAMEWORK_PEERS:
                continue
            (lowest,) = _parts(r"(?:\^|>=)([\d.]+)", versions)
            floors.append(f"{name}@{lowest}{'.0' * (2 - lowest.count('.'))}")
    return floors


def node_framework_floors() -> list[str]:
    """They are read from the build, since package.json also admits the older clients of `ai`."""
    module = (ROOT / "typescript/dist/cjs/frameworks/versions.js").as_posix()
    script = f"JSON.stringify(require({json.dumps(module)}).LOWEST)"
    lowest = json.loads(subprocess.check_output([CURRENT.program, "--print", script]))
    return [f"{name}@{lowest[name]}" for name in FRAMEWORK_PEERS]


def copy_tree() -> None:
    """Node finds a package by where the importing file lies, so a second venv is not enough."""
    shutil.rmtree(TREE, ignore_errors=True)
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    names = subprocess.check_output(listing, cwd=ROOT, text=True).split("\0")
    for name in names:
        if (ROOT / name).is_file():
            (TREE / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, TREE / name)


def install() -> None:
    dev = PROJECT["optional-dependencies"]["dev"]
    tools = [each for each in dev if each.startswith(TEST_TOOLS)]
    sdk = _read_json(ROOT / "tests/frameworks/package.json")["dependencies"][TRACING_SDK]
    for_pip, for_npm = [*python_floors(), *tools], [*node_floors(), f"{TRACING_SDK}@{sdk}"]
    stamp, wanted = HOME / ".installed", " ".join(for_pip + for_npm)
    if stamp.exists() and stamp.read_text() == wanted:
        return
    stamp.unlink(missing_ok=True)
    venv.create(HOME / "venv", clear=True, symlinks=True)
    pip = [sys.executable, "-m", "pip", "--python", PYTHON, "install", "--quiet"]
    subprocess.run([*pip, *for_pip, "--editable", TREE], check=True)
    # better-sqlite3 is compiled for the oldest Node, and far sooner without optimization.
    compiling = {"npm_config_nodedir": str(OLDEST.home), "npm_config_python": sys.executable}
    compiling |= {"CFLAGS": "-O0", "CXXFLAGS": "-O0"}
    OLDEST.npm("install", "--no-save", "--no-audit", "--prefix", HOME, *for_npm, **compiling)
    stamp.write_text(wanted)


def install_frameworks() -> None:
    pinned = _read_json(ROOT / "tests/frameworks/package.json")["dependencies"]
    for_npm = [*node_framework_floors(), *(f"{name}@{pinned[name]}" for name in THEIR_COMPANIONS)]
    for_pip = python_floors(of_frameworks=True)
    for_pip += [each.replace("ai-slim", "graph") for each in for_pip if "ai-slim" in each]
    print("Testing the frameworks with", *for_pip, *for_npm, flush=True)
    stamp, wanted = FRAMEWORKS / ".installed", " ".join(for_pip + for_npm)
    if stamp.exists() and stamp.read_text() == wanted:
        return
    shutil.rmtree(FRAMEWORKS, ignore_errors=True)
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-compile"]
    subprocess.run([*pip, "--target", FRAMEWORKS / "python", *for_pip], check=True)
    CURRENT.npm("install", "--no-audit", "--ignore-scripts", "--prefix", FRAMEWORKS, *for_npm)
    stamp.write_text(wanted)


def test_frameworks(arguments: Sequence[str]) -> int:
    install_frameworks()
    (TREE / "tests/node_modules").symlink_to(FRAMEWORKS / "node_modules")
    path = os.pathsep.join(map(str, (FRAMEWORKS / "python", TREE / "python")))
    environment = os.environ | {"NODE": CURRENT.program, "PYTHONPATH": path}
    pytest = [ROOT / "build/frameworks-venv/bin/pytest", "--confcutdir", "tests/frameworks"]
    return subprocess.call([*pytest, "--numprocesses=2", *arguments], cwd=TREE, env=environment)


def add_build() -> None:
    """With the build's stamps too, so that the tests do not install newer packages to redo it."""
    shutil.copytree(ROOT / "typescript/dist", TREE / "typescript/dist")
    (HOME / "node_modules").mkdir(exist_ok=True)
    (TREE / "node_modules").symlink_to(HOME / "node_modules")
    (TREE / "tests/frameworks/node_modules").mkdir()
    (TREE / "tests/frameworks/node_modules/run-terminal").symlink_to(TREE)
    for stamp in (".stamp", ".build-stamp"):
        shutil.copy(ROOT / "node_modules" / stamp, TREE / "node_modules")
    compileall.compile_dir(TREE / "python", quiet=1)  # The tests start hundreds of processes.


def main(arguments: list[str]) -> int:
    (oldest,) = _parts(r">=([\d.]+)", PROJECT["requires-python"])
    if not sys.version.startswith(f"{oldest}."):
        print(f"Not tested: some of the lowest versions can be installed only on Python {oldest}.")
        return 0
    copy_tree()
    if any(each.startswith("tests/frameworks") for each in arguments):
        add_build()
        return test_frameworks(arguments)
    print("Testing with", *python_floors(), *node_floors(), flush=True)
    install()
    add_build()
    spans = [CURRENT.program, "--test", "--test-timeout=300000", "tests/frameworks/spans.test.mjs"]
    others = [PYTHON, "-m", "pytest", "--no-skips", "-m", "", *(arguments or TESTS)]
    status = subprocess.call(spans, cwd=TREE) or subprocess.call(others, cwd=TREE)
    return status if status or arguments else test_frameworks(FRAMEWORK_TESTS)


def _parts(pattern: str, declaration: str) -> tuple[str, ...]:
    if match := re.fullmatch(pattern, declaration):
        return match.groups()
    sys.exit(f"cannot tell the lowest version that {declaration!r} allows")


def _read_json(file: Path) -> dict:
    return json.loads(file.read_bytes())


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
