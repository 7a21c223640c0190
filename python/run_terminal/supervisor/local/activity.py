"""When a run, or any run below it, was last active. It sets no timer: it only notes the time."""

from collections.abc import Callable


class Activity:
    __slots__ = ("_above", "_is_watched", "_last_at", "_now", "_own_pauses", "_pauses")

    def __init__(self, now: Callable[[], float], is_watched: bool) -> None:
        self._now = now
        self._is_watched = is_watched
        self._last_at = now()
        self._pauses = self._own_pauses = 0
        self._above: Activity | None = None  # The nearest ancestor that has an idle timeout.

    @property
    def last_at(self) -> float:
        return self._now() if self._pauses else self._last_at

    def join(self, parent: "Activity") -> None:
        self._above = parent if parent._is_watched else parent._above

    def leave(self) -> None:
        """Abandoned work must not hold off the idle clocks above it."""
        if self._above:
            self.count_pause(-self._own_pauses)
            self._above = None

    def touch(self) -> None:
        each = self if self._is_watched else self._above
        while each:
            each._last_at = each._now()
            each = each._above

    def count_pause(self, change: int) -> None:
        self.touch()
        self._own_pauses += change
        each: Activity | None = self
        while each:
            each._pauses += change
            each = each._above
