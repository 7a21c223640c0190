"""Keeps track of what is open on a chat's screen. A subclass has each protocol's words."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ..contract.event import RunEvent, output_of
from ..contract.outcome import RunOutcome
from ..contract.project import DID_NOT_RUN, LAPSED, MAY_HAVE_RUN, PAUSES, name_ending
from ..contract.request import Request
from ..contract.terminal import RunTerminal
from .encoder import (
    STREAM_FAILED,
    UNREADABLE,
    Chunk,
    Encoder,
    Options,
    PausedRun,
    is_short,
    join_latest,
    with_plain_output,
)

_UNFINISHED = "The tool did not finish."
_NOT_WHOLE = "The reply was completed, but it cannot be shown in full."
_OWNER_LOST = RunTerminal("timeout", "idle", "owner lost")


class ChatEncoder(Encoder):
    """Here a `message` is a message's id, which is its run's id and its number."""

    def __init__(self, run_id: str, options: Options) -> None:
        super().__init__(run_id, options)
        self._chunks: list[Chunk] = []
        self._messages: set[str] = set()
        self._retracted: set[str] = set()
        self._open: dict[str, str] = {}  # Whether each message is in its text or its reasoning.
        self._shown: dict[str, str] = {}  # The message of each call that the client has.
        self._waiting: dict[str, str] = {}  # Those of them that have no result.
        self._hidden: dict[str, RunEvent] = {}
        self._withdrawn: set[str] = set()  # The calls of retracted messages.
        self._denied: set[str] = set()
        self._knows_all_calls = True
        self._turn_to(run_id)

    def start(self, earlier: Sequence[PausedRun]) -> list[Chunk]:
        self._knows_all_calls = bool(earlier) or not self._options.continues
        for paused in earlier:
            self._replay(paused)
        self._turn_to(self._run_id)
        return [self._opening(earlier[0].run_id if earlier else self._run_id), *self._take()]

    def add(self, event: RunEvent) -> list[Chunk]:
        if event.outcome:
            event = replace(event, outcome=with_plain_output(event.outcome))
        self._read(event)
        if self._lacks_answer:
            self._write_failure("output_missing", _NOT_WHOLE)
        elif event.outcome:
            self._write_ending(event.outcome)
        return self._take()

    def fail(self) -> list[Chunk]:
        self._close_all(None)
        self._write_failure(STREAM_FAILED, UNREADABLE)
        return self._take()

    def join_pieces(self) -> None:
        join_latest(
            self._said,
            lambda said: is_short(said[2]) and said[1],
            lambda group: ("text", group[0][1], "".join(text or "" for *_, text in group)),
        )

    def _take(self) -> list[Chunk]:
        chunks, self._chunks = self._chunks, []
        return chunks

    def _turn_to(self, run_id: str) -> None:
        self._prefix, self._last_number = run_id, 0
        self._lacks_answer = False
        self._said: list[tuple[str, int | None, str | None]] = []
        self._asked: list[tuple[Request, str | None]] = []  # Each with its call, if that is shown.

    def _replay(self, paused: PausedRun) -> None:
        self._turn_to(paused.run_id)
        for event in paused.events:
            self._read(event)
        denied = []
        for request, call in self._asked:
            answer = paused.answers.get(request["id"])
            if call and is_for_client(request):
                self._waiting.pop(call, None)  # Its client has the result, even if we do not.
                if answer is not None:
                    self._write_result(self._shown[call], call, answer, None)
            elif call and isinstance(answer, bool):
                self._write_answer(request, answer)
                denied += [] if answer else [call]
        if self._options.continues:
            self._chunks.clear()
        for call in denied:
            self._waiting.pop(call, None)
            self._denied.add(call)
            self._write_denial(call)

    def _read(self, event: RunEvent) -> None:
        message, call = f"{self._prefix}-{event.message}", event.id or ""
        match event.type:
            case _ if message in self._retracted:
                self._withdrawn.add(call)
            case "text":
                self._said.append(("text", event.message, event.text))
                self._say(message, "text", event.text or "")
            case "reasoning" if self._options.reasoning:
                self._say(message, "reasoning", event.text or "")
            case "tool_call" if not self._options.tools:
                self._hidden[call] = event
            case "tool_call" if call not in self._waiting and call not in self._denied:
                self._call(message, call, event.name or "", event.input)
            case "tool_result":
                self._result(call, event)
            case "retract":
                self._said.append(("retract", event.message, None))
                self._retract(message)
            case "data":
                self._write_data(event.name or "", event.value)
            case "end" if event.outcome:
                self._end(event.outcome, has_gap=event.number > self._last_number + 1)
        self._last_number = event.number

    def _enter(self, message: str) -> None:
        if message not in self._messages:
            self._messages.add(message)
            self._close_parts()
            self._write_new_message()

    def _say(self, message: str, kind: str, text: str) -> None:
        if not text:
            return
        self._enter(message)
        if self._open.get(message) != kind:
            self._close_part(message)
            self._open[message] = kind
            self._write_start(message, kind)
        self._write_delta(message, kind, text)

    def _call(self, message: str, call: str, name: str, input: Any) -> None:
        self._enter(message)
        self._close_part(message)
        self._shown[call] = self._waiting[call] = message
        self._write_call(message, call, name, input)

    def _result(self, call: str, event: RunEvent) -> None:
        may_be_earlier = not self._knows_all_calls and call not in self._withdrawn
        if call in self._denied:
            self._denied.remove(call)  # Some providers give a later call the same id.
        elif call in self._shown or (may_be_earlier and self._options.tools):
            self._waiting.pop(call, None)
            output = event.output if self._options.tools else None
            error = None if event.error is None else self._explain_tool(event.error)
            self._write_result(self._shown.get(call), call, output, error)

    def _retract(self, message: str) -> None:
        self._retracted.add(message)
        if message not in self._messages:
            return
        self._close_part(message)
        for call in [call for call, owner in self._shown.items() if owner == message]:
            self._give_up(call, _UNFINISHED)
            del self._shown[call]
            self._withdrawn.add(call)
        self._write_retraction(message)

    def _end(self, outcome: RunOutcome, *, has_gap: bool) -> None:
        """The events may never have been kept, or have expired in the middle of the read."""
        ending, said = name_ending(outcome), output_of(self._said) or ""
        if has_gap or not said:
            self._say_the_rest(outcome, said)
            self._lacks_answer = ending == "completed" and (
                outcome.output_missing or outcome.output_cut
            )
        for request in outcome.requests if ending == "input_required" else ():
            self._asked.append((request, self._show_call_of(request)))
        if outcome.unfinished_tools is not None and not has_gap:
            for call in outcome.unfinished_tools:
                if all(call != asked for _, asked in self._asked):
                    self._give_up(call, MAY_HAVE_RUN)
            self._close_all(LAPSED if ending == "input_lapsed" else DID_NOT_RUN)
        elif has_gap or not self._last_number or outcome.terminal == _OWNER_LOST:
            self._close_all(None)  # A result may be among the events that are missing.
        else:
            self._close_all(LAPSED if ending == "input_lapsed" else _UNFINISHED)

    def _say_the_rest(self, outcome: RunOutcome, said: str) -> None:
        if outcome.output_json or not isinstance(outcome.output, str):
            return
        rest = outcome.output.removeprefix(said)
        # What a paused run returns is its state to resume from, unless it goes on from its text.
        is_state = name_ending(outcome) in PAUSES and rest == outcome.output
        if not said.startswith(outcome.output) and (self._options.internals or not is_state):
            self._say(f"{self._prefix}-0", "text", rest)

    def _show_call_of(self, request: Request) -> str | None:
        """A user must see what they are asked about, even if tools are left out."""
        call: str | None = request.get("tool_call_id")
        if any(call == taken for _, taken in self._asked):
            return None  # A client keeps one approval for each call.
        if call and call not in self._shown:
            hidden = self._hidden.get(call)
            name = hidden.name if hidden else request.get("tool")
            if not (name and isinstance(name, str)):
                return None
            input = hidden.input if hidden else request.get("input")
            self._call(f"{self._prefix}-0", call, name, input)
        return call

    def _close_part(self, message: str) -> None:
        if kind := self._open.pop(message, None):
            self._write_end(message, kind)

    def _close_parts(self) -> None:
        for message in list(self._open):
            self._close_part(message)

    def _give_up(self, call: str, why: str | None) -> None:
        if (message := self._waiting.pop(call, None)) and why:
            self._write_result(message, call, None, why)

    def _close_all(self, why: str | None) -> None:
        """`why` is told of each call that has no result, if that is known."""
        self._close_parts()
        asked = {call for _, call in self._asked}
        for call in [call for call in self._waiting if call not in asked]:
            self._give_up(call, why)
        self._write_requests()

    @abstractmethod
    def _opening(self, first_run_id: str) -> Chunk: ...
    @abstractmethod
    def _write_start(self, message: str, kind: str) -> None: ...
    @abstractmethod
    def _write_delta(self, message: str, kind: str, text: str) -> None: ...
    @abstractmethod
    def _write_end(self, message: str, kind: str) -> None: ...
    @abstractmethod
    def _write_call(self, message: str, call: str, name: str, input: Any) -> None: ...
    @abstractmethod
    def _write_result(
        self, message: str | None, call: str, output: Any, error: str | None
    ) -> None: ...
    @abstractmethod
    def _write_denial(self, call: str) -> None: ...
    @abstractmethod
    def _write_retraction(self, message: str) -> None: ...
    @abstractmethod
    def _write_data(self, name: str, value: Any) -> None: ...
    @abstractmethod
    def _write_ending(self, outcome: RunOutcome) -> None: ...
    @abstractmethod
    def _write_failure(self, code: str, sentence: str) -> None: ...

    def _write_new_message(self) -> None:
        """For a protocol that has steps."""

    def _write_requests(self) -> None:
        """For a protocol in which they are no part of the ending."""

    def _write_answer(self, request: Request, approved: bool) -> None:
        """For a protocol that replays a paused run."""


def is_for_client(request: Request) -> bool:
    return request.get("kind") == "client_tool"


def part_id(message: str, kind: str) -> str:
    return message if kind == "text" else f"{message}-{kind}"


def without_nulls(**fields: Any) -> Chunk:
    return {name: value for name, value in fields.items() if value is not None}
