"""The operation `sse`, which plays events through an encoder."""

from typing import Any

from .. import RunEvent
from ..sse.encoder import Options, PausedRun
from ..sse.wire import encoder_for, end_mark, frames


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
