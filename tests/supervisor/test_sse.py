"""`to_sse` on live handles. The cases of the area `sse` cover what it encodes."""

import asyncio
import json
import threading
import tracemalloc
from dataclasses import dataclass

import pytest
from flask import Flask

from run_terminal import (
    SSE_HEADERS,
    ContractError,
    RunHandle,
    RunTerminal,
    Supervisor,
    open_ledger,
    to_sse,
)

KEEP_ALIVE = ": keep-alive\n\n"


class Silent(RunHandle):
    outcome = stop = _pieces = None

    def __init__(self, error=None):
        super().__init__("r", None, None)
        self.error, self.reading, self.left = error, asyncio.Event(), asyncio.Event()

    async def _events(self, after, until_drained):
        self.reading.set()
        try:
            if self.error:
                raise self.error
            yield await asyncio.Event().wait()
        finally:
            self.left.set()


def text_of(make_handle, protocol, **options):
    async def main():
        return "".join([text async for text in to_sse(make_handle(), protocol, **options)])

    return asyncio.run(main())


def test_it_goes_on_after_an_id_and_sends_only_what_utf_8_and_json_can_hold():
    def work(run):
        run.emit("seen")
        run.emit("\ud83d\u2028")
        return object()

    text = text_of(lambda: Supervisor().start(work), "events", after=1)
    lines = text.encode().decode().splitlines()
    piece, end = (json.loads(line[6:]) for line in lines if line.startswith("data: "))
    assert (piece["text"], end["outcome"]["output"]) == ("\ud83d\u2028", None)
    assert [line for line in lines if line.startswith("id: ")] == ["id: 2", "id: 3"]


@pytest.mark.parametrize("how", ["closed", "cancelled"])
def test_a_silent_stream_is_kept_alive_and_leaving_it_ends_the_read(how):
    async def main():
        handle = Silent()
        stream = to_sse(handle, "ag-ui", keep_alive=0.001 if how == "closed" else 600)
        while "RUN_STARTED" not in await anext(stream):
            pass
        waiting = asyncio.ensure_future(anext(stream))
        await handle.reading.wait()
        if how == "closed":
            assert [await waiting, await anext(stream)] == [KEEP_ALIVE] * 2
            await stream.aclose()
        else:
            waiting.cancel()
        await handle.left.wait()

    asyncio.run(main())


@pytest.mark.parametrize("protocol", ["ai-sdk", "ag-ui", "events"])
def test_a_failed_read_is_an_error_whose_text_only_the_log_has(protocol, caplog):
    text = text_of(lambda: Silent(OSError("private")), protocol)
    assert ("stream_failed" in text, "private" in text) == (True, False)
    assert "private" in caplog.text


@pytest.mark.parametrize("options", [{"after": 1}, {"tools": "no"}, {"keep_alive": 0}])
def test_bad_options_are_refused_before_a_response_begins(options):
    with pytest.raises(ContractError, match=next(iter(options))):
        to_sse(Silent(), "ai-sdk", **options)


@pytest.mark.parametrize("owner", ["ann", "bob", None])
def test_only_an_earlier_run_of_the_same_key_is_joined(owner):
    async def main():
        handle = await Supervisor(ledger).attach("resumed")
        return "".join([text async for text in to_sse(handle, "ai-sdk", ledger=ledger)])

    done = RunTerminal("ok", "completion")
    with open_ledger(":memory:") as before, open_ledger(":memory:") as ledger:
        before.start("paused", key="ann")
        before.finish("paused", done, code="input_required")
        before.start("resumed", key="ann", resumes="paused")
        before.finish("resumed", done)
        # As after a prune by an earlier release, the id is free for anyone.
        ledger.import_rows(row for row in before.export_rows() if row["run_id"] == "resumed")
        ledger.start("paused", key=owner)
        ledger.finish("paused", done, output="Earlier words")
        assert ("Earlier words" in asyncio.run(main())) == (owner == "ann")


@dataclass
class Invoice:
    cents: object


@pytest.mark.parametrize("protocol", ["ai-sdk", "ag-ui", "events"])
def test_an_object_is_sent_as_its_json_and_never_as_an_empty_reply(protocol):
    def sent(result):
        return text_of(lambda: Supervisor().start(lambda run: result), protocol).replace("\\", "")

    assert '{"cents":25}' in sent(Invoice(25))
    assert "output_missing" in sent(Invoice(object()))


