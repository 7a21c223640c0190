"""`to_sse` on live handles. The cases of the area `sse` cover what it encodes."""

import asyncio
import json
from dataclasses import dataclass

import pytest

from run_terminal import ContractError, RunHandle, RunTerminal, Supervisor, open_ledger, to_sse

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
