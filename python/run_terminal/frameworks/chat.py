"""Turns a key's history into the chat that a model is given. It knows no framework's own form.

A run remembers three kinds of item, each with the framework's name under `by`: a model's `message`
with its `calls`, the `result` of the call with some `id`, and any `other` part of a request. What
the user said, and the result of a call that has none, are derived here each time.
"""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, TypedDict

from ..contract.errors import ContractError
from ..contract.json_value import json_text
from ..contract.project import DID_NOT_RUN, MAY_HAVE_RUN
from ..contract.request import REASONS, Request, is_for_the_client, reason_for
from ..ledger.model.turn import Turn

DENIED = "The user denied this call, so the tool did not run."
NOT_APPROVED = "This call was not approved, so the tool did not run."
_REPLACED = "An earlier reply to this chat was discarded, but its tools had already run:"
_FILE_LEFT_OUT = "[A file was left out here, since the reply to it failed.]"
_REST_LEFT_OUT = "[The rest was left out here, since the reply to it failed.]"
_MOST_QUOTED = 4000
_MOST_AFTER_A_FAILURE = 20_000  # Code points of one message, which any model has room for.
_A_MESSAGE = 'text, or a list of {"type": "text", "text"} and {"type": "file", "url", "media_type"}'
_PARTS = {"text": ("text",), "file": ("url", "media_type")}
_A_URL = "an http or https URL, one of a provider's own, or a data URL in base64"
_URL = re.compile(r"data:[^,]*;base64,[A-Za-z0-9+/]+={0,2}|(?!data:)[a-z][a-z0-9+.-]*://.+")
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")


class ToolCall(TypedDict):
    id: str
    name: str
    input: Any


class UserSaid(NamedTuple):
    content: str | list[dict[str, str]]
    id: str = ""  # The same in each reading of the history.


class CutOff(NamedTuple):
    """What the user saw of a reply that was stopped."""

    text: str
    id: str = ""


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
    reasons: dict[str, str | None] = field(default_factory=dict)
    remembered: dict[str, Any] = field(default_factory=dict)
    begun: set[str] = field(default_factory=set)
    pending: list[Answered] = field(default_factory=list)
    resumed: list[tuple[Request, Any]] | None = None  # The answers of the run that last resumed it.

    def results(self) -> list[Result]:
        """One for each call that is not pending, in their order."""
        pending = {each.call["id"] for each in self.pending}
        return [self._result_of(call) for call in self.calls if call["id"] not in pending]

    def denial_of(self, id: str) -> str:
        return f"{DENIED} Their reason: {reason}" if (reason := self.reasons.get(id)) else DENIED

    def _result_of(self, call: ToolCall) -> Result:
        id = call["id"]
        if id in self.remembered:
            return Result(call, "remembered", self.remembered[id])
        if id in self.requests and is_for_the_client(self.requests[id]):
            is_known = id in self.answers
            return Result(call, "client", self.answers[id]) if is_known else _may_have_run(call)
        if id in self.begun:
            return _may_have_run(call)
        if id in self.requests and self.answers.get(id, False) is False:
            return Result(
                call, "denied", self.denial_of(id) if id in self.answers else NOT_APPROVED
            )
        return Result(call, "missing", DID_NOT_RUN)


Entry = UserSaid | CutOff | Step


def chat_of(
    turns: Sequence[Turn], framework: str, output_of: Callable[[Any], Any] = lambda result: result
) -> list[Entry]:
    """The last turn is the run's own. Only its input is refused: an earlier bad one is left out.

    `output_of` gives the part of a remembered result that is meant for the model.
    """
    chat, requests = list[Entry](), list[Request]()
    for turn in turns:
        if note := _note_of_replaced(chat, turn.replaced, framework, output_of):
            chat.append(UserSaid(note, f"{turn.run_id}:replaced"))
        try:
            _take_input(chat, turn, requests)
        except ContractError:
            if turn is turns[-1]:
                raise
        else:
            if _may_have_failed_on_its_input(turn):
                _lighten_unanswered(chat)
        _take_items(chat, turn, framework)
        requests = list(turn.outcome.requests) if turn.outcome else []
        if step := last_step(chat):
            _take_requests(step, turn, requests)
        if turn.cut_off_text and turn.cut_off_text.strip():
            chat.append(CutOff(turn.cut_off_text, f"{turn.run_id}:cut_off"))
    if turns[-1].resumes and (step := last_step(chat)):
        step.pending = list(_still_to_do(step))
    return chat


def last_step(chat: Sequence[Entry]) -> Step | None:
    """The chat's last entry, if that is a step."""
    return chat[-1] if chat and isinstance(chat[-1], Step) else None


def is_a_question(request: Request) -> bool:
    """It takes any answer, where an approval takes true or false."""
    return "value" in request


def _call_of(request: Request) -> str:
    return str(request.get("tool_call_id", request["id"]))


def _take_input(chat: list[Entry], turn: Turn, requests: list[Request]) -> None:
    # No provider's client can send half a character.
    input = json.loads(_LONE_SURROGATE.sub("\ufffd", json.dumps(turn.input, ensure_ascii=False)))
    if not turn.resumes:
        chat.append(UserSaid(check_message(input), f"{turn.run_id}:input"))
        return
    step = last_step(chat)
    asked_about = {_call_of(each) for each in requests if "tool_call_id" in each}
    if not (step and asked_about <= {call["id"] for call in step.calls}):
        expected = "a run that asked about tool calls which this chat remembers"
        raise ContractError("not_an_answer", "resumes", turn.resumes, expected)
    answers = check_answers(input, requests)
    step.answers |= {_call_of(each): answers[each["id"]] for each in requests}
    for each in requests:  # The requests of an agent that runs as a tool share their call.
        step.reasons |= dict.fromkeys((_call_of(each), each["id"]), reason_for(each, answers))
    step.resumed = [(each, answers[each["id"]]) for each in requests]


