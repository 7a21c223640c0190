"""What only Python has: its own values, threads and pickles among a run's events."""

import asyncio
import dataclasses
import pickle
import threading
from datetime import UTC, datetime

import pytest

from run_terminal import ContractError, RunEvent, Supervisor


def events_of(work, ledger=None, **settings):
    async def main():
        supervisor = Supervisor(ledger, **settings)
        events = [each async for each in supervisor.start(work, run_id="a").events()]
        await supervisor.drain()
        return events

    return asyncio.run(main())


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ({1: "a"}, "value: expected JSON, whose keys are text, got 1"),
        ({"a": [b"x"]}, "value.a[0]: expected JSON, which a value of type bytes is not"),
        (10**400, "value: expected JSON, whose numbers are finite"),
    ],
)
def test_a_value_that_is_not_json_says_so(value, message):
    [end] = events_of(lambda run: run.publish("chart", value))
    assert isinstance(end.outcome.exception, ContractError)
    assert end.outcome.error.startswith(message)


def test_an_event_keeps_its_value_as_it_was():
    def work(run):
        rows = [(1, 2)]
        run.publish("rows", rows)
        rows.clear()

    event, _ = events_of(work)
    assert (
        event
        == RunEvent(1, "data", name="rows", value=[[1, 2]])
        == pickle.loads(pickle.dumps(event))
    )
    assert repr(event) == "RunEvent(number=1, type='data', name='rows', value=[[1, 2]])"
    with pytest.raises(dataclasses.FrozenInstanceError):
        event.name = "other"


def test_threads_that_emit_at_once_keep_their_messages_whole(memory):
    def work(run):
        def say(letter):
            message = run.message()
            for _ in range(5000):
                message.emit(letter)

        threads = [threading.Thread(target=say, args=[letter]) for letter in "abc"]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()

    events = events_of(work, memory, keep_events=600)
    assert sorted(events[-1].outcome.output.split("\n\n")) == [each * 5000 for each in "abc"]
    assert memory.events("a") == events


def test_a_stop_through_the_handle_of_a_pruned_run_leaves_nothing(memory):
    supervisor = Supervisor(memory)
    supervisor.run_sync(lambda _: "done", run_id="a")
    handle = supervisor.attach_sync("a")
    memory.prune(datetime(9999, 1, 1, tzinfo=UTC))
    assert (handle.stop_sync(), memory.get("a")) == (False, None)


def test_a_json_result_survives_a_pickle_and_is_never_cut(memory):
    supervisor = Supervisor(memory, keep_output=True)
    outcome = pickle.loads(pickle.dumps(supervisor.run_sync(lambda _: [0], run_id="a")))
    assert outcome.to_dict() == supervisor.attach_sync("a").outcome_sync().to_dict()
    supervisor.run_sync(lambda _: ["x" * 1_000_000], run_id="b")
    kept = memory.outcome("b")
    assert (kept.reason, kept.code, kept.output) == ("failed", "too_large", None)
