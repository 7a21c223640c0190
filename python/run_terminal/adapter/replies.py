"""The `reply` and `guard` operations: the reply reader takes steps, and tells a recorder."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import make_dataclass
from decimal import Decimal
from types import SimpleNamespace
from typing import Any

from ..contract.request import Request, check_requests
from ..contract.thrown import RunFailedError, code_of, message_of, retry_after_of
from ..contract.usage import Meter, Report
from ..reply import chunks
from ..reply.call import Call
from ..reply.listener import Message
from ..reply.reader import Reply
from .thrown import build_exception

_FORMS: dict[str | None, Callable[[Any], object]] = {
    None: lambda value: value,
    "record": lambda fields: make_dataclass("Record", fields)(**fields),
    "model": lambda value: SimpleNamespace(model_dump=lambda: value),
    "digits": Decimal,
}


class _Message:
    def __init__(self, recorder: "_Recorder") -> None:
        self._recorder, self._number = recorder, 0

    def emit(self, text: str) -> None:
        self._add("text", text=text)

    def reason(self, text: str) -> None:
        self._add("reasoning", text=text)

    def tool_call(self, id: str, name: str, input: object) -> None:
        self._add("tool_call", id=id, name=name, input=input)

    def show(self, part: object) -> None:
        self._add("part", value=part)

    def retract(self) -> None:
        if self._number:
            self._add("retract")

    def _add(self, kind: str, **fields: object) -> None:
        if not self._number:
            self._number = self._recorder.messages = self._recorder.messages + 1
        self._recorder.add(kind, message=self._number, **fields)


class _Recorder:
    lock = nullcontext()

    def __init__(self) -> None:
        self.events: list[dict[str, Any]] = []
        self.unreplaced: list[Message] = []
        self.requests: Sequence[Request] = ()
        self.meter = Meter()
        self.was_active = self.wants_input = self.is_signalled = False
        self.pauses = self.messages = 0

    def add(self, kind: str, **fields: object) -> None:
        self.events.append({"type": kind, **fields})
        self.touch()

    def message(self) -> _Message:
        return _Message(self)

    def tool_result(self, id: str, output: object, error: str | None) -> None:
        self.add(
            "tool_result", id=id, **({"output": output} if error is None else {"error": error})
        )

    def touch(self) -> None:
        self.was_active = True

    @contextmanager
    def paused(self) -> Iterator[None]:
        self.pauses += 1
        yield
        self.pauses -= 1

    def request_input(self, requests: Sequence[Request]) -> None:
        self.requests = check_requests([*self.requests, *requests])
        self.wants_input = True

    def count(self, report: Report) -> None:
        self.meter = self.meter.after(report)

    def refuse_if_signalled(self) -> None:
        if self.is_signalled:
            raise RunFailedError(code="interrupted")


def read_reply(given: Any) -> object:
    """One call's chunks, or else events, whose calls begin by themselves and own their tools."""
    player, clock = _Player({}), []
    if given["format"] != "events":
        player.play({"do": "begin"})
    for chunk in given["chunks"]:
        raw = {"do": "chunk", "format": given["format"], "chunk": chunk}
        step = _as_step(chunk) if given["format"] == "events" else raw
        if (turn := step.get("call", 0)) not in player.calls:
            player.play({"do": "begin", "call": turn, "place": [step.get("speaker", "")]})
        clock.append(player.play(step))
    for turn in player.calls:
        player.play({"do": "end", "call": turn})
    report = player.report()
    pieces = [event["text"] for event in report["events"] if event["type"] == "text"]
    return {"pieces": pieces, "idle_clock": clock, "code": report["code"], "error": report["error"]}


def guard(given: Any) -> object:
    player = _Player(given)
    clock = list(map(player.play, given["steps"]))
    return player.report() | {"idle_clock": clock}


