"""Group commit: whatever writes are waiting go into one transaction, and each gets its answer.

A transaction waits only briefly for a lock. If it then fails, its queues are tried again in
halves, between new writes, until the queue that is at fault waits alone. A queue whose requests
must outlast a failure rests for a tick.
"""

from collections import deque
from dataclasses import dataclass
from functools import partial
from math import inf

from ...ledger.ops.writes.write import Written
from ..runtime.dispatch import dispatch
from ..runtime.loops import Waiters
from .batches import MAX_KEYS, Batches, Request, WriteQueue
from .scheduler import Scheduler

_FIRST_LOCK_SECONDS = 0.1
_AGAIN_LOCK_SECONDS = 0.01


@dataclass(slots=True)
class _Batch:
    queues: list[WriteQueue]
    asked_at: float
    answers: dict[Request, Written | Exception]


class Writer:
    def __init__(self, scheduler: Scheduler) -> None:
        self.answered_at = -inf  # When the ledger last answered a write.
        self._now = scheduler.clock.now
        self._scheduler = scheduler
        self._batches = Batches()
        self._suspects: deque[list[WriteQueue]] = deque()
        self._unreported: _Batch | None = None
        self._is_failing = self._will_wake = False
        self._idle_waiters = Waiters()

    def add(self, request: Request) -> None:
        self._batches.add(request)
        self._scheduler.soon(self._write_new)

    async def idle(self) -> None:
        """Until no write is owed."""
        await self._idle_waiters.until(lambda: self._batches.is_empty)

    def owed(self) -> list[Request]:
        return self._batches.owed()

    def _write_new(self) -> None:
        with dispatch:
            queues = self._batches.take()
        self._commit(queues, _FIRST_LOCK_SECONDS)

    def _write_suspects(self) -> None:
        """If one gets through, a lock on the whole table may have gone, so the rest go together."""
        suspects = self._suspects
        self._commit(suspects.popleft(), _AGAIN_LOCK_SECONDS)
        while not self._is_failing and len(suspects) > 1:
            if len(suspects[0]) + len(suspects[1]) > MAX_KEYS:
                break
            suspects.appendleft(suspects.popleft() + suspects.popleft())

    def _commit(self, queues: list[WriteQueue], for_a_lock: float) -> None:
        batch, connection = _Batch(queues, self._now(), {}), self._scheduler.connection
        with dispatch:
            wanted = ((each, each.next_write()) for queue in queues for each in queue.taken)
            writes = {request: write for request, write in wanted if write}
        try:
            if writes:
                answers = connection.commit(list(writes.values()), for_a_lock, self._report_answers)
                batch.answers = dict(zip(writes, answers, strict=True))
                self.answered_at, self._is_failing = self._now(), False
        except Exception as error:
            batch.queues, self._is_failing = self._try_again(queues, error, batch.asked_at), True
            batch.answers = dict.fromkeys(writes, error)
        self._report_answers()
        self._unreported = batch
        # Answers set the event loop going, and this thread would then wait for the interpreter
        # while the server stood idle. So under load, the next transaction is sent first.
        if connection.is_a_server and self._batches.has_ready:
            self._scheduler.soon(self._write_new)
        else:
            self._report_answers()

    def _report_answers(self) -> None:
        batch, self._unreported = self._unreported, None
        if not batch:
            return
        with dispatch:
            for queue in batch.queues:
                self._batches.done(queue, self._tell(queue, batch))
            if self._batches.has_ready:
                self._scheduler.soon(self._write_new)
            if self._suspects:
                self._scheduler.soon(self._write_suspects)
            self._wake_later()
        self._idle_waiters.wake()

    def _tell(self, queue: WriteQueue, batch: _Batch) -> list[Request]:
        """Gives the requests that must be sent again."""
        kept, fault = [], None
        for request in queue.taken:
            if isinstance(answer := batch.answers.get(request), Written):
                if request.succeed(answer, batch.asked_at):
                    kept.append(request)
            elif answer:
                is_in_doubt = getattr(answer, "is_in_doubt", False)
                request.is_in_doubt |= is_in_doubt
                if request.fail(answer):
                    kept.append(request)
                    fault = None if is_in_doubt else answer
        if fault:  # Those behind cannot overtake what is kept, so they share its fate.
            kept += [each for each in self._batches.take_those_behind(queue) if each.fail(fault)]
        return kept

    def _wake_later(self) -> None:
        if self._batches.has_resting and not self._will_wake:
            self._will_wake = True
            self._scheduler.clock.after(self._scheduler.timing.tick, self._wake)

    def _wake(self) -> None:
        with dispatch:
            self._will_wake = False
            self._batches.wake(every_queue=not self._is_failing)
            self._scheduler.soon(self._write_new)

    def _try_again(
        self, queues: list[WriteQueue], error: Exception, asked_at: float
    ) -> list[WriteQueue]:
        """Gives the queues that have failed."""
        code, connection = getattr(error, "code", None), self._scheduler.connection
        may_be_one_queue = code in ("store_error", "corrupt", None) or (
            code == "locked" and connection.is_a_server
        )
        if code == "locked":
            for queue in queues:
                queue.locked_since = asked_at if queue.locked_since is None else queue.locked_since
        if may_be_one_queue and len(queues) > 1:
            self._suspects += (queues[: len(queues) // 2], queues[len(queues) // 2 :])
            return []
        if code != "locked":
            return queues
        too_long_ago = self._now() - connection.lock_timeout
        failed = [queue for queue in queues if (queue.locked_since or 0) <= too_long_ago]
        if waiting := [queue for queue in queues if queue not in failed]:
            rest = _FIRST_LOCK_SECONDS if connection.is_a_server else 0
            self._scheduler.clock.after(rest, partial(self._suspect, waiting))
        return failed

    def _suspect(self, queues: list[WriteQueue]) -> None:
        self._suspects.append(queues)
        self._scheduler.soon(self._write_suspects)
