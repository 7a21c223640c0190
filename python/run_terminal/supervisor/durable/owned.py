"""All that the durable side may know of a run, and do to it."""

from typing import Protocol

from ..core.plan import Plan
from ..core.state import State
from ..core.triggers import Trigger


class OwnedRun(Protocol):
    @property
    def plan(self) -> Plan: ...

    @property
    def state(self) -> State: ...

    @property
    def is_first_of_key(self) -> bool:
        """Among this supervisor's open runs."""

    def send(self, trigger: Trigger) -> bool: ...
