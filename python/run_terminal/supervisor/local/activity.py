"""When a run, or any run below it, was last active. It sets no timer: it only notes the time."""

from collections.abc import Callable


class Activity:
    """A run is watched if it has an idle timeout, or a ledger to tell."""

    __slots__ = (
        "_above",
        "_holds",
        "_is_watched",
        "_now",
        "_own_holds",
        "_own_pauses",
        "_pauses",
        "touched_at",
    )

    def __init__(self, now: Callable[[], float], is_watched: bool) -> None:
        self._now = now
        self._is_watched = is_watched
        self.touched_at: float | None = None
        self._holds = self._own_holds = 0
        self._pauses = self._own_pauses = 0  # Those of the holds that are not for a tool.
        self._above: Activity | None = None  # The nearest ancestor that is watched.

    @property
    def last_at(self) -> float:
        return self._now() if self._holds or self.touched_at is None else self.touched_at

    @property
    def is_paused(self) -> bool:
        return self._pauses > 0

    def join(self, parent: "Activity") -> None:
        self._above = parent if parent._is_watched else parent._above

    def leave(self) -> None:
        """Abandoned work must not hold off the idle clocks above it."""
        if self._above:
            self.hold(-self._own_holds, -self._own_pauses)
            self._above = None

    def touch(self) -> None:
        each = self if self._is_watched else self._above
        while each:
            each.touched_at = each._now()
            each = each._above

    def hold(self, holds: int, pauses: int = 0) -> None:
        """Adds to the counts. Only a pause tells an operator that the silence is expected."""
        self.touch()
        self._own_holds += holds
        self._own_pauses += pauses
        each: Activity | None = self
        while each:
            each._holds += holds
            each._pauses += pauses
            each = each._above
