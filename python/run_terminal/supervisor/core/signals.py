"""The terminals that a supervisor itself signals."""

from ...contract.terminal import RunTerminal
from ...ledger.model.signals import stop_signal

BUDGET_SPENT = RunTerminal("timeout", "run_budget")
TOKEN_BUDGET = RunTerminal("timeout", "run_budget", "its tokens passed the budget")
IDLE = RunTerminal("timeout", "idle", "no activity within the idle timeout")
LEASE_LOST = RunTerminal("timeout", "idle", "lease lost")
UNCONFIRMED = RunTerminal("timeout", "idle", "its start was not confirmed in time")
OUTPUT_LIMIT = RunTerminal("failed", "provider", "its output passed the limit")
CALLER_CANCELLED = stop_signal("cancelled by the caller")
PARENT_ENDED = stop_signal("parent ended")
