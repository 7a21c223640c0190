"""Finds the messages in a graph's state, or in a node's update of it."""

from collections.abc import Iterator, Mapping

from langchain_core.messages import AIMessage, BaseMessage
from langgraph.types import Command

from ...contract.complaint import read_field

_DEEPEST = 4  # A list of commands, each with a dict of lists.


def messages_in(update: object, depth: int = _DEEPEST) -> Iterator[BaseMessage]:
    if isinstance(update, BaseMessage):
        yield update
    elif isinstance(update, Command):
        yield from messages_in(update.update, depth)
    elif depth and isinstance(update, Mapping | list | tuple):
        for part in update.values() if isinstance(update, Mapping) else update:
            yield from messages_in(part, depth - 1)


def answer_in(state: object) -> AIMessage | None:
    match state if isinstance(state, list) else read_field(state, "messages"):
        case [*_, AIMessage() as last]:
            return last
    return None


def waiting_calls_in(input: object) -> list[str]:
    """The ids of the tool calls that a node is given, in a state or one by one."""
    match input:
        case {"tool_call": {"id": str(id)}} | [{"type": "tool_call", "id": str(id)}]:
            return [id]
    answer = answer_in(input)
    return [each["id"] for each in answer.tool_calls if each["id"]] if answer else []
