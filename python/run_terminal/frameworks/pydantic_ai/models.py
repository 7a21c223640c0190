"""Guards each request where it leaves for a provider, below pydantic-ai's retries and fallbacks."""

from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from copy import copy
from typing import Any

from pydantic_ai import ModelResponse, exceptions
from pydantic_ai.models import Model, StreamedResponse
from pydantic_ai.models.fallback import FallbackModel
from pydantic_ai.models.function import FunctionModel
from pydantic_ai.models.wrapper import WrapperModel

from ...contract.complaint import read_field
from ...reply.call import Call
from ...reply.errors import ProviderError
from ...reply.reader import Reply
from ...reply.verdict import Place
from ..refused_stream import refuses_a_stream
from .responses import ResponseReader


class Step:
    """The attempts at one request of an agent."""

    def __init__(self, reply: Reply, place: Place, *, shown: bool) -> None:
        self._reply, self._place, self._shown = reply, place, shown
        self.reader: ResponseReader | None = None  # That of the latest attempt.
        self.has_answer = False
        self.refused: set[str] = set()  # The calls whose inputs their tools have refused.
        self._standing: list[ResponseReader] = []  # A turn that was paused has several.

    @contextmanager
    def attempt(self, model: str | None, provider: str | None) -> Iterator[ResponseReader]:
        if self.reader and self.reader.call.finish_reason != "pause_turn":
            self.reject()
        call = self._reply.begin_call(model, place=self._place, shown=self._shown)
        call.provider = provider
        self.reader, self.has_answer = ResponseReader(call), False
        try:
            with call:
                yield self.reader
        except ProviderError as fault:
            raise _as_the_frameworks(fault, call) from fault
        self.has_answer = True
        self._standing.append(self.reader)

    def reject(self) -> None:
        if self.reader:
            self.reader.call.reject()
        self._standing = [each for each in self._standing if each is not self.reader]

    def release_tools(self) -> None:
        for reader in self._standing:
            reader.release_tools(self.refused)


class GuardedModel(WrapperModel):
    """To the framework it is the user's model, whose connections it opens and closes as before."""

    def __init__(self, model: Model, step: Step) -> None:
        super().__init__(model)
        self._step = step
        self._chain = _with_guarded_members(model, step)

    async def request(self, *request: Any, **named: Any) -> ModelResponse:
        """It streams, but the framework sees a whole response, which it can still replace."""
        if self._chain:
            return await self._chain.request(*request, **named)
        with self._step.attempt(self.model_name, self.system) as reader:
            try:
                if _can_stream(self.wrapped):
                    async with self._stream(reader, *request, **named) as stream:
                        async for event in stream:
                            reader.read_event(event)
                    return stream.get()
            except Exception as error:
                if reader.has_a_stream or not _needs_a_whole_response(error):
                    raise
                reader.call.working(True)
            reader.read_whole(response := await self.wrapped.request(*request, **named))
        return response

    @asynccontextmanager
    async def request_stream(self, *request: Any, **named: Any) -> AsyncIterator[StreamedResponse]:
        """The program wants the events too, so whoever passes them on must read them."""
        if self._chain:
            async with self._chain.request_stream(*request, **named) as stream:
                yield stream
        else:
            with self._step.attempt(self.model_name, self.system) as reader:
                async with self._stream(reader, *request, **named) as stream:
                    yield stream

    @asynccontextmanager
    async def _stream(
        self, reader: ResponseReader, *request: Any, **named: Any
    ) -> AsyncIterator[StreamedResponse]:
        async with self.wrapped.request_stream(*request, **named) as stream:
            reader.begin_stream(stream)
            try:
                yield stream
            finally:
                reader.read_end(stream.get())
            if stream.cancelled:
                reader.call.abandon()


def _needs_a_whole_response(error: Exception) -> bool:
    """Without a stream, the framework itself makes a response of Groq's complaint about a call."""
    is_groqs = "tool_use_failed" in str(read_field(error.__cause__, "body"))
    return is_groqs or isinstance(error, NotImplementedError) or refuses_a_stream(error)


def _with_guarded_members(model: Model, step: Step) -> Model | None:
    """A copy of a `FallbackModel`, and of any wrappers around it. Other models give None."""
    if isinstance(model, FallbackModel):
        chain = copy(model)
        chain.models = [GuardedModel(each, step) for each in model.models]
        return chain
    if isinstance(model, WrapperModel) and (inner := _with_guarded_members(model.wrapped, step)):
        wrapper = copy(model)
        wrapper.wrapped = inner
        return wrapper
    return None


def _can_stream(model: Model) -> bool:
    """Streaming must not go around a class's own `request`, such as a cache's."""
    methods = next(
        vars(each)
        for each in type(model).__mro__
        if {"request", "request_stream"} & vars(each).keys()
    )
    if isinstance(model, FunctionModel) and not model.stream_function:
        return False
    if isinstance(model, WrapperModel) and not _can_stream(model.wrapped):
        return False
    return "request_stream" in methods


class _TruncatedError(exceptions.ModelInvalidResponseError, exceptions.IncompleteToolCall):
    pass


class _FilteredError(exceptions.ModelInvalidResponseError, exceptions.ContentFilterError):
    pass


def _as_the_frameworks(fault: ProviderError, call: Call) -> Exception:
    """Its retries and fallbacks go by an error's class."""
    kinds: dict[str | None, type[exceptions.ModelAPIError]] = {
        "length_truncated": _TruncatedError,
        "content_filtered": _FilteredError,
        "refused": _FilteredError,
    }
    other = exceptions.ModelServerError if call.finish_reason else exceptions.ModelConnectionError
    return kinds.get(fault.code, other)(call.model or "", str(fault))
