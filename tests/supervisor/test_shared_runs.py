"""`wait` and `deliver` in Python: cancellation, threads, a closed ledger, and mistakes."""

import asyncio
import enum
import pickle
import threading

import pytest

from run_terminal import (
    ContractError,
    LedgerError,
    RunOutcome,
    RunTerminal,
    Supervisor,
    open_ledger,
)


def test_a_cancelled_consumer_acknowledges_what_it_sent_and_gives_the_rest_back(memory):
    async def main():
        supervisor, in_hand = Supervisor(memory), asyncio.Semaphore(0)

        async def send(delivery):
            in_hand.release()
            if delivery.run_id == "slow":
                await asyncio.Future()

        for run_id in ("quick", "slow"):
            await supervisor.run(lambda run: "Hi", run_id, deliver=True)
        consumer = asyncio.create_task(supervisor.deliver(send))
        for _ in range(2):
            await in_hand.acquire()
        consumer.cancel()
        await asyncio.wait([consumer])
        return consumer.cancelled()

    assert asyncio.run(main())
    states = [(run.delivery, run.delivery_error) for run in memory.runs()]
    assert states == [("delivered", None), ("owed", "CancelledError")]


def test_blocking_code_delivers_and_waits(memory):
    supervisor, sent = Supervisor(memory), []
    consumer = threading.Thread(target=supervisor.deliver_sync, args=[sent.append])
    consumer.start()
    supervisor.run_sync(lambda run: "a\0\ud800", run_id="a", deliver=True, tags={"to": "\ud800"})
    supervisor.drain_sync()
    consumer.join()
    assert [(each.tags, each.outcome.output) for each in sent] == [
        ({"to": "\ufffd"}, "a\ufffd\ufffd")
    ]
    assert (
        supervisor.wait_sync("a") == sent[0].outcome == pickle.loads(pickle.dumps(sent[0])).outcome
    )


def test_a_closed_ledger_ends_those_who_wait(memory):
    supervisor = Supervisor(memory)
    memory.close()
    for call in (lambda: supervisor.wait_sync("a"), lambda: supervisor.deliver_sync(print)):
        with pytest.raises(LedgerError, match="closed"):
            call()


def test_a_mistake_says_what_to_write(memory):
    for call, advice in [
        (lambda: Supervisor(keep_output=True), "a ledger, which `keep_output` needs"),
        (lambda: Supervisor(recover_every=30), "a ledger, which `recover_every` needs"),
        (lambda: Supervisor(memory).deliver_sync(lambda: None), r"send\(delivery\)"),
        (lambda: Supervisor(memory).deliver_sync(print, concurrency=0), "a whole number from 1"),
        (lambda: memory.runs(tag={"a": "b"}), "since, sealed, until, reason, code, tags"),
        (lambda: memory.acknowledge("a"), "a Delivery"),
    ]:
        with pytest.raises(ContractError, match=advice):
            call()


def test_blocking_handlers_all_run_at_once_and_outlive_a_cancellation(memory):
    async def main():
        supervisor, everyone = Supervisor(memory), threading.Barrier(41)
        for number in range(40):
            await supervisor.run(lambda run: "Hi", str(number), deliver=True)
        send = lambda _: (everyone.wait(60), everyone.wait(60))  # noqa: E731
        consumer = asyncio.create_task(supervisor.deliver(send, claim=600))
        await asyncio.to_thread(everyone.wait, 60)
        consumer.cancel()
        await asyncio.sleep(0)
        await asyncio.to_thread(everyone.wait, 60)
        await asyncio.wait([consumer])

    asyncio.run(main())
    assert {run.delivery for run in memory.runs()} == {"delivered"}


def test_any_kind_of_str_is_an_id(ledger):
    class Id(str):
        pass

    chat = enum.Enum("Chat", {"seven": "7"}, type=str).seven
    outcome = Supervisor(ledger, keep_output=True).run_sync(
        lambda run: Id("Hi"), run_id=Id("a"), key=chat
    )
    assert ledger.outcome(Id("a")) == outcome
    assert [(run.run_id, run.key) for run in ledger.runs(key=chat)] == [("a", "7")]


def test_a_read_only_ledger_can_be_waited_on(target, ledger):
    async def main():
        supervisor = Supervisor(reader)
        live = asyncio.create_task(supervisor.wait("live"))
        return await supervisor.wait("done", 60), live.done()

    for run_id in ("live", "done"):
        ledger.start(run_id)
    ledger.finish("done", RunTerminal("ok", "completion"), output="Hi")
    with open_ledger(target, read_only=True) as reader:
        assert asyncio.run(main()) == (RunOutcome.completed("Hi"), False)


def test_a_child_cannot_queue_behind_its_parent_in_another_supervisor(memory):
    def parent(run):
        Supervisor(memory).run_sync(print, key="chat", if_busy="queue", parent=run)

    assert "no ancestor" in Supervisor(memory).run_sync(parent, key="chat", timeout=60).error


def test_a_forgotten_await_does_not_pass_for_success(memory):
    async def answer():
        return "Hi"

    async def post(delivery):
        sent.append(delivery.outcome.output)

    async def work(run):
        return answer()

    async def send(delivery):
        return post(delivery)

    supervisor, sent = Supervisor(memory), []
    supervisor.run_sync(work, deliver=True)
    supervisor.drain_sync()
    supervisor.deliver_sync(send)
    assert sent == ["Hi"]
