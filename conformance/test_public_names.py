"""Both SDKs export the same names, from modules with the same names."""

import inspect
import json
import re
import subprocess
from functools import cached_property
from typing import Protocol, get_args

import pytest

import run_terminal
from tools.node import CURRENT, ROOT

LIST_EXPORTS = """
const entries = ["run-terminal", "run-terminal/ledger", "run-terminal/agent"];
const exported = Object.assign({}, ...(await Promise.all(entries.map((entry) => import(entry)))));
const methods = (owner = {}) =>
  Object.entries(Object.getOwnPropertyDescriptors(owner))
    .filter(([, { value }]) => typeof value === "function")
    .map(([name]) => name);
const members = (value) => [...methods(value), ...methods(value.prototype)];
const listed = Object.entries(exported).map(([name, value]) => [name, members(value)]);
console.log(JSON.stringify(listed));
"""
LIST_CONSTANTS = """
const entries = Object.entries(await import("run-terminal"));
console.log(JSON.stringify(entries.filter(([, value]) => typeof value !== "function")));
"""
# What only one language has a use for.
ONLY_PYTHON = {"run_sync", "stop_sync", "drain_sync", "outcome_sync", "wait_sync", "deliver_sync"}
ONLY_PYTHON |= {"attach_sync", "submit_sync", "save_sync", "remember_sync", "history_sync"}
ONLY_TYPESCRIPT = {"constructor", "toJSON", "equals"}


def snake_case(name):
    return name if name[0].isupper() else re.sub("[A-Z]", lambda m: f"_{m[0].lower()}", name)


def listed_by(script):
    command = [CURRENT.program, "--input-type=module", "--eval", script]
    return dict(json.loads(subprocess.check_output(command, cwd=ROOT)))


@pytest.fixture(scope="module")
def exports(typescript):
    return listed_by(LIST_EXPORTS)


def is_value(name):
    value = getattr(run_terminal, name)
    is_class = inspect.isclass(value) and not issubclass(value, dict)
    is_class = is_class and Protocol not in value.__bases__
    return name.isupper() or inspect.isfunction(value) or is_class


def test_same_functions_and_classes(exports):
    python = set(filter(is_value, run_terminal.__all__))
    assert set(map(snake_case, exports)) == python | {"AGENT_RUN_STATUSES", "to_response"}
    assert python <= exports.keys()


def test_same_constants(typescript):
    assert listed_by(LIST_CONSTANTS) == {
        "AGENT_RUN_STATUSES": list(get_args(run_terminal.RunStatus)),
        "PROVIDER_BLOCK_REASONS": list(run_terminal.PROVIDER_BLOCK_REASONS),
        "SSE_HEADERS": run_terminal.SSE_HEADERS,
        "TerminationReason": {each.name: each.value for each in run_terminal.TerminationReason},
    }


def test_same_methods_with_snake_case_aliases(exports):
    for name in filter(is_value, run_terminal.__all__):
        members = getattr(getattr(run_terminal, name), "__dict__", {})
        python = {m for m in members if m[0] != "_" and inspect.isroutine(members[m])}
        python -= {m for m in python if isinstance(members[m], cached_property)}
        python -= getattr(getattr(run_terminal, name), "__abstractmethods__", set())  # Types only.
        methods = set(exports[name]) - ONLY_TYPESCRIPT
        assert set(map(snake_case, methods)) == python - ONLY_PYTHON, name
        assert set(map(snake_case, methods)) <= methods, name


def test_same_types():
    entries = "".join(file.read_text() for file in ROOT.glob("typescript/src/**/index.ts"))
    types = [name for name in run_terminal.__all__ if not is_value(name)]
    exported = re.findall(r"\btype (\w+|\{.*?\})", entries, re.DOTALL)
    assert set(types) - set(re.findall(r"\w+", " ".join(exported))) == set()


def test_same_modules():
    def modules(folder, suffix):
        parts = (
            "contract",
            "ledger",
            "supervisor",
            "reply",
            "frameworks",
            "agent",
            "sse",
            "screen",
        )
        files = (file for part in parts for file in (ROOT / folder / part).rglob(f"*{suffix}"))
        names = {str(file.relative_to(ROOT / folder).with_suffix("")) for file in files}
        # How a `follow` is divided depends on its framework.
        names = {"/".join(name.split("/")[:2]) if "frameworks" in name else name for name in names}
        return {name for name in names if not name.endswith(("__init__", "index", ".generated"))}

    python, typescript = modules("python/run_terminal", ".py"), modules("typescript/src", ".ts")
    assert python - typescript == {
        *("supervisor/runtime/blocking", "supervisor/runtime/loops", "ledger/stores/forks"),
        "frameworks/pydantic_ai",
    }
    assert typescript - python == {
        *("contract/brand", "ledger/stores/sqlite/driver", "frameworks/ai"),
        "frameworks/ai_sdk",
        *(
            "ledger/stores/postgres/auth",
            "ledger/stores/postgres/tls",
        ),  # In Python, libpq does this.
    }
