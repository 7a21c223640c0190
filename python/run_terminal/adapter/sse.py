"""The operation `sse`, which plays events through an encoder, and a timeline's use of `to_sse`."""

import json
from collections.abc import AsyncIterator
from typing import Any

from .. import Ledger, RunEvent, RunHandle, RunOutcome, Turn, to_messages, to_sse
from ..screen.posts import read_post, wanted_by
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


def show_history(given: Any) -> object:
    return to_messages(_turns(given), given["protocol"], **given.get("options", {}))


def plan_post(given: Any) -> object:
    post = read_post(given["protocol"], given["body"])
    wanted = wanted_by(post, given["protocol"], given.get("key", "k"), _turns(given))
    return {"chat": post.chat, **wanted._asdict()}


def _turns(given: Any) -> list[Turn]:
    def turn(row: Any) -> Turn:
        outcome = RunOutcome.from_dict(row["outcome"]) if "outcome" in row else None
        known = (row["run_id"], row.get("input"), row.get("resumes"))
        return Turn(*known, [], outcome, [], None, [], _events({"events": [], **row}))

    return [turn(row) for row in given.get("turns", [])]


def _events(run: Any) -> list[RunEvent]:
    return [RunEvent.from_dict({"number": at} | row) for at, row in enumerate(run["events"], 1)]
