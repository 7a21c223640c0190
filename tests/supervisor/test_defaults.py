"""What only Python can get wrong when it is given no options."""

import asyncio
import gc
import signal
import threading
from dataclasses import dataclass
from datetime import date
from enum import Enum

import pytest
from pydantic import BaseModel, SecretStr

from run_terminal import Agent, ContractError, Supervisor, open_ledger

MEGABYTE = "x" * 999_998  # Its JSON has two quotes more.


class OrderCancelledError(Exception):
    pass


class SoftTimeLimitExceeded(Exception):
    pass


class Currency(Enum):
    EURO = "EUR"


class Customer(BaseModel):
    since: date
    token: SecretStr


@dataclass
class Invoice:
    cents: int
    currency: Currency
    customer: Customer


def cancel_the_order(*_):
    raise OrderCancelledError


def test_an_inner_tasks_cancellation_is_a_failure():
    async def work(run):
        inner = asyncio.create_task(asyncio.Event().wait())
        inner.cancel()
        await inner

    outcome = Supervisor().run_sync(work)
    assert (outcome.reason, outcome.code) == ("failed", "CancelledError")


@pytest.mark.parametrize(
    ("options", "reason"), [(None, "cancelled"), ({}, "cancelled"), ({"strict": True}, "failed")]
)
def test_an_agent_goes_by_names_unless_its_supervisor_is_told_to_be_strict(options, reason):
    supervisor = None if options is None else Supervisor(**options)
    agent = Agent(handler=cancel_the_order, supervisor=supervisor)
    assert agent.run("Hi", return_outcome=True).reason == reason
    assert agent.supervisor.run_sync(cancel_the_order).reason == "failed"


def test_a_job_queues_time_limit_is_no_stop(memory):
    def time_is_up(*_):
        raise SoftTimeLimitExceeded

    async def work(run):
        signal.pthread_kill(threading.main_thread().ident, signal.SIGUSR1)
        await asyncio.Future()

    before = signal.signal(signal.SIGUSR1, time_is_up)
    try:
        with pytest.raises(SoftTimeLimitExceeded):
            Supervisor(memory).run_sync(work, run_id="a")
    finally:
        signal.signal(signal.SIGUSR1, before)
    outcome = memory.outcome("a")
    assert outcome.reason == "failed"
    assert outcome.error == "its caller was interrupted by SoftTimeLimitExceeded"


def test_a_record_is_stored_as_its_json(ledger):
    invoice = Invoice(2500, Currency.EURO, Customer(since=date(2026, 3, 1), token="hunter2"))
    assert Supervisor(ledger).run_sync(lambda run: invoice, run_id="a").output is invoice
    assert ledger.outcome("a").output == {
        "cents": 2500,
        "currency": "EUR",
        "customer": {"since": "2026-03-01", "token": "**********"},
    }


@pytest.mark.parametrize(
    ("result", "cause"),
    [({"rows": {1}}, "type set"), ([float("nan")], "finite"), ({(1, 2): 3}, "keys must be")],
)
def test_a_result_without_json_fails_wherever_it_is_to_be_stored(memory, result, cause):
    outcome = Supervisor(memory).run_sync(lambda run: result, run_id="a")
    assert (outcome.reason, outcome.code) == ("failed", "not_json")
    assert cause in outcome.error
    assert memory.outcome("a") == outcome
    assert Supervisor().run_sync(lambda run: result).output is result


@pytest.mark.parametrize("has_a_child", [False, True])
@pytest.mark.parametrize("limit", [{}, {"timeout": 0.05}], ids=["a stop", "a budget"])
def test_work_that_blocks_its_loop_is_sealed_without_it(ledger, limit, has_a_child):
    supervisor, is_blocked, unblock = Supervisor(ledger), threading.Event(), threading.Event()

    async def block(run):
        is_blocked.set()
        unblock.wait()

    async def work(run):
        if has_a_child:
            await supervisor.run(block, parent=run, grace=0.05)
        else:
            await block(run)

    async def main():
        await supervisor.run(work, "a", "chat", grace=0.05, **limit)

    owner = threading.Thread(target=asyncio.run, args=(main(),))
    owner.start()
    try:
        if not limit:
            is_blocked.wait()
            ledger.stop("chat")
        outcome = Supervisor(ledger).wait_sync("a", timeout=60)
    finally:
        unblock.set()
        owner.join()
    assert outcome.reason == ("hard_timeout" if limit else "cancelled")
    assert outcome.abandoned or not is_blocked.is_set()


def test_a_handle_stops_only_its_own_run(ledger):
    async def main():
        handle = Supervisor(ledger).start(lambda run: None, run_id="a", key="bob")
        return await handle.stop()

    ledger.start("a", "ann")
    assert asyncio.run(main()) is False
    assert ledger.history("a") == []


def test_a_supervisor_that_nobody_holds_stops_recovering(tmp_path):
    with open_ledger(tmp_path / "runs.db") as ledger:
        before = set(threading.enumerate())
        Supervisor(ledger, lease=0.03)
        gc.collect()
        for thread in set(threading.enumerate()) - before:
            thread.join(60)
            assert not thread.is_alive()


@pytest.mark.parametrize("if_busy", ["supersede", "collect", "queue"])
@pytest.mark.parametrize("has_a_ledger", [False, True])
def test_more_waiting_inputs_than_the_limit_are_refused(memory, has_a_ledger, if_busy):
    async def main():
        supervisor = Supervisor(memory if has_a_ledger else None)
        options = {"key": "chat", "input": MEGABYTE, "if_busy": if_busy, "delay": 600}
        for number in range(32):
            last = await supervisor.submit(print, run_id=str(number), **options)
        with pytest.raises(ContractError) as refusal:
            await supervisor.submit(print, run_id="one more", **options)
        assert (refusal.value.code, refusal.value.field) == ("too_many_inputs", "key")
        assert not (await supervisor.submit(print, run_id="31", **options)).is_new
        assert await last.stop()
        await supervisor.stop(key="chat")
        await last.outcome()
        assert (await supervisor.submit(print, run_id="one more", **options)).is_new
        await supervisor.drain()

    asyncio.run(main())


def test_redelivered_messages_take_no_room(memory):
    """Each is refused in the transaction that starts a new message of its key."""

    async def main():
        supervisor = Supervisor(memory)
        large = {"run_id": "large", "key": "chat", "input": MEGABYTE}
        await supervisor.run(lambda run: None, **large)
        for _ in range(80):
            again = supervisor.submit(print, **large)
            new = supervisor.submit(print, key="chat", input="Hi", delay=600)
            assert [each.is_new for each in await asyncio.gather(again, new)] == [False, True]
        await supervisor.drain()

    asyncio.run(main())
