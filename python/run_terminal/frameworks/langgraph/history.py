"""A chat as LangChain's own messages, and what a graph does to them as the items of a run.

A `message` has the messages that the graph has added, edited, dropped or moved since the last one.
It is remembered only when a tool is to begin, and when the graph pauses or ends, so middleware has
had its say by then. A `result` is a tool's message, and an `other` tells where the graph paused.
"""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any
from uuid import uuid4

from langchain_core.messages import (
    AIMessage,
    BaseMessage,
    HumanMessage,
    RemoveMessage,
    ToolMessage,
    message_to_dict,
    messages_from_dict,
)

from ...contract.project import MAY_HAVE_RUN
from ...reply.tools import as_id, as_json
from ..chat import CutOff, Entry, Step, ToolCall, UserSaid
from ..memory import Memory

FRAMEWORK = "langgraph"

Messages = dict[str, BaseMessage]  # By their ids, in order.


class History:
    def __init__(self, memory: Memory) -> None:
        self.memory, self._chat = memory, memory.chat
        self.is_new = not any(isinstance(each, Step) for each in self._chat)
        self.step = memory.step or Step({}, [])
        self.step.pending = []  # The graph itself knows which calls it has still to make.
        self._seen = {_id_of(each): each for each in self.messages()}

    def messages(self) -> list[BaseMessage]:
        return list(_paired(_messages_of(self._chat).values()))

    def has_call(self, id: object) -> bool:
        return any(call["id"] == id for call in self.step.calls)

    def open_calls(self) -> set[str]:
        step = self.step
        return {call["id"] for call in step.calls} - step.remembered.keys() - step.begun

    def shares_any(self, messages: Iterable[BaseMessage]) -> bool:
        return any(each.id in self._seen for each in messages)

    def see_state(self, messages: Sequence[BaseMessage]) -> None:
        self._seen = {}
        self.see_update(messages)
        answers = (each for each in _after_the_last_reply(messages) if self._is_answering(each))
        for each in answers:
            self.remember_result(each)

    def see_update(self, messages: Iterable[BaseMessage]) -> None:
        kept = (each for each in messages if not isinstance(each, RemoveMessage))
        self._seen |= {_id_of(each): each for each in kept}

    def remember_result(self, message: ToolMessage) -> None:
        if self.has_call(id := as_id(message.tool_call_id)) and not self.has_new_calls():
            self._seen.pop(f"{self.step.message['asking']}:{id}", None)
            self._seen[_id_of(message)] = message
            if self.step.remembered.get(id) != (result := _dump(message)):
                self.step.remembered[id] = result
                self.memory.result(id, result)

    def has_new_calls(self) -> bool:
        asking, calls = _unanswered(list(self._seen.values()))
        return bool(calls) and asking != self.step.message.get("asking")

    def remember_changes(self, *, is_final: bool = False) -> None:
        stored, seen = _messages_of(self._chat), self._seen
        asking, calls = _unanswered(list(seen.values()))
        added = [id for id in seen if id not in stored]
        unmoved = [id for id in stored if id in seen] + added
        moved = next((at for at, id in enumerate(seen) if id != unmoved[at]), len(seen))
        changes = {
            "add": [_dump(seen[id]) for id in added],
            "edit": [_dump(seen[id]) for id in stored if seen.get(id, stored[id]) != stored[id]],
            "drop": [id for id in stored if id not in seen],
            "move": list(seen)[moved:],
            "asking": asking if calls else None,
            "final": is_final,
        }
        self.step = Step({name: each for name, each in changes.items() if each}, calls)
        self._chat.append(self.step)
        self.memory.message(self.step.message, calls)

    def remember_pause(self, checkpoint_id: str, askers: Mapping[str | None, str]) -> None:
        if self.has_new_calls() or not self.open_calls():
            self.remember_changes()
        self.memory.other({"checkpoint_id": checkpoint_id, "askers": askers})

    def askers(self) -> Mapping[str | None, str]:
        """The calls that this run answers, by the namespaces of their nodes."""
        return self.step.others[-1].get("askers", {}) if self.step.others else {}

    def _is_answering(self, result: ToolMessage) -> bool:
        """A node may answer a call without a tool, and in any form that its reducer takes."""
        is_ours = str(result.id).startswith(f"{self.step.message.get('asking')}:")
        return not is_ours and result.tool_call_id not in self.step.remembered


