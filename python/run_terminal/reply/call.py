"""`Call`: one request to a model. It passes on what the model says, and judges how that ended."""

import re
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Self

from ..contract.complaint import came_from_the_network
from ..contract.finish_reason import classify_finish_reason
from ..contract.part import Part
from ..contract.request import Request
from ..contract.text import with_whole_pairs
from ..contract.usage import NO_USAGE, Report, Tokens, Usage
from .counts import Counts, valid_counts
from .errors import Codes, ProviderError, translate
from .idle_hold import IdleHold
from .listener import Listener
from .requests import Asked, add_requests, as_request
from .tools import ToolCall, as_id, as_json, as_json_text
from .verdict import Place, Verdict

_BLANKS = "".join(map(chr, range(0x21)))
_LIMITS = ("rate_limited", "quota_exhausted")
_CAUSES = {
    "no_finish_reason": "the stream ended with no finish reason",
    "step_limit": "the provider paused the turn before its answer",
    "empty_reply": "the model gave no text and no tool call",
}


@dataclass(slots=True)
class Shared:
    """What the calls of one reply have in common."""

    listener: Listener
    verdict: Verdict
    hold: IdleHold
    accepted: set[str]
    codes: Codes
    open_calls: dict[Hashable, None] = field(default_factory=dict)
    hidden_tools: set[str] = field(default_factory=set)
    shown_tools: dict[str, ToolCall] = field(default_factory=dict)

    def give_result(self, id: str, output: object, error: object) -> None:
        if as_id(id) not in self.hidden_tools:
            is_failure = error is not None
            result = (None, str(error)) if is_failure else (as_json(output), None)
            self.listener.tool_result(as_id(id), *result)

    def request_input(self, requests: Iterable[Asked]) -> None:
        add_requests(self.listener, list(map(self._as_request, requests)))

    def _as_request(self, asked: Asked) -> Request:
        call_id = as_id(asked["tool_call_id"]) if asked.get("tool_call_id") else ""
        if call_id in self.hidden_tools:  # A client cannot point at a call that it never saw.
            asked = {**asked, "tool_call_id": None}
        return as_request(asked, self.shown_tools.get(call_id))


