"""The AI SDK's `Chat`: what it posts, and the messages that it makes of chunks."""

from collections.abc import Sequence
from typing import Any

from ..contract.checks import check_id, check_optional_id, check_optional_text, check_word
from ..contract.errors import ContractError
from ..contract.request import Request, is_for_the_client
from ..ledger.model.turn import Turn
from ..sse.encoder import Chunk
from .client import (
    Answer,
    Client,
    Json,
    Post,
    object_or_empty,
    objects_in,
    picked,
    text_in,
    without,
)

_CONTENT = {"text": "text", "file": "url"}
_TOOL_STATES = {
    "tool-input-start": "input-streaming",
    "tool-input-available": "input-available",
    "tool-input-error": "output-error",
    "tool-approval-request": "approval-requested",
    "tool-approval-response": "approval-responded",
    "tool-output-available": "output-available",
    "tool-output-error": "output-error",
    "tool-output-denied": "output-denied",
}
_WHOLE_PARTS = ("file", "reasoning-file", "source-url", "source-document", "custom")


class AiSdkClient(Client):
    name = "ai-sdk"

    def read(self, body: Json) -> Post:
        chat, name = check_id("id", body.get("id")), check_optional_id("runId", body.get("runId"))
        field, message = _subject(body)
        parts = list(objects_in(f"{field}.parts", message.get("parts")))
        if check_word("role", message.get("role"), ("user", "assistant")) == "assistant":
            return Post(chat, name, body)
        check_id(f"{field}.id", message.get("id"))
        content, rest = list[Json](), list[Json]()
        for at, part in parts:
            if (kind := text_in(at, part, "type")) == "text":
                content.append({"type": "text", "text": text_in(at, part, "text")})
            elif kind == "file":
                url, media_type = text_in(at, part, "url"), text_in(at, part, "mediaType")
                content.append({"type": "file", "url": url, "media_type": media_type})
            rest.append(without(part, _CONTENT[kind]) if kind in _CONTENT else part)
        message |= {"parts": rest}
        if body.get("trigger") == "regenerate-message":
            return Post(chat, name, body, message, content, "regenerate")
        return Post(chat, name, body, message, content, "edit" if body.get("messageId") else "send")

    def paused_turn(self, post: Post, turns: Sequence[Turn]) -> Turn | None:
        run_id = object_or_empty(_subject(post.body)[1].get("metadata")).get("run_id")
        return next((turn for turn in turns if turn.run_id == run_id), None)

    def answer(self, post: Post, paused: Turn, request: Request) -> Answer | None:
        if request["id"] in (given := object_or_empty(post.body.get("answers"))):
            return Answer(given[request["id"]])
        call, parts = request.get("tool_call_id"), _subject(post.body)[1]["parts"]
        part: Json = next((p for p in reversed(parts) if call and p.get("toolCallId") == call), {})
        if not is_for_the_client(request):
            approval = object_or_empty(part.get("approval"))
            if not isinstance(approved := approval.get("approved"), bool):
                return None
            return Answer(approved, check_optional_text("reason", approval.get("reason")))
        if part.get("state") == "output-error":
            error = text_in("part", part, "errorText")
            return Answer({"error": error}, error)
        return Answer(part.get("output")) if part.get("state") == "output-available" else None

    def user_message(self, id: str, parts: Sequence[Json], posted: Json | None) -> Json:
        def bare(part: Json) -> Json:
            is_text = part["type"] == "text"
            return (
                {"type": "text"} if is_text else {"type": "file", "mediaType": part["media_type"]}
            )

        def filled(part: Json) -> Json:
            name = _CONTENT.get(part["type"])
            return part | {name: next(content)[name]} if name else part

        message = posted or {"id": id, "role": "user", "parts": [bare(part) for part in parts]}
        content = iter(parts)
        return message | {"parts": [filled(part) for part in message["parts"]]}

    def fold(self, chunks: Sequence[Chunk]) -> list[Json]:
        reply = _Reply()
        for chunk in chunks:
            reply.add(chunk)
        return [reply.message]


def _subject(body: Json) -> tuple[str, Json]:
    """The message that the post is about. An approval may be in one before the last."""
    if not (messages := list(objects_in("messages", body.get("messages")))):
        raise ContractError("not_a_message", "messages", [], "a list with the new message")
    id = body.get("messageId") if body.get("trigger") != "regenerate-message" else None
    return next((each for each in messages if id and each[1].get("id") == id), messages[-1])


