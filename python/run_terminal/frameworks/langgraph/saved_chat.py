"""Lets a saved chat go on after a run that ended between a tool call and its result."""

from collections.abc import Mapping, Sequence
from typing import Any

from langchain_core.messages import AIMessage, RemoveMessage, ToolMessage, convert_to_messages
from langchain_core.runnables import RunnableConfig
from langgraph.channels import LastValue
from langgraph.checkpoint.base import BaseCheckpointSaver

_NO_RESULT = "The run ended before this tool gave a result. It may or may not have taken effect."


async def with_missing_results(graph: Any, input: Any, config: RunnableConfig) -> Any:
    """Providers refuse a call that has no result, so the results go before the new messages.

    A `Command` or None resumes the old run, whose tools then give their own.
    """
    if not (isinstance(input, Mapping) and _has_a_thread(graph, config)):
        return input
    latest = await graph.aget_state(config)
    if not latest.tasks:
        return input
    # The latest state has the results of tools that did end, but new input discards those.
    saved = await graph.aget_state(latest.config)
    for key, given in input.items():
        if not isinstance(graph.channels.get(key), LastValue):
            new = given if isinstance(given, list) else [given]
            if results := _missing(saved.values.get(key), latest.values.get(key), new):
                return {**input, key: [*results, *new]}
    return input


def _has_a_thread(graph: Any, config: RunnableConfig) -> bool:
    return isinstance(getattr(graph, "checkpointer", None), BaseCheckpointSaver) and any(
        (each.get("configurable") or {}).get("thread_id") is not None
        for each in (config, graph.config or {})
    )


def _missing(saved: object, latest: Any, new: list[Any]) -> list[ToolMessage]:
    chat = saved if isinstance(saved, list) else []
    asking = next((each for each in reversed(chat) if not isinstance(each, ToolMessage)), None)
    if not (isinstance(asking, AIMessage) and asking.tool_calls):
        return []
    try:
        added = convert_to_messages(new)
    except (ValueError, NotImplementedError):  # Such as an `Overwrite`.
        return []
    if not added or any(isinstance(each, RemoveMessage) for each in added):
        return []
    asking = next((each for each in added if each.id and each.id == asking.id), asking)
    answered, ended = _results_in([*chat, *added]), _results_in(latest)
    return [
        ended.get(call["id"])
        or ToolMessage(_NO_RESULT, tool_call_id=call["id"], name=call["name"], status="error")
        for call in getattr(asking, "tool_calls", ())
        if call["id"] not in answered
    ]


def _results_in(messages: Sequence[object]) -> dict[str, ToolMessage]:
    return {each.tool_call_id: each for each in messages if isinstance(each, ToolMessage)}
