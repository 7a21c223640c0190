"""Puts `GuardedModel` into a copy of the `RunConfig`, so that no agent need be changed.

A model that has a name comes from the config's provider. A model that is an object can be replaced
only by the config's own `model`, which stands for every agent's.
"""

import inspect
from contextvars import ContextVar
from copy import copy
from dataclasses import replace
from typing import Any, cast

import agents

from .models import Caller, GuardedModel


class Config:
    def __init__(self, theirs: agents.RunConfig, caller: Caller) -> None:
        self._theirs, self._caller = theirs, caller
        self.ours = copy(theirs)
        self._set_aside: dict[str, Any] = {}
        self.ours.model_provider = _Provider(theirs.model_provider, caller)
        if isinstance(theirs.model, agents.Model):
            self.ours.model = _guarded(theirs.model, caller)

    def serve(self, agent: agents.Agent[Any]) -> None:
        """For a run whose hooks say which agent comes next."""
        if self._theirs.model is None and not self._set_aside:
            model = agent.model
            is_object = isinstance(model, agents.Model)
            self.ours.model = _guarded(model, self._caller) if is_object else None

    def for_any_agent(self) -> agents.RunConfig:
        """For a run within a tool, which inherits the config and none of the hooks."""
        if self._theirs.model is None:
            self.ours.model = _AgentsOwn()
            self.ours.call_model_input_filter = self._choose_model
        return self.ours

    def lend_to(self, caller: Caller) -> None:
        """Until it is taken back, each request is that of an agent within a tool."""
        within = Config(self._theirs, caller).for_any_agent()
        for name in ("model", "model_provider", "call_model_input_filter"):
            self._set_aside[name] = getattr(self.ours, name)
            setattr(self.ours, name, getattr(within, name))

    def take_back(self) -> None:
        while self._set_aside:
            setattr(self.ours, *self._set_aside.popitem())

    async def _choose_model(self, data: agents.run.CallModelData[Any]) -> Any:
        agent, provider = data.agent, self.ours.model_provider
        if isinstance(agent.model, agents.Model):
            _chosen.set((_guarded(agent.model, self._caller), agents.ModelSettings()))
        else:
            _chosen.set((provider.get_model(agent.model), agent.model_settings))
        theirs = self._theirs.call_model_input_filter
        return await awaited(theirs(data)) if theirs else data.model_data


# The model for the request that this task is about to make, and the settings that its name implies.
_chosen = ContextVar[tuple[agents.Model, agents.ModelSettings]]("chosen")


class _AgentsOwn(agents.Model):
    def __getattr__(self, name: str) -> Any:
        return getattr(_chosen.get((None,))[0], name)

    def get_retry_advice(self, request: Any) -> Any:
        return _chosen.get()[0].get_retry_advice(request)

    async def get_response(self, *request: Any, **named: Any) -> Any:
        return await self._ask("get_response", *request, **named)

    def stream_response(self, *request: Any, **named: Any) -> Any:
        return self._ask("stream_response", *request, **named)

    def _ask(
        self,
        method: str,
        system_instructions: Any,
        input: Any,
        model_settings: agents.ModelSettings,
        *others: Any,
        **named: Any,
    ) -> Any:
        """The SDK leaves out the settings that a name implies if the config has a model."""
        model, implied = _chosen.get()
        if not named.get("prompt"):  # A stored prompt has settings of its own.
            model_settings = replace(
                model_settings,
                reasoning=model_settings.reasoning or implied.reasoning,
                verbosity=model_settings.verbosity or implied.verbosity,
            )
        return getattr(model, method)(system_instructions, input, model_settings, *others, **named)


class _Provider(agents.ModelProvider):
    def __init__(self, theirs: agents.ModelProvider, caller: Caller) -> None:
        self._theirs, self._caller = theirs, caller

    def get_model(self, model_name: str | None) -> agents.Model:
        return _guarded(self._theirs.get_model(model_name), self._caller)


async def awaited(value: Any) -> Any:
    return await value if inspect.isawaitable(value) else value


def _guarded(model: Any, caller: Caller) -> agents.Model:
    return cast(agents.Model, GuardedModel(model, caller))
