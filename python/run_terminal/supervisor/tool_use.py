"""`ToolUse`: one call of a tool, which is written down before it runs (TOOL rules)."""

import json
from typing import NamedTuple, Self

from ..contract.errors import ContractError
from .core.classify import is_control_flow
from .core.triggers import ToolEnded, ToolWanted
from .errors import RunInterruptedError
from .local.driver import Driver
from .runtime.blocking import block_on
from .runtime.dispatch import dispatch


class _Mark(NamedTuple):
    """The call as one run has it: its own run, or an ancestor."""

    driver: Driver
    name: str
    number: int
    is_told: bool


class ToolUse:
    """Use it with `async with`, or in a thread with a plain `with`.

    `is_told` says whether the run's history tells of the call, and None leaves that to be judged.
    A call that `is_nested` is a part of one that is running, and so cannot wait for it.
    """

    def __init__(
        self,
        driver: Driver,
        id: str,
        *,
        is_told: bool | None = None,
        is_nested: bool = False,
        holds_idle_clock: bool = True,
    ) -> None:
        self._driver, self._id = driver, id
        self._is_told, self._is_nested, self._holds_idle_clock = (
            is_told,
            is_nested,
            holds_idle_clock,
        )
        self._marks: list[_Mark] = []
        self._has_paused = False

    def pause(self) -> None:
        """The call has stopped to ask for input, so it may begin again."""
        self._has_paused = True

    async def __aenter__(self) -> Self:
        self._hold_idle_clock(+1)
        try:
            if await self._begin():
                return self
        except BaseException:
            self._end(did_run=False)
            raise
        self._end(did_run=False)
        if not self._is_nested:  # Frameworks cancel the siblings of a tool that fails.
            await self._driver.until(lambda: not self._driver.is_letting_tools_finish)
        raise RunInterruptedError("the run has ended here, so the tool did not run")

    async def __aexit__(self, _: object, error: BaseException | None, __: object) -> None:
        self.__exit__(None, error, None)

    def __enter__(self) -> Self:
        return block_on(self.__aenter__)

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        self._end(
            did_run=not (self._has_paused or is_control_flow(error) or self._is_asked_about())
        )

    async def _begin(self) -> bool:
        with dispatch:
            if self._driver.journal.has_begun_before(self._id):
                raise ContractError("already_begun", "id", self._id)
            if not all(map(self._mark, self._driver.lineage())):
                return False
            commits = [(mark.driver, mark.driver.commit()) for mark in self._marks]
            self._driver.journal.waiting.append(self._withdraw)
        try:
            for driver, commit in commits:
                if not await driver.is_cleared_by(commit):
                    return False
        finally:
            with dispatch:
                self._driver.journal.waiting.remove(self._withdraw)
                is_clear = all(driver.state.terminal is None for driver, _ in commits)
        return is_clear

    def _withdraw(self) -> None:
        self._end_marks(did_run=False)

    def _mark(self, driver: Driver) -> bool:
        journal, is_own, running = driver.journal, driver is self._driver, driver.state.tools
        if is_own and not self._is_nested:
            is_told = journal.is_remembering if self._is_told is None else self._is_told
        else:
            is_told = journal.told_and_running > 0
        driver.send(ToolWanted(is_told, is_nested=self._is_nested or not is_own))
        if driver.state.tools == running:
            return False
        name = name_in(driver, self._driver, self._id)
        self._marks.append(_Mark(driver, name, journal.begin_tool(name, is_told=is_told), is_told))
        return True

    def _end(self, *, did_run: bool) -> None:
        self._hold_idle_clock(-1)
        self._end_marks(did_run=did_run)

    def _end_marks(self, *, did_run: bool) -> None:
        with dispatch:
            marks, self._marks = self._marks, []
            for driver, name, number, is_told in marks:
                driver.journal.end_tool(name, was_told=is_told)
                if not did_run:
                    driver.journal.release_tool(name, number)
                driver.commit()
                driver.send(ToolEnded())

    def _is_asked_about(self) -> bool:
        """The work has asked for input in place of a result."""
        is_unfinished = self._id in (self._driver.journal.tally[1] or ())
        requests = json.loads(self._driver.state.requests or "[]")
        return is_unfinished and any(each.get("tool_call_id") == self._id for each in requests)

    def _hold_idle_clock(self, change: int) -> None:
        if self._holds_idle_clock:
            with dispatch:
                self._driver.activity.hold(change)


def name_in(ancestor: Driver, driver: Driver, id: str) -> str:
    """A child's call has the child's id before its own, since its ancestor may use the same."""
    return id if ancestor is driver else f"{driver.plan.run_id}/{id}"


def settle(driver: Driver, id: str) -> None:
    """The call has a result. If it is still running, its end will store that."""
    with dispatch:
        for each in driver.lineage():
            name = name_in(each, driver, id)
            if each.journal.settle_tool(name) and name not in each.journal.running:
                each.commit()
