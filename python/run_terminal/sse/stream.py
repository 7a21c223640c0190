"""`to_sse`: reads a handle for as long as a client listens (SSE-2)."""

import asyncio
from collections.abc import AsyncGenerator
from typing import TYPE_CHECKING

from ..contract.checks import check_boolean, check_duration, check_optional_text
from ..contract.errors import ContractError
from ..contract.event import RunEvent
from ..supervisor.errors import DrainingError
from ..supervisor.handle import RunHandle, size_of
from ..supervisor.runtime.log import warn
from ..supervisor.runtime.reading import ReadAhead, Reading, readable
from .encoder import Chunk, Options, PausedRun, check_known_calls
from .wire import KEEP_ALIVE, SseProtocol, chunks_of, encoder_for, end_mark, frames

if TYPE_CHECKING:
    from ..ledger.ledger import Ledger


def to_sse(
    handle: RunHandle,
    protocol: SseProtocol,
    *,
    reasoning: bool = True,
    tools: bool = True,
    errors: bool = False,
    internals: bool = False,
    after: int = 0,
    thread_id: str | None = None,
    run_id: str | None = None,
    known_calls: list[str] | tuple[str, ...] = (),
    ledger: "Ledger | None" = None,
    continues: bool = False,
    keep_alive: float = 15,
) -> Reading[str]:
    """The text of a run's server-sent events. Leaving it ends the read, and not the run.

    With the `ledger`, a run that resumes another is sent as the rest of that one's reply. The reply
    is sent from its beginning, unless the client has that and `continues` it.
    """
    if not isinstance(handle, RunHandle):
        raise ContractError("not_a_handle", "handle", handle, "a RunHandle")
    options = Options(
        check_boolean("reasoning", reasoning),
        check_boolean("tools", tools),
        check_boolean("errors", errors),
        check_boolean("internals", internals),
        check_boolean("continues", continues),
        check_optional_text("thread_id", thread_id),
        check_optional_text("run_id", run_id),
        check_known_calls(known_calls),
    )
    encoder = encoder_for(protocol, handle.run_id, options)
    events = handle.events(after, until_drained=True)
    if after and protocol != "events":
        raise ContractError("not_a_count", "after", after, f"0, since {protocol} has no cursor")
    every = check_duration("keep_alive", keep_alive)

    async def texts() -> AsyncGenerator[str, None]:
        opening, unsent, ahead = None, list[Chunk](), ReadAhead(events, size_of)
        now = asyncio.get_running_loop().time
        try:
            earlier = []
            if ledger and protocol != "events":
                earlier = await asyncio.to_thread(_earlier_runs, ledger, handle.run_id)
            # Some servers hold the headers back until there is a body.
            yield (opening := frames(encoder.start(earlier)) or KEEP_ALIVE)
            due_at = now() + every
            while (batch := await _take_before(ahead, due_at)) != []:
                unsent.extend(chunks_of(encoder, batch) if batch else ())
                page, unsent = unsent, []
                if text := frames(page) if batch else KEEP_ALIVE:
                    yield text
                    due_at = now() + every
        except DrainingError:  # The run goes on elsewhere, so the client is to come again.
            yield frames(encoder.fail())
            return
        except Exception as error:
            warn("its events could not be sent", error, handle.run_id)
            yield frames([*(unsent if opening else encoder.start([])), *encoder.fail()])
        finally:
            ahead.close()
        if mark := end_mark(protocol):
            yield mark

    return readable(texts(), len)


async def _take_before(ahead: ReadAhead[RunEvent], due_at: float) -> list[RunEvent] | None:
    try:
        async with asyncio.timeout_at(due_at) as limit:
            return await ahead.take()
    except TimeoutError:
        if limit.expired():
            return None
        raise


def _earlier_runs(ledger: "Ledger", run_id: str) -> list[PausedRun]:
    runs: dict[str, PausedRun] = {}
    while (record := ledger.get(run_id)) and record.resumes and record.resumes not in runs:
        answers = next(reversed(ledger.inputs(run_id)), None)
        events, paused = ledger.events(run_id := record.resumes), ledger.get(run_id)
        if not (events and paused and paused.key == record.key):
            break  # It has been pruned, and another key may have taken its id since.
        runs[run_id] = PausedRun(run_id, events, answers if isinstance(answers, dict) else {})
    return list(runs.values())[::-1]
