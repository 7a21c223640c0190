"""What a run was asked to do: its options, checked."""

from collections.abc import Callable
from contextvars import Context, copy_context
from dataclasses import dataclass, field
from math import inf
from typing import Any, Literal

from ...ledger.model.tags import Tags
from .classify import Classify

IfBusy = Literal["supersede", "take_over", "queue", "collect", "reject"]


@dataclass(slots=True, eq=False)
class Plan:
    work: Callable[[Any], Any]
    run_id: str
    key: str | None
    timeout: float
    idle_timeout: float
    grace: float
    classify: Classify | None
    parent: "Plan | None"
    if_busy: IfBusy
    tags: Tags
    deliver: bool
    output_limit: int
    token_budget: float
    input: str | None  # As JSON.
    delay: float  # 0 for none.
    resumes: str | None
    goes_by_names: bool  # Unless the supervisor says whether it is strict.
    is_submitted: bool = False
    context: Context = field(default_factory=copy_context)

    @property
    def has_a_limit(self) -> bool:
        return min(self.timeout, self.idle_timeout) < inf

    @property
    def queues(self) -> bool:
        return self.if_busy in ("take_over", "queue", "collect")
