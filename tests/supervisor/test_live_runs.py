"""Handles, children and callbacks in Python: threads, several loops, and mistakes."""

import asyncio
import subprocess
import sys
import threading

import pytest

from run_terminal import ContractError, RunOutcome, Supervisor, open_ledger


async def forever(run):
    await asyncio.Future()


async def greet(run):
    run.emit("Hi")


def until_stopped(run):
    stopped = threading.Event()
    run.on_stop(stopped.set)
    stopped.wait()


def test_cancelling_a_reader_or_a_waiter_does_not_stop_the_run():
    async def main():
        answer = asyncio.Future()
        handle = Supervisor().start(lambda run: answer)
        tasks = [asyncio.ensure_future(each) for each in (handle.outcome(), anext(handle.stream()))]
        await asyncio.sleep(0)
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)
        answer.set_result("done")
        return await handle.outcome()

    assert asyncio.run(main()) == RunOutcome.completed("done")


def test_a_handle_works_without_a_loop_and_from_another():
    def work(run):
        run.emit("Hel")
        until_stopped(run)

    async def read_then_stop():
        return [(piece, await handle.stop("enough")) async for piece in handle.stream()]

    supervisor = Supervisor()
    handle = supervisor.start(work, grace=None)
    assert supervisor.handle(handle.run_id).run_id == handle.run_id
    assert asyncio.run(read_then_stop()) == [("Hel", True)]
    assert handle.outcome_sync().terminal.detail == "enough"
    assert (supervisor.handle(handle.run_id), handle.stop_sync()) == (None, False)


def test_a_started_run_is_aborted_and_sealed_when_its_loop_closes():
    async def main():
        began = asyncio.Event()

        async def work(run):
            began.set()
            await forever(run)

        Supervisor(ledger).start(work, run_id="a")
        await began.wait()

    with open_ledger(":memory:") as ledger:
        asyncio.run(main())
        assert (ledger.get("a").terminal.detail, ledger.get("a").sealed) == ("shutdown", True)


@pytest.mark.parametrize("parent_is_async", [False, True])
def test_a_parents_budget_ends_its_blocking_child(parent_is_async):
    time, children = [0], []

    def child(run):
        time[0] = 1
        until_stopped(run)
        return "done"

    def parent(run):
        children.append(supervisor.run_sync(child, parent=run, grace=None))

    async def async_parent(run):
        parent(run)

    supervisor = Supervisor(clock=lambda: time[0])
    work = async_parent if parent_is_async else parent
    outcome = supervisor.run_sync(work, timeout=0.01, grace=None)
    assert [each.reason for each in (outcome, *children)] == ["hard_timeout"] * 2


def test_a_chain_deeper_than_the_stack_is_stopped_from_its_root():
    async def main():
        reasons = []
        supervisor = Supervisor(on_end=lambda outcome: reasons.append(outcome.terminal.detail))

        async def descend(run):
            if len(supervisor.open_runs) == 3000:
                await supervisor.stop("root", "enough")
            else:
                await supervisor.run(descend, parent=run, grace=None)

        await supervisor.run(descend, "root", grace=None)
        return reasons

    assert asyncio.run(main()) == ["enough"] * 3000


def test_async_callbacks_are_awaited():
    events = []

    async def note(event):
        await asyncio.sleep(0)
        await asyncio.sleep(0)
        events.append(event)

    async def work(run):
        run.on_stop(lambda: note("cancelled remotely"))
        await supervisor.stop(run.run_id)
        await forever(run)

    async def main():
        await supervisor.run(work, grace=None)
        assert events == ["cancelled remotely"]
        await supervisor.drain()

    supervisor = Supervisor(on_end=lambda outcome: note(outcome.reason))
    asyncio.run(main())
    assert events == ["cancelled remotely", "cancelled"]


def test_an_error_in_on_end_is_logged_and_not_raised(caplog):
    assert Supervisor(on_end=lambda outcome: 1 / 0).run_sync(greet, run_id="a").succeeded
    assert caplog.messages == [
        'run "a": its on_end callback failed: "ZeroDivisionError: division by zero"'
    ]


def test_a_plain_function_that_needs_a_loop_is_told_what_to_write():
    tools = [greet(None), greet(None)]
    outcome = Supervisor().run_sync(lambda run: asyncio.gather(*tools))
    for tool in tools:
        tool.close()
    assert outcome.error.endswith("write `async def work(run)`")


