"""Turns a key's history into the chat that a model is given. It knows no framework's own form.

A run remembers three kinds of item, each with the framework's name under `by`: a model's `message`
with its `calls`, the `result` of the call with some `id`, and any `other` part of a request. What
the user said, and the result of a call that has none, are derived here each time.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, TypedDict

from ..contract.errors import ContractError
from ..contract.json_value import json_text
from ..contract.project import DID_NOT_RUN, MAY_HAVE_RUN
from ..contract.request import Request
from ..ledger.model.turn import Turn

DENIED = "The user denied this call, so the tool did not run."
NOT_APPROVED = "This call was not approved, so the tool did not run."
_REPLACED = "An earlier reply to this chat was discarded, but its tools had already run:"
_MOST_QUOTED = 4000
_A_MESSAGE = 'text, or a list of {"type": "text", "text"} and {"type": "file", "url", "media_type"}'
_PARTS = {"text": ("text",), "file": ("url", "media_type")}


class ToolCall(TypedDict):
    id: str
    name: str
    input: Any


class UserSaid(NamedTuple):
    content: str | list[dict[str, str]]


class CutOff(NamedTuple):
    """What the user saw of a reply that was stopped."""

    text: str


class Result(NamedTuple):
    """Its `value` is in the framework's own form, or a client's output, or a sentence of ours."""

    call: ToolCall
    kind: Literal["remembered", "client", "denied", "missing"]
    value: Any


class Answered(NamedTuple):
    """A call that the framework is now to act on."""

    call: ToolCall
    request: Request
    answer: Any


@dataclass(slots=True)
class Step:
    """A model's message, and what answers it."""

    message: Any
    calls: list[ToolCall]
    others: list[Any] = field(default_factory=list)
    requests: dict[str, Request] = field(default_factory=dict)  # By the ids of their calls.
    answers: dict[str, Any] = field(default_factory=dict)
    remembered: dict[str, Any] = field(default_factory=dict)
    begun: set[str] = field(default_factory=set)
    pending: list[Answered] = field(default_factory=list)

    def results(self) -> list[Result]:
        """One for each call that is not pending, in their order."""
        pending = {each.call["id"] for each in self.pending}
        return [self._result_of(call) for call in self.calls if call["id"] not in pending]

    def _result_of(self, call: ToolCall) -> Result:
        id = call["id"]
        if id in self.remembered:
            return Result(call, "remembered", self.remembered[id])
        if id in self.requests and is_for_the_client(self.requests[id]):
            is_known = id in self.answers
            return Result(call, "client", self.answers[id]) if is_known else _may_have_run(call)
        if id in self.begun:
            return _may_have_run(call)
        if id in self.requests and self.answers.get(id) is not True:
            return Result(call, "denied", DENIED if id in self.answers else NOT_APPROVED)
        return Result(call, "missing", DID_NOT_RUN)


Entry = UserSaid | CutOff | Step


def chat_of(turns: Sequence[Turn], framework: str) -> list[Entry]:
    """The last turn is the run's own. Only its input is refused: an earlier bad one is left out."""
    chat, requests = list[Entry](), list[Request]()
    for turn in turns:
        try:
            _take_input(chat, turn, requests)
        except ContractError:
            if turn is turns[-1]:
                raise
        _take_items(chat, turn, framework)
        requests = list(turn.outcome.requests) if turn.outcome else []
        if chat and isinstance(step := chat[-1], Step):
            step.requests |= {each.get("tool_call_id", each["id"]): each for each in requests}
        if turn.cut_off_text and turn.cut_off_text.strip():
            chat.append(CutOff(turn.cut_off_text))
    if turns[-1].resumes and chat and isinstance(step := chat[-1], Step):
        step.pending = list(_still_to_do(step))
    return chat


def is_for_the_client(request: Request) -> bool:
    return request.get("kind") == "client_tool"


