"""A chat as pydantic-ai's own messages, and a run's steps as the items that it remembers.

A `message` has the framework's messages from one request to the response that stood. The user's
words and the tools' results are taken out of that request, since they belong to the runs that gave
them. A `result` has the parts that one call gave, and an `other` has the order of a round's parts.
"""

import json
from base64 import b64decode
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from pydantic import ValidationError
from pydantic_ai import DeferredToolRequests, DeferredToolResults, ToolDenied, exceptions, messages
from pydantic_ai.messages import (
    ModelMessage,
    ModelRequest,
    ModelRequestPart,
    ModelResponse,
    SystemPromptPart,
    ToolCallPart,
    ToolReturnPart,
    UserPromptPart,
)

from ...contract.errors import ContractError
from ...contract.json_value import check_json, json_text
from ...contract.request import is_for_the_client
from ...reply.tools import ToolCall as ShownCall
from ...reply.tools import as_id
from ..chat import CutOff, Entry, Result, Step, ToolCall, UserSaid
from ..memory import Item, Memory

FRAMEWORK = "pydantic-ai"

_OUTCOMES: dict[str, Any] = {"client": "success", "denied": "denied", "missing": "interrupted"}
_URLS: dict[str, type[messages.ImageUrl | messages.AudioUrl | messages.VideoUrl]] = {
    "image": messages.ImageUrl,
    "audio": messages.AudioUrl,
    "video": messages.VideoUrl,
}
_DEPTH = 4  # The most levels that an item has around its messages.


class History:
    def __init__(self, memory: Memory) -> None:
        self.memory = memory
        self.prompt: str | list[messages.UserContent] | None = None
        self.final: ModelResponse | None = None  # The answer, if an earlier attempt had it.
        self._given: list[ModelRequestPart] = []  # The parts of the next request that are known.
        self._held: list[ModelMessage] = []  # Those since the last step, while they may not stand.
        self._known_at = 0  # Where the known parts were in the first of them.
        self._opens = False  # Whether the framework is to give the chat its system prompts.
        self._prompts: set[tuple[str | None, str]] = set()  # The dynamic ones, as they were given.
        self._new_prompts: dict[str | None, str] = {}
        self._results: dict[str, list[ModelRequestPart]] = {}

    async def arguments(self, agent: Any, options: Mapping[str, Any]) -> dict[str, Any]:
        """What `agent.run` takes beside the `prompt`."""
        chat, step = self.memory.chat, self.memory.step
        if isinstance(last := chat[-1], UserSaid):
            chat, self.prompt = chat[:-1], _content_of(last)
        history = _messages_of(chat)
        self._opens = not history
        first = next((each for each in chat if not isinstance(each, UserSaid)), None)
        if history and not (isinstance(first, Step) and first.message["opens"]):
            given = {name: options.get(name) for name in ("deps", "model")}
            parts = await agent.system_prompt_parts(**given, prompt=self.prompt)
            history[:0] = [ModelRequest(parts)] if parts else []
        self._prompts = {(part.dynamic_ref, part.content) for part in _dynamic_prompts(history)}
        if not step:
            return {"message_history": history}
        at = max(at for at, each in enumerate(history) if isinstance(each, ModelResponse))
        response, after = history[at], history[at + 1 :]
        assert isinstance(response, ModelResponse)
        self._given = [
            part for each in after if isinstance(each, ModelRequest) for part in each.parts
        ]
        if final := _final_of(step, response):
            self.final = final
            return {"message_history": [*history[:at], final]}
        return {"message_history": history, "deferred_tool_results": _answers_of(step, response)}

    def hold(self, request: ModelRequest, so_far: Sequence[ModelMessage]) -> None:
        """A request has had its response, which a validator may yet turn down."""
        at = next((at for at in reversed(range(len(so_far))) if so_far[at] is request), None)
        # A history processor may have put a copy in the request's place.
        later = so_far[at + 1 :] if at is not None else so_far[-1:]
        if not self._held:
            known = [self._is_known(part) for part in request.parts]
            self._known_at = known.index(True) if any(known) else 0
            rest = [part for part, skip in zip(request.parts, known, strict=True) if not skip]
            request = replace(request, parts=rest)
            self._note_prompts(so_far[:at])
        self._held += [request, *later]

    def take_held(self) -> list[Item]:
        held, self._held = self._held, []
        if not held:
            return []
        response = held[-1]
        assert isinstance(response, ModelResponse)
        message = {"messages": _dump(held), "known_at": self._known_at, "opens": self._opens}
        message |= {"prompts": self._new_prompts} if self._new_prompts else {}
        self._opens, self._results, self._new_prompts = False, {}, {}
        return [{"message": message, "calls": list(map(_as_call, response.tool_calls))}]

    def keep(self) -> None:
        """A tool is about to begin, so its message stands."""
        self.memory.remember(*self.take_held())

    def item_of_result(self, parts: list[ModelRequestPart]) -> Item:
        assert isinstance(parts[0], ToolReturnPart)
        self._results[id := as_id(parts[0].tool_call_id)] = parts
        return {"id": id, "result": _dump([ModelRequest(parts)])}

    def items_of_tools(self, parts: Sequence[ModelRequestPart], end: Any) -> list[Item]:
        """All the calls of a message have been seen to. `end` has the run's output, if any."""
        items, order = self.take_held(), list[Any]()
        for part in parts:
            if isinstance(part, ToolReturnPart):
                first, *more = self._results.get(id := as_id(part.tool_call_id), [None])
                if not _is_same(first, part):
                    items.append(self.item_of_result([part, *filter(None, more)]))
                order.append({"id": id, "part": 0})
            else:
                order.append(self._place_of(part) or {"own": _dump([ModelRequest([part])])})
        self._given += parts
        is_final = end is not None and not isinstance(end.output, DeferredToolRequests)
        ending = {"final": end.tool_call_id} if is_final else {}
        return [*items, {"other": {"order": order, **ending}}]

    def _note_prompts(self, history: Sequence[ModelMessage]) -> None:
        """The framework rewrites them at a new message, and a resume is to go on with those."""
        now = {(part.dynamic_ref, part.content) for part in _dynamic_prompts(history)}
        gone = {ref for ref, _ in self._prompts - now}
        self._new_prompts = {ref: text for ref, text in now - self._prompts if ref in gone}
        self._prompts = now

    def _place_of(self, part: ModelRequestPart) -> dict[str, Any] | None:
        for id, parts in self._results.items():
            for at, each in enumerate(parts):
                if _is_same(each, part):
                    return {"id": id, "part": at}
        return None

    def _is_known(self, part: ModelRequestPart) -> bool:
        is_prompt = isinstance(part, UserPromptPart) and part.content == self.prompt
        return is_prompt or isinstance(part, ToolReturnPart) or part in self._given


