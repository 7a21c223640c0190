"""The clock for users' tests. The manual's examples show its ordinary use in both SDKs."""

import asyncio
import threading

from run_terminal import Supervisor
from run_terminal.testing import ManualClock


def test_it_fires_a_limit_exactly_when_it_is_due_also_for_blocking_callers():
    clock, has_begun = ManualClock(), threading.Event()

    async def work(run):
        has_begun.set()
        await asyncio.Event().wait()

    supervisor = Supervisor(clock=clock)
    handle = supervisor.start(work, timeout=3600)
    has_begun.wait()
    clock.advance_sync(3599)
    assert supervisor.open_runs == [handle.run_id]
    clock.advance_sync(1)
    assert (handle.outcome_sync().reason, clock.now()) == ("hard_timeout", 3600)


def test_sleepers_wake_in_order_and_may_sleep_again():
    async def main():
        async def tick(name, seconds):
            while True:
                await clock.sleep(seconds)
                woken.append((name, clock.now()))

        tasks = [asyncio.create_task(tick(*each)) for each in (("slow", 5), ("quick", 2))]
        await clock.advance(6)
        for task in tasks:
            task.cancel()

    clock, woken = ManualClock(), []
    asyncio.run(main())
    assert woken == [("quick", 2), ("quick", 4), ("slow", 5), ("quick", 6)]


def test_it_serves_a_ledger_whose_limits_are_out_of_reach(memory):
    async def main():
        supervisor = Supervisor(memory, clock=clock, lease=1e6, ledger_timeout=1e6)
        handle = supervisor.start(work, run_id="a", idle_timeout=30)
        await anext(handle.stream())
        await clock.advance(30)
        await handle.outcome()

    async def work(run):
        run.emit("a")
        await clock.sleep(60)

    clock = ManualClock()
    asyncio.run(main())
    assert memory.get("a").terminal.source == "idle"
