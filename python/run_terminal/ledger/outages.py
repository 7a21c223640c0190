"""Remembers when a supervisor was cut off from its ledger (OUTAGE-6).

The owners of other runs were probably cut off too, and have stops and endings to store. Whoever is
back first must not take them for dead.
"""

from math import inf

_OUTAGES = ("locked", "unreachable", "disk_full", "read_only")
_FURTHEST_BACK = 86_400


def is_outage(error: object) -> bool:
    """Whether the fault lies with the ledger, and not with what was asked of it."""
    return getattr(error, "code", None) in _OUTAGES


class Outages:
    def __init__(self, longest_wait: float) -> None:
        self._longest_wait = longest_wait
        self._wrote_at = -inf  # It may have been idle, paused or not running when an outage began.
        self._noticed_at = self._failed_at = inf  # Of the outage under way.
        self._spared_since, self._spared_until = inf, -inf  # After one.

    def note_failure(self, asked_at: float, now: float) -> None:
        self._noticed_at, self._failed_at = min(self._noticed_at, asked_at), now

    def note_write(self, asked_at: float, now: float) -> None:
        if self._noticed_at < inf:
            until = now + min(self._failed_at - self._noticed_at, self._longest_wait)
            if until > self._spared_until:
                self._spared_since, self._spared_until = self._wrote_at, until
        self._wrote_at, self._noticed_at = asked_at, inf  # A paused process reads answers late.

    def spared(self, now: float) -> float:
        """How long ago a lease must have run out for its run to be recovered."""
        if now < self._spared_until:
            return min(now - self._spared_since, _FURTHEST_BACK)
        return min(now - self._wrote_at, _FURTHEST_BACK) if self._noticed_at < inf else 0