def _as_step(event: Any) -> Any:
    thrown = {"type": "APIError", "family": "provider", "message": event.get("text", "")}
    thrown |= {"status": event.get("status")}
    does = {"begin_tool": "begin_own_tool", "end_tool": "end_own_tool"}.get(
        event["do"], event["do"]
    )
    return event | {
        "do": does,
        "call": event.get("turn", 0),
        "id": event.get("text", ""),
        "thrown": thrown,
    }


class _Player:
    def __init__(self, given: Any) -> None:
        self.calls: dict[int, Call] = {}
        self._recorder = _Recorder()
        self._accept, self._codes = given.get("accept", []), given.get("codes", {})
        self._reply = Reply(self._recorder, self._accept, self._codes)
        self._raised: list[dict[str, object]] = []
        self._measured: list[object] = []

    def play(self, step: Any) -> str:
        """Tells what became of the idle clock."""
        recorder = self._recorder
        recorder.was_active = False
        try:
            self._actions(step)[step["do"]]()
        except Exception as error:
            if step["do"] not in ("begin", "begin_tool", "end"):
                raise
            self._raised.append({"call": step.get("call", 0), "code": code_of(error)})
        return "held" if recorder.pauses else "restarted" if recorder.was_active else "runs"

    def report(self) -> dict[str, Any]:
        self._reply.close()
        recorder, fault = self._recorder, self._reply.fault()
        wait = retry_after_of(fault)
        return {
            "events": recorder.events,
            "raised": self._raised,
            "code": code_of(fault) if fault else "input_required" if recorder.wants_input else None,
            "error": fault and message_of(fault),
            "retry_after_ms": None if wait is None else round(wait * 1000),
            "usage": self._usage(),
            **({"measured": self._measured} if self._measured else {}),
            **({"requests": list(recorder.requests)} if recorder.requests else {}),
        }

    def _actions(self, step: Any) -> dict[str, Callable[[], object]]:
        number, text, id = step.get("call", 0), step.get("text", ""), step.get("id", "")
        call: Any = self.calls.get(number)
        value = _FORMS[step.get("form")](step.get("chunk", step.get("output")))
        reply, result = self._reply, (value, step.get("error"))
        return {
            "begin": lambda: self._begin(number, step),
            "chunk": lambda: getattr(chunks, f"read_{step['format']}")(call, value),
            "text": lambda: call.text(text),
            "reasoning": lambda: call.reasoning(text),
            "tool_call": lambda: call.tool_call(id, step["name"], text),
            "usage": lambda: call.usage(**step["counts"]),
            "finish": lambda: call.finish(text, step.get("normalized")),
            "error": lambda: call.fail(build_exception(step["thrown"])),
            "end": lambda: call.end(),
            "abandon": lambda: call.abandon(),
            "cached": lambda: call.cached(),
            "reject": lambda: call.reject(),
            "begin_own_tool": lambda: call.begin_tool(id),
            "end_own_tool": lambda: call.end_tool(id, *result),
            "begin_tool": lambda: reply.begin_tool(id),
            "tool_result": lambda: reply.tool_result(id, *result),
            "request_input": lambda: reply.request_input(step["requests"]),
            "accept": lambda: reply.accept(text),
            "hold_tool": lambda: call.hold_tool(id),
            "release_tool": lambda: call.release_tool(id, step.get("note")),
            "measure": lambda: self._measured.append(self._usage()),
            "signal": lambda: setattr(self._recorder, "is_signalled", True),
            "forgive": reply.forgive,
            "follow_again": self._follow_again,
        }

    def _begin(self, number: int, step: Any) -> None:
        where = {name: step[name] for name in ("place", "shown") if name in step}
        self.calls[number] = self._reply.begin_call(step.get("model"), **where)

    def _usage(self) -> object:
        return usage.to_dict() if (usage := self._recorder.meter.usage) else None

    def _follow_again(self) -> None:
        self._reply.close()
        self._reply = Reply(self._recorder, self._accept, self._codes)
