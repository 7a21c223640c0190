"""The operation `sse`, which plays events through an encoder, and a timeline's use of `to_sse`."""

import json
from collections.abc import AsyncIterator
from typing import Any

from .. import Ledger, RunEvent, RunHandle, to_sse
from ..sse.encoder import Options, PausedRun
from ..sse.wire import encoder_for, end_mark, frames

_NEVER = 10**9


async def read_chunks(handle: RunHandle, ledger: Ledger | None, action: Any) -> AsyncIterator[Any]:
    options = action.get("options", {}) | {"after": action.get("after", 0), "keep_alive": _NEVER}
    async for text in to_sse(handle, action["protocol"], ledger=ledger, **options):
        for line in text.split("\n"):
            if (data := line.removeprefix("data: ")) != line:
                yield {"type": data} if data == "[DONE]" else json.loads(data)


def encode(given: Any) -> object:
    encoder = encoder_for(given["protocol"], "r", Options(**given.get("options", {})))
    earlier = [
        PausedRun(each["run_id"], _events(each), each.get("answers", {}))
        for each in given.get("earlier", [])
    ]
    chunks = encoder.start(earlier)
    for event in _events(given):
        chunks += encoder.add(event)
        if event.type == "end":
            break
    else:
        chunks += encoder.fail()
    if given.get("as_text"):
        return frames(chunks) + end_mark(given["protocol"])
    return chunks


def _events(run: Any) -> list[RunEvent]:
    return [RunEvent.from_dict({"number": at} | row) for at, row in enumerate(run["events"], 1)]
