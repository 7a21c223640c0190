"""The callbacks through which LangChain tells `follow` of each node, call and tool."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import partial
from typing import Any
from uuid import UUID

from langchain_core.callbacks import BaseCallbackManager
from langchain_core.runnables import RunnableConfig, ensure_config
from langgraph.callbacks import GraphCallbackHandler, GraphInterruptEvent
from langgraph.constants import TAG_NOSTREAM
from langgraph.errors import GraphBubbleUp, GraphInterrupt

from ...reply.reader import Reply
from ...supervisor.errors import RunInterruptedError
from ...supervisor.run import Run
from ..guard import refuse_if_signalled
from ..tools import Tool, after_the_tools
from .interrupts import Interrupts
from .model_call import ModelCall
from .recorder import Recorder
from .request import Request
from .spans import Span, Spans
from .state import answer_in, waiting_calls_in
from .tool_results import ToolResults
from .tool_uses import ToolUses
from .waiting import Waits, may_wait

_innermost = ContextVar["Handler"]("innermost")


class Handler(GraphCallbackHandler):
    """It is called on the event loop for async nodes, and in their threads for plain ones."""

    run_inline = True
    raise_error = True  # So a broken call raises where it was made, and a stop reaches a thread.

    def __init__(self, run: Run, reply: Reply, recorder: Recorder | None = None) -> None:
        self.notice = ""  # The text of the AI's message that ends the state, if no model said it.
        self._run, self._reply, self._recorder = run, reply, recorder
        self._spans, self._results = (
            Spans(),
            ToolResults(reply, recorder.take_result if recorder else None),
        )
        self._uses, self._interrupts = ToolUses(run, self._results), Interrupts()
        self._calls: dict[UUID, ModelCall] = {}
        self._tool_ids: dict[UUID, str] = {}
        self._hidden_tool_ids: set[str] = set()
        self._tagged: set[UUID] = set()
        self._tagged_messages: set[str] = set()
        self._said: set[str] = set()
        self._has_shown_text = False

    @contextmanager
    def innermost(self) -> Iterator[None]:
        """LangChain tells an outer graph's handlers of an inner graph's calls too."""
        outer = _innermost.set(self)
        try:
            yield
        finally:
            _innermost.reset(outer)

    def added_to(self, config: RunnableConfig) -> RunnableConfig:
        theirs = config.get("callbacks") or []
        if isinstance(theirs, BaseCallbackManager):
            manager = theirs.copy()
            manager.add_handler(self)
            return {**config, "callbacks": manager}
        return {**config, "callbacks": [*theirs, self]}

    def on_chain_start(self, serialized: Any, inputs: Any, *, run_id: UUID, **told: Any) -> None:
        span = self._begin(run_id, told)
        if span.is_node:
            self._interrupts.note(inputs)
            if not span.is_in_tool and _innermost.get(self) is self:
                self._results.inherit(waiting_calls_in(inputs))
                if self._recorder:
                    self._recorder.begin_node(span, inputs, told.get("metadata") or {})

    def on_chain_end(self, outputs: Any, *, run_id: UUID, **_: Any) -> None:
        if not (span := self._spans.end(run_id)):
            return
        if span.parent and not span.is_node:
            span.parent.calls += span.calls
        elif not span.is_in_tool:
            self._uses.release(span, outputs if span.is_node else None)
            if self._recorder and _innermost.get(self) is self:
                self._recorder.end(span, outputs)
        if not span.parent and (answer := answer_in(outputs)):
            text = str(answer.text)
            self.notice = "" if text in self._said else text
            # `PIIMiddleware` hides the model, and the state has what is fit to be seen.
            if answer.id in self._tagged_messages and not self._has_shown_text:
                self._run.message().emit(text)

    @may_wait
    def on_chain_error(self, error: BaseException, *, run_id: UUID, **told: Any) -> Waits:
        if not (span := self._spans.get(run_id)):
            return
        recorder = self._recorder if span.is_node and isinstance(error, GraphInterrupt) else None
        if recorder and not told["blocks_a_loop"]:
            yield partial(self._uses.after_late_calls_of, span)
        self._spans.end(run_id)
        self._uses.release(span)
        for each in () if isinstance(error, GraphBubbleUp) else span.calls:
            each.call.reject()  # A retry or a fallback replaces what it said.
        if recorder and (pause := recorder.pause_behind(span, error)):
            raise pause

    def on_retriever_start(self, *_: Any, run_id: UUID, **told: Any) -> None:
        self._begin(run_id, told)

    def on_retriever_end(self, *_: Any, run_id: UUID, **__: Any) -> None:
        self._spans.end(run_id)

    on_retriever_error = on_retriever_end

    @may_wait
    def on_chat_model_start(
        self, serialized: Any, messages: list[list[Any]], *, run_id: UUID, **told: Any
    ) -> Waits:
        if _innermost.get(self) is not self:
            return  # Another `follow` has it, such as that of a child run.
        span, metadata = self._begin(run_id, told), told.get("metadata") or {}
        can_wait = not (span.is_in_tool or told["blocks_a_loop"])
        if can_wait and self._run._driver.is_letting_tools_finish:
            self._uses.give_up(span.node)
            yield partial(after_the_tools, self._reply)
        own_settings = (serialized or {}).get("kwargs") or {}
        request = Request(own_settings | (told.get("invocation_params") or {}), messages[0])
        is_shown = not span.is_in_tool
        if is_shown and TAG_NOSTREAM in (told.get("tags") or ()):
            self._tagged.add(run_id)
            is_shown = False
        if is_shown:
            self._uses.release(span.node)
            if span.parent and span.parent.is_node and metadata.get("langgraph_node") == "model":
                _reject_if_asked_again(span.parent, request)
        if self._recorder:
            self._recorder.begin_model_call()
        model = metadata.get("ls_model_name")
        call = self._reply.begin_call(model, place=span.place, shown=is_shown)
        call.provider = metadata.get("ls_provider")
        self._calls[run_id] = ModelCall(run_id, call, request)

    def on_llm_new_token(self, *_: Any, chunk: Any = None, run_id: UUID, **__: Any) -> None:
        if not self._run._driver.is_letting_tools_finish or self._spans.is_in_tool(run_id):
            refuse_if_signalled(self._run)
        if chunk is not None and (call := self._calls.get(run_id)):
            call.read_chunk(chunk)
        else:
            self._run.touch()

    def on_llm_end(self, response: Any, *, run_id: UUID, **_: Any) -> None:
        span, call = self._spans.end(run_id), self._calls.pop(run_id, None)
        if not (span and call):
            return
        call.end(message := response.generations[0][0].message)
        self._said.add(str(message.text))
        if run_id in self._tagged:
            self._tagged_messages.add(message.id)
            self._hidden_tool_ids.update(call.tool_ids)
        elif not span.is_in_tool:
            self._has_shown_text = self._has_shown_text or bool(message.text)
            self._results.expect(*call.tool_ids)
            (span.parent or span).calls.append(call)

    def on_llm_error(self, error: BaseException, *, run_id: UUID, **_: Any) -> None:
        self._spans.end(run_id)
        if call := self._calls.pop(run_id, None):
            call.fail(error)

    @may_wait
    def on_tool_start(
        self, serialized: Any, *_: Any, run_id: UUID, blocks_a_loop: bool, **told: Any
    ) -> Waits:
        span, id = self._begin(run_id, told), told.get("tool_call_id")
        is_nested, span.is_in_tool = span.is_in_tool, True
        span.place += (str(id),) if id else ()
        if _innermost.get(self) is not self:
            with suppress(RunInterruptedError):  # The `follow` that has the tool will refuse it.
                self._reply.begin_tool(run_id)
            return
        recorder, name = self._recorder, (serialized or {}).get("name")
        is_told = bool(recorder) and not is_nested
        if recorder and not recorder.admit(
            span, id, name, is_nested=is_nested, is_busy=self._uses.is_busy
        ):
            if not blocks_a_loop:
                yield self._run.remember  # Meanwhile the node's other tools ask to begin.
                yield from self._siblings_of(span)
            raise recorder.halt()
        if id and not is_nested:
            self._results.expect(id)  # The call may be of an earlier run, which this resumes.
            self._results.forget(span.node, id)
            if TAG_NOSTREAM not in (told.get("tags") or ()):
                self._tool_ids[run_id] = id
        is_shown = run_id in self._tool_ids and id not in self._hidden_tool_ids
        is_nested = is_nested or blocks_a_loop  # Then, too, other tools cannot finish meanwhile.
        tool = Tool(
            self._reply, id or run_id, is_nested=is_nested, is_shown=is_shown, is_told=is_told
        )
        yield partial(self._begin_tool, run_id, span.node, tool)

    async def _begin_tool(self, run_id: UUID, node: Span, tool: Tool) -> None:
        try:
            await self._uses.begin(run_id, node, tool)
        except RunInterruptedError as refusal:
            if not self._recorder:
                raise
            self._recorder.refuse(refusal)
            raise self._recorder.halt() from None

    def _siblings_of(self, tool: Span) -> Waits:
        if not (tool.parent and tool.parent.is_in_tool):
            yield partial(self._uses.after_those_of, tool.node)

    def on_tool_end(self, output: Any, *, run_id: UUID, **_: Any) -> None:
        self._reply.end_tool(run_id)
        span, id = self._spans.end(run_id), self._tool_ids.pop(run_id, None)
        if span:
            if id:
                self._results.hold(span.node, id, output)
                if self._recorder:
                    self._recorder.end_tool(span)
            has_paused = isinstance(output, GraphInterrupt)
            self._uses.end(run_id, span.node, has_result=bool(id), has_paused=has_paused)

    @may_wait
    def on_tool_error(self, error: BaseException, *, run_id: UUID, **told: Any) -> Waits:
        span, id = self._spans.get(run_id), self._tool_ids.get(run_id)
        is_cut_short = isinstance(error, GraphBubbleUp | RunInterruptedError)
        if is_cut_short or not isinstance(error, Exception):
            self._tool_ids.pop(run_id, None)  # It was paused or cancelled, and has no result.
        if not (self._recorder and span and id and isinstance(error, GraphInterrupt)):
            self.on_tool_end(error, run_id=run_id)
            return
        self._recorder.pause_tool(span, id, error)  # First, since its end lets the graph end.
        self.on_tool_end(error, run_id=run_id)
        if not told["blocks_a_loop"]:
            yield from self._siblings_of(span)

    def on_interrupt(self, event: GraphInterruptEvent) -> None:
        """An inner graph's counts when it reaches the outermost, since a node may answer it."""
        if not ((span := self._spans.get(event.run_id)) and span.parent):
            ask = self._recorder.pause if self._recorder else self._reply.request_input
            ask(self._interrupts.requests(event.interrupts))

    def _begin(self, run_id: UUID, told: dict[str, Any]) -> Span:
        tags, metadata = told.get("tags") or (), told.get("metadata") or {}
        # The config that a tool is given names its node as the parent. Its context names the tool.
        around = getattr(ensure_config().get("callbacks"), "parent_run_id", None)
        parent_id = told.get("parent_run_id")
        if self._spans.is_in_tool(around) and not self._spans.is_in_tool(parent_id):
            parent_id = around
        return self._spans.begin(run_id, parent_id, tags, metadata)


def _reject_if_asked_again(node: Span, request: Request) -> None:
    """An agent keeps one reply a turn. Its middleware may ask another model, or add a complaint."""
    for earlier in node.calls:
        asked = earlier.request.messages
        is_same_model = request.settings == earlier.request.settings
        if asked == (request.messages[: len(asked)] if is_same_model else request.messages):
            earlier.call.reject()
