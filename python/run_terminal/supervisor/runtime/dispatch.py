"""`with dispatch:` gives one thread at a time the use of every run, registry and ledger queue.

There is one for the process, since a child may have another supervisor than its parent. No user's
code and no I/O runs within it. Effects are put off to the end of the outermost block and carried
out in order, so a signal reaches a tree of any depth without recursion.
"""

import os
import threading
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any


class Dispatch:
    def __init__(self) -> None:
        self.lock = threading.RLock()  # Alone, for a step that has no effects.
        self._depth = 0
        self._waiting: deque[tuple[Callable[[Any], None], object]] = deque()
        self._afterwards: list[Callable[[], None]] = []
        if hasattr(os, "register_at_fork"):
            acquire, release = self.lock.acquire, self.lock.release
            os.register_at_fork(before=acquire, after_in_parent=release, after_in_child=release)

    def __enter__(self) -> None:
        self.lock.acquire()
        self._depth += 1

    def __exit__(self, *_: object) -> None:
        try:
            while self._depth == 1 and self._waiting:
                carry_out, effect = self._waiting.popleft()
                carry_out(effect)
        finally:
            self._depth -= 1
            afterwards = None
            if self._afterwards and not self._depth:
                afterwards, self._afterwards = self._afterwards, []
            self.lock.release()
        for call in afterwards or ():
            call()

    @property
    def is_ours(self) -> bool:
        """Whether this thread holds it, which user code sees only from a signal handler."""
        return bool(self.lock._is_owned())  # type: ignore[attr-defined]

    def afterwards(self, call: Callable[..., None], *arguments: object) -> None:
        """For what may run user code, such as a warning."""
        self._afterwards.append(partial(call, *arguments))

    def put_off(self, carry_out: Callable[[Any], None], effect: object) -> None:
        self._waiting.append((carry_out, effect))


dispatch = Dispatch()
