"""Wraps the private methods of LangChain for which no callback, config or context can stand in.

A callback is not given the model, so it can neither have one call streamed nor ask again when the
provider refuses that. ChatOpenAI asks only OpenAI itself for usage, and ChatAnthropic drops a part
of it. Outside `follow` each wrapper changes nothing, and a method that is gone is left alone.
"""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, wraps
from typing import Any
from uuid import UUID
from weakref import WeakValueDictionary

from langchain_core.language_models import FakeListChatModel, GenericFakeChatModel

from ...reply.call import Call
from ..refused_stream import refuses_a_stream

_FAKES = (FakeListChatModel, GenericFakeChatModel)  # Their streams differ from their answers.

_by_run_id = WeakValueDictionary[UUID, "Wishes"]()
_wishes = ContextVar["Wishes | None"]("wishes", default=None)
# The event from which ChatAnthropic has made the chunk that the callbacks are given next.
anthropics_event = ContextVar[Any]("anthropics_event", default=None)


class Wishes:
    """What `follow` adds to one call. It gives each up if the provider refuses it."""

    def __init__(self, run_id: UUID, call: Call, *, stream: bool) -> None:
        self._call, self.stream, self.usage = call, stream, True
        self.has_chunks = self.has_asked_for_usage = False
        _by_run_id[run_id] = self
        for module, owner, method, wrapper in _WRAPPERS:
            if found := getattr(sys.modules.get(module), owner, None):
                _wrap(found, method, wrapper)

    def give_way_to(self, error: Exception) -> bool:
        """Whether the call is to be made again, with one wish less."""
        if self.has_chunks or not refuses_a_stream(error):
            return False
        if self.has_asked_for_usage:
            self.usage = self.has_asked_for_usage = False
        elif self.stream:
            self.stream = False
            self._call.working(True)
        else:
            return False
        return True


def _generate(original: Any, *given: Any, run_manager: Any = None, **named: Any) -> Any:
    while True:
        with _attempt(run_manager):
            return original(*given, run_manager=run_manager, **named)


async def _agenerate(original: Any, *given: Any, run_manager: Any = None, **named: Any) -> Any:
    while True:
        with _attempt(run_manager):
            return await original(*given, run_manager=run_manager, **named)


@contextmanager
def _attempt(run_manager: Any) -> Iterator[None]:
    """It swallows an error if there is to be another attempt."""
    outer = _wishes.set(wishes := _by_run_id.get(run_manager and run_manager.run_id))
    try:
        yield
    except Exception as error:
        if not (wishes and wishes.give_way_to(error)):
            raise
    finally:
        _wishes.reset(outer)


def _should_stream(original: Any, model: Any, **named: Any) -> Any:
    if (wishes := _wishes.get()) and wishes.stream and not isinstance(model, _FAKES):
        named.setdefault("stream", True)
    return original(model, **named)


def _should_stream_usage(original: Any, model: Any, *given: Any, **named: Any) -> Any:
    wishes, is_asked = _wishes.get(), original(model, *given, **named)
    has_declined = False in (model.stream_usage, *given)
    if is_asked or has_declined or "stream_options" in named | model.model_kwargs or not wishes:
        return is_asked
    wishes.has_asked_for_usage = wishes.usage
    return wishes.usage


def _make_chunk(original: Any, model: Any, event: Any, **named: Any) -> Any:
    anthropics_event.set(event)
    return original(model, event, **named)


_CORE = "langchain_core.language_models"
_WRAPPERS: list[tuple[str, str, str, Callable[..., Any]]] = [
    (_CORE, "BaseChatModel", "_generate_with_cache", _generate),
    (_CORE, "BaseChatModel", "_agenerate_with_cache", _agenerate),
    (_CORE, "BaseChatModel", "_should_stream", _should_stream),
    (
        "langchain_openai.chat_models.base",
        "BaseChatOpenAI",
        "_should_stream_usage",
        _should_stream_usage,
    ),
    (
        "langchain_anthropic",
        "ChatAnthropic",
        "_make_message_chunk_from_anthropic_event",
        _make_chunk,
    ),
]


@cache
def _wrap(owner: type, method: str, wrapper: Callable[..., Any]) -> None:
    if original := getattr(owner, method, None):
        setattr(owner, method, wraps(original)(lambda *a, **k: wrapper(original, *a, **k)))
