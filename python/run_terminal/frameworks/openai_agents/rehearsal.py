"""Finds where the SDK stood in an exchange, so that the chat need never be stored in a `RunState`.

The SDK goes through the remembered steps again with stand-ins for the agents, whose model and
tools only repeat what was remembered. So it follows the handoffs and filters their input itself,
and it ends with the answer, at the open requests, or at the next request to a model.
"""

import json
from collections.abc import AsyncIterator, Mapping, Sequence
from dataclasses import replace
from itertools import takewhile
from typing import Any, NamedTuple

import agents
from openai.types.responses import Response, ResponseCompletedEvent

from ...reply.tools import as_id
from ..chat import Entry, Step
from .history import (
    function_calls,
    handoffs_of,
    items_of,
    json_of,
    pause_of,
    results_of,
    with_unique_ids,
)
from .refusals import target_of

_SHAPING_THE_INPUT = (
    *("handoff_input_filter", "nest_handoff_history", "handoff_history_mapper"),
    "reasoning_item_id_policy",
)


class Start(NamedTuple):
    agent: agents.Agent[Any]
    input: Any


async def rehearse(
    agent: agents.Agent[Any],
    chat: Sequence[Entry],
    answers: Any,
    config: agents.RunConfig,
    options: Mapping[str, Any],
) -> Start | agents.RunResultStreaming:
    """Gives what to run, or the result if an earlier attempt had the answer.

    `answers` is the run's input, which is needed if the last step has a pause.
    """
    trailing = takewhile(lambda entry: isinstance(entry, Step), reversed(chat))
    steps = [each for each in trailing if isinstance(each, Step)][::-1]
    taken = (call["id"] for step in steps for call in step.calls)
    input = with_unique_ids(items_of(chat[: len(chat) - len(steps)]), taken)
    if config.reasoning_item_id_policy == "omit":
        input = [_without_id(each) if each.get("type") == "reasoning" else each for each in input]
    if not steps:
        return Start(agent, input)
    return await _Rehearsal(steps, answers).run(agent, input, config, options)


class _NextRequestError(Exception):
    pass


