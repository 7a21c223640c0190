"""Under `remember`, tells the history what a graph's nodes do, and says which tools may begin."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from langchain_core.messages import BaseMessage, ToolMessage, convert_to_messages
from langgraph.errors import GraphInterrupt
from langgraph.types import Command, Interrupt

from ...contract.complaint import read_field
from ...contract.errors import ContractError
from ...reply.requests import Asked
from ...supervisor.runtime.dispatch import dispatch
from .history import History
from .spans import Span
from .state import messages_in

_HALT = Interrupt("This call is not to run.", id="0" * 32)
_A_CALL_OF_THE_CHAT = (
    "a call of the last message in the graph's `messages`, since `remember` can tell the model of "
    "no other: use a ToolNode or tool.invoke(tool_call), and run an agent with messages of its "
    "own, or beside another, inside a tool"
)
_A_NODE_EACH = (
    "a node of its own for each call, since LangGraph runs a paused node again and hands out its "
    "answers by position: use create_agent, or Send('tools', [tool_call]) for each call"
)


class Recorder:
    def __init__(self, history: History) -> None:
        self._history = history
        self.refusal: Exception | None = None
        self.has_skipped = False
        self.output: object = None
        self.requests: list[Asked] | None = None  # Once the graph has paused.
        self._spent = history.step.remembered.keys() | history.step.begun
        self._sharing = set[Span]()  # The subgraphs that work on the chat's own messages.
        # A resumed subgraph has messages that the graph around it has not yet been given.
        self._is_behind = history.step.resumed is not None
        self._has_asked_a_model = False
        self._number: object = None
        # These three go by a node's namespace, which it keeps when it is resumed.
        self.askers: dict[str | None, str] = {}  # The call that has paused each node.
        self._pauses: dict[str | None, GraphInterrupt] = {}
        self._answered = {
            node: id for node, id in history.askers().items() if id not in self._spent
        }
        self._call_of_interrupt: dict[str, str] = {}

    def begin_node(self, node: Span, input: object, metadata: Mapping[str, Any]) -> None:
        graph, messages = node.parent, chat_in(input)
        with dispatch:
            if graph and graph.parent:
                if self._history.shares_any(messages):
                    self._sharing.add(graph)
            elif self._number != (number := metadata.get("langgraph_step")):
                is_sent = "__pregel_push" in metadata.get("langgraph_path", ())
                if messages and not (is_sent or self._is_behind):
                    self._history.see_state(messages)
                self._is_behind, self._number = False, number

    def end(self, span: Span, output: object) -> None:
        """Of a node, or of the whole graph."""
        if not span.parent:
            self.output = output
        elif span.parent in self._sharing or not span.parent.parent:
            with dispatch:
                self._history.see_update(_added_by(output))

    def begin_model_call(self) -> None:
        self._has_asked_a_model = True  # From here on, a sub-agent's id may name a new call.

    def take_result(self, id: str, result: object) -> None:
        if isinstance(result, Exception):
            result = ToolMessage(f"Error: {result!r}", tool_call_id=id, status="error")
        for each in messages_in(result):
            if isinstance(each, ToolMessage) and each.tool_call_id == id:
                self._history.remember_result(each)

    def admit(
        self, tool: Span, id: str | None, name: object, *, is_nested: bool, is_busy: bool
    ) -> bool:
        """Whether the tool may begin. If it may, its call is remembered before its mark."""
        history = self._history
        with dispatch:
            if is_nested:
                if id in self._spent and not self._has_asked_a_model:
                    self.refuse(ContractError("not_with_remember", "tool", name, _A_NODE_EACH))
                return not self.refusal
            if history.has_new_calls() and not (is_busy or self.refusal):
                history.remember_changes()
                self._spent = set()
            if history.has_new_calls() or not history.has_call(id):
                self.refuse(ContractError("not_with_remember", "tool", name, _A_CALL_OF_THE_CHAT))
            if id not in self._spent and self._answered.get(tool.namespace, id) != id:
                self.refuse(ContractError("not_with_remember", "tool", name, _A_NODE_EACH))
            self.has_skipped |= id in self._spent
            return not (self.refusal or id in self._spent)

    def end_tool(self, tool: Span) -> None:
        """Until the call that asked has ended, any other in its node could take the answer."""
        self._answered.pop(tool.namespace, None)

    def refuse(self, error: Exception) -> None:
        self.refusal = self.refusal or error

    def halt(self) -> GraphInterrupt:
        """Any other error may be caught, and saved in the thread as the tool's result."""
        return GraphInterrupt([_HALT])

    def pause_tool(self, tool: Span, id: str, pause: GraphInterrupt) -> None:
        with dispatch:
            self._call_of_interrupt |= {each.id: id for each in pause.args[0]}
            self._pauses[tool.namespace] = pause
            if self.askers.setdefault(tool.namespace, id) != id:
                self.refuse(ContractError("not_with_remember", "interrupt", id, _A_NODE_EACH))

    def pause_behind(self, node: Span, error: BaseException) -> GraphInterrupt | None:
        """A node raises only the first error of its calls, so a halt may hide a request."""
        is_a_halt = not self.refusal and error.args == self.halt().args
        return self._pauses.get(node.namespace) if is_a_halt else None

    def pause(self, requests: Iterable[Asked]) -> None:
        self.requests = [each for each in requests if each["id"] != _HALT.id]

    def asked(self) -> Iterator[Asked]:
        """Each names the chat's own call, also if a sub-agent within that call has asked."""
        for each in self.requests or ():
            id = self._call_of_interrupt.get(each.get("interrupt_id", each["id"]))
            id = id or each.get("tool_call_id")
            call = {"tool_call_id": id if self._history.has_call(id) else None}
            yield {**each, **call, **({"value": ""} if each.get("value", "") is None else {})}


def chat_in(state: object) -> list[BaseMessage]:
    messages = read_field(state, "messages")
    return convert_to_messages(messages) if isinstance(messages, list) else []


def _added_by(update: object) -> Iterator[BaseMessage]:
    if isinstance(update, list | tuple):
        for each in update:
            yield from _added_by(each)
    elif isinstance(update, Command):
        yield from _added_by(update.update)
    else:
        yield from messages_in(read_field(update, "messages"))