class _Reply:
    def __init__(self) -> None:
        self._parts: list[Json] = []
        self._step = 0  # Where the latest one's parts begin.
        self._named: dict[tuple[str, str], Json] = {}
        self._calls: dict[str, tuple[int, Json]] = {}
        self.message: Json = {"id": "", "role": "assistant", "parts": self._parts}

    def add(self, chunk: Chunk) -> None:
        kind: str = chunk["type"]
        if kind in _WHOLE_PARTS or kind == "steering-message":
            self._parts.append(dict(chunk))
        elif kind.startswith(("text-", "reasoning-")):
            self._add_text(chunk, *kind.split("-", 1))
        elif kind == "tool-input-delta":
            self._add_to_input(chunk)
        elif kind in _TOOL_STATES:
            self._add_to_call(chunk, kind, _TOOL_STATES[kind])
        elif kind.startswith("data-") and not chunk.get("transient"):
            self._add_data(chunk)
        elif kind == "start-step":
            self._parts.append({"type": "step-start"})
            self._step = len(self._parts)
        elif kind == "reset-step":
            del self._parts[self._step :]
            self._calls = {id: each for id, each in self._calls.items() if each[0] < self._step}
        elif kind == "start" and "messageId" in chunk:
            self.message["id"] = chunk["messageId"]
        if (metadata := chunk.get("messageMetadata")) is not None:
            self.message["metadata"] = _merged(self.message.get("metadata"), metadata)

    def _add_text(self, chunk: Chunk, kind: str, stage: str) -> None:
        if stage == "start":
            named = {"id": chunk["id"]} if kind == "reasoning" else {}
            self._parts.append({"type": kind, **named, "text": "", "state": "streaming"})
            self._named[kind, chunk["id"]] = self._parts[-1]
        part = self._named[kind, chunk["id"]]
        part["text"] += chunk.get("delta", "")
        part |= picked(chunk, "providerMetadata", "citations")
        if stage == "end":
            part["state"] = "done"

    def _add_data(self, chunk: Chunk) -> None:
        name = picked(chunk, "type", "id")
        same = (part for part in self._parts if picked(part, "type", "id") == name)
        if "id" in name and (part := next(same, None)):
            part["data"] = chunk.get("data")
        else:
            self._parts.append(dict(chunk))

    def _add_to_input(self, chunk: Chunk) -> None:
        part = self._calls[chunk["toolCallId"]][1]
        part["rawInput"] = part.get("rawInput", "") + chunk["inputTextDelta"]

    def _add_to_call(self, chunk: Chunk, kind: str, state: str) -> None:
        if not (part := self._part_of_call(chunk, kind)):
            return
        part["state"] = state
        part |= picked(chunk, "providerExecuted", "title", "toolMetadata")
        if part.get("providerExecuted") is False:
            del part["providerExecuted"]
        if kind != "tool-output-error":
            part.pop("rawInput", None)
        if (metadata := chunk.get("providerMetadata")) is not None:
            is_a_result = state.startswith("output")
            part["resultProviderMetadata" if is_a_result else "callProviderMetadata"] = metadata
        if kind == "tool-approval-request":
            renamed = {"descriptor": chunk.get("approvalDescriptor")}
            renamed |= {"id": chunk["approvalId"], "requestReason": chunk.get("reason")}
            kept = picked(chunk, "inputSchemaInput", "isAutomatic", "signature")
            part["approval"] = picked(renamed, *renamed) | kept
        elif kind == "tool-approval-response":
            part["approval"] |= picked(chunk, "approved", "reason")
        elif kind != "tool-output-denied":
            for name in ("output", "errorText", "preliminary"):
                part.pop(name, None)
            told = ("input", "output", "errorText", "preliminary")
            part |= {name: chunk[name] for name in told if name in chunk}

    def _part_of_call(self, chunk: Chunk, kind: str) -> Json | None:
        if kind == "tool-approval-response":
            id = chunk["approvalId"]
            return next((p for p in self._parts if p.get("approval", {}).get("id") == id), None)
        at, part = self._calls.get(id := chunk["toolCallId"], (-1, None))
        if kind.startswith("tool-input") and at < self._step:
            name = chunk["toolName"]
            dynamic = {"type": "dynamic-tool", "toolName": name}
            part = (dynamic if chunk.get("dynamic") else {"type": f"tool-{name}"}) | {
                "toolCallId": id
            }
            self._calls[id] = len(self._parts), part
            self._parts.append(part)
        return part


def _merged(old: Any, new: Any) -> Any:
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return new
    return old | {name: _merged(old.get(name), value) for name, value in new.items()}