def parts_of_result(
    call: ToolCallPart, tool_def: Any, output: Any, error: Exception | None
) -> list[ModelRequestPart]:
    """As the framework will make them, which it does too late for a run that is interrupted.

    An error that ends the run gives none, since it was never meant for the model.
    """
    part = ToolReturnPart(
        call.tool_name,
        None,
        call.tool_call_id,
        tool_kind=tool_def.tool_kind,
        ui_visibility=call.ui_visibility,
    )
    match error:
        case exceptions.ToolRetryError():
            return [error.tool_retry]
        case exceptions.ToolFailedError():
            return [error.tool_failed]
        case exceptions.ModelRetry() | exceptions.ToolFailed() | ValidationError():
            return [replace(part, content=str(error), outcome="failed")]
        case Exception():
            return []
    if not isinstance(output, messages.ToolReturn):
        return [replace(part, content=output)]
    more = [UserPromptPart(output.content)] if output.content else []
    return [replace(part, content=output.return_value, metadata=output.metadata), *more]


def output_of(result: Any) -> object:
    return _parts_in(result)[0].model_response_str()


def _messages_of(chat: Sequence[Entry]) -> list[ModelMessage]:
    history, prompts = list[ModelMessage](), dict[str | None, str]()
    for entry in chat:
        if isinstance(entry, UserSaid):
            history.append(ModelRequest([UserPromptPart(_content_of(entry))]))
        elif isinstance(entry, CutOff):
            history.append(ModelResponse([messages.TextPart(entry.text)]))
        else:
            request, *later = _load(entry.message["messages"])
            assert isinstance(request, ModelRequest)
            before, at = history[-1] if history else None, entry.message["known_at"]
            if isinstance(before, ModelRequest):
                history.pop()
                parts = [*request.parts[:at], *before.parts, *request.parts[at:]]
                request = replace(request, parts=parts)
            history += [request, *later]
            prompts |= entry.message.get("prompts", {})
            response = later[-1]
            assert isinstance(response, ModelResponse)
            if answers := _parts_after(entry, response):
                history.append(ModelRequest(answers))
    for part in _dynamic_prompts(history):
        part.content = prompts.get(part.dynamic_ref, part.content)
    return history


