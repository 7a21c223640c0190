"""The five rules that decide between a recorded terminal and a new one (MERGE rules).

A sticky terminal is final, so two sticky signals give different results in different orders.
Where the order of arrival means nothing, use `resolve`.
"""

from .terminal import STICKY_SOURCES, STRENGTH, RunTerminal, not_a_terminal


def merge_run_terminal(current: RunTerminal | None, observed: RunTerminal) -> RunTerminal:
    """Return whichever of the two arguments is now the run's terminal."""
    if current is None:
        return observed  # MERGE-1
    try:  # Free until it fails, unlike a check of each argument's type.
        if current.source in STICKY_SOURCES:
            return current  # MERGE-2
        if STRENGTH[observed.kind] > STRENGTH[current.kind]:
            return observed  # MERGE-3
        if observed.source in STICKY_SOURCES and observed.kind == current.kind:
            return observed  # MERGE-4
        return current  # MERGE-5
    except AttributeError:
        raise not_a_terminal(current if hasattr(observed, "kind") else observed) from None
