"""AG-UI's `HttpAgent`: what it posts, and the messages that it makes of events."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import takewhile

from ..contract.checks import check_id, check_object, check_optional_text, check_word
from ..contract.errors import ContractError
from ..contract.json_value import json_text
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
from .json_patch import patched

_MEDIA = ("image", "audio", "video")


class AgUiClient(Client):
    name = "ag-ui"

    def read(self, body: Json) -> Post:
        chat, name = (
            check_id("threadId", body.get("threadId")),
            check_id("runId", body.get("runId")),
        )
        messages = list(objects_in("messages", body.get("messages")))
        if _resume_of(body):
            return Post(chat, name, body)
        if not messages:
            raise ContractError("not_a_message", "messages", [], "a list with the new message")
        field, message = messages[-1]
        if message.get("role") != "user":
            return Post(chat, name, body)
        check_id(f"{field}.id", message.get("id"))
        # Its posts do not say what they are for, but a run of a known message is another try.
        if isinstance(text := message.get("content"), str):
            content = [{"type": "text", "text": text}]
            return Post(chat, name, body, without(message, "content"), content, "regenerate")
        split = [_split(*each) for each in objects_in(f"{field}.content", text)]
        message |= {"content": [rest for _, rest in split]}
        return Post(chat, name, body, message, [part for part, _ in split], "regenerate")

    def paused_turn(self, post: Post, turns: Sequence[Turn]) -> Turn | None:
        """Requests' ids may repeat, so the reply that the client has tells which run it means."""
        reply = takewhile(lambda each: each.get("role") != "user", reversed(post.body["messages"]))
        id = next((str(each.get("id")) for each in reply if each.get("role") == "assistant"), None)
        if id is None:
            first = max((at for at, turn in enumerate(turns) if not turn.resumes), default=0)
        else:
            shown = (at for at, turn in enumerate(turns) if id.startswith(f"{turn.run_id}-"))
            first = max(shown, default=len(turns))
        silent = takewhile(
            lambda turn: turn.resumes and not any(event.message for event in turn.events),
            turns[first + 1 :],
        )
        meant = [*turns[first : first + 1], *silent]
        return next((t for t in reversed(meant) if t.outcome and t.outcome.requests), None)

    def answer(self, post: Post, paused: Turn, request: Request) -> Answer | None:
        if entry := _resume_of(post.body).get(request["id"]):
            payload = entry.get("payload") if entry.get("status") == "resolved" else None
            fields = object_or_empty(payload)
            if is_for_the_client(request) or ("value" in request and "approved" not in fields):
                return Answer(payload)
            reason = check_optional_text("reason", fields.get("reason"))
            return Answer(payload is True or fields.get("approved") is True, reason)
        results = takewhile(
            lambda each: each.get("role") == "tool", reversed(post.body["messages"])
        )
        for message in results if is_for_the_client(request) else ():
            if _names(message.get("toolCallId"), request, paused):
                error = check_optional_text("error", message.get("error"))
                return Answer({"error": error}, error) if error else Answer(message.get("content"))
        return None

    def user_message(self, id: str, parts: Sequence[Json], posted: Json | None) -> Json:
        is_text = len(parts) == 1 and parts[0]["type"] == "text"
        bare = {} if is_text else {"content": [_bare(part) for part in parts]}
        message = posted or {"id": id, "role": "user", **bare}
        if "content" not in message:
            return message | {"content": parts[0]["text"]}
        return message | {"content": list(map(_joined, parts, message["content"]))}

    def fold(self, chunks: Sequence[Chunk]) -> list[Json]:
        reply = _Reply()
        for chunk in chunks:
            reply.add(chunk)
        return reply.messages


def results_added(paused: Turn, chunks: Sequence[Chunk], answers: Json) -> Iterator[Chunk]:
    """A client adds the results of its own tools to a paused run's events by itself."""
    calls = [each["toolCallId"] for each in chunks if each["type"] == "TOOL_CALL_START"]
    for request in filter(is_for_the_client, paused.outcome.requests if paused.outcome else ()):
        ids = [id for id in calls if _names(id, request, paused)]
        for id in ids[-1:] if request["id"] in answers else ():
            content = (
                answer if isinstance(answer := answers[request["id"]], str) else json_text(answer)
            )
            yield {
                "type": "TOOL_CALL_RESULT",
                "messageId": f"{id}-result",
                "toolCallId": id,
                "content": content,
            }


def _names(id: object, request: Request, paused: Turn) -> bool:
    """Whether it is the client's id for the request's call, whose own id may have been taken."""
    call = request.get("tool_call_id")
    return bool(call) and (id == call or str(id).startswith(f"{call}-{paused.run_id}-"))


def _resume_of(body: Json) -> dict[str, Json]:
    entries = () if body.get("resume") is None else objects_in("resume", body["resume"])
    return {text_in(field, entry, "interruptId"): entry for field, entry in entries}