def _take_requests(step: Step, turn: Turn, requests: list[Request]) -> None:
    if turn.outcome and turn.outcome.code == "input_lapsed":  # Its requests were never stored.
        settled = step.remembered.keys() | step.begun
        requests = [{"id": call["id"]} for call in step.calls if call["id"] not in settled]
    for each in requests:
        step.requests[_call_of(each)] = each
        step.answers.pop(_call_of(each), None)  # An approved call may ask for something more.


def _may_have_failed_on_its_input(turn: Turn) -> bool:
    outcome = turn.outcome
    if not (outcome and outcome.terminal) or turn.remembered or turn.begun:
        return False
    is_lasting = not outcome.retryable and outcome.code != "quota_exhausted"
    return outcome.terminal.kind == "failed" and is_lasting


def _lighten_unanswered(chat: list[Entry]) -> None:
    """A file that cannot be read, or a text that is too long, would fail every later turn too."""
    for at in reversed(range(len(chat))):
        if not isinstance(said := chat[at], UserSaid):
            return
        if isinstance(said.content, str):
            chat[at] = said._replace(content=_shortened(said.content, _MOST_AFTER_A_FAILURE))
        else:
            share = _MOST_AFTER_A_FAILURE // len(said.content)
            texts = [
                _shortened(part["text"], share) if part["type"] == "text" else _FILE_LEFT_OUT
                for part in said.content
            ]
            chat[at] = said._replace(content=[{"type": "text", "text": text} for text in texts])


def _shortened(text: str, length: int) -> str:
    return text if len(text) <= length else text[:length] + _REST_LEFT_OUT


def _take_items(chat: list[Entry], turn: Turn, framework: str) -> None:
    """A call belongs to the latest message that had been remembered when it began."""
    begun: dict[int, set[str]] = {}
    for id, after in turn.begun:
        begun.setdefault(after, set()).add(id)
    for at in range(len(turn.remembered) + 1):
        step = last_step(chat) or Step(None, [])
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


def _note_of_replaced(
    chat: list[Entry], replaced: Sequence[Turn], framework: str, output_of: Callable[[Any], Any]
) -> str | None:
    """In plain words, since a provider would refuse the calls without the rest of their message.

    An approved call's message is in the run before, so a step that stays is given its result too.
    """
    lines, discarded = [], chat[-1:]
    for turn in replaced:
        discarded = discarded[-1:] if turn.resumes else []
        earlier = set(step.begun) if (step := last_step(discarded)) else set()
        if all(_framework_of(item) == framework for item in turn.remembered):
            _take_items(discarded, turn, framework)
        told = set()
        for each in (entry for entry in discarded if isinstance(entry, Step)):
            for call, kind, value in each.results():
                if call["id"] in each.begun - (earlier if each is step else set()):
                    told.add(call["id"])
                    output = output_of(value) if kind == "remembered" else value
                    lines.append(f"- {_quote(call)}: {_quote(output)}")
        # Those of a child, or of work that remembers nothing. A nested call is part of its tool.
        untold = (id for id, _ in turn.begun if id not in told and id.split("/")[0] not in told)
        lines += [f"- {_quote(id)}: {_quote(MAY_HAVE_RUN)}" for id in dict.fromkeys(untold)]
    return "\n".join([_REPLACED, *lines]) if lines else None


def _quote(value: object) -> str:
    return json_text(value)[:_MOST_QUOTED]


def _may_have_run(call: ToolCall) -> Result:
    return Result(call, "missing", MAY_HAVE_RUN)


def _framework_of(item: Any) -> Any:
    return item.get("by") if isinstance(item, dict) else None


def _check_item(turn: Turn, item: Any, framework: str) -> dict[str, Any]:
    if (by := _framework_of(item)) != framework:
        other = by or "other work"
        expected = (
            f"a chat that {framework} has remembered, but {other} remembered run {turn.run_id}"
        )
        raise ContractError("another_framework", "key", by, expected)
    return dict(item)


def check_message(input: Any) -> str | list[dict[str, str]]:
    def is_a_part(part: Any) -> bool:
        names = isinstance(part, dict) and _PARTS.get(str(part.get("type")))
        return bool(names) and all(isinstance(part.get(name), str) for name in names or ())

    if isinstance(input, str) and input.strip():
        return input
    if not (isinstance(input, list) and all(map(is_a_part, input))):
        raise ContractError("not_a_message", "input", input, _A_MESSAGE)
    for at, part in enumerate(input):
        if part["type"] == "file" and not _URL.fullmatch(part["url"]):
            raise ContractError("not_a_message", f"input[{at}].url", part["url"], _A_URL)
    if parts := [part for part in input if part["type"] == "file" or part["text"].strip()]:
        return parts  # Providers refuse a blank one.
    raise ContractError("not_a_message", "input", input, _A_MESSAGE)


def check_answers(input: Any, requests: list[Request]) -> dict[str, Any]:
    ids = [each["id"] for each in requests]
    if not (isinstance(input, dict) and set(ids) <= input.keys() <= {*ids, REASONS}):
        expected = f"an object with one answer for each of the requests {json_text(ids)}"
        raise ContractError("not_an_answer", "input", input, expected)
    for each in requests:
        takes_any = is_for_the_client(each) or is_a_question(each)
        if not (takes_any or isinstance(input[each["id"]], bool)):
            raise ContractError("not_a_boolean", f"input.{each['id']}", input[each["id"]])
    return input
