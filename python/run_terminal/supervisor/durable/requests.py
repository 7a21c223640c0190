"""The writes that a supervisor asks for. Each makes its write, and knows what its answers mean.

A request outlives its caller's patience if somebody was told that it stands, or if it may have
landed. It is then repeated until the ledger and that caller agree (OUTAGE rules).
"""

import asyncio
import contextlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ...contract.terminal import RunTerminal
from ...ledger.errors import LedgerError
from ...ledger.model.fields import UNTIL_PRUNED_MS
from ...ledger.model.signals import SUPERSEDED
from ...ledger.ops.writes.begin import BeginWrite
from ...ledger.ops.writes.hand_over import HandOverWrite
from ...ledger.ops.writes.rewrite import RewriteWrite
from ...ledger.ops.writes.signal import SignalWrite
from ...ledger.ops.writes.start import StartWrite, new_token
from ...ledger.ops.writes.stop import StopWrite
from ...ledger.ops.writes.tags import TagsWrite
from ...ledger.ops.writes.write import Write, Written
from ...ledger.outages import is_outage
from ..core import triggers as on
from ..core.effects import StoreSeal
from ..core.machine import no_answer
from ..core.outcome import requests_of, retry_after_of
from ..core.signals import UNCONFIRMED
from ..runtime.dispatch import dispatch
from ..runtime.log import warn
from ..runtime.loops import Waiters
from .batches import Request
from .event_writer import MOST_TEXT, EventWriter, events_write
from .leases import Leases
from .owned import OwnedRun, token_of
from .scheduler import Scheduler
from .stored_options import options_text
from .waits import Waits
from .writer import Writer


@dataclass(slots=True)
class Parts:
    """The parts of a session that an answer may set going."""

    scheduler: Scheduler
    writer: Writer
    leases: Leases
    waits: Waits
    event_writer: EventWriter
    keep_events_ms: int | None
    on_delivery_due: Callable[[], None]


class Kept(NamedTuple):
    """The texts of which one becomes a sealed run's output."""

    emitted: str | None = None
    result: str | None = None
    is_json: bool = False
    is_missing: bool = False  # It has one, which is not to be kept.


class RunRequest(Request):
    def __init__(self, parts: Parts, run: OwnedRun) -> None:
        self.queue_name = run.plan.key or run.plan.run_id
        self._parts = parts
        self._run = run

    @property
    def _is_answered(self) -> bool:
        return self._run.state.phase == "done"

    def tell_readers_not_to_wait(self) -> None:
        self._run.give_up_its_seal(no_answer())

    def _share(self, written: Written) -> None:
        if (stored := written.run) and self._run.plan.name and stored.token != self._run.token:
            self._run.send(on.Displaced())
        elif stored and stored.terminal:
            self._run.send(
                on.Learned(stored.terminal, stored.sealed, stored.code == "input_lapsed")
            )


class StartRequest(RunRequest):
    """A start that has landed is never taken back, since others may have built on it."""

    kind = "start"
    _sent: StartWrite

    def __init__(self, parts: Parts, run: OwnedRun) -> None:
        super().__init__(parts, run)
        run.token = new_token()
        self._keep_ms = parts.keep_events_ms or (UNTIL_PRUNED_MS if run.plan.name else None)
        self.text_length = len(run.plan.input or "")

    def next_write(self) -> Write | None:
        run, plan = self._run, self._run.plan
        is_given_up = (self._is_answered or run.state.is_overdue) and not run.state.is_promised
        if is_given_up and not self.is_in_doubt:
            run.send(on.WriteFailed(no_answer(), may_pass=False))
            return None
        run.send(on.StartSent())
        collects, asks = plan.if_busy == "collect", run.state.must_wait and run.is_first_of_key
        takes_over_at_once = run.state.supersedes and not run.state.must_wait
        self._sent = StartWrite(
            plan.run_id,
            plan.key,
            self._parts.leases.lease_ms,
            supersedes=run.state.supersedes and not collects,
            rejects=plan.if_busy == "reject" and not self._is_answered,
            parent=plan.parent.run_id if plan.parent else None,
            tags=plan.tags,
            delivers=plan.deliver,
            token=run.token,
            only_asks=is_given_up,
            keep_events_ms=self._keep_ms,
            input=plan.input,
            resumes=plan.resumes,
            collects=run.state.supersedes and collects,
            waits=bool(plan.delay) or (run.state.must_wait and not asks),
            owner=self._parts.leases.owner,
            waits_for="any" if asks else "resumer" if takes_over_at_once else None,
            known=run.inputs.known,
            replaces=plan.replaces,
            work=plan.name,
            options=options_text(plan, self._parts.leases.owner, self._parts.scheduler.connection)
            if plan.name
            else None,
        )
        return self._sent

    def succeed(self, written: Written, asked_at: float) -> bool:
        run, parts, start = self._run, self._parts, self._sent
        if not written.run:
            if run.state.is_promised:  # It was stopped meanwhile, and that is to be stored.
                return True
            run.send(on.WriteFailed(no_answer(), may_pass=False))
            return False
        for run_id in written.collected:
            parts.leases.tell(run_id, SUPERSEDED)
        run.inherit(written.inputs)
        if self._is_answered and run.state.leaves:
            parts.writer.add(HandOverRequest(parts, run))
        elif self._is_answered:
            seal = StoreSeal(run.state.terminal or UNCONFIRMED)
            parts.writer.add(SealRequest(parts, run, seal, Kept()))
        else:
            self._share(written)
            if start.waits_for == "resumer" and written.is_held_up:
                run.send(on.HeldUp())
            if start.waits_for == "any" and not written.is_held_up:
                run.send(on.KeyFreed())
            if self._keep_ms:
                parts.event_writer.add(run)
            parts.leases.add(run, asked_at)
            parts.waits.watch_if_first(run)
        return False

    def fail(self, error: Exception) -> bool:
        if self.is_in_doubt and is_outage(error):
            return True
        self._run.send(on.WriteFailed(error, may_pass=False))
        if is_outage(error) and self._run.state.is_promised:
            return True
        self._run.give_up_its_seal(error)
        return False