@pytest.mark.parametrize("is_the_owner", [True, False])
@pytest.mark.parametrize("how", ["to_sse", "stream", "events"])
def test_a_flask_view_streams_a_run_as_it_goes(memory, how, is_the_owner):
    app, owner, was_seen = Flask(__name__), Supervisor(memory, keep_events=600), threading.Event()

    def work(run):
        run.emit("First")
        was_seen.wait()
        run.emit("Second")

    @app.get("/")
    def view():
        handle = owner.submit_sync(work, run_id="a")
        handle = handle if is_the_owner else Supervisor(memory).attach_sync("a")
        if how == "events":
            return (event.text or "" for event in handle.events())
        return to_sse(handle, "ai-sdk") if how == "to_sse" else handle.stream(), SSE_HEADERS

    with app.test_client().get("/") as response:
        body = response.iter_encoded()
        assert any(b"First" in piece for piece in body)
        was_seen.set()
        assert b"".join(body).count(b"Second") == 1
    assert owner.wait_sync("a").output == "FirstSecond"


@pytest.mark.parametrize("how", ["closed", "dropped"])
def test_a_plain_for_is_kept_alive_and_leaving_it_ends_the_read(how):
    handle = Silent()
    handle.reading, handle.left = threading.Event(), threading.Event()
    stream = to_sse(handle, "ai-sdk", keep_alive=0.001)
    assert KEEP_ALIVE in stream
    handle.reading.wait()
    if how == "closed":
        stream.close()
    else:
        del stream
    handle.left.wait()


def test_a_plain_for_gets_the_error_of_the_read():
    with pytest.raises(OSError, match="gone"):
        list(Silent(OSError("gone")).events())


def test_what_was_made_outside_a_loop_can_be_read_within_one():
    async def read(pieces):
        return [piece async for piece in pieces]

    handle = Supervisor().submit_sync(lambda run: run.emit("Hi"))
    assert asyncio.run(read(handle.stream())) == list(handle.stream()) == ["Hi"]


@pytest.mark.parametrize("protocol", ["ai-sdk", "ag-ui", "events"])
def test_a_long_reply_is_not_held_piece_by_piece(protocol):
    async def work(run):
        for number in range(20_000):
            run.emit("w")
            if number % 40 == 0:
                await was_read.get()

    async def main():
        handle = Supervisor().start(work)
        tracemalloc.start()
        try:
            async for _ in to_sse(handle, protocol):
                was_read.put_nowait(None)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    was_read = asyncio.Queue()
    assert asyncio.run(main()) < 1_900_000


@pytest.mark.parametrize("protocol", ["ai-sdk", "ag-ui", "events"])
def test_many_waiting_pieces_say_the_same_as_one_at_a_time(protocol):
    def work(run):
        run.message().reason("hidden")
        for piece in pieces:
            run.emit(piece)

    pieces = [f'{number}"\n\u2028é\udc00' for number in range(300)]
    text = text_of(lambda: Supervisor().start(work), protocol, reasoning=False)
    lines = text.encode().decode().splitlines()
    chunks = [json.loads(line[6:]) for line in lines if line.startswith("data: {")]
    assert "".join(each.get("delta") or each.get("text", "") for each in chunks) == "".join(pieces)
    if protocol == "events":
        assert [line for line in lines if line.startswith("id")] == [
            f"id: {n}" for n in range(2, 303)
        ]
        assert chunks[7] == {"number": 9, "type": "text", "message": 2, "text": pieces[7]}


def test_a_long_message_is_sent_again_whole_when_another_is_retracted():
    async def work(run):
        first, second = run.message(), run.message()
        first.emit("Wrong")
        for number in range(5000):
            second.emit(f"{number} ")
            await asyncio.sleep(0)
            if number == 2500:
                first.emit("again")
        first.retract()

    again = text_of(lambda: Supervisor().start(work), "ai-sdk-7").split('"reset-step"}')[1]
    chunks = [json.loads(line[6:]) for line in again.splitlines() if line.startswith("data: {")]
    assert "".join(each.get("delta", "") for each in chunks).split() == [*map(str, range(5000))]
