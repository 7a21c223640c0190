"""A chat as the SDK's input items, and a run's steps as the items that it remembers.

A `message` has the `items` of one response. A `result` is the item that answers one call, and an
`other` has the `order` of a step's results, where that is not the order of its calls. Another has
a `pause` that no rehearsal can make again, as a state without the chat. That is one within an
agent that is a tool, whose steps are in no history, or at a call that is bound to an MCP server.
"""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from mimetypes import guess_extension
from typing import Any

import agents

from ...contract.project import MAY_HAVE_RUN
from ...reply.requests import Asked
from ...reply.tools import ToolCall as ShownCall
from ...reply.tools import as_id
from ..chat import CutOff, Entry, Step, ToolCall, UserSaid
from ..memory import Memory

FRAMEWORK = "openai-agents-python"  # The SDK's items have another form in TypeScript.


class History:
    def __init__(self, memory: Memory) -> None:
        self.memory = memory
        self._held: list[Any] | None = None  # A response that a guardrail may yet turn down.
        step = memory.step or Step({"items": []}, [])
        self._calls = function_calls(step.message["items"])
        self._order = [call["id"] for call in step.calls]
        # The calls of the latest step that this attempt may answer, and the answers so far.
        unsettled = set(self._order) - step.remembered.keys() - step.begun
        self._open = unsettled if step.pending else set()
        self._results: dict[str, Any] = {}
        self._start = 0  # Where that step begins among the run's items.

    def hold(self, items: list[Any], start: int) -> None:
        self._held, self._start, self._results = items, start, {}
        self._calls = function_calls(items)
        self._order = [as_id(call["call_id"]) for call in self._calls]
        self._open = set(self._order)

    def keep(self) -> None:
        """The response stands, since the SDK has acted on it."""
        items, self._held = self._held, None
        if items is not None:
            self.memory.message({"items": items}, _calls_in(items))

    def keep_calls(self) -> None:
        """At a signal. The screen has them, though no tool may have begun."""
        if self._calls:
            self.keep()

    def drop(self) -> None:
        """An error handler has answered in place of the response, unless that called tools."""
        if not self._open:
            self._held = None

    def keep_handlers_answer(self, result: agents.RunResultStreaming) -> None:
        last = result.new_items[-1] if result.new_items else None
        if isinstance(last, agents.MessageOutputItem):
            self.hold([last.to_input_item()], len(result.new_items))
            self.keep()

    def keep_cut(self, text: str) -> None:
        """A text that ran into the limit stays on the screen, and the user may ask for the rest."""
        self.memory.message({"items": [_said(text)], "is_cut": True}, [])

    def keep_pause(
        self, result: agents.RunResultStreaming, tools: list[str], asked: list[Asked]
    ) -> None:
        """`tools` are the calls of the agents that have paused."""
        own = {tool.name for tool in result.last_agent.tools}
        served = (as_id(call["call_id"]) for call in self._calls if call["name"] not in own)
        bound = {*tools, *served} & {as_id(each["tool_call_id"]) for each in asked}
        if not bound:
            return
        saved = json_of(result.to_state())
        input_length = len(saved.pop("original_input"))
        pause = {
            "state": json.dumps(saved),  # As text, since it may be too deep for an item.
            "input_length": input_length,
            "tools": tools,
            "bound": sorted({*bound, *tools}),
            "requests": [[as_id(each["id"]), as_id(each["tool_call_id"])] for each in asked],
        }
        self.memory.other({"pause": pause})

    def take_result(self, item: Any) -> None:
        id = as_id(item["call_id"])
        if id in self._open and self._results.get(id) != item:
            self.keep()
            self._results[id] = item
            self.memory.result(id, item)

    def take_handoff(self, names: set[str], message: str) -> None:
        """A handoff's filter may take its result out of the run's items."""
        for call in [each for each in self._calls if each["name"] in names][:1]:
            self.take_result(_result_for(call, message))

    def end_step(self, run_items: Sequence[agents.RunItem]) -> None:
        """Only now does the SDK tell of the calls that reached no tool, and of the order."""
        self.keep()
        kinds = agents.ToolCallOutputItem | agents.HandoffOutputItem
        outputs: list[Any] = [
            each.to_input_item() for each in run_items[self._start :] if isinstance(each, kinds)
        ]
        results = {as_id(each.get("call_id")): each for each in outputs}
        order = [id for id in results if id in self._order]
        for id in order:
            self.take_result(results[id])
        if order != [id for id in self._order if id in results]:
            self._order = order + [id for id in self._order if id not in results]
            self.memory.other({"order": order})


