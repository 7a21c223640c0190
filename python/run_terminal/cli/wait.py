"""`wait` and `tail`: stay until a run has ended, and exit by its ending."""

import os
import sys
from collections.abc import Callable
from typing import NoReturn

import click

from ..contract.outcome import RunOutcome
from ..contract.text import quote
from ..files.limits import InputError
from ..ledger.ledger import Ledger
from ..ledger.opening import open_ledger
from .events import EventPrinter
from .output import complain, json_option, say, say_json, say_text
from .show import find_run

_STATUS_OF_REASON = {"completed": 0, "failed": 1, "cancelled": 3, "aborted": 4, "hard_timeout": 5}
_NOT_IN_TIME = 124  # As timeout(1) has it.
_INTERRUPTED = 130  # Not the usual 1, which here means that the run failed.
_NOBODY_READS = 141  # As a shell has it for SIGPIPE.
_ANY_TIME = 365 * 86_400  # The longest duration that a ledger takes.
_STATUSES = (
    "Exit status: 0 completed, 1 failed, 2 a wrong call, 3 cancelled, 4 aborted, 5 hard_timeout"
)


@click.command(epilog=f"{_STATUSES}, 124 not ended in time, 130 interrupted.")
@click.argument("ledger")
@click.argument("run_id")
@click.option(
    "--timeout",
    type=click.FloatRange(0, min_open=True),
    metavar="SECONDS",
    help="Give up after this long. Until then, the run need not have started.",
)
@json_option
def wait(ledger: str, run_id: str, timeout: float | None, as_json: bool) -> None:
    """Wait for a run to end, print its output if that was kept, and exit by its ending."""
    from ..supervisor.supervisor import Supervisor  # It would slow every other command's start.

    with open_ledger(ledger, create=False) as opened:
        if timeout is None:  # A mistyped id would wait for ever.
            find_run(opened, run_id)
        try:
            outcome = opened.outcome(run_id) or Supervisor(opened).wait_sync(run_id, timeout)
        except TimeoutError as error:
            complain(str(error))
            sys.exit(_NOT_IN_TIME)
        except KeyboardInterrupt:
            sys.exit(_INTERRUPTED)
    if as_json:
        say_json([outcome.to_dict()])
    elif output := outcome.to_dict()["output"]:
        say_text(output)
    elif outcome.output_missing:
        complain("its output was not kept, or has been erased")
    _exit_by(outcome, None if as_json else complain)  # Standard output has only the answer.


@click.command(epilog=f"{_STATUSES}, 130 interrupted, 141 its pipe was closed.")
@click.argument("ledger")
@click.argument("run_id", required=False)
@click.option("--key", help="Follow this key's reply under way, or else its latest one.")
@click.option(
    "--after",
    type=click.IntRange(0),
    default=0,
    metavar="NUMBER",
    help="Leave out the events up to this number.",
)
@json_option
def tail(ledger: str, run_id: str | None, key: str | None, after: int, as_json: bool) -> None:
    """Follow a run's events live, from the first to its end, and exit by its ending."""
    import asyncio

    if (run_id is None) == (key is None):
        raise click.UsageError("give either a run id or --key")
    printer = EventPrinter()
    with open_ledger(ledger, create=False) as opened:
        try:
            outcome = asyncio.run(_follow(opened, run_id, key, after, None if as_json else printer))
        except KeyboardInterrupt:
            sys.exit(_INTERRUPTED)
        except BrokenPipeError:
            os._exit(_NOBODY_READS)  # Any more writing would fail too.
        finally:
            printer.end_line()
    _exit_by(outcome, None if as_json else say)


async def _follow(
    ledger: Ledger, run_id: str | None, key: str | None, after: int, printer: EventPrinter | None
) -> RunOutcome:
    from ..supervisor.supervisor import Supervisor

    handle = await Supervisor(ledger).attach(run_id, key=key, ended_within=_ANY_TIME)
    if not handle:
        which = f"with the key {quote(key)}" if key else f"{quote(run_id)} that has started"
        raise InputError(f"the ledger has no run {which}")
    has_shown_text = after > 0
    async for event in handle.events(after):
        has_shown_text |= event.type == "text"
        if printer:
            printer.show(event)
        else:
            say_json([event.to_dict()])
            sys.stdout.flush()
    assert event.outcome
    is_news = event.outcome.output_json or not has_shown_text
    if printer and is_news and (output := event.outcome.to_dict()["output"]):
        say("output")
        say_text(output, margin="│ ")
    return event.outcome


def _exit_by(outcome: RunOutcome, tell: Callable[[str], None] | None) -> NoReturn:
    sys.stdout.flush()
    if tell:
        cause = ": ".join(filter(None, (outcome.reason, outcome.code, outcome.error)))
        cut = "; only the beginning of its output was kept" if outcome.output_cut else ""
        tell(f"{quote(outcome.run_id)} ended as {cause}{cut}")
    sys.exit(_STATUS_OF_REASON[outcome.reason])
