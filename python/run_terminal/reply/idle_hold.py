"""Holds the idle clock while tools run, unless a call of a model is waiting for nothing of them."""

from collections.abc import Hashable
from contextlib import ExitStack

from .listener import Listener


class IdleHold:
    """A tool runs either for the whole reply, whose key is None, or within one open call."""

    def __init__(self, listener: Listener) -> None:
        self._listener = listener
        self._tools: dict[Hashable, set[Hashable]] = {}
        self._watched: set[Hashable] = set()  # The open calls that have no tool running.
        self._pause: ExitStack | None = None
        self._is_closed = False

    def begin_call(self, call: Hashable) -> None:
        with self._listener.lock:
            self._watched.add(call)
            self._adjust()

    def end_call(self, call: Hashable) -> None:
        with self._listener.lock:
            self._watched.discard(call)
            self._tools.pop(call, None)
            self._adjust()

    def begin_tool(self, tool: Hashable, call: Hashable = None) -> None:
        with self._listener.lock:
            self._tools.setdefault(call, set()).add(tool)
            self._watched.discard(call)
            self._adjust()

    def end_tool(self, tool: Hashable, call: Hashable = None) -> None:
        with self._listener.lock:
            self._tools.get(call, set()).discard(tool)
            if self._tools.get(call) == set():
                del self._tools[call]
                self._watched |= {call} - {None}
            self._adjust()

    def close(self) -> None:
        with self._listener.lock:
            self._is_closed = True
            self._adjust()

    def _adjust(self) -> None:
        is_held = self._tools and not (self._watched or self._is_closed)
        if is_held and not self._pause:
            self._pause = ExitStack()
            self._pause.enter_context(self._listener.paused())
        elif self._pause and not is_held:
            self._pause.close()
            self._pause = None
