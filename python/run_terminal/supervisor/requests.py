"""The writes that a supervisor asks for. Each words itself, and knows what its answers mean.

A request outlives its caller's patience if somebody was told that it stands, or if it may have
landed. It is then repeated until the ledger and that caller agree (OUTAGE rules).
"""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Literal

from ..contract.terminal import RunTerminal
from ..ledger.outages import is_outage
from ..ledger.writes import Signal, Start, Stop, Withdrawal, Write, Written, new_token
from . import events as e
from .log import warn
from .loops import Waiters
from .turn import turn

if TYPE_CHECKING:
    from .driver import Driver
    from .writer import Writer

Kind = Literal["signal", "start", "stop"]


class Request(ABC):
    """`succeed` and `fail` tell whether it must be sent again."""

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


class _OfARun(Request):
    def __init__(self, writer: "Writer", run: "Driver") -> None:
        self.lane = run.key or run.run_id
        self._writer = writer
        self._run = run

    @property
    def _is_answered(self) -> bool:
        return self._run.state.phase == "done"

    def _share(self, written: Written) -> None:
        if terminal := (record := written.records[0]).terminal:
            self._run.send(e.Learned(terminal, record.sealed))


class StartRequest(_OfARun):
    kind = "start"
    _sent: Start | Withdrawal | None = None

    def word(self, now: float) -> Write | None:
        run, plan = self._run, self._run.plan
        token = self._sent.token if self._sent else new_token()
        if self._is_answered and not run.state.is_promised:
            self._sent = Withdrawal(run.run_id, run.key, token)
            return self._sent if self.is_in_doubt else None
        is_alive = run.state.terminal is None and now < run.state.budget_at
        self._sent = Start(
            run.run_id,
            run.key,
            self._writer.lease_ms,
            supersedes=plan.supersedes and is_alive,
            rejects=plan.if_busy == "reject" and not self._is_answered,
            asks_if_behind=plan.waits and run.is_first_of_key,
            parent=plan.parent.run_id if plan.parent else None,
            tags=plan.tags,
            delivers=plan.deliver,
            token=token,
            is_in_doubt=self.is_in_doubt,
        )
        return self._sent

    def succeed(self, written: Written, asked_at: float) -> bool:
        run, start = self._run, self._sent
        if not isinstance(start, Start):
            return False
        if not self._is_answered:
            self._share(written)
            self._writer.admit(run, start, written.is_behind, asked_at)
        elif run.state.is_promised and run.state.terminal:
            self._writer.submit(run, e.Finish(run.state.terminal, None))
        else:
            self.is_in_doubt = True  # Its caller has had an error, so it is withdrawn.
            return True
        return False

    def fail(self, error: Exception) -> bool:
        if self.is_in_doubt and is_outage(error):
            return True
        self._run.send(e.WriteFailed(error, may_pass=False))
        return is_outage(error) and self._run.state.is_promised


class SignalRequest(_OfARun):
    kind = "signal"

    def __init__(self, writer: "Writer", run: "Driver", terminal: RunTerminal) -> None:
        super().__init__(writer, run)
        self._signal = Signal(run.run_id, terminal, is_known=True)

    def word(self, now: float) -> Write | None:
        """Once the run is answered, its seal has the terminal, or its id was another's."""
        return None if self._is_answered else self._signal

    def succeed(self, written: Written, asked_at: float) -> bool:
        self._share(written)
        self._run.send(e.Recorded())
        return False

    def fail(self, error: Exception) -> bool:
        if not (self._signal.is_repeat or self._is_answered):
            turn.afterwards(warn, "the ledger did not take its signal", error, self._run.run_id)
        self._signal.is_repeat = True
        self._run.send(e.Recorded())
        return is_outage(error)


class SealRequest(_OfARun):
    kind = "signal"

    def __init__(self, writer: "Writer", run: "Driver", finish: e.Finish) -> None:
        super().__init__(writer, run)
        self._seal = seal = Signal(run.run_id, finish.terminal, True, True, finish.note)
        seal.code, seal.result, seal.emitted = run.what_to_keep()
        self.text_length = len(seal.result or "") + len(seal.emitted or "")

    def word(self, now: float) -> Write:
        return self._seal  # A repeat is safe: it is only marked late.

    def succeed(self, written: Written, asked_at: float) -> bool:
        self._share(written)
        self._run.send(e.Finished())
        if self._run.plan.deliver:
            self._writer.on_delivery_due()
        return False

    def fail(self, error: Exception) -> bool:
        may_pass = is_outage(error) or getattr(error, "code", None) == "store_error"
        self._run.send(e.WriteFailed(error, may_pass))
        return is_outage(error) or not self._is_answered


class StopRequest(Request):
    kind = "stop"

    def __init__(self, writer: "Writer", stop: Stop, lane: str, stopped: "list[Driver]") -> None:
        self.lane = lane
        self.stopped_here = stopped
        self.answer: bool | Exception | None = None
        self.waiters = Waiters()
        self.asked_at = writer.now()
        self._writer = writer
        self._stop = stop

    def word(self, now: float) -> Write | None:
        if self.answer is not None and not self.stopped_here:
            return None
        if self.answer is not None or self.is_in_doubt:
            self._stop.age_ms = self._writer.milliseconds(now - self.asked_at)
            self._stop.is_in_doubt = self.is_in_doubt
        return self._stop

    def succeed(self, written: Written, asked_at: float) -> bool:
        for record in written.records:
            self._writer.heartbeat.share(record)
        self.settle(written.took_effect)
        return False

    def fail(self, error: Exception) -> bool:
        if not (self.is_in_doubt and is_outage(error)):
            self.settle(error)
        return is_outage(error) and (self.answer is None or bool(self.stopped_here))

    def settle(self, answer: bool | Exception) -> None:
        with turn:
            if self.answer is None:
                self.answer = answer
                for run in self.stopped_here:
                    if answer is False:
                        run.send(e.StopRefused())
                    run.send(e.Recorded())
        self.waiters.wake()
