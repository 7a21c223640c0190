"""Turns a graph's interrupts into requests."""

from collections.abc import Iterable, Iterator
from typing import Any

from langchain_core.messages import AIMessage
from langgraph.types import Interrupt

from ...contract.complaint import read_field
from ...reply.requests import Asked


class Interrupts:
    """A batch of approvals does not name its tool calls, so they are looked up in nodes' inputs."""

    def __init__(self) -> None:
        self._calls_by_message: dict[str | None, list[Any]] = {}

    def note(self, state: object) -> None:
        messages = read_field(state, "messages")
        for message in reversed(messages) if isinstance(messages, list) else ():
            if isinstance(message, AIMessage):
                self._calls_by_message[message.id] = message.tool_calls
                break

    def requests(self, interrupts: Iterable[Interrupt]) -> Iterator[Asked]:
        calls = [call for each in reversed(self._calls_by_message.values()) for call in each]
        for interrupt in interrupts:
            match value := interrupt.value:
                case {"type": "tool_approval", "tool_call_id": call_id}:
                    yield _approval(interrupt.id, call_id, value)
                case {"action_requests": [_, *_] as actions, "review_configs": _} if all(
                    isinstance(each, dict) for each in actions
                ):
                    for at, action in enumerate(actions):
                        approval = _approval(f"{interrupt.id}:{at}", _take(calls, action), action)
                        yield approval | {"interrupt_id": interrupt.id}
                case _:
                    yield {"id": interrupt.id, "value": value}


def _approval(id: str, call_id: object, action: Any) -> dict[str, object]:
    tool = {"tool": action.get("name"), "input": action.get("args")}
    return {"id": id, "tool_call_id": call_id, **tool, "message": action.get("description")}


def _take(calls: list[Any], action: dict[str, Any]) -> object:
    for at, call in enumerate(calls):
        if (call["name"], call["args"]) == (action.get("name"), action.get("args")):
            return calls.pop(at)["id"]
    return None
