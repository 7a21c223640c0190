"""Every import that version 0.1.0 offered, in its docs or in an `__all__`, still works."""

import sys
from importlib import import_module
from importlib.util import find_spec

from tests.support.markdown import assert_prints
from tools.node import CURRENT

NAMES = {
    "run_terminal": """
        PROVIDER_BLOCK_REASONS Agent AgentCancelledError AgentRunError AgentRunOutcome
        AgentShutdownError AgentTimeoutError ClientProtocol Clock ContractError Delivery
        DeliveryState FinishProblem HistoryEntry IfBusy KeyBusyError Ledger LedgerError Observation
        ProviderError Run RunFailedError RunFilters RunHandle RunInterruptedError RunOptions
        RunOutcome RunRecord RunStatus RunTerminal Supervisor TerminalKind TerminalReason
        TerminalSource TerminationReason UnrecordedOutcomeError classify_finish_reason collapse
        is_sticky merge_run_terminal open_ledger project redact resolve validate_decision_string""",
    "run_terminal.agent": "TerminalReason",
    "run_terminal.conformance.cases": "BUILT_IN FIRST_INSTANT Case Check load_cases",
    "run_terminal.conformance.judge": "Status Verdict ask judge judge_all shown store_for",
    "run_terminal.frameworks.anthropic": "follow",
    "run_terminal.frameworks.openai": "follow",
}
# To import these takes a framework, or starts a program.
MODULES = """frameworks.langgraph frameworks.openai_agents frameworks.pydantic_ai opentelemetry
    adapter.__main__"""

MACHINE_EXAMPLE = """
from math import inf

from run_terminal import RunTerminal
from run_terminal.supervisor.events import Start, TimerFired, WorkEnded
from run_terminal.supervisor.machine import step
from run_terminal.supervisor.state import State

state = State(
    idle_timeout=inf, grace=1, ledger=None, supersedes=False, must_wait=False, budget_left=60
)
for now, event in [
    (0, Start()),
    (60, TimerFired(work_active_at=59, ledger_answered_at=-inf)),
    (60.2, WorkEnded(RunTerminal("failed", "provider"))),
]:
    state, effects = step(state, event, now)
    print(state.phase, [type(effect).__name__ for effect in effects])
print(state.terminal.kind, state.terminal.source)
"""
MACHINE_OUTPUT = """\
working ['SetTimer', 'Begin']
grace ['SetTimer', 'Mute', 'Interrupt']
done ['SetTimer', 'Answer']
timeout run_budget
"""

NODE_IMPORTS = """
import { existsSync } from "node:fs";
import { ContractError, RunTerminal, Supervisor } from "run-terminal";
import { Agent } from "run-terminal/agent";
import { follow as followAi } from "run-terminal/frameworks/ai";
import { follow as followAnthropic } from "run-terminal/frameworks/anthropic";
import { follow as followOpenAi } from "run-terminal/frameworks/openai";
import { openLedger } from "run-terminal/ledger";

for (const path of ["opentelemetry", "schema/terminal.schema.json"]) {
  console.log(existsSync(new URL(import.meta.resolve(`run-terminal/${path}`))));
}
"""


def test_the_python_names_and_modules():
    for module, names in NAMES.items():
        assert [name for name in names.split() if not hasattr(import_module(module), name)] == []
    assert [name for name in MODULES.split() if not find_spec(f"run_terminal.{name}")] == []


def test_the_example_of_the_state_machine():
    assert_prints(MACHINE_OUTPUT, [sys.executable, "-"], MACHINE_EXAMPLE)


def test_the_npm_entry_points(readers_folder):
    assert_prints("true\ntrue\n", [CURRENT.program, "--input-type=module"], NODE_IMPORTS)
