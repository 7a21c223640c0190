"""Keeps track of what is open on a chat's screen. A subclass has each protocol's words."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from ..contract.event import RunEvent, output_of
from ..contract.outcome import RunOutcome
from ..contract.part import Part
from ..contract.project import DID_NOT_RUN, LAPSED, MAY_HAVE_RUN, PAUSES, name_ending
from ..contract.request import Request, is_for_the_client, reason_for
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

DENIED = "The call was denied."
_UNFINISHED = "The tool did not finish."
_NOT_WHOLE = "The reply was completed, but it cannot be shown in full."
_OWNER_LOST = RunTerminal("timeout", "idle", "owner lost")


@dataclass(frozen=True)
class Call:
    """A `note` is a part that says more of the call, result or request that comes after it."""

    name: Any
    input: Any
    note: Part | None = None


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
        self._hidden: dict[str, Call] = {}
        self._notes: dict[tuple[str, str], Part] = {}
        self._withdrawn: set[str] = set()  # The calls of retracted messages.
        self._denied: set[str] = set()
        self._run_by_client: set[str] = set()  # The work may report their results again.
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
            answer, reason = paused.answers.get(request["id"]), reason_for(request, paused.answers)
            if call and is_for_the_client(request):
                self._waiting.pop(call, None)  # Its client has the result, even if we do not.
                if request["id"] in paused.answers:
                    self._write_clients_result(self._shown[call], call, answer, reason)
                    self._run_by_client.add(call)
            elif call and isinstance(answer, bool):
                self._write_answer(request, answer, reason)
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
            case "tool_call":
                given = Call(event.name, event.input, self._take_note("input", call))
                if not self._options.tools:
                    self._hidden[call] = given
                elif call not in self._waiting and call not in self._denied:
                    self._call(message, call, given)
            case "tool_result":
                self._result(call, event)
            case "retract":
                self._said.append(("retract", event.message, None))
                self._retract(message)
            case "data":
                self._write_data(event.name or "", event.value)
            case "part" if part := self._part_in(event.value):
                self._carry(message if event.message else None, part)
            case "end" if event.outcome:
                self._end(event.outcome, has_gap=event.number > self._last_number + 1)
        self._last_number = event.number

    def _carry(self, message: str | None, part: Part) -> None:
        if part["type"].startswith("tool-"):
            call, stage = part["toolCallId"], part["type"].split("-")[1]
            if _is_a_note(part):
                self._notes[stage, call] = part
                return
            if not self._options.tools or call in self._denied:
                return
            if stage != "input":
                has_result = call in self._shown and call not in self._waiting
                if self._may_have(call) and not (stage == "output" and has_result):
                    self._write_part(self._shown.get(call), part)
                return
            if call in self._waiting or (message and self._shown.get(call) == message):
                return
        if message:
            self._enter(message)
        self._write_part(message, part)

    def _take_note(self, stage: str, call: str) -> Part | None:
        return self._notes.pop((stage, call), None)

    def _may_have(self, call: str) -> bool:
        may_be_earlier = not self._knows_all_calls and call not in self._withdrawn
        return call in self._shown or (may_be_earlier and self._options.tools)

    def _enter(self, message: str) -> None:
        if message not in self._messages:
            self._messages.add(message)
            self._close_parts(is_final=True)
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

    def _call(self, message: str, call: str, given: Call) -> None:
        self._enter(message)
        self._close_part(message)
        self._shown[call] = self._waiting[call] = message
        self._run_by_client.discard(call)
        self._write_call(message, call, given)

    def _result(self, call: str, event: RunEvent) -> None:
        note = self._take_note("output", call)
        if call in self._denied:
            self._denied.remove(call)  # Some providers give a later call the same id.
        elif self._may_have(call) and call not in self._run_by_client:
            self._waiting.pop(call, None)
            if note and note["type"] == "tool-output-denied":
                self._write_denial(call)
                return
            output, note = (event.output, note) if self._options.tools else (None, None)
            error = None if event.error is None else self._explain_tool(event.error)
            self._write_result(self._shown.get(call), call, output, error, note)

    def _retract(self, message: str) -> None:
        self._retracted.add(message)
        if message not in self._messages:
            return
        self._close_part(message)
        self._write_block_ends(message, is_final=True)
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
            given = self._hidden.get(call) or Call(request.get("tool"), request.get("input"))
            if not (given.name and isinstance(given.name, str)):
                return None
            self._call(f"{self._prefix}-0", call, given)
        return call

    def _close_part(self, message: str) -> None:
        if kind := self._open.pop(message, None):
            self._write_end(message, kind)

    def _close_parts(self, *, is_final: bool) -> None:
        for message in list(self._open):
            self._close_part(message)
        self._write_block_ends(None, is_final=is_final)

    def _give_up(self, call: str, why: str | None) -> None:
        if (message := self._waiting.pop(call, None)) and why:
            self._write_result(message, call, None, why)

    def _close_all(self, why: str | None) -> None:
        """`why` is told of each call that has no result, if that is known."""
        self._close_parts(is_final=why is not None)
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
    def _write_call(self, message: str, id: str, call: Call) -> None: ...
    @abstractmethod
    def _write_part(self, message: str | None, part: Part) -> None: ...
    @abstractmethod
    def _write_result(
        self,
        message: str | None,
        call: str,
        output: Any,
        error: str | None,
        note: Part | None = None,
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

    def _write_block_ends(self, message: str | None, *, is_final: bool) -> None:
        """For a protocol in which parts open blocks. If it `is_final`, half an input stays half."""

    def _write_requests(self) -> None:
        """For a protocol in which they are no part of the ending."""

    def _write_clients_result(
        self, message: str, call: str, output: Any, error: str | None
    ) -> None:
        self._write_result(message, call, output, error)

    def _write_answer(self, request: Request, approved: bool, reason: str | None) -> None:
        """For a protocol that replays a paused run."""


def _is_a_note(part: Part) -> bool:
    match part["type"]:
        case "tool-approval-request":
            return not part.get("isAutomatic")
        case "tool-output-available":
            return not part.get("preliminary")
    return part["type"] not in ("tool-input-start", "tool-input-delta", "tool-approval-response")


def part_id(message: str, kind: str) -> str:
    return message if kind == "text" else f"{message}-{kind}"


def without_nulls(**fields: Any) -> Chunk:
    return {name: value for name, value in fields.items() if value is not None}
