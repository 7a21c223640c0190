"""Gives each tool call one result: the one that the model will read."""

from collections.abc import Callable, Iterable

from langchain_core.messages import ToolMessage

from ...reply.reader import Reply
from ...supervisor.runtime.dispatch import dispatch
from .spans import Span
from .state import messages_in

_WITHHELD = "The tool has run, but its result is not shown."


class ToolResults:
    """A result waits for its node's end, since middleware may retry, mask or replace it."""

    def __init__(self, reply: Reply, remember: Callable[[str, object], None] | None) -> None:
        self._reply, self._remember = reply, remember
        self._awaited: set[str] = set()
        self._known: set[str] = set()
        self._held: dict[Span, dict[str, object]] = {}

    def expect(self, *ids: str) -> None:
        self._awaited.update(ids)
        self._known.update(ids)

    def inherit(self, ids: Iterable[str]) -> None:
        """A call of an earlier run that is denied gets a result, although its tool never begins."""
        self.expect(*set(ids) - self._known)

    def hold(self, node: Span, id: str, result: object) -> None:
        self._held.setdefault(node, {})[id] = result

    def forget(self, node: Span, id: str) -> None:
        """The call is tried again, so what it gave before is not its result."""
        self._held.get(node, {}).pop(id, None)

    def withhold(self, node: Span) -> None:
        """The node will not end, so no middleware has had the chance to mask these."""
        for id, result in self._held.pop(node, {}).items():
            failed = isinstance(result, Exception) or getattr(result, "status", None) == "error"
            status = "error" if failed else "success"
            self._give(id, ToolMessage(_WITHHELD, tool_call_id=id, status=status))

    def release(self, node: Span, update: object = None) -> None:
        results = self._held.pop(node, {})
        for message in messages_in(update) if self._awaited else ():
            if isinstance(message, ToolMessage) and message.tool_call_id in self._awaited:
                results[message.tool_call_id] = message
        for id, result in results.items():
            self._give(id, result)

    def _give(self, id: str, result: object) -> None:
        """To the screen and the history at once, so that no kill can part them."""
        self._awaited.discard(id)
        with dispatch:
            match result:
                case Exception():
                    self._reply.tool_result(id, error=result)
                case ToolMessage(status="error"):
                    self._reply.tool_result(id, error=result.text)
                case ToolMessage():
                    self._reply.tool_result(id, result.content)
                case _:  # A command, whose update of the state is not for readers.
                    self._reply.tool_result(id)
            if self._remember:
                self._remember(id, result)