class Call:
    """In a `with` block it ends by itself, and is broken by any exception."""

    def __init__(self, shared: Shared, model: str | None, place: Place, *, shown: bool) -> None:
        self.asked_model = self._model = model
        self.provider: str | None = None  # As OpenTelemetry names it.
        self.finish_reason: str | None = None
        self._shared = shared
        self._listener = shared.listener
        self._message = shared.listener.message() if shown else None
        self._attempt = shared.verdict.begin(place, self._message)
        self._has_spoken = self._has_begun = self._has_content = self._is_cached = False
        self._is_sound = False  # It has ended, and was not broken.
        self._pieces: list[str] = []
        self._refusal: list[str] = []
        self._tools: dict[Hashable, ToolCall] = {}
        self._sources: set[str] = set()
        self._counts = Counts()
        self._error: Exception | None = None
        shared.open_calls[self] = None
        shared.hold.begin_call(self)
        self._reported = NO_USAGE
        self._recount()  # Now, since a run can end at any moment.

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        if error is None:
            self.end()
        elif isinstance(error, Exception):
            self.fail(error)
            self.end(raising=False)
        else:
            self.abandon()

    @property
    def has_ended(self) -> bool:
        return self not in self._shared.open_calls

    @property
    def model(self) -> str | None:
        """Set it to the provider's own name for the model, which may be fuller than the asked."""
        return self._model

    @model.setter
    def model(self, name: str | None) -> None:
        if name and name != self._model:
            self._model = name
            self._recount()

    def text(self, text: str | None) -> None:
        if not text:
            return
        self._attempt.has_text = self._attempt.has_text or bool(text.strip(_BLANKS))
        self._pieces.append(text)
        if not self._has_spoken:
            self._begin_to_speak()
        if self._message:
            self._message.emit(text)
        else:
            self._listener.touch()

    def reasoning(self, text: str | None) -> None:
        self.progress()
        if text and self._message:
            self._begin_to_speak()
            self._message.reason(text)

    def show(self, part: Part) -> None:
        """Like a message's, but any values will do."""
        self.progress()
        if self._message:
            self._begin_to_speak()
            self._message.show({name: as_json(v) for name, v in part.items() if v is not None})

    def source(self, url: str, title: str | None = None) -> None:
        """A page that the model cites. It is shown once, however often it is cited."""
        if url and url not in self._sources:
            self._sources.add(url)
            self.show({"type": "source-url", "sourceId": url, "url": url, "title": title or None})

    def file(self, url: str, media_type: str | None = None) -> None:
        """A file that the model has made. A `data:` URL has its own media type."""
        self.content()
        own = re.match("data:([^;,]+)", url)
        media_type = media_type or (own[1] if own else "application/octet-stream")
        if url:
            self.show({"type": "file", "url": url, "mediaType": media_type})

    def progress(self) -> None:
        """The model is at work, with nothing to show. A keep-alive is no progress."""
        self._has_begun = True
        self._listener.touch()

    def content(self) -> None:
        """An answer that is neither text nor a tool call, such as a picture."""
        self._has_content = True
        self.progress()

    def refusal(self, text: str | None) -> None:
        if text:
            self._refusal.append(text)
            self.progress()

    def tool_call(self, id: str, name: str, arguments: object) -> None:
        """Give the model's own JSON text if you have it, since that shows whether it is whole."""
        text = arguments if isinstance(arguments, str) else as_json_text(arguments)
        self._tools.setdefault(id, ToolCall()).pieces.clear()
        self.tool_piece(id, text, id=id, name=name)

    def tool_piece(self, key: Hashable, text: str = "", *, id: str = "", name: str = "") -> None:
        """More of the arguments of the tool call that the stream knows by this key."""
        tool = self._tools.setdefault(key, ToolCall())
        tool.id, tool.name = tool.id or id, tool.name or name
        tool.pieces.append(text)
        self.content()

    def hold_tool(self, id: str) -> None:
        """The call's event waits for `release_tool`, even when this call has ended."""
        self._tools.setdefault(id, ToolCall()).is_unchecked = True

    def release_tool(self, id: str, note: Part | None = None) -> None:
        """The framework has checked its input. The `note` is shown just ahead of the call."""
        tool = self._tools.setdefault(id, ToolCall())
        tool.is_unchecked, tool.note = False, note
        if self._is_sound:
            self._announce(tool)

    def end_tool_call(self, key: Hashable) -> None:
        """No more pieces will come."""
        if tool := self._tools.get(key):
            tool.pieces = ["".join(tool.pieces) or "{}"]
            if tool.is_running:
                self._announce(tool)

    def begin_tool(self, id: Hashable) -> None:
        """A tool runs while this call is open, as a provider's own do. That is no stall."""
        self._shared.hold.begin_tool(id, self)
        for tool in self._tools.values():
            if tool.id == id:
                tool.is_running = True
                if tool.is_whole():
                    self._announce(tool)

    def end_tool(self, id: str, output: object = None, error: object = None) -> None:
        self._shared.hold.end_tool(id, self)
        for tool in self._tools.values():
            if tool.id == id:
                tool.is_running = True
                self._announce(tool)
                self._shared.give_result(id, output, error)
                break

    def working(self, is_working: bool) -> None:
        """The provider is at silent work that is no tool call, such as a compaction."""
        hold = self._shared.hold
        (hold.begin_tool if is_working else hold.end_tool)(self, self)

    def request_input(self, requests: Iterable[Asked] = ()) -> None:
        self._shared.request_input(requests)

    def usage(self, **counts: object) -> None:
        """The counts of `Run.add_usage`, each in place of an earlier one.

        Give `uncached_input_tokens` where a provider leaves the cache out of its input, and its
        `total_tokens` if it has one.
        """
        self._counts.totals |= valid_counts(counts)
        self._recount()

    def iterations(
        self, iterations: Iterable[Mapping[str, object]], *, beside_usage: bool = False
    ) -> None:
        """Each has the counts of `usage` and may have a `model`. The one that answered is last."""
        self._counts.iterations = [
            (each.get("model"), valid_counts({k: n for k, n in each.items() if k != "model"}))
            for each in iterations
        ]
        self._counts.are_beside_totals = beside_usage
        self._recount()

    def cached(self) -> None:
        """The answer came from the framework's cache, so it took no tokens, whatever it says."""
        self._is_cached = True
        self._recount()

    def finish(self, reason: str | None, normalized: str | None = None) -> None:
        """A framework's `normalized` word counts only where the provider's own is unknown here."""
        if reason and not classify_finish_reason(self.finish_reason):
            known = (each for each in (reason, normalized) if each and not _is_unknown(each))
            self.finish_reason = next(known, reason)
            self._recount()

    def fail(self, error: Exception) -> None:
        """The first error counts. It is the provider's unless the request never left (ERROR-5)."""
        is_providers = self._has_begun or came_from_the_network(error)
        self._error = self._error or translate(error, self._shared.codes, is_providers=is_providers)

    def end(self, *, raising: bool = True) -> None:
        """Raises if the call is broken, so that the framework runs and saves nothing of it."""
        if self.has_ended:
            return
        attempt, (flaw, is_broken) = self._attempt, self._flaw()
        attempt.fault = self._error or (self._fault(flaw) if flaw else None)
        attempt.is_empty = flaw == "empty_reply" and not self._error
        self._is_sound = not (is_broken or self._error)
        self._close(counts=True, has_failed=self._has_failed(flaw))
        if not self._is_sound:
            self.reject()
        else:
            if not attempt.fault:
                self._shared.verdict.make_way_for(attempt)
            for tool in self._tools.values():
                self._announce(tool)
        if raising:
            self._listener.refuse_if_signalled()
            if attempt.fault and not self._is_sound:
                raise attempt.fault

    def abandon(self) -> None:
        """The framework has lost interest in it, which is no fault."""
        if not self.has_ended:
            self._close(counts=False)
            self.reject()

    def reject(self) -> None:
        """Its message is retracted when a replacement begins, as when a validator asks again."""
        self._shared.verdict.doom(self._attempt)

    def whole_text(self) -> str:
        return with_whole_pairs("".join(self._pieces))

    def _flaw(self) -> tuple[str | None, bool]:
        """The first that is not accepted, and whether it breaks the call."""
        reason, accepted = self.finish_reason, self._shared.accepted
        waiting = [tool for tool in self._tools.values() if not tool.is_running]
        if flaw := classify_finish_reason(reason, "".join(self._refusal)):
            is_broken = flaw == "provider_error" or bool(waiting)
            return (flaw if is_broken or flaw not in accepted else None), is_broken
        if not (
            reason or ("no_finish_reason" in accepted and all(map(ToolCall.is_whole, waiting)))
        ):
            return "no_finish_reason", True
        is_empty = not (self._has_content or self._attempt.has_text or reason == "compaction")
        last = "step_limit" if reason == "pause_turn" else "empty_reply" if is_empty else None
        return (None if last in accepted else last), False

    def _fault(self, flaw: str) -> ProviderError:
        code = "provider_error" if flaw == "no_finish_reason" else flaw
        said = (
            with_whole_pairs("".join(self._refusal))
            or f"the finish reason was {self.finish_reason}"
        )
        return ProviderError(f"{code}: {_CAUSES.get(flaw, said)}", code=code)

    def _has_failed(self, flaw: str | None) -> bool:
        """The provider has, which is not so for a call that the run's own signal has cut."""
        try:
            self._listener.refuse_if_signalled()
        except Exception:
            return False
        if self._error:
            return isinstance(self._error, ProviderError)
        return flaw in ("no_finish_reason", "provider_error")

    def _close(self, *, counts: bool, has_failed: bool = False) -> None:
        self._shared.open_calls.pop(self, None)
        self._shared.verdict.end(self._attempt, counts=counts)
        self._shared.hold.end_call(self)
        self._report(self._usage(has_failed))

    def _recount(self) -> None:
        if not self.has_ended and (usage := self._usage(False)) != self._reported:
            self._report(usage)

    def _usage(self, has_failed: bool) -> Usage:
        if self._is_cached:
            return NO_USAGE
        usage = self._counts.usage(self._model)
        if has_failed:
            usage += Usage({as_id(self.asked_model or self._model): Tokens(failed_calls=1)})
        elif self._model and not usage:
            usage = Usage({as_id(self._model): Tokens()})
        # A running total is short until the model has finished.
        is_measured = self._counts.has_output and (self.finish_reason or self._is_sound)
        is_limited = isinstance(self._error, ProviderError) and self._error.code in _LIMITS
        has_begun = self._has_begun or usage.input_tokens or usage.output_tokens
        was_turned_away = is_limited and not has_begun
        return Usage(usage.by_model, 0 if is_measured or was_turned_away else 1)

    def _report(self, usage: Usage) -> None:
        """All that this call has used, in place of what it reported before."""
        earlier, self._reported = self._reported, usage
        self._listener.count(
            Report(usage, earlier, self.has_ended, self.asked_model, self.provider)
        )

    def _begin_to_speak(self) -> None:
        if not self._has_spoken:
            self._has_spoken = self._has_begun = True
            if self._message:
                self._shared.verdict.make_way_for(self._attempt)

    def _announce(self, tool: ToolCall) -> None:
        if tool.is_announced or tool.is_unchecked:
            return
        tool.is_announced = True
        if self._message:
            self._begin_to_speak()
            self._shared.hidden_tools.discard(as_id(tool.id))
            self._shared.shown_tools[as_id(tool.id)] = tool
            if tool.note:
                self._message.show(tool.note)
            self._message.tool_call(as_id(tool.id), as_id(tool.name), tool.input())
        else:
            self._shared.hidden_tools.add(as_id(tool.id))


def _is_unknown(reason: str) -> bool:
    return classify_finish_reason(reason) == "provider_error"