class BeginRequest(RunRequest):
    kind = "signal"

    def next_write(self) -> Write | None:
        begin = BeginWrite(self._run.plan.run_id, self._run.inputs.known, token_of(self._run))
        return begin if self._run.state.phase == "beginning" else None

    def succeed(self, written: Written, asked_at: float) -> bool:
        self._share(written)
        self._run.inherit(written.inputs)
        self._run.send(on.Cleared())
        return False

    def fail(self, error: Exception) -> bool:
        return self._run.state.phase == "beginning"  # At the latest, its lease runs out.


class TagsRequest(RunRequest):
    kind = "signal"

    def next_write(self) -> Write:
        return TagsWrite(self._run.plan.run_id, self._run.plan.tags, token_of(self._run))

    def succeed(self, written: Written, asked_at: float) -> bool:
        return False

    def fail(self, error: Exception) -> bool:
        if not is_outage(error):
            dispatch.afterwards(warn, "its new tags are not stored", error, self._run.plan.run_id)
        return is_outage(error)


class SignalRequest(RunRequest):
    kind = "signal"

    def __init__(self, parts: Parts, run: OwnedRun, terminal: RunTerminal) -> None:
        super().__init__(parts, run)
        self._signal = SignalWrite(run.plan.run_id, terminal, is_known=True, token=token_of(run))

    def next_write(self) -> Write | None:
        """Once the run is answered, its seal has the terminal, or its id was another's."""
        return None if self._is_answered else self._signal

    def succeed(self, written: Written, asked_at: float) -> bool:
        self._share(written)
        self._run.send(on.Recorded())
        return False

    def fail(self, error: Exception) -> bool:
        if not (self._signal.is_repeat or self._is_answered):
            dispatch.afterwards(
                warn, "the ledger did not take its signal", error, self._run.plan.run_id
            )
        self._signal.is_repeat = True
        self._run.send(on.Recorded())
        return is_outage(error)


class EventsRequest(RunRequest):
    """Some of a run's events, which go ahead of its seal or of an entry of its journal."""

    kind = "signal"
    _tries_left = 3  # Unless the ledger is down, since they must not cost the run its seal.

    def __init__(self, parts: Parts, run: OwnedRun, after: int) -> None:
        super().__init__(parts, run)
        self.count, self.text_length = run.transcript.span(after, MOST_TEXT)
        self._after = after
        self.needs_the_next = after + self.count == run.transcript.length

    def next_write(self) -> Write:
        return events_write(self._run, self._after, self.count)

    def succeed(self, written: Written, asked_at: float) -> bool:
        if written.took_effect:
            self._parts.event_writer.note_stored(self._run, self._after + self.count)
        else:
            self._parts.event_writer.take_back(self._run)
        return False

    def fail(self, error: Exception) -> bool:
        self._tries_left -= not is_outage(error)
        if not self._tries_left:
            self._parts.event_writer.take_back(self._run)
            dispatch.afterwards(
                warn, "its last events are not stored", error, self._run.plan.run_id
            )
        return self._tries_left > 0


class RewriteRequest(RunRequest):
    """Some of the events that are `stored`. It only saves room, so only an outage repeats it."""

    kind = "signal"

    def __init__(self, parts: Parts, run: OwnedRun, after: int, stored: int) -> None:
        super().__init__(parts, run)
        count, self.text_length = run.transcript.span(after, MOST_TEXT)
        self._after, self.count = after, min(count, stored - after)

    def next_write(self) -> Write:
        encoded = self._run.transcript.encoded(self._after, self.count)
        return RewriteWrite(self._run.plan.run_id, self._after, encoded, self._run.token)

    def succeed(self, written: Written, asked_at: float) -> bool:
        return False

    def fail(self, error: Exception) -> bool:
        return is_outage(error)


