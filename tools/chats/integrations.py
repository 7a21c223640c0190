"""The integrations that remember. Each has a file in tests/frameworks/chat_agents for its agent."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from tools import postgres
from tools.node import CURRENT

from .fleet import ROOT

_PYTHON = ROOT / "build/frameworks-venv/bin/python"
_QUIET = ("DO_NOT_TRACK=1", "OPENAI_AGENTS_DISABLE_TRACING=1", "LANGSMITH_TRACING=false")


@dataclass(frozen=True)
class Integration:
    agent: str
    language: str
    dialects: tuple[str, ...]
    has_a_checkpointer: bool = False
    approves: bool = True
    hooks: tuple[str, ...] = ("after a message", "before a tool")  # Where its agent can wait.
    reorders_calls: bool = False  # As LangChain.js does, for those that need an approval.
    takes_repeated_ids: bool = True  # Some providers give a call the same id in every round.

    @contextmanager
    def checkpoints(self) -> Iterator[str | None]:
        """The URL of a server for the checkpointer that its workers share, if it has one."""
        if not self.has_a_checkpointer:
            yield None
            return
        binaries = postgres.find_binaries()
        assert binaries, postgres.HOW_TO_GET
        with postgres.Server(binaries) as server:
            yield server.url

    def command(self, **setting: Any) -> list[str]:
        """Of a worker. See tests/frameworks/chat_agents/worker.py for the setting."""
        given = json.dumps({"agent": self.agent, "approves": self.approves, **setting})
        if self.language == "python":
            program = [str(_PYTHON), "-m", "tests.frameworks.chat_agents.worker"]
        else:
            program = node_command("chat_agents/worker.mjs")
        return ["env", *_QUIET, *program, given]


def node_command(script: str) -> list[str]:
    node = os.environ.get("NODE") or CURRENT.program
    # There the package is a link in node_modules, and must find its peers beside that link.
    return [node, "--preserve-symlinks", f"tests/frameworks/{script}"]


_CHATS, _OPENAI = ("completions", "messages"), ("responses", "completions")
INTEGRATIONS = {
    "pydantic-ai": Integration("with_pydantic_ai", "python", ("messages", "responses")),
    "ai-sdk": Integration("ai_sdk", "node", _CHATS),
    "langgraph-py": Integration("lang_graph", "python", _CHATS, has_a_checkpointer=True),
    "langgraph-ts": Integration(
        "lang_graph",
        "node",
        _CHATS,
        has_a_checkpointer=True,
        reorders_calls=True,
    ),
    "bare-graph-py": Integration("lang_graph", "python", _CHATS, approves=False),
    "bare-graph-ts": Integration("lang_graph", "node", _CHATS, approves=False),
    "agents-py": Integration("openai_agents", "python", _OPENAI, takes_repeated_ids=False),
    "agents-ts": Integration(
        "openai_agents", "node", _OPENAI, hooks=("before a tool",), takes_repeated_ids=False
    ),
    "kit-py": Integration("own_loop", "python", ("completions",), hooks=()),
    "kit-ts": Integration("own_loop", "node", ("completions",), hooks=()),
}
