"""Tells the ledger's parts of a fork, so that the child makes its own connections and threads."""

import os
import threading
import weakref


class ForkAware:
    """A subclass calls `_mind_forks` once it is ready for these calls."""

    def _mind_forks(self) -> None:
        with _lock:
            _parts.add(self)

    def _before_fork(self) -> None:
        pass

    def _after_fork_in_parent(self) -> None:
        pass

    def _after_fork_in_child(self) -> None:
        """Only the forking thread lives on, and any lock may be held by one that does not."""


def abandon(connection: object) -> None:
    """Keep the parent's connection from being closed here, even when the interpreter ends."""
    import ctypes  # Few processes ever need it.

    ctypes.pythonapi.Py_IncRef(ctypes.py_object(connection))


_lock = threading.RLock()
_parts: weakref.WeakSet[ForkAware] = weakref.WeakSet()


def _before() -> None:
    _lock.acquire()
    for part in list(_parts):
        part._before_fork()


def _after_in_parent() -> None:
    for part in list(_parts):
        part._after_fork_in_parent()
    _lock.release()


def _after_in_child() -> None:
    global _lock
    _lock = threading.RLock()
    for part in list(_parts):
        part._after_fork_in_child()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_before, after_in_parent=_after_in_parent, after_in_child=_after_in_child
    )