def _dynamic_prompts(history: Sequence[ModelMessage]) -> Iterator[SystemPromptPart]:
    parts = (part for message in history for part in message.parts)
    return (part for part in parts if isinstance(part, SystemPromptPart) and part.dynamic_ref)


def _parts_after(step: Step, response: ModelResponse) -> list[ModelRequestPart]:
    """In the order that the framework gave them, and then those that it never got to."""
    calls = {as_id(call.tool_call_id): call for call in response.tool_calls}
    results = {each.call["id"]: _parts_of(each, calls[each.call["id"]]) for each in step.results()}
    order = [place for other in step.others for place in other["order"]]
    parts = [
        _parts_in(place["own"])[0] if "own" in place else results[place["id"]][place["part"]]
        for place in order
    ]
    placed = {place.get("id") for place in order}
    parts += [part for id, each in results.items() if id not in placed for part in each]
    if len(placed - {None}) < len(results):  # Providers want all results before anything else.
        parts.sort(key=lambda part: not isinstance(part, ToolReturnPart))
    return parts


def _parts_of(result: Result, call: ToolCallPart) -> list[ModelRequestPart]:
    if result.kind == "remembered":
        return _parts_in(result.value)
    outcome = _OUTCOMES[result.kind]
    return [ToolReturnPart(call.tool_name, result.value, call.tool_call_id, outcome=outcome)]


def _final_of(step: Step, response: ModelResponse) -> ModelResponse | None:
    """Without the calls beside the output's, which must not run again."""
    if not step.calls:
        return response
    if not (step.others and "final" in step.others[-1]):
        return None
    id = step.others[-1]["final"]
    parts = [
        part
        for part in response.parts
        if not isinstance(part, ToolCallPart) or part.tool_call_id == id
    ]
    return replace(response, parts=parts)


def _answers_of(step: Step, response: ModelResponse) -> DeferredToolResults | None:
    ids = {as_id(call.tool_call_id): call.tool_call_id for call in response.tool_calls}
    answers = DeferredToolResults()
    for call, request, answer in step.pending:
        kind = answers.calls if is_for_the_client(request) else answers.approvals
        has_a_reason = answer is False and step.reasons.get(call["id"])
        kind[ids[call["id"]]] = ToolDenied(step.denial_of(call["id"])) if has_a_reason else answer
    return answers if step.pending else None


def _content_of(said: UserSaid) -> str | list[messages.UserContent]:
    if isinstance(said.content, str):
        return said.content
    return [part["text"] if part["type"] == "text" else _file_of(part) for part in said.content]


def _file_of(part: Mapping[str, str]) -> messages.UserContent:
    url, media_type = part["url"], part["media_type"]
    if url.startswith("data:"):
        data = b64decode(url.partition(",")[2] + "==")
        return messages.BinaryContent.narrow_type(
            messages.BinaryContent(data, media_type=media_type)
        )
    kind = _URLS.get(media_type.partition("/")[0], messages.DocumentUrl)
    return kind(url, media_type=media_type)


def _as_call(call: ToolCallPart) -> ToolCall:
    input = ShownCall(pieces=[call.args_as_json_str()]).input()
    return {"id": as_id(call.tool_call_id), "name": call.tool_name, "input": input}


def _is_same(ours: Any, theirs: Any) -> bool:
    """But for its time. Fields are compared by identity first, so any output will do."""
    if type(ours) is not type(theirs) or not hasattr(ours, "timestamp"):
        return False
    return {**vars(ours), "timestamp": None} == {**vars(theirs), "timestamp": None}


def _dump(value: list[ModelMessage]) -> object:
    """As text where it is too deep for an item, or has a number that Node would round."""
    text = messages.ModelMessagesTypeAdapter.dump_json(value, fallback=str).decode()
    try:
        check_json("messages", plain := json.loads(text), _DEPTH)
    except ContractError:
        return text
    return plain


def _load(value: object) -> list[ModelMessage]:
    text = value if isinstance(value, str) else json_text(value)
    return messages.ModelMessagesTypeAdapter.validate_json(text)


def _parts_in(value: object) -> list[Any]:
    return list(_load(value)[0].parts)