def _split(field: str, part: Json) -> tuple[Json, Json]:
    """Into what a model is given, and the rest."""
    kind = check_word("type", part.get("type"), ("text", *_MEDIA, "document"))
    if kind == "text":
        return {"type": "text", "text": text_in(field, part, "text")}, without(part, "text")
    field = f"{field}.source"
    source = dict(check_object(field, part.get("source")))
    url = text_in(field, source, "value")
    media_type = f"{kind}/*" if kind in _MEDIA else "application/octet-stream"
    if source.get("mimeType") is not None:
        media_type = text_in(field, source, "mimeType")
    if source.get("type") == "data":
        url = f"data:{media_type};base64,{url}"
    rest = part | {"source": without(source, "value")}
    return {"type": "file", "url": url, "media_type": media_type}, rest


def _bare(part: Json) -> Json:
    if part["type"] == "text":
        return {"type": "text"}
    kind = part["media_type"].partition("/")[0]
    source = {"type": "url", "mimeType": part["media_type"]}
    return {"type": kind if kind in _MEDIA else "document", "source": source}


def _joined(part: Json, rest: Json) -> Json:
    if part["type"] == "text":
        return rest | {"text": part["text"]}
    value = part["url"].partition(",")[2] if rest["source"].get("type") == "data" else part["url"]
    return rest | {"source": rest["source"] | {"value": value}}


class _Reply:
    def __init__(self) -> None:
        self.messages: list[Json] = []
        self._by_id: dict[str, Json] = {}
        self._calls: dict[str, tuple[Json, Json]] = {}  # Each with its message.

    def add(self, chunk: Chunk) -> None:
        target = self._apply(chunk)
        if target is not None and chunk.get("metadata") is not None:
            target["metadata"] = target.get("metadata", {}) | chunk["metadata"]

    def _apply(self, chunk: Chunk) -> Json | None:
        """Gives the message or call that the event is about."""
        id, call_id = chunk.get("messageId", ""), chunk.get("toolCallId", "")
        match chunk["type"]:
            case "TEXT_MESSAGE_START" | "REASONING_MESSAGE_START":
                fields = picked(chunk, "role", "name", "subagentRunId")
                return self._message(id, {"role": "assistant", "content": "", **fields})
            case "TEXT_MESSAGE_CONTENT" | "REASONING_MESSAGE_CONTENT":
                message = self._by_id[id]
                message["content"] = message.get("content", "") + chunk["delta"]
                return message
            case "TEXT_MESSAGE_END" | "REASONING_MESSAGE_END":
                return self._by_id[id]
            case "TOOL_CALL_START":
                return self._call(chunk, call_id)
            case "TOOL_CALL_ARGS":
                self._calls[call_id][0]["function"]["arguments"] += chunk["delta"]
                return self._calls[call_id][0]
            case "TOOL_CALL_END":
                return self._calls[call_id][0]
            case "TOOL_CALL_RESULT":
                return self._result(id, call_id, chunk["content"])
            case "ACTIVITY_SNAPSHOT":
                fields = picked(chunk, "activityType", "content", "subagentRunId")
                message = self._message(id, {"role": "activity", **fields})
                message |= fields if chunk.get("replace", True) else {}
                return message
            case "ACTIVITY_DELTA" if self._by_id.get(id, {}).get("role") == "activity":
                message = self._by_id[id]
                with suppress(LookupError, TypeError, ValueError):  # As the client does.
                    message["content"] = patched(message["content"], chunk["patch"])
                    message["activityType"] = chunk["activityType"]
                return message
            case "REASONING_ENCRYPTED_VALUE":
                call = (
                    self._calls.get(chunk["entityId"]) if chunk["subtype"] == "tool-call" else None
                )
                entity = call[0] if call else self._by_id.get(chunk["entityId"], {})
                entity["encryptedValue"] = chunk["encryptedValue"]
        return None

    def _message(self, id: str, fields: Json, at: int | None = None) -> Json:
        if id not in self._by_id:
            self._by_id[id] = {"id": id, **fields}
            self.messages.insert(len(self.messages) if at is None else at, self._by_id[id])
        return self._by_id[id]

    def _call(self, chunk: Chunk, id: str) -> Json:
        if id not in self._calls:
            message = self._message(chunk.get("parentMessageId", id), {"role": "assistant"})
            self._calls[id] = {"id": id, "type": "function"}, message
            message.setdefault("toolCalls", []).append(self._calls[id][0])
        self._calls[id][0]["function"] = {"name": chunk["toolCallName"], "arguments": ""}
        return self._calls[id][0]

    def _result(self, id: str, call_id: str, content: object) -> Json:
        """It stands after its call's message, and the results that are there already."""
        at = self.messages.index(self._calls[call_id][1]) + 1 if call_id in self._calls else None
        while at and at < len(self.messages) and self.messages[at]["role"] in ("tool", "activity"):
            at += 1
        message = self._message(id, {"role": "tool", "toolCallId": call_id}, at)
        message["content"] = content
        return message
