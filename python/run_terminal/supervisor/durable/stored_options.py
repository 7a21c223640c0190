"""The options of a named run that are no columns of its row, as its journal has them (OWNER-2)."""

from collections.abc import Mapping
from math import inf
from typing import Any

from ...contract.json_value import json_text
from ...ledger.supervisor_connection import SupervisorConnection
from ..core.plan import Plan

_LIMITS = ("timeout", "idle_timeout", "grace")


def options_text(plan: Plan, owner: str, connection: SupervisorConnection) -> str:
    seconds = {name: getattr(plan, name) for name in (*_LIMITS, "delay")}
    options: dict[str, object] = {
        f"{name}_ms": connection.milliseconds(name, each) if 0 < each < inf else None
        for name, each in seconds.items()
    }
    token_budget = plan.token_budget if plan.token_budget < inf else None
    options |= {"output_limit": plan.output_limit, "token_budget": token_budget}
    return json_text(options | {"owner": owner})  # The row has only its latest.


def read_options(stored: Mapping[str, Any], connection: SupervisorConnection) -> dict[str, Any]:
    """As a caller would give them."""
    durations = {name: stored.get(f"{name}_ms") for name in (*_LIMITS, "delay")}
    options = {name: ms and connection.seconds(ms) for name, ms in durations.items()}
    return options | {name: stored.get(name) for name in ("output_limit", "token_budget")}
