"""What a run was asked to do: its options, checked."""

from collections.abc import Callable
from contextvars import Context, copy_context
from dataclasses import dataclass, field
from math import inf
from typing import Any, Literal

from ...contract.usage import Report
from ...ledger.model.tags import Tags
from .classify import Classify

IfBusy = Literal["supersede", "take_over", "queue", "collect", "reject"]

DEFAULT_GRACE = 1.0
TOOL_GRACE = 30.0
QUEUEING_POLICIES = ("take_over", "queue", "collect")


@dataclass(slots=True, eq=False)
class Plan:
    """Each option that was left out has its default here."""

    work: Callable[[Any], Any]
    run_id: str
    key: str | None = None
    timeout: float = inf
    idle_timeout: float = inf
    grace: float = DEFAULT_GRACE
    classify: Classify | None = None
    parent: "Plan | None" = None
    if_busy: IfBusy = "supersede"
    tags: Tags = field(default_factory=dict)
    deliver: bool = False
    output_limit: int = 100_000_000
    token_budget: float = inf
    input: str | None = None  # As JSON.
    delay: float = 0
    resumes: str | None = None
    replaces: str | None = None
    name: str | None = None  # That under which its work is registered, if it was submitted by it.
    attempt: int = 1
    is_submitted: bool = False
    is_adopted: bool = False  # Another owner has started it.
    on_report: Callable[[Report], None] | None = None  # It hears what the run's own calls use.
    context: Context = field(default_factory=copy_context)

    @property
    def has_a_limit(self) -> bool:
        return min(self.timeout, self.idle_timeout) < inf

    @property
    def queues(self) -> bool:
        return self.if_busy in QUEUEING_POLICIES