class SealRequest(RunRequest):
    kind = "signal"

    def __init__(self, parts: Parts, run: OwnedRun, seal: StoreSeal, kept: Kept) -> None:
        super().__init__(parts, run)
        self._seal = SignalWrite(
            run.plan.run_id,
            seal.terminal,
            seals=True,
            is_known=True,
            note=seal.note,
            code=seal.code,
            result=kept.result,
            emitted=kept.emitted,
            is_json=kept.is_json,
            event_count=run.transcript.length,
            retry_after=retry_after_of(run.state),
            requests=requests_of(run.state),
            is_abandoned=run.state.is_abandoned,
            output_is_missing=kept.is_missing,
            never_began=run.plan.deliver
            and run.activity.touched_at is None
            and run.plan.attempt == 1,
            token=token_of(run),
        )
        self.text_length = len(kept.result or "") + len(kept.emitted or "")

    def next_write(self) -> Write:
        return self._seal  # A repeat is safe: it is only marked late.

    def succeed(self, written: Written, asked_at: float) -> bool:
        self._run.has_sealed_it = bool(written.run and written.run.is_just_sealed)
        self._share(written)
        self._run.send(on.Sealed())
        if self._run.plan.deliver:
            self._parts.on_delivery_due()
        return False

    def fail(self, error: Exception) -> bool:
        may_pass = is_outage(error) or getattr(error, "code", None) == "store_error"
        self._run.send(on.WriteFailed(error, may_pass))
        if is_outage(error) or not self._is_answered:
            return True
        self._run.give_up_its_seal(error)
        return False


class HandOverRequest(RunRequest):
    kind = "signal"

    def next_write(self) -> Write:
        return HandOverWrite(self._run.plan.run_id, self._run.token)

    def succeed(self, written: Written, asked_at: float) -> bool:
        self._run.send(on.Displaced())
        return False

    def fail(self, error: Exception) -> bool:
        self._run.send(on.WriteFailed(error, may_pass=is_outage(error)))
        return not self._is_answered  # At the latest, its lease runs out.


class StopRequest(Request):
    kind = "stop"

    def __init__(
        self,
        parts: Parts,
        stop: StopWrite,
        queue_name: str,
        stopped: Sequence[OwnedRun],
        only: OwnedRun | None,
    ) -> None:
        """A handle's stop is `only` for its own run, and not for another that has that id."""
        self._only = only
        self.queue_name = queue_name
        self._parts = parts
        self._stop = stop
        self._stopped_here = stopped
        self._asked_at = parts.scheduler.clock.now()
        self._answer: bool | Exception | None = None
        self._waiters = Waiters()

    async def took_effect(self) -> bool:
        """Whether it became some run's terminal. Waits while the ledger answers other calls."""
        scheduler, writer = self._parts.scheduler, self._parts.writer
        while self._answer is None:
            waited = scheduler.clock.now() - max(self._asked_at, writer.answered_at)
            if waited >= scheduler.timing.timeout:
                self._settle(no_answer())
                break
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(scheduler.timing.timeout - waited):
                    await self._waiters.until(lambda: self._answer is not None)
        if not isinstance(error := self._answer, Exception):
            return bool(error)
        if not self._stopped_here:
            raise error
        # A submitted run that is not stored may be a redelivery, whose work is in another process.
        run = self._stopped_here[0]
        if self._stop.key or (run.plan.is_submitted and not run.is_stored):
            raise _only_here(error)
        warn("a stop took effect here, but the ledger did not confirm it", error)
        return True

    def next_write(self) -> Write | None:
        if self._only and not self._only.is_stored:  # Its start, which came first, was refused.
            self._settle(False)
            return None
        if self._answer is not None and not self._stopped_here:
            return None
        if self._answer is not None or self.is_in_doubt:
            self._stop.age_ms = self._parts.scheduler.milliseconds_since(self._asked_at)
            self._stop.is_in_doubt = self.is_in_doubt
        return self._stop

    def succeed(self, written: Written, asked_at: float) -> bool:
        for record in written.stopped:
            self._parts.leases.share(record)
        self._settle(written.took_effect)
        return False

    def fail(self, error: Exception) -> bool:
        if not (self.is_in_doubt and is_outage(error)):
            self._settle(error)
        return is_outage(error) and (self._answer is None or bool(self._stopped_here))

    def _settle(self, answer: bool | Exception) -> None:
        with dispatch:
            if self._answer is None:
                self._answer = answer
                for run in self._stopped_here:
                    if answer is False:
                        run.send(on.StopRefused())
                    run.send(on.Recorded())
        self._waiters.wake()


def _only_here(error: Exception) -> LedgerError:
    reach = "will reach others when the ledger is back" if is_outage(error) else "no others"
    message = f"the stop took effect in this supervisor, and {reach}: {error}"
    return LedgerError(getattr(error, "code", "store_error"), message)