def with_unique_ids(items: Iterable[Any], taken: Iterable[str] = ()) -> list[Any]:
    """Some providers use the same id in each turn, and the SDK drops calls that share one."""
    latest, unique = {id: id for id in taken}, []
    for at, item in enumerate(items):
        id = item.get("call_id")
        if item.get("type") == "function_call":
            latest[id] = f"{id}_{at}" if id in latest else id
        unique.append(item if latest.get(id, id) == id else item | {"call_id": latest[id]})
    return unique


def items_of(chat: Sequence[Entry]) -> Iterator[Any]:
    for entry in chat:
        if isinstance(entry, UserSaid):
            said = entry.content
            content = said if isinstance(said, str) else list(map(_part_of, said))
            yield {"content": content, "role": "user"}
        elif isinstance(entry, CutOff):
            yield _said(entry.text)
        else:
            yield from entry.message["items"]
            yield from results_of(entry).values()


def results_of(step: Step) -> dict[str, Any]:
    """By their calls' ids, in the order that the SDK gave them, and then those it never got to."""
    calls = {as_id(each["call_id"]): each for each in function_calls(step.message["items"])}
    results, paused = {}, (pause_of(step) or {}).get("tools", [])
    for call, kind, value in step.results():
        id = call["id"]
        text = MAY_HAVE_RUN if id in paused else value  # Its agent may have run other tools.
        results[id] = value if kind == "remembered" else _result_for(calls[id], text)
    order = _latest(step, "order") or []
    return {id: results[id] for id in order if id in results} | results


def pause_of(step: Step) -> Any:
    return _latest(step, "pause")


def json_of(state: agents.RunState[Any]) -> dict[str, Any]:
    """The program gives its context again, and may have secrets in it."""
    saved = state.to_json(context_serializer=lambda _: {})
    return _without_contexts(saved)


def paused_agents_in(state: agents.RunState[Any]) -> list[str]:
    """The ids of the calls within which an agent has paused."""
    calls = (json_of(state).get("last_processed_response") or {}).get("functions", [])
    return [as_id(each["tool_call"]["call_id"]) for each in calls if "agent_run_state" in each]


def _without_contexts(saved: dict[str, Any]) -> dict[str, Any]:
    """The SDK keeps a context that is a mapping, whatever its serializer is."""
    saved["context"]["context"] = {}
    for each in (saved.get("last_processed_response") or {}).get("functions", []):
        if "agent_run_state" in each:
            _without_contexts(each["agent_run_state"])
    return saved


def _latest(step: Step, name: str) -> Any:
    return next((each[name] for each in reversed(step.others) if name in each), None)


def function_calls(items: list[Any]) -> list[Any]:
    return [each for each in items if each.get("type") == "function_call"]


def handoffs_of(agent: agents.Agent[Any]) -> list[agents.Handoff[Any, Any]]:
    return [
        each if isinstance(each, agents.Handoff) else agents.handoff(each)
        for each in agent.handoffs
    ]


def output_of(result: Any) -> object:
    return result["output"]


def _calls_in(items: list[Any]) -> list[ToolCall]:
    return [
        {
            "id": as_id(each["call_id"]),
            "name": each["name"],
            "input": ShownCall(pieces=[each["arguments"]]).input(),
        }
        for each in function_calls(items)
    ]


def _result_for(call: Any, text: str) -> dict[str, str]:
    return {"call_id": call["call_id"], "output": text, "type": "function_call_output"}


def _said(text: str) -> dict[str, str]:
    return {"role": "assistant", "content": text}


def _part_of(part: Mapping[str, str]) -> dict[str, str]:
    if part["type"] == "text":
        return {"type": "input_text", "text": part["text"]}
    url, media_type = part["url"], part["media_type"]
    if media_type.startswith("image/"):
        return {"type": "input_image", "image_url": url, "detail": "auto"}
    if not url.startswith("data:"):
        return {"type": "input_file", "file_url": url}
    name = f"file{guess_extension(media_type) or ''}"  # OpenAI takes no data without a name.
    return {"type": "input_file", "file_data": url, "filename": name}
