"""Keeps each tool's use open until its result is given, which is when its node ends."""

import asyncio
import inspect
from concurrent.futures import Future
from typing import Any
from uuid import UUID

from langgraph.prebuilt import ToolNode

from ...supervisor.run import Run
from ..tools import Tool
from .spans import Span
from .tool_results import ToolResults


class ToolUses:
    def __init__(self, run: Run, results: ToolResults) -> None:
        self._run, self._results = run, results
        self._running: dict[UUID, Tool] = {}
        self._returned: dict[Span, list[Tool]] = {}
        self._stuck: set[Span] = set()
        self._ends: dict[UUID, tuple[Span, Future[None]]] = {}

    @property
    def is_busy(self) -> bool:
        return bool(self._ends)

    async def after_those_of(self, node: Span) -> None:
        """A node that pauses leaves its other tools behind, and their results would be lost."""
        while ends := [end for each, end in list(self._ends.values()) if each is node]:
            await asyncio.wrap_future(ends[0])

    async def after_late_calls_of(self, node: Span) -> None:
        """Those of a ToolNode that had not reached their tools when another made it pause."""
        if not (tasks := [each for each in asyncio.all_tasks() if _is_a_call_of(node, each)]):
            return
        calls: asyncio.Future[Any] = asyncio.gather(*tasks, return_exceptions=True)
        stop = asyncio.ensure_future(self._run._driver.until(lambda: self._run.stopped))
        try:
            await asyncio.wait([calls, stop], return_when=asyncio.FIRST_COMPLETED)
        finally:
            stop.cancel()
            calls.cancel()  # The node has let go of them, so a stop would not reach them.

    async def begin(self, run_id: UUID, node: Span, tool: Tool) -> None:
        for earlier in self._returned.get(node, ()):
            if earlier.id == tool.id:  # This is its retry.
                earlier.end()
        watch = asyncio.ensure_future(self._give_up_at_a_signal(node))
        self._ends[run_id] = node, (end := Future[None]())
        end.set_running_or_notify_cancel()  # So no waiter can cancel it.
        try:
            await tool.begin()
        except BaseException:
            self._ends.pop(run_id)[1].set_result(None)
            raise
        finally:
            watch.cancel()
        self._running[run_id] = tool

    def end(self, run_id: UUID, node: Span, *, has_result: bool, has_paused: bool) -> None:
        if not (tool := self._running.pop(run_id, None)):
            return
        try:
            if has_paused:
                tool.pause()
            if not (has_result and tool.is_shown) or node.has_ended:
                tool.end()
                return
            self._returned.setdefault(node, []).append(tool)
            if node in self._stuck:
                self.release(node)
        finally:
            self._ends.pop(run_id)[1].set_result(None)  # Last, since it lets the node end.

    def release(self, node: Span, update: object = None) -> None:
        returned = self._returned.pop(node, ())
        try:
            if update is None and (node in self._stuck or self._run._driver.state.terminal):
                self._results.withhold(node)
            self._results.release(node, update)
        finally:
            for tool in returned:
                tool.end()

    def give_up(self, node: Span) -> None:
        """The node is waiting for the run's tools to end, so they cannot wait for the node."""
        self._stuck.add(node)
        if node in self._returned:
            self.release(node)

    async def _give_up_at_a_signal(self, node: Span) -> None:
        driver = self._run._driver
        await driver.until(lambda: driver.state.terminal)
        self.give_up(node)


def _is_a_call_of(node: Span, task: asyncio.Task[Any]) -> bool:
    """No callback tells of a call before its tool begins, and some calls never get that far."""
    match inspect.getcoroutinelocals(task.get_coro()):  # type: ignore[arg-type]
        case {"self": ToolNode(), "tool_runtime": runtime}:
            metadata = runtime.config.get("metadata", {})
            return bool(metadata.get("langgraph_checkpoint_ns") == node.namespace)
    return False