@pytest.mark.parametrize(
    ("mistake", "advice"),
    [
        (lambda: Supervisor().start(greet, ifBusy="queue"), "no option 'ifBusy'.*if_busy"),
        (lambda: Supervisor().run_sync(greet, timeout_ms=5), "no option 'timeout_ms'.*timeout"),
        (lambda: Supervisor().start(greet, key="a", if_busy="wait"), "one of supersede, take_over"),
        (lambda: Supervisor().start(greet, if_busy="queue"), "a key for `if_busy`"),
        (lambda: Supervisor().start(greet, parent="run-1"), "the `run` that the work is given"),
        (lambda: Supervisor().start("hello"), "a function that takes the run"),
        (lambda: Supervisor().start(greet).stream(after="3"), "a whole number"),
        (lambda: Supervisor(on_end=lambda: None), r"called as on_end\(outcome\)"),
        (lambda: Supervisor(strict="yes"), "true or false"),
        (lambda: Supervisor().drain_sync(wait=-1), "wait: expected a positive"),
    ],
)
def test_a_mistake_says_what_to_write(mistake, advice):
    with pytest.raises((ContractError, TypeError), match=advice):
        mistake()


def test_a_mistaken_stop_callback_fails_the_run_at_once():
    outcome = Supervisor().run_sync(lambda run: run.on_stop(lambda reason: None))
    assert "called as callback()" in outcome.error


FEW_DESCRIPTORS = """
import resource, threading
from concurrent.futures import ThreadPoolExecutor
from run_terminal import Supervisor

resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256))
supervisor, all_began = Supervisor(), threading.Barrier(100)

def work(run):
    all_began.wait(60)

with ThreadPoolExecutor(100) as pool:
    print(sum(pool.map(lambda _: supervisor.run_sync(work).succeeded, range(100))))
"""


def test_100_blocking_calls_need_few_file_descriptors():
    assert subprocess.check_output([sys.executable, "-c", FEW_DESCRIPTORS], timeout=120) == b"100\n"


def start_eagerly(loop, coroutine, **options):
    """Before Python 3.12, the nearest thing to its factory: a first step at the task's creation."""
    task = asyncio.Task(coroutine, loop=loop, **options)
    first_step, creator = loop._ready.pop(), asyncio.current_task(loop)
    if creator:
        asyncio._leave_task(loop, creator)
    first_step._run()
    if creator:
        asyncio._enter_task(loop, creator)
    return task


def test_an_eager_task_factory_leaves_nothing():
    async def parent(run):
        supervisor.start(forever, parent=run)
        return (await supervisor.run(greet, parent=run)).output

    async def main():
        loop = asyncio.get_running_loop()
        loop.set_task_factory(getattr(asyncio, "eager_task_factory", start_eagerly))
        outcomes = [await supervisor.run(parent), await supervisor.start(greet).outcome()]
        await asyncio.sleep(0)
        loop.set_task_factory(None)
        return outcomes, supervisor.open_runs, len(asyncio.all_tasks())

    supervisor = Supervisor()
    assert asyncio.run(main()) == ([RunOutcome.completed("Hi")] * 2, [], 1)


def test_a_blocking_call_refuses_to_wait_for_a_run_on_its_own_loop():
    async def main():
        supervisor = Supervisor()
        supervisor.start(forever, key="chat")
        with pytest.raises(RuntimeError, match=r"await run\(\)"):
            supervisor.run_sync(greet, key="chat", if_busy="queue")

    asyncio.run(main())


def test_an_exit_in_a_started_thread_is_logged_and_spares_the_loop(caplog):
    async def main():
        outcome = await Supervisor().start(lambda run: sys.exit(3)).outcome()
        await asyncio.sleep(0)
        return outcome.reason

    assert asyncio.run(main()) == "aborted"
    assert "tried to exit the process" in caplog.text


def test_a_stop_that_takes_a_key_for_an_id_is_logged(caplog):
    async def main():
        supervisor = Supervisor()
        supervisor.start(forever, key="chat")
        return await supervisor.stop("chat")

    assert asyncio.run(main()) is False
    assert "write stop(key=...)" in caplog.text


def test_blocking_callers_do_not_share_a_small_pool_of_helper_threads():
    async def work(run):
        await asyncio.to_thread(everyone.wait, 60)

    everyone, supervisor = threading.Barrier(50), Supervisor()
    handles = [supervisor.start(work) for _ in range(50)]
    assert {handle.outcome_sync().reason for handle in handles} == {"completed"}
