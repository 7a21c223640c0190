"""The `reply` operation: chunks go through the reply reader, which speaks to a recorder."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ..reply import chunks
from ..reply.errors import ProviderError
from ..reply.reader import Call, Reply


class _Recorder:
    def __init__(self) -> None:
        self.pieces: list[str] = []
        self.was_active = self.wants_input = False
        self.pauses = 0

    def emit(self, text: str) -> None:
        self.pieces.append(text)
        self.touch()

    def touch(self) -> None:
        self.was_active = True

    @contextmanager
    def paused(self) -> Iterator[None]:
        self.pauses += 1
        yield
        self.pauses -= 1

    def request_input(self) -> None:
        self.wants_input = True


def read_reply(given: Any) -> object:
    recorder, clock = _Recorder(), []
    reply = Reply(recorder)
    calls: dict[int, Call] = {} if given["format"] == "events" else {0: reply.begin_call()}
    for chunk in given["chunks"]:
        recorder.was_active = False
        if given["format"] == "events":
            _apply(chunk, reply, calls)
        else:
            getattr(chunks, f"read_{given['format']}")(calls[0], chunk)
        clock.append("held" if recorder.pauses else "restarted" if recorder.was_active else "runs")
    for call in calls.values():
        call.end()
    fault = reply.fault()
    return {
        "pieces": recorder.pieces,
        "idle_clock": clock,
        "code": fault.code if fault else "input_required" if recorder.wants_input else None,
        "error": fault and str(fault),
    }


def _apply(event: Any, reply: Reply, calls: dict[int, Call]) -> None:
    number, text = event.get("turn", 0), event.get("text", "")
    if number not in calls:
        calls[number] = reply.begin_call(event.get("speaker"))
    match event["do"]:
        case "text":
            calls[number].text(text)
        case "finish":
            calls[number].finish(text, event.get("normalized"))
        case "error":
            calls[number].fail(ProviderError(text, event.get("status")))
        case "end":
            calls[number].end()
        case "begin_tool":
            reply.begin_tool(text)
        case "end_tool":
            reply.end_tool(text)