class _Rehearsal(agents.Model):
    def __init__(self, steps: list[Step], answers: Any) -> None:
        self._steps, self._played, self._given = steps, 0, answers
        last = steps[-1]
        self._pause, pending = pause_of(last), {each.call["id"] for each in last.pending}
        if self._pause and not pending >= {call for _, call in self._pause["requests"]}:
            # An earlier attempt has acted on that state, without which these cannot go on.
            bound, self._pause = self._pause["bound"], None
            last.pending = [each for each in last.pending if each.call["id"] not in bound]
        self._answers = {each.call["id"]: each.answer for each in last.pending}
        self._stand_ins: dict[int, agents.Agent[Any]] = {}
        self._agent: Any = None  # The real one whose turn it is.
        self._input: list[Any] = []  # That of the latest request.
        self._next: Start | None = None
        self._is_resuming = False  # Then the SDK looks again at the step that was played last.

    async def run(
        self, agent: Any, input: Any, theirs: agents.RunConfig, options: Mapping[str, Any]
    ) -> Start | agents.RunResultStreaming:
        shaping = {name: getattr(theirs, name) for name in _SHAPING_THE_INPUT}
        config = agents.RunConfig(model=self, tracing_disabled=True, **shaping)
        limit = {"max_turns": len(self._steps) + 1}
        if self._answers:  # The state carries the limit.
            limit = {"max_turns": options.get("max_turns", agents.run.DEFAULT_MAX_TURNS)}
        context, first = options.get("context"), self._hand_to(agent)
        if not isinstance(context, agents.RunContextWrapper):
            context = agents.RunContextWrapper(context)
        given: dict[str, Any] = {"context": context.context, **limit}
        while True:
            result = agents.Runner.run_streamed(first, input, run_config=config, **given)
            try:
                async for _ in result.stream_events():
                    pass
            except _NextRequestError:
                assert self._next
                return self._next
            if not result.interruptions:
                return result
            input, given = result.to_state(), limit
            settled = [each for each in result.interruptions if not self._is_pending(each.call_id)]
            if not settled:
                return Start(agent, await self._answered(agent, input, context))
            self._is_resuming = True
            for each in settled:
                input.approve(each)

    async def _answered(self, agent: Any, rehearsed: Any, context: Any) -> agents.RunState[Any]:
        """As JSON a state has only the names of agents and tools, so the real ones can load it."""
        if self._pause:  # A later attempt's input has the steps before it too.
            input = self._input[: self._pause["input_length"]]
            saved = json.loads(self._pause["state"]) | {"original_input": input}
        else:
            saved = json_of(rehearsed)
        state = await agents.RunState.from_json(
            agent, saved, context_override=context, context_deserializer=lambda _: context.context
        )
        asking = state.get_interruptions()
        if self._pause:
            ids, answers = [id for id, _ in self._pause["requests"]], self._given
        else:
            ids, answers = [as_id(each.call_id) for each in asking], self._answers
        for each, id in zip(asking, ids, strict=True):
            if answers[id]:
                state.approve(each)
            elif self._steps[-1].reasons.get(id):
                state.reject(each, rejection_message=self._steps[-1].denial_of(id))
            else:
                state.reject(each)
        return state

    def _is_pending(self, id: object) -> bool:
        return self._played == len(self._steps) and as_id(id) in self._answers

    def _hand_to(self, agent: Any) -> agents.Agent[Any]:
        self._agent = agent
        return self._stand_in(agent)

    def _stand_in(self, agent: Any) -> agents.Agent[Any]:
        if id(agent) not in self._stand_ins:
            handoffs = handoffs_of(agent)
            calls = (call for step in self._steps for call in function_calls(step.message["items"]))
            names = dict.fromkeys((call.get("namespace"), call["name"]) for call in calls)
            handing = {each.tool_name for each in handoffs}
            self._stand_ins[id(agent)] = stand_in = agents.Agent(
                agent.name,
                tools=[
                    *(each for each in agent.tools if not isinstance(each, agents.FunctionTool)),
                    *(self._tool(*each, handing) for each in names),
                ],
                output_type=agent.output_type,
                output_guardrails=agent.output_guardrails,
            )
            stand_in.handoffs = list(map(self._handoff, handoffs))
        return self._stand_ins[id(agent)]

    def _hands_off(self, name: str) -> bool:
        """A handoff that was cut off is answered as a tool is, by saying that it did not run."""
        at = self._played - self._is_resuming
        return any(
            call["name"] == name and (call["id"] in step.remembered or bool(step.pending))
            for step in self._steps[at : at + 1]
            for call in step.calls
        )

    def _handoff(self, handoff: agents.Handoff[Any, Any]) -> agents.Handoff[Any, Any]:
        target = target_of(handoff)

        async def hand_over(*_: object) -> agents.Agent[Any]:
            return self._hand_to(target)

        return replace(
            agents.handoff(self._stand_in(target), tool_name_override=handoff.tool_name),
            on_invoke_handoff=hand_over,
            input_filter=handoff.input_filter,
            nest_handoff_history=handoff.nest_handoff_history,
            is_enabled=lambda *_: self._hands_off(handoff.tool_name),
        )

    def _tool(self, namespace: str | None, name: str, handing: set[str]) -> agents.FunctionTool:
        async def repeat(context: Any, _: str) -> object:
            self._is_resuming = False
            output = results_of(self._steps[self._played - 1])[as_id(context.tool_call_id)][
                "output"
            ]
            if isinstance(output, str):
                return output
            return [part | {"type": part["type"].removeprefix("input_")} for part in output]

        async def has_asked(_: object, __: object, id: str) -> bool:
            return as_id(id) in self._steps[self._played - 1].requests

        tool = agents.FunctionTool(name, "", {}, repeat, needs_approval=has_asked)
        if namespace and namespace != name:
            return agents.tool_namespace(name=namespace, description=namespace, tools=[tool])[0]
        tool.is_enabled = lambda *_: not (name in handing and self._hands_off(name))
        return tool

    async def stream_response(self, *request: Any, **_: Any) -> AsyncIterator[Any]:
        self._input = request[1]
        if self._played == len(self._steps):
            self._next = Start(_midway(self._agent), self._input)
            raise _NextRequestError
        step = self._steps[self._played]
        self._played += 1
        if step is self._steps[-1] and len(step.remembered) == len(step.calls):
            self._stand_in(self._agent).tool_use_behavior = self._agent.tool_use_behavior
        response = Response.model_construct(id=None, output=step.message["items"])
        yield ResponseCompletedEvent.model_construct(type="response.completed", response=response)

    async def get_response(self, *_: Any, **__: Any) -> agents.ModelResponse:
        raise NotImplementedError("a rehearsal is streamed")


def _midway(agent: agents.Agent[Any]) -> agents.Agent[Any]:
    """A new run of the SDK would check the input again, and force another call of a tool."""
    settings = agent.model_settings
    if agent.reset_tool_choice and settings.tool_choice:
        settings = replace(settings, tool_choice=None)
    if settings is agent.model_settings and not agent.input_guardrails:
        return agent
    return agent.clone(input_guardrails=[], model_settings=settings)


def _without_id(item: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in item.items() if name != "id"}
