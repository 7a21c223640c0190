"""The writes that wait for the ledger, and the order in which they go into transactions.

Each key, and each run without one, has a queue whose writes keep their order. Queues with a stop
go first, then those with a signal or a seal, and last those that have only starts.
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
    queue_name: str
    text_length = 0
    needs_the_next = False  # They go into one transaction, even if that is full.
    is_in_doubt = False  # A try of it got no answer, and may have landed.

    @abstractmethod
    def next_write(self) -> Write | None:
        """What to send now, if it is still wanted."""

    @abstractmethod
    def succeed(self, written: Written, asked_at: float) -> bool: ...

    @abstractmethod
    def fail(self, error: Exception) -> bool: ...


@dataclass(slots=True, eq=False)
class WriteQueue:
    name: str
    urgency: int
    waiting: deque[Request] = field(default_factory=deque)
    taken: list[Request] = field(default_factory=list)  # Nothing more is taken until they are done.
    left_behind: int = 0  # How many were already waiting when those were taken.
    locked_since: float | None = None


class Batches:
    def __init__(self) -> None:
        self._queues: dict[str, WriteQueue] = {}
        self._ready: list[OrderedDict[WriteQueue, None]] = [OrderedDict() for _ in _URGENCY]
        self._resting: OrderedDict[WriteQueue, None] = OrderedDict()

    @property
    def is_empty(self) -> bool:
        return not self._queues

    @property
    def has_ready(self) -> bool:
        return any(self._ready)

    @property
    def has_resting(self) -> bool:
        return bool(self._resting)

    def owed(self) -> list[Request]:
        return [each for queue in self._queues.values() for each in (*queue.taken, *queue.waiting)]

    def add(self, request: Request) -> None:
        name, urgency = request.queue_name, _URGENCY[request.kind]
        queue = self._queues.get(name) or self._queues.setdefault(name, WriteQueue(name, urgency))
        queue.waiting.append(request)
        if urgency < queue.urgency:
            self._ready[queue.urgency].pop(queue, None)
            queue.urgency = urgency
        if not queue.taken:
            self._resting.pop(queue, None)
            self._ready[queue.urgency][queue] = None

    def take(self) -> list[WriteQueue]:
        """The queues of one transaction, each with the requests that it has `taken`."""
        queues, writes, text, keys = [], 0, 0, 0
        for ready in self._ready:
            while ready and writes < _MAX_WRITES and text < _MAX_TEXT and keys < MAX_KEYS:
                queue, _ = ready.popitem(last=False)
                queues.append(queue)
                kinds: list[Kind] = []
                while queue.waiting:
                    request, is_full = queue.waiting[0], writes >= _MAX_WRITES or text >= _MAX_TEXT
                    if is_full and not queue.taken[-1].needs_the_next:
                        break
                    # A transaction must apply them in their order, and a stop's answer is its own.
                    kind = request.kind
                    if kinds and (kind == "stop" or _URGENCY[kind] < _URGENCY[kinds[-1]]):
                        break
                    queue.taken.append(queue.waiting.popleft())
                    kinds.append(kind)
                    writes, text = writes + 1, text + request.text_length
                queue.left_behind = len(queue.waiting)
                keys += "start" in kinds or "stop" in kinds
        return queues

    def take_those_behind(self, queue: WriteQueue) -> list[Request]:
        count, queue.left_behind = queue.left_behind, 0
        return [queue.waiting.popleft() for _ in range(count)]

    def done(self, queue: WriteQueue, kept: list[Request]) -> None:
        """What is `kept` stays first in its queue, which rests unless it has had a new request."""
        rests = kept and len(queue.waiting) == queue.left_behind
        queue.taken, queue.locked_since = [], None
        queue.waiting.extendleft(reversed(kept))
        if rests:
            self._resting[queue] = None
        elif queue.waiting:
            self._ready[queue.urgency][queue] = None
        else:
            del self._queues[queue.name]

    def wake(self, *, every_queue: bool) -> None:
        """Else as many as fit one transaction, which is enough to see if the ledger is back."""
        for _ in range(len(self._resting) if every_queue else min(len(self._resting), MAX_KEYS)):
            queue, _ = self._resting.popitem(last=False)
            self._ready[queue.urgency][queue] = None
