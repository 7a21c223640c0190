"""Named runs on real connections: takers that race, threads, and Python's event loops."""

import asyncio
import threading
from collections import Counter
from contextlib import ExitStack

import pytest

from run_terminal import ContractError, RunInterruptedError, RunTerminal, Supervisor, open_ledger
from tests.support.sql import holding_the_lock


async def wait_for_ever(run):
    await asyncio.Future()


def leave_without_an_owner(ledger, run_ids):
    async def main():
        supervisor = Supervisor(ledger)
        supervisor.register("reply", wait_for_ever)
        await asyncio.gather(*(supervisor.submit("reply", run_id=each) for each in run_ids))
        await supervisor.drain()

    asyncio.run(main())


def test_of_four_supervisors_only_one_takes_each_run(target, ledger):
    run_ids, calls = [f"run-{number}" for number in range(450)], []
    leave_without_an_owner(ledger, run_ids)

    async def work(run):
        calls.append(run.run_id)

    async def main(takers):
        for taker in takers:
            taker.register("reply", work)
        outcomes = await asyncio.gather(*map(takers[0].wait, run_ids))
        await asyncio.gather(*(taker.drain() for taker in takers))
        return outcomes

    with ExitStack() as stack:
        ledgers = [stack.enter_context(open_ledger(target, durable=False)) for _ in range(4)]
        outcomes = asyncio.run(main(list(map(Supervisor, ledgers))))
    assert Counter(calls) == Counter(run_ids)
    assert {outcome.reason for outcome in outcomes} == {"completed"}
    changes = [[entry["type"] for entry in row["journal"]] for row in ledger.export_rows()]
    assert changes == [["options", "handed_over"]] * len(run_ids)


def test_a_run_is_carried_on_in_the_loop_that_registered_its_work(memory):
    leave_without_an_owner(memory, ["a"])

    async def main():
        loop, supervisor = asyncio.get_running_loop(), Supervisor(memory)

        async def work(run):
            return [asyncio.get_running_loop() is loop]

        supervisor.register("reply", work)
        outcome = await supervisor.wait("a")
        await supervisor.drain()
        return outcome.output

    assert asyncio.run(main()) == [True]


def test_plain_work_is_carried_on_without_any_event_loop(memory):
    def work(run):
        run.remember_sync("call")
        with run.tool("pay"):
            run.tool_result("pay", threading.current_thread() is not threading.main_thread())
        return [turn.remembered for turn in run.history_sync()]

    leave_without_an_owner(memory, ["a"])
    supervisor = Supervisor(memory)
    supervisor.register("reply", work)
    outcome = supervisor.wait_sync("a")
    supervisor.drain_sync()
    assert (outcome.output, outcome.tools_begun, outcome.unfinished_tools) == ([["call"]], 1, ())
    assert memory.events("a")[0].output is True


def test_a_thread_runs_no_tool_after_a_stop_that_only_the_ledger_has(memory):
    charged = []

    def work(run):
        memory.observe(run.run_id, RunTerminal("aborted", "external"))
        with run.tool("pay"):
            charged.append(run.run_id)

    outcome = Supervisor(memory, tick=600, lease=3600).run_sync(work)
    assert (outcome.reason, charged, outcome.tools_begun) == ("cancelled", [], 0)
    assert isinstance(outcome.exception, RunInterruptedError)


def test_a_call_that_is_cancelled_while_it_waits_has_not_begun(target, ledger):
    async def work(run):
        async def pay():
            async with run.tool("pay"):
                raise AssertionError

        with holding_the_lock(target):  # So that it has to wait.
            task = asyncio.create_task(pay())
            await asyncio.sleep(0)
            task.cancel()
            await asyncio.wait([task])

    outcome = Supervisor(ledger).run_sync(work)
    assert (outcome.reason, outcome.tools_begun, outcome.unfinished_tools) == ("completed", 0, ())


def test_a_name_stands_for_one_work(memory):
    supervisor = Supervisor(memory)
    for _ in range(2):
        supervisor.register("reply", wait_for_ever)
    with pytest.raises(ContractError, match="name: expected a name that no other work has"):
        supervisor.register("reply", lambda run: None)
    supervisor.drain_sync()


def test_a_loop_that_ends_hands_its_runs_over_and_takes_none_back(memory):
    leaving, called = Supervisor(memory, name="leaving", tick=0.001), threading.Event()

    async def end_slowly():
        try:
            await asyncio.Future()
        finally:
            for _ in range(200):
                await leaving.history("chat")

    async def main():
        leaving.register("reply", wait_for_ever)
        straggler = asyncio.create_task(end_slowly())
        await leaving.submit("reply", run_id="a")
        return straggler

    asyncio.run(main())
    for _ in range(50):  # Each is a turn of its scheduler, between its looks.
        leaving.history_sync("chat")
    assert memory.get("a").attempt is None
    successor = Supervisor(memory, name="successor")
    successor.register("reply", lambda run: called.set())
    assert successor.wait_sync("a").succeeded and called.is_set()
    assert memory.get("a").owner == "successor"
    for each in (leaving, successor):
        each.drain_sync()
