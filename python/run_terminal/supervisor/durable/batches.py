"""The writes that wait for the ledger, and the order in which they go into transactions.

Each key, and each run without one, has a lane whose writes keep their order. Lanes with a stop go
first, then those with a signal or a seal, and last those that have only starts.
"""

from abc import ABC, abstractmethod
from collections import OrderedDict, deque
from dataclasses import dataclass, field
from typing import Literal

from ...ledger.ops.writes.write import Write, Written

Kind = Literal["signal", "start", "stop"]

_URGENCY = {"stop": 0, "signal": 1, "start": 2}  # Also the order within a transaction.
_MAX_WRITES = 256
_MAX_TEXT = 2_000_000
# Each takes a lock. PostgreSQL's default allows 64 for each connection, and we hold two or more.
MAX_KEYS = 128


class Request(ABC):
    """A write that is wanted. `succeed` and `fail` tell whether it must be sent again."""

    kind: Kind
    lane: str
    text_length = 0
    is_in_doubt = False  # A try of it got no answer, and may have landed.

    @abstractmethod
    def word(self, now: float) -> Write | None:
        """What to send now, if it is still wanted."""

    @abstractmethod
    def succeed(self, written: Written, asked_at: float) -> bool: ...

    @abstractmethod
    def fail(self, error: Exception) -> bool: ...


@dataclass(slots=True, eq=False)
class Lane:
    name: str
    urgency: int
    waiting: deque[Request] = field(default_factory=deque)
    taken: list[Request] = field(default_factory=list)  # Nothing more is taken until they are done.
    left_behind: int = 0  # How many were already waiting when those were taken.
    locked_since: float | None = None


class Batches:
    def __init__(self) -> None:
        self._lanes: dict[str, Lane] = {}
        self._ready: list[OrderedDict[Lane, None]] = [OrderedDict() for _ in _URGENCY]
        self._resting: OrderedDict[Lane, None] = OrderedDict()

    @property
    def is_empty(self) -> bool:
        return not self._lanes

    @property
    def has_ready(self) -> bool:
        return any(self._ready)

    @property
    def has_resting(self) -> bool:
        return bool(self._resting)

    def owed(self) -> list[Request]:
        return [each for lane in self._lanes.values() for each in (*lane.taken, *lane.waiting)]

    def add(self, request: Request) -> None:
        name, urgency = request.lane, _URGENCY[request.kind]
        lane = self._lanes.get(name) or self._lanes.setdefault(name, Lane(name, urgency))
        lane.waiting.append(request)
        if urgency < lane.urgency:
            self._ready[lane.urgency].pop(lane, None)
            lane.urgency = urgency
        if not lane.taken:
            self._resting.pop(lane, None)
            self._ready[lane.urgency][lane] = None

    def take(self) -> list[Lane]:
        """The lanes of one transaction, each with the requests that it has `taken`."""
        lanes, writes, text, keys = [], 0, 0, 0
        for ready in self._ready:
            while ready and writes < _MAX_WRITES and text < _MAX_TEXT and keys < MAX_KEYS:
                lane, _ = ready.popitem(last=False)
                lanes.append(lane)
                kinds: list[Kind] = []
                while lane.waiting and writes < _MAX_WRITES and text < _MAX_TEXT:
                    request = lane.waiting[0]
                    # A transaction must apply them in their order, and a stop's answer is its own.
                    kind = request.kind
                    if kinds and (kind == "stop" or _URGENCY[kind] < _URGENCY[kinds[-1]]):
                        break
                    lane.taken.append(lane.waiting.popleft())
                    kinds.append(kind)
                    writes, text = writes + 1, text + request.text_length
                lane.left_behind = len(lane.waiting)
                keys += "start" in kinds or "stop" in kinds
        return lanes

    def take_those_behind(self, lane: Lane) -> list[Request]:
        count, lane.left_behind = lane.left_behind, 0
        return [lane.waiting.popleft() for _ in range(count)]

    def done(self, lane: Lane, kept: list[Request]) -> None:
        """What is `kept` stays first in its lane, which rests unless it has had a new request."""
        rests = kept and len(lane.waiting) == lane.left_behind
        lane.taken, lane.locked_since = [], None
        lane.waiting.extendleft(reversed(kept))
        if lane.waiting:
            (self._resting if rests else self._ready[lane.urgency])[lane] = None
        else:
            del self._lanes[lane.name]

    def wake(self, *, every_lane: bool) -> None:
        """Else as many as fit one transaction, which is enough to see if the ledger is back."""
        for _ in range(len(self._resting) if every_lane else min(len(self._resting), MAX_KEYS)):
            lane, _ = self._resting.popitem(last=False)
            self._ready[lane.urgency][lane] = None
