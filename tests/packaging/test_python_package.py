"""The Python package, installed outside the checkout with no extras and no Node."""

import json
import re
import subprocess
import sys
import venv

import pytest

from tools.node import ROOT

LOGS = ROOT / "examples/logs"
CLICK_FLOOR = "click==" + re.search(r"click>=([\d.]+)", (ROOT / "pyproject.toml").read_text())[1]
FRAMEWORKS = ("langgraph", "pydantic_ai", "openai_agents", "openai", "anthropic")


@pytest.fixture(scope="module", params=["wheel", "git"])
def installed(request, repository, tmp_path_factory):
    home = tmp_path_factory.mktemp(request.param)
    source = f"git+{repository.as_uri()}"
    if request.param == "wheel":  # `build` makes the sdist, and then the wheel from that.
        subprocess.run([sys.executable, "-m", "build", "-o", home, repository], check=True)
        (source,) = home.glob("*.whl")
    floor = [CLICK_FLOOR] if request.param == "git" else []
    programs = home / "venv/bin"
    venv.create(programs.parent, symlinks=True)
    pip = [sys.executable, "-m", "pip", "--python", programs / "python"]
    subprocess.run([*pip, "install", "--quiet", "--no-compile", source, *floor], check=True)

    def run(*command):
        options = {"cwd": home, "env": {"PATH": str(programs)}, "encoding": "utf-8"}
        return subprocess.run(command, capture_output=True, **options)

    return run


@pytest.mark.parametrize(
    "call", [("fold", LOGS / "gateway.jsonl"), ("validate", LOGS / "terminals.jsonl")]
)
def test_commands_answer_as_in_the_checkout(installed, cli, call):
    done, expected = installed("run-terminal", *call), cli(*call)
    assert done.stdout
    assert (done.returncode, done.stdout, done.stderr) == (
        expected.returncode,
        expected.stdout,
        expected.stderr,
    )


def test_an_error_keeps_its_advice(installed):
    error = installed("run-terminal", "prune", "runs.db", "--before", "soon").stderr
    assert "'--before': " in error
    assert "or an age, such as 90m" in error


def test_the_suite_and_the_adapter_are_packed(installed):
    adapter = ["python", "-m", "run_terminal.adapter"]
    report = json.loads(installed("run-terminal", "conform", "--json", "--", *adapter).stdout)
    assert report["counts"]["all"].keys() == {"passed"}
    assert report["counts"].keys() == {"all", *(f.name for f in ROOT.glob("conformance/cases/*"))}


@pytest.mark.parametrize(
    ("call", "advice"),
    [("Agent()", "pip install openai"), ("open_ledger('postgresql://127.0.0.1/x')", "psycopg")],
)
def test_a_missing_extra_says_what_to_install(installed, call, advice):
    error = installed("python", "-c", f"import run_terminal; run_terminal.{call}").stderr
    assert "pip install" in error.splitlines()[-1]
    assert advice in error.splitlines()[-1]


@pytest.mark.parametrize(
    ("module", "package"),
    [
        *((f"frameworks.{name}", name.replace("_", "-")) for name in FRAMEWORKS),
        ("opentelemetry", "opentelemetry-api"),
    ],
)
def test_a_missing_framework_says_what_to_install(installed, module, package):
    error = installed("python", "-c", f"import run_terminal.{module}").stderr
    assert error.splitlines()[-1].endswith(f"pip install {package}")