def is_an_input(message: BaseMessage) -> bool:
    return str(message.id).endswith(":input")


def output_of(result: str) -> object:
    return _load(result).content


def _messages_of(chat: Sequence[Entry]) -> Messages:
    messages = Messages()
    for entry in chat:
        if isinstance(entry, UserSaid):
            messages[entry.id] = HumanMessage(_content_of(entry), id=entry.id)
        elif isinstance(entry, CutOff):
            messages[entry.id] = AIMessage(entry.text, id=entry.id)
        else:
            _take_step(messages, entry)
    return messages


def _take_step(messages: Messages, step: Step) -> None:
    """A change may name a message whose exchange has since been erased."""
    changes = step.message
    for id in changes.get("drop", ()):
        messages.pop(id, None)
    edited = map(_load, changes.get("edit", ()))
    messages |= {_id_of(each): each for each in edited if each.id in messages}
    messages |= {_id_of(each): each for each in map(_load, changes.get("add", ()))}
    messages |= {id: messages.pop(id) for id in changes.get("move", ()) if id in messages}
    for call, kind, value in step.results():
        result = (
            _load(value) if kind == "remembered" else _no_result(changes["asking"], call, value)
        )
        messages[_id_of(result)] = result


def _paired(messages: Iterable[BaseMessage]) -> Iterator[BaseMessage]:
    """A graph that trims its chat may part a call from its result, which providers refuse."""
    missing: dict[str, ToolMessage] = {}
    for each in messages:
        if not isinstance(each, ToolMessage):
            yield from missing.values()
            calls = getattr(each, "tool_calls", ())
            missing = {call["id"]: _no_result(_id_of(each), call, MAY_HAVE_RUN) for call in calls}
            yield each
        elif missing.pop(each.tool_call_id, None):
            yield each
    yield from missing.values()


def _no_result(asking: str, call: Mapping[str, Any], why: str) -> ToolMessage:
    id = call["id"]
    return ToolMessage(why, tool_call_id=id, name=call["name"], status="error", id=f"{asking}:{id}")


def _after_the_last_reply(messages: Sequence[BaseMessage]) -> Iterator[ToolMessage]:
    for each in reversed(messages):
        if isinstance(each, AIMessage):
            return
        if isinstance(each, ToolMessage):
            yield each


def _unanswered(messages: Sequence[BaseMessage]) -> tuple[str | None, list[ToolCall]]:
    """The id of the model's last message, and its calls that have no result."""
    reply = next((each for each in reversed(messages) if isinstance(each, AIMessage)), None)
    answered = {each.tool_call_id for each in _after_the_last_reply(messages)}
    calls = [call for call in reply.tool_calls if call["id"] not in answered] if reply else []
    return reply.id if reply else None, [
        {"id": as_id(call["id"]), "name": call["name"], "input": as_json(call["args"])}
        for call in calls
    ]


def _content_of(said: UserSaid) -> Any:
    if isinstance(said.content, str):
        return said.content
    return [_block_of(part) for part in said.content]


def _block_of(part: Mapping[str, str]) -> dict[str, str]:
    if part["type"] == "text":
        return {"type": "text", "text": part["text"]}
    url, kind = part["url"], part["media_type"].partition("/")[0]
    source = {"base64": url.partition(",")[2]} if url.startswith("data:") else {"url": url}
    type = kind if kind in ("image", "audio", "video") else "file"
    return {"type": type, "mime_type": part["media_type"], **source}


def _id_of(message: BaseMessage) -> str:
    """It gives the message one if need be, as the graph's reducer would."""
    message.id = message.id or str(uuid4())
    return message.id


def _dump(message: BaseMessage) -> str:
    """As text, since a message may be too deep for an item, or have a number that Node rounds."""
    return json.dumps(message_to_dict(message), default=str, separators=(",", ":"))


def _load(text: str) -> BaseMessage:
    return messages_from_dict([json.loads(text)])[0]
