"""Passes what a model says on to the run, and demands proof of success (REPLY rules).

A `Reply` is all that one agent run says. Each request to a model within it is a `Call`.
"""

from collections.abc import Hashable
from contextlib import AbstractContextManager, ExitStack
from typing import Protocol

from ..contract.finish_reason import classify_finish_reason
from .errors import ProviderError

_BLANKS = "".join(map(chr, range(0x21)))


class Listener(Protocol):
    """The part of a `Run` that a reply speaks to."""

    def emit(self, text: str) -> None: ...
    def touch(self) -> None: ...
    def paused(self) -> AbstractContextManager[None]: ...
    def request_input(self) -> None: ...


class Reply:
    def __init__(self, listener: Listener) -> None:
        self.listener = listener
        self._calls: dict[Call, Hashable] = {}
        self._tools: dict[Hashable, ExitStack] = {}

    def begin_call(self, speaker: Hashable = None) -> "Call":
        """It replaces the speaker's calls that have ended: it is their retry, or their sequel."""
        for call, its_speaker in list(self._calls.items()):
            if call.has_ended and its_speaker == speaker:
                self._calls.pop(call, None)
        call = Call(self)
        self._calls[call] = speaker
        return call

    def begin_tool(self, tool_id: Hashable) -> None:
        if tool_id not in self._tools:
            self._tools[tool_id] = ExitStack()
            self._tools[tool_id].enter_context(self.listener.paused())

    def end_tool(self, tool_id: Hashable) -> None:
        if pause := self._tools.pop(tool_id, None):
            pause.close()

    def end_tools(self) -> None:
        for tool_id in list(self._tools):
            self.end_tool(tool_id)

    def fault(self) -> ProviderError | None:
        """What was wrong with the first of the ended calls that has a fault."""
        faults = (call.fault() for call in list(self._calls) if call.has_ended)
        return next(filter(None, faults), None)


class Call:
    def __init__(self, reply: Reply) -> None:
        self.reply = reply
        self.has_ended = False
        self.finish_reason: str | None = None
        self._listener = reply.listener
        self._has_content = False
        self._pieces: list[str] = []
        self._refusal: list[str] = []
        self._error: ProviderError | None = None

    def text(self, text: str) -> None:
        if text:
            self._has_content = self._has_content or bool(text.strip(_BLANKS))
            self._pieces.append(text)
            self._listener.emit(text)

    def progress(self) -> None:
        """Reasoning, for example. A keep-alive is no progress."""
        self._listener.touch()

    def content(self) -> None:
        """An answer that is not text, such as a tool call or a picture."""
        self._has_content = True
        self._listener.touch()

    def refusal(self, text: str) -> None:
        if text:
            self._refusal.append(text)
            self._listener.touch()

    def finish(self, reason: str | None, normalized: str | None = None) -> None:
        """A framework's `normalized` word counts only where the provider's own is unknown here."""
        if reason and not classify_finish_reason(self.finish_reason):
            is_known = classify_finish_reason(reason) != "provider_error"
            self.finish_reason = reason if is_known else normalized or reason

    def fail(self, error: ProviderError) -> None:
        self._error = self._error or error

    def end(self) -> None:
        self.has_ended = True

    def whole_text(self) -> str:
        return "".join(self._pieces)

    def fault(self) -> ProviderError | None:
        reason, refusal = self.finish_reason, "".join(self._refusal)
        if self._error:
            return self._error
        if problem := classify_finish_reason(reason, refusal):
            return _fault(problem, refusal or f"the finish reason was {reason}")
        if not reason:
            return _fault("provider_error", "the stream ended with no finish reason")
        if reason == "pause_turn":
            return _fault("step_limit", "the provider paused the turn before its answer")
        if not self._has_content:
            return _fault("empty_reply", "the model gave no text and no tool call")
        return None


def _fault(code: str, cause: str) -> ProviderError:
    return ProviderError(f"{code}: {cause}", code=code)