def _take_input(chat: list[Entry], turn: Turn, requests: list[Request]) -> None:
    if note := _note_of_replaced(turn.replaced):
        chat.append(UserSaid(note))
    if not turn.resumes:
        chat.append(UserSaid(_check_message(turn.input)))
        return
    answers = _check_answers(turn.input, requests)
    if chat and isinstance(step := chat[-1], Step):
        step.answers |= {
            each.get("tool_call_id", each["id"]): answers[each["id"]] for each in requests
        }


def _take_items(chat: list[Entry], turn: Turn, framework: str | None) -> None:
    """A call belongs to the latest message that had been remembered when it began."""
    begun: dict[int, set[str]] = {}
    for id, after in turn.begun:
        begun.setdefault(after, set()).add(id)
    for at in range(len(turn.remembered) + 1):
        step = chat[-1] if chat and isinstance(chat[-1], Step) else Step(None, [])
        step.begun |= begun.get(at, set())
        if at == len(turn.remembered):
            return
        item = _check_item(turn, turn.remembered[at], framework)
        if "message" in item:
            chat.append(Step(item["message"], item["calls"]))
        elif "result" in item:
            step.remembered[item["id"]] = item["result"]
        elif "other" in item:
            step.others.append(item["other"])


def _still_to_do(step: Step) -> Iterator[Answered]:
    for call in step.calls:
        id = call["id"]
        is_open = id in step.answers and id not in step.remembered
        if is_open and (id not in step.begun or is_for_the_client(step.requests[id])):
            yield Answered(call, step.requests[id], step.answers[id])


def _note_of_replaced(replaced: Sequence[Turn]) -> str | None:
    """In plain words, since a provider would refuse the calls without the rest of their message."""
    lines = []
    for turn in replaced:
        chat: list[Entry] = []
        _take_items(chat, turn, None)
        steps = [each for each in chat if isinstance(each, Step)]
        told = [each for step in steps for each in step.results() if each.call["id"] in step.begun]
        lines += [f"- {_quote(each.call)}: {_quote(each.value)}" for each in told]
        # An approved call's message is in the run before, and a plain `follow` remembers none.
        results = {each.get("id"): each.get("result") for each in turn.remembered}
        untold = dict.fromkeys(id for id, _ in turn.begun if all(id != e.call["id"] for e in told))
        lines += [f"- {_quote(id)}: {_quote(results.get(id) or MAY_HAVE_RUN)}" for id in untold]
    return "\n".join([_REPLACED, *lines]) if lines else None


def _quote(value: object) -> str:
    return json_text(value)[:_MOST_QUOTED]


def _may_have_run(call: ToolCall) -> Result:
    return Result(call, "missing", MAY_HAVE_RUN)


def _check_item(turn: Turn, item: Any, framework: str | None) -> dict[str, Any]:
    by = item.get("by") if isinstance(item, dict) else None
    if by is None or framework not in (None, by):
        other = by or "other work"
        expected = (
            f"a chat that {framework} has remembered, but {other} remembered run {turn.run_id}"
        )
        raise ContractError("another_framework", "key", by, expected)
    return dict(item)


def _check_message(input: Any) -> str | list[dict[str, str]]:
    def is_a_part(part: Any) -> bool:
        names = isinstance(part, dict) and _PARTS.get(str(part.get("type")))
        return bool(names) and all(isinstance(part.get(name), str) for name in names or ())

    if isinstance(input, str) and input.strip():
        return input
    if isinstance(input, list) and input and all(map(is_a_part, input)):
        return input
    raise ContractError("not_a_message", "input", input, _A_MESSAGE)


def _check_answers(input: Any, requests: list[Request]) -> dict[str, Any]:
    ids = [each["id"] for each in requests]
    if not (isinstance(input, dict) and input.keys() == set(ids)):
        expected = f"an object with one answer for each of the requests {json_text(ids)}"
        raise ContractError("not_an_answer", "input", input, expected)
    for each in requests:
        if not (is_for_the_client(each) or isinstance(input[each["id"]], bool)):
            raise ContractError("not_a_boolean", f"input.{each['id']}", input[each["id"]])
    return input
