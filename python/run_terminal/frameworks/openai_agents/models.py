"""Guards each request of the OpenAI Agents SDK at its model, below the SDK's retries."""

from collections.abc import AsyncGenerator, AsyncIterator, Callable, Iterator
from contextlib import AsyncExitStack, aclosing, contextmanager, suppress
from typing import Any, Protocol

import agents
from agents.models.fake_id import FAKE_RESPONSES_ID
from openai.types.responses import ResponseCompletedEvent

from ...contract.finish_reason import classify_finish_reason
from ...reply.call import Call
from ...reply.chunks import read_chat_completions, read_citation, read_responses
from ...reply.errors import ProviderError
from ..refused_stream import refuses_a_stream
from .client import Tap

_FAILURES = ("response.incomplete", "response.failed", "error", "response.error")
_COUNTS = (
    *("input_tokens", "output_tokens", "total_tokens"),
    *("input_tokens_details", "output_tokens_details"),
)
_OPENAIS = (agents.OpenAIResponsesModel, agents.OpenAIChatCompletionsModel)


class _StreamRefused(Exception):
    """The program asked for a whole response, and the provider gives no other."""


class Caller(Protocol):
    """The run of an agent, as its models need it."""

    is_shown: bool
    accepted: frozenset[str]

    def begin_call(self, model: str | None) -> Call: ...
    def refuse_if_tripped(self) -> None: ...
    async def before_acting_on(self, output: list[Any]) -> None: ...


@agents.Model.register  # It inherits nothing, so whatever else the SDK asks reaches the real model.
class GuardedModel:
    def __init__(self, model: agents.Model, caller: Caller) -> None:
        self._model, self._caller = model, caller

    def __getattr__(self, name: str) -> Any:
        return getattr(self._model, name)

    async def stream_response(self, *request: Any, **named: Any) -> AsyncIterator[Any]:
        """A shown call's events wait for its end, since the SDK never retries after the first."""
        held = []
        async with aclosing(self._events(request, named)) as events:
            async for event in events:
                if not self._caller.is_shown:
                    yield event
                elif not event.type.endswith(".delta"):
                    held.append(event)
        for event in held:
            yield event

    async def get_response(self, *request: Any, **named: Any) -> agents.ModelResponse:
        """It streams if it safely can, so that a long answer does not look like a stall."""
        if type(self._model) in _OPENAIS:
            with suppress(_StreamRefused):
                async for event in self._events(request, named, is_ours=True):
                    last = event
                if last.type != "response.completed":
                    raise agents.ModelBehaviorError(f"the response ended with {last.type}")
                return _as_whole(last.response, named.get("model_settings") or request[2])
        with self._calling() as call:
            whole = await self._model.get_response(*request, **named)
            _read_whole(call, whole.output)
            read_responses(call, {"type": "response.completed", "response": whole})
        await self._caller.before_acting_on(whole.output)
        return whole

    async def _events(
        self, request: Any, named: Any, *, is_ours: bool = False
    ) -> AsyncGenerator[Any, None]:
        """The last event, on which the SDK acts, comes only if the call is not broken."""
        ending, has_items = None, False
        with self._calling() as call:
            tap = Tap(self._reader(call, read_chat_completions))
            read = self._reader(call, _read_event)
            async with AsyncExitStack() as stack:
                stream: Any = stack.enter_context(tap.on(self._model)).stream_response(
                    *request, **named
                )
                if hasattr(stream, "aclose"):
                    stack.push_async_callback(stream.aclose)
                try:
                    async for event in stream:
                        kind = event.type
                        has_items = has_items or kind == "response.output_item.done"
                        if not tap.is_used:
                            if kind == "response.completed":
                                _read_whole(call, event.response.output, has_items=has_items)
                            read(event)
                        if kind == "response.completed":
                            ending = event
                        elif kind in _FAILURES:
                            ending = event
                            break
                        else:
                            yield event
                except agents.ModelBehaviorError:
                    reason = call.finish_reason
                    if tap.is_used and (not reason or classify_finish_reason(reason)):
                        call.end(raising=False)  # The finish reason says it better.
                    raise
                except Exception as error:
                    if not (is_ours and refuses_a_stream(error)):
                        raise
                    call.cached()  # It took no tokens, and the call that follows stands for it.
                    call.abandon()
                    raise _StreamRefused from error
        if ending is None:
            raise agents.ModelBehaviorError("the stream ended with no response")
        is_accepted = classify_finish_reason(call.finish_reason) in self._caller.accepted
        if ending.type == "response.incomplete" and is_accepted:  # The SDK would raise.
            fields = vars(ending) | {"type": "response.completed"}
            ending = ResponseCompletedEvent.model_construct(**fields)
        if ending.type == "response.completed":
            await self._caller.before_acting_on(ending.response.output)
        yield ending

    @contextmanager
    def _calling(self) -> Iterator[Call]:
        name = getattr(self._model, "model", None)
        try:
            with self._caller.begin_call(name if isinstance(name, str) else None) as call:
                yield call
        except ProviderError as fault:
            raise agents.ModelBehaviorError(str(fault)) from fault

    def _reader(self, call: Call, read: Callable[[Call, Any], None]) -> Callable[[object], None]:
        def read_unless_tripped(chunk: object) -> None:
            self._caller.refuse_if_tripped()
            read(call, chunk)

        return read_unless_tripped


def _read_event(call: Call, event: Any) -> None:
    if event.type.startswith("response.output_item.") and event.item.type == "mcp_approval_request":
        call.content()  # A callback may grant it, so only the result tells if a person must.
    else:
        read_responses(call, event)


def _read_whole(call: Call, output: list[Any], *, has_items: bool = False) -> None:
    """Reads what no event has told, since a model of the user's own may give only its last."""
    has_text = bool(call.whole_text())
    for item in output:
        if item.type == "message":
            for part in item.content:
                call.text(None if has_text else getattr(part, "text", None))
                for each in getattr(part, "annotations", None) or ():
                    read_citation(call, each)
                call.refusal(None if has_items else getattr(part, "refusal", None))
        elif item.type == "mcp_approval_request":
            call.content()
        elif not has_items:
            read_responses(call, {"type": "response.output_item.done", "item": item})


def _as_whole(response: Any, settings: agents.ModelSettings) -> agents.ModelResponse:
    counts = vars(response.usage) if response.usage else {}
    keeps_usage = counts and settings.preserve_raw_usage
    return agents.ModelResponse(
        response.output,
        agents.Usage(requests=1, **{name: counts[name] for name in _COUNTS if counts.get(name)}),
        response_id=None if response.id == FAKE_RESPONSES_ID else response.id,
        request_id=getattr(response, "_request_id", None),  # OpenAI documents it as public.
        raw_usage=response.usage.model_dump() if keeps_usage else None,
    )
