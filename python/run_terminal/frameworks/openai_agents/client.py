"""Shows the raw chunks of Chat Completions, whose finish reason the OpenAI Agents SDK drops."""

from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import contextmanager
from copy import copy
from types import SimpleNamespace
from typing import Any

import agents
import openai

from ..clients import asking_for_usage


class Tap:
    """Gives `read` each chunk that a model's client receives."""

    def __init__(self, read: Callable[[object], None]) -> None:
        self.read = read
        self.is_used = False

    @contextmanager
    def on(self, model: agents.Model) -> Iterator[agents.Model]:
        """Gives a copy, since other runs may be using the model. Any other kind stays as it is."""
        if not isinstance(model, agents.OpenAIChatCompletionsModel):
            yield model
            return
        copied = copy(model)
        for name, value in vars(model).items():
            if isinstance(value, openai.AsyncOpenAI):
                setattr(copied, name, _Client(value, self))
        before = dict(vars(copied))
        try:
            yield copied
        finally:  # What the model notes for itself, such as a warning given, is not to be lost.
            vars(model).update({k: v for k, v in vars(copied).items() if v is not before.get(k)})


class _Tapped:
    def __init__(self, wrapped: Any, tap: Tap) -> None:
        self._wrapped, self._tap = wrapped, tap

    def __getattr__(self, name: str) -> Any:
        return getattr(self._wrapped, name)


class _Client(_Tapped):
    @property
    def chat(self) -> SimpleNamespace:
        return SimpleNamespace(completions=_Completions(self._wrapped.chat.completions, self._tap))

    def with_options(self, **options: Any) -> "_Client":
        return _Client(self._wrapped.with_options(**options), self._tap)


class _Completions(_Tapped):
    async def create(self, **request: Any) -> Any:
        if not request.get("stream"):
            return await self._wrapped.create(**request)
        stream = await asking_for_usage(self._wrapped.create, request)
        self._tap.is_used = True
        return _Stream(stream, self._tap)


class _Stream(_Tapped):
    async def __aiter__(self) -> AsyncIterator[object]:
        async for chunk in self._wrapped:
            self._tap.read(chunk)
            yield chunk
