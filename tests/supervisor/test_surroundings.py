"""Every run gets its answer, whatever the program around the Python supervisor does."""

import asyncio
import logging
import signal
import subprocess
import sys
import time

import pytest

from run_terminal import Supervisor

UNDER_A_MEMORY_CAP = """
import asyncio, resource
from run_terminal import Supervisor

async def flood(run):
    piece = "x" * 2**20
    for _ in range(2000):
        run.emit(piece)

async def main():
    supervisor = Supervisor()
    resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
    for options in ({}, {"output_limit": 2**31 - 1}):
        outcome = await supervisor.run(flood, **options)
        print(outcome.code, len(outcome.output or "") // 2**20)

asyncio.run(main())
"""


async def forever(_):
    await asyncio.Event().wait()


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
def test_a_run_whose_loop_is_closed_under_it_is_aborted(ledger):
    supervisor, loop, began = Supervisor(ledger), asyncio.new_event_loop(), asyncio.Event()

    async def work(run):
        began.set()
        await forever(run)

    async def main():
        supervisor.start(work, key="k")
        await began.wait()

    loop.run_until_complete(main())
    [run_id] = supervisor.open_runs
    loop.close()
    assert supervisor.wait_sync(run_id, timeout=30).reason == "aborted"
    assert supervisor.run_sync(lambda _: "Hi", key="k", if_busy="reject").output == "Hi"
    supervisor.drain_sync()


def test_a_logging_filter_that_raises_costs_no_run(ledger, capsys):
    def broken(_):
        raise KeyError("request_id")

    ledger.start("dead", lease=0.001)
    logging.getLogger("run_terminal").addFilter(broken)
    try:
        supervisor = Supervisor(ledger, recover_every=0.01)  # It warns on the ledger's thread.
        while not ledger.get("dead").sealed:
            time.sleep(0.01)
        assert supervisor.run_sync(lambda _: "Hi").output == "Hi"
        supervisor.drain_sync()
    finally:
        logging.getLogger("run_terminal").removeFilter(broken)
    assert 'run "dead": it was sealed' in capsys.readouterr().err


def test_a_signal_handler_stops_a_run_or_is_told_how_to():
    answers, is_armed = [], False

    def handler(*_):
        try:
            answers.append(supervisor.stop_sync("a"))
        except RuntimeError as error:
            answers.append(str(error))

    def clock():
        """The supervisor reads it in the middle of a step, which is the worst time for a signal."""
        nonlocal is_armed
        if is_armed:
            is_armed = False
            signal.raise_signal(signal.SIGUSR1)
        return time.monotonic()

    async def main():
        nonlocal is_armed
        is_armed = True
        handle = supervisor.start(forever, run_id="a")
        signal.raise_signal(signal.SIGUSR1)
        return await handle.outcome()

    supervisor, before = Supervisor(clock=clock), signal.signal(signal.SIGUSR1, handler)
    try:
        assert asyncio.run(main()).reason == "cancelled"
    finally:
        signal.signal(signal.SIGUSR1, before)
    assert "use loop.add_signal_handler" in answers[0]
    assert answers[1] is True


def test_output_that_is_too_much_fails_its_run():
    command = [sys.executable, "-c", UNDER_A_MEMORY_CAP]
    printed = subprocess.check_output(command, text=True, timeout=60)
    assert printed.splitlines() == ["output_limit 95", "output_limit 0"]


def test_nested_work_that_ends_when_it_is_let_run_is_not_abandoned(caplog):
    async def main():
        supervisor, deepest = Supervisor(), asyncio.Event()

        async def work(run, depth=0):
            if depth == 300:
                deepest.set()
                await forever(run)
            await supervisor.run(lambda child: work(child, depth + 1), parent=run, grace=1e-6)

        handle = supervisor.start(work, grace=1e-6)
        await deepest.wait()
        await handle.stop()
        return await handle.outcome()

    assert not asyncio.run(main()).abandoned
    assert caplog.messages == []
