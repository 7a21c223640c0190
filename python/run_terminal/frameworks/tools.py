"""`using_tool`: a framework's call of a tool, which is written down before it runs."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Self
from weakref import WeakKeyDictionary

from ..reply.reader import Reply
from ..reply.tools import as_id
from ..supervisor.core.classify import is_control_flow
from ..supervisor.errors import RunInterruptedError
from ..supervisor.local.driver import Driver
from ..supervisor.runtime.blocking import block_on
from ..supervisor.runtime.dispatch import dispatch
from ..supervisor.tool_use import ToolUse, settle


@dataclass(slots=True)
class _Scope:
    driver: Driver
    is_in_a_tool: bool
    open: dict["Tool", None] = field(default_factory=dict)


_scopes = WeakKeyDictionary[Reply, _Scope]()


@contextmanager
def ending_its_tools(reply: Reply, driver: Driver) -> Iterator[None]:
    """Frameworks do not tell of the end of every tool that fails or is cancelled."""
    scope = _scopes[reply] = _Scope(driver, is_in_a_tool=driver.state.tools > 0)
    try:
        yield
    finally:
        for tool in list(scope.open):
            tool.end()


def using_tool(
    reply: Reply, id: object, *, nested: bool = False, remembered: bool = False
) -> "Tool":
    """Run a tool within `async with`, or in a thread within `with`, and give its result there.

    Entering raises `RunInterruptedError` if the tool must not run. A call is `nested` if a hidden
    agent makes it within another tool. It is `remembered` if a `Memory` has the message that made
    it, and only then can another worker carry the run on.
    """
    if not isinstance(reply, Reply):
        raise TypeError(f"reply: expected what `following` gives, got {type(reply).__name__}")
    return Tool(reply, id, is_nested=nested, is_shown=not nested, is_told=remembered)


async def after_the_tools(reply: Reply) -> None:
    """Wait for this before a refusal, at which a framework would cancel the tools that run."""
    if not (scope := _scopes[reply]).is_in_a_tool:
        await scope.driver.until(lambda: not scope.driver.is_letting_tools_finish)


class Tool:
    def __init__(
        self, reply: Reply, id: object, *, is_nested: bool, is_shown: bool, is_told: bool = False
    ) -> None:
        self.id, self.is_shown = as_id(id), is_shown
        self._reply, self._scope = reply, _scopes[reply]
        self._use = ToolUse(
            self._scope.driver,
            self.id,
            is_told=is_told,
            is_nested=is_nested or self._scope.is_in_a_tool,
            holds_idle_clock=False,
        )

    async def begin(self) -> None:
        with suppress(RunInterruptedError):  # The use refuses too, once other tools have finished.
            self._reply.begin_tool(self)
        try:
            await self._use.__aenter__()
        except BaseException:
            self._reply.end_tool(self)
            raise
        self._scope.open[self] = None

    def pause(self) -> None:
        """The call has stopped to ask for input, so it does not count as begun."""
        self._use.pause()

    def end(self) -> None:
        driver = self._scope.driver
        with dispatch:
            if self._scope.open.pop(self, self) is self:
                return
            # A hidden call gets no result, so its end stands for one, unless it was cut short.
            is_alone = driver.journal.running.count(self.id) == 1
            if not self.is_shown and is_alone and not driver.work.stopped_by:
                settle(driver, self.id)
            self._reply.end_tool(self)
            self._use.__exit__(None, None, None)

    async def __aenter__(self) -> Self:
        await self.begin()
        return self

    async def __aexit__(self, _: object, error: BaseException | None, __: object) -> None:
        self.__exit__(None, error, None)

    def __enter__(self) -> Self:
        return block_on(self.__aenter__)

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        if is_control_flow(error):
            self.pause()
        self.end()
