"""Decides whether a run may start: by its id, its key and its parent, and by any drain."""

import asyncio
from typing import Literal

from ..contract.errors import ContractError
from ..contract.outcome import SHUTDOWN
from ..ledger.errors import KeyBusyError
from .core.machine import signal_for_children
from .core.plan import Plan
from .core.triggers import Signal, Start
from .durable.session import need_a_ledger
from .local.driver import Driver, Host
from .runtime.dispatch import dispatch


class Admission:
    def __init__(self, host: Host) -> None:
        self.admits: Literal["all", "children", "none"] = "all"
        self._host = host

    def admit(self, plan: Plan, parent: Driver | None, loop: asyncio.AbstractEventLoop) -> Driver:
        """A run that is refused raises. One that is turned away starts with a signal."""
        if plan.run_id in self._host.registry.runs:
            raise ContractError("already_started", "run_id", plan.run_id)
        if plan.deliver:
            need_a_ledger(self._host.session, "deliver")
        if plan.resumes:
            need_a_ledger(self._host.session, "resumes")
        if plan.replaces:
            need_a_ledger(self._host.session, "replaces")
        if signal := self._refusal(parent):
            # It must leave the key's runs alone. Only a delivery still has a use for the key,
            # and an answer has none, since it would overtake the request that it could not act on.
            plan.deliver, plan.resumes = plan.deliver and not plan.resumes, None
            plan.key, plan.if_busy = plan.key if plan.deliver else None, "supersede"
            plan.replaces = None
        self._check_key(plan, parent)
        driver = Driver(plan, parent, self._host, loop)
        self._host.registry.add(plan, driver)
        driver.send(Start(signal))
        return driver

    def duplicate_of(self, plan: Plan) -> Driver | None:
        """The open run with its id, or one of its key that resumes the same run."""
        with dispatch:
            registry = self._host.registry
            rivals = registry.of_key(plan.key) if plan.resumes else ()
            resumers = (each for each in rivals if each.plan.resumes == plan.resumes)
            return registry.runs.get(plan.run_id) or next(resumers, None)

    def is_closed_to(self, parent: Driver | None) -> bool:
        return not (self.admits == "all" or (self.admits == "children" and parent))

    def _refusal(self, parent: Driver | None) -> Signal | None:
        if parent and (inherited := signal_for_children(parent.state)):
            return inherited
        return Signal(SHUTDOWN) if self.is_closed_to(parent) else None

    def _check_key(self, plan: Plan, parent: Driver | None) -> None:
        registry, queues_in_the_ledger = self._host.registry, plan.queues and self._host.session
        ahead = registry.of_key(plan.key)
        if plan.key is None or not (ahead or queues_in_the_ledger):
            return
        for ancestor in parent.lineage() if parent else ():
            is_ours = registry.runs.get(ancestor.plan.run_id) is ancestor
            is_ahead = is_ours or (queues_in_the_ledger and ancestor.state.ledger)
            if ancestor.plan.key == plan.key and is_ahead:
                raise ContractError("key_of_ancestor", "key", plan.key)
        if plan.if_busy == "reject":
            raise KeyBusyError(plan.key, [driver.plan.run_id for driver in ahead])
