"""`follow` for a pydantic-ai agent."""

from collections.abc import AsyncIterable, Iterable, Iterator, Sequence
from contextvars import ContextVar
from typing import Any, NamedTuple, TypeVar, overload
from uuid import uuid4

from ...contract.checks import check_boolean
from ...reply.reader import Flaw, Reply
from ...reply.requests import Asked
from ...reply.tools import as_id, as_json
from ...supervisor.errors import RunInterruptedError
from ...supervisor.run import Run
from ...supervisor.runtime.dispatch import dispatch
from ...supervisor.tool_use import ToolUse, settle
from ..guard import following, needing, wrong_argument
from ..memory import Item, Memory, refuse_own_chat

with needing(__name__, "pydantic-ai"):
    from pydantic_ai import AgentRunResult, DeferredToolRequests, exceptions, messages
    from pydantic_ai.agent import AbstractAgent, CallToolsNode, ModelRequestNode, UserPromptNode
    from pydantic_ai.capabilities import AbstractCapability, CapabilityOrdering, CombinedCapability
    from pydantic_ai.models import Model
    from pydantic_ai.output import OutputSpec

    from .history import FRAMEWORK, History, output_of, parts_of_result
    from .models import GuardedModel, Step
    from .responses import result_of

Output = TypeVar("Output")
Prompt = str | Sequence[messages.UserContent] | None

_CODES = {
    "UsageLimitExceeded": "step_limit",
    "ModelQuotaExceededError": "quota_exhausted",
    "ModelRateLimitError": "rate_limited",
    "ModelRequestRejectedError": "bad_request",
    "ModelEmptyResponseError": "empty_reply",
    "ModelAPIError": "provider_error",
    "ContentFilterError": "content_filtered",
    "OutputTokenLimitExceeded": "length_truncated",
}
_caller = ContextVar["_Following | None"]("caller", default=None)  # Whose tool is running.


class _RunningTool(NamedTuple):
    following: "_Following"
    id: str


_running_tool = ContextVar[_RunningTool | None]("running_tool", default=None)


@overload
async def follow(
    run: Run,
    agent: AbstractAgent[Any, Output],
    prompt: Prompt = None,
    *,
    output_type: None = None,
    remember: bool = False,
    accept: Iterable[Flaw] = (),
    **options: Any,
) -> AgentRunResult[Output]: ...
@overload
async def follow(
    run: Run,
    agent: AbstractAgent[Any, Any],
    prompt: Prompt = None,
    *,
    output_type: OutputSpec[Output],
    remember: bool = False,
    accept: Iterable[Flaw] = (),
    **options: Any,
) -> AgentRunResult[Output]: ...
async def follow(
    run: Run,
    agent: Any,
    prompt: Prompt = None,
    *,
    remember: bool = False,
    accept: Iterable[Flaw] = (),
    **options: Any,
) -> Any:
    """Gives what `agent.run(prompt, **options)` gives.

    With `remember`, the agent is given the chat of the run's key, and each step is added to it.
    """
    with following(run, accept=accept, codes=_CODES) as reply:
        if not isinstance(agent, AbstractAgent):
            raise wrong_argument("agent", agent, "a pydantic_ai.Agent")
        history = None
        if check_boolean("remember", remember):
            own = ("user_prompt", "message_history", "deferred_tool_results", "conversation")
            refuse_own_chat(prompt=prompt, **{name: options.pop(name, None) for name in own})
            history = History(await Memory.open(run, FRAMEWORK, output_of))
            options |= await history.arguments(agent, options)
            prompt = history.prompt
        ours = _Following(run, reply, history=history).capabilities()
        capabilities = [*(options.pop("capabilities", None) or ()), *ours]
        outside = _caller.set(None)  # An agent that is followed is nobody's sub-agent.
        try:
            result = await agent.run(prompt, capabilities=capabilities, **options)
        finally:
            _caller.reset(outside)
        if history:
            await history.memory.until_stored()
    if isinstance(result.output, DeferredToolRequests):
        reply.request_input(_requests_of(result.output))
    return result


def _requests_of(deferred: DeferredToolRequests) -> Iterator[Asked]:
    for kind, calls in ((None, deferred.approvals), ("client_tool", deferred.calls)):
        for call in calls:
            id, tool = call.tool_call_id, {"tool": call.tool_name, "input": call.args or {}}
            more = {"kind": kind, "metadata": deferred.metadata.get(id)}
            yield {"id": id, "tool_call_id": id, **tool, **more}


class SubAgent(AbstractCapability[Any]):
    """Give this capability to an agent that runs within a tool, which `follow` cannot see.

    Its calls are then guarded, watched and counted, but not shown. Elsewhere it does nothing.
    """

    async def for_run(self, ctx: Any) -> AbstractCapability[Any]:
        caller = _caller.get()
        return CombinedCapability(caller.sub_agent().capabilities()) if caller else self


class _Following:
    """One run of an agent."""

    def __init__(
        self,
        run: Run,
        reply: Reply,
        within: tuple[int | str, ...] = (),
        history: History | None = None,
    ) -> None:
        self.run, self.reply, self.is_shown, self.history = run, reply, not within, history
        self._within, self._number = within, 0
        self.step = Step(reply, within, shown=self.is_shown)

    def capabilities(self) -> list[AbstractCapability[Any]]:
        return [_Nodes(self), _Requests(self)]

    def begin_step(self) -> None:
        self._number += 1
        self.step = Step(self.reply, (*self._within, self._number, "model"), shown=self.is_shown)

    def sub_agent(self) -> "_Following":
        """It is a branch beside the step's own call, so neither excuses the other."""
        return _Following(self.run, self.reply, (*self._within, self._number, uuid4().hex))


class _Requests(AbstractCapability[Any]):
    """Lies inside the user's capabilities, where it sees each attempt as the provider made it."""

    def __init__(self, following: _Following) -> None:
        self._following = following

    def get_ordering(self) -> CapabilityOrdering:
        return CapabilityOrdering(position="innermost")

    def get_wrapper_model(self, model: Model) -> Model:
        return GuardedModel(model, self._following.step)

    @property
    def has_wrap_run_event_stream(self) -> bool:
        """Else the framework would stream every run, and then it gives up most of its retries."""
        return False

    async def wrap_run_event_stream(self, ctx: Any, *, stream: Any) -> AsyncIterable[Any]:
        async for event in stream:
            if (reader := self._following.step.reader) and not reader.call.has_ended:
                reader.read_event(event)
            yield event


class _Nodes(AbstractCapability[Any]):
    """Lies outside the user's capabilities, where it sees what they made of each result."""

    def __init__(self, following: _Following) -> None:
        self._following, self._reply = following, following.reply
        self._history = following.history
        self._answered: set[str] = set()

    def get_ordering(self) -> CapabilityOrdering:
        return CapabilityOrdering(position="outermost")

    async def wrap_node_run(self, ctx: Any, *, node: Any, handler: Any) -> Any:
        if isinstance(node, CallToolsNode):
            return await self._act(ctx, node, handler)
        if isinstance(node, ModelRequestNode):
            if any(isinstance(part, messages.RetryFeedbackPart) for part in node.request.parts):
                self._following.step.reject()
            self._following.begin_step()
        after = await handler(node)
        if isinstance(node, ModelRequestNode) and isinstance(after, CallToolsNode):
            self._read_if_unseen(after.model_response)
        if self._history and isinstance(node, ModelRequestNode):
            self._history.hold(node.request, ctx.messages)
        if self._history and isinstance(node, UserPromptNode) and self._history.final:
            return self._end_again(self._history.final)
        return after

    async def wrap_tool_validate(
        self, ctx: Any, *, call: Any, tool_def: Any, args: Any, handler: Any
    ) -> Any:
        try:
            return await handler(args)
        except (exceptions.CallDeferred, exceptions.ApprovalRequired):
            raise
        except Exception:
            self._following.step.refused.add(call.tool_call_id)
            raise

    async def wrap_tool_execute(
        self, ctx: Any, *, call: Any, tool_def: Any, args: Any, handler: Any
    ) -> Any:
        following, id = self._following, as_id(call.tool_call_id)
        following.step.release_tools()  # The framework checks all inputs before it runs a tool.
        outer = _running_tool.get()
        if outer and outer.following.run is not following.run:
            outer = None
        # A sub-agent's calls are in no message of ours, nor are those that a tool makes itself.
        is_hidden = not following.is_shown or bool(outer and outer.following is following)
        if is_hidden:  # Its id may well be that of another call too.
            id = f"{outer.id if outer else id}/{uuid4().hex}"
        elif self._history:
            self._history.keep()
        driver, is_nested = following.run._driver, is_hidden or bool(outer)
        is_told = bool(self._history)
        use = ToolUse(driver, id, is_told=is_told, is_nested=is_nested, holds_idle_clock=False)

        def finish(output: object, error: Exception | None) -> None:
            """Within the use, since a superseded run is interrupted when its last tool ends."""
            if is_hidden:
                settle(driver, id)
            else:
                self._finish_tool(call, tool_def, output, error)

        async with use:
            outside = _running_tool.set(_RunningTool(following, id))
            try:
                output = await handler(args)
            except (exceptions.CallDeferred, exceptions.ApprovalRequired):
                use.pause()
                raise
            except exceptions.SkipToolExecution as skip:
                finish(skip.result, None)
                raise
            except Exception as error:
                if not _is_a_refusal(error):
                    finish(None, error)
                raise
            finally:
                _running_tool.reset(outside)
            finish(output, None)
        return output

    def _finish_tool(self, call: Any, tool_def: Any, output: Any, error: Exception | None) -> None:
        value = output.return_value if isinstance(output, messages.ToolReturn) else output
        item = None
        if self._history and (parts := parts_of_result(call, tool_def, output, error)):
            item = self._history.item_of_result(parts)
        self._tell([(call.tool_call_id, value, error)], [item] if item else [])

    async def _act(self, ctx: Any, node: CallToolsNode[Any, Any], handler: Any) -> Any:
        """Tools, approvals, validators and output functions all run here, with the clock held."""
        self._answered.clear()
        last = ctx.messages[-1]
        self._reply.begin_tool(self._following)
        outside = _caller.set(self._following)
        try:
            after = await handler(node)
        finally:
            _caller.reset(outside)
            self._reply.end_tool(self._following)
            self._following.step.release_tools()
        goes_on = isinstance(after, ModelRequestNode)
        is_empty = getattr(self._reply.fault(), "code", None) == "empty_reply"
        if is_empty and not (goes_on or node.model_response.text):
            self._reply.forgive()  # The output's type allows None.
        request = after.request if goes_on else ctx.messages[-1]
        parts = request.parts if request is not last else []
        items = []
        if self._history and node.model_response is self._history.final and not goes_on:
            return after
        if self._history and node.model_response.tool_calls:
            items = self._history.items_of_tools(parts, None if goes_on else after.data)
        elif self._history and not goes_on and self._is_an_answer(node.model_response):
            items = self._history.take_held()
        returns = (part for part in parts if isinstance(part, messages.ToolReturnPart))
        # Some calls never reach their tools.
        self._tell([(part.tool_call_id, *result_of(part)) for part in returns], items)
        return after

    def _is_an_answer(self, response: messages.ModelResponse) -> bool:
        """A text that ran into the limit stays on the screen, and the user may ask for the rest."""
        fault = self._reply.fault()
        is_cut = getattr(fault, "code", None) == "length_truncated" and bool(response.text)
        return response.state != "suspended" and (not fault or is_cut)

    def _end_again(self, final: messages.ModelResponse) -> CallToolsNode[Any, Any]:
        """An earlier attempt had the answer, so only its output is made anew."""
        with self._reply.begin_call(final.model_name, shown=False) as call:
            call.cached()
            call.content()
            call.finish("length" if final.finish_reason == "length" else "stop")
        return CallToolsNode(final)

    def _read_if_unseen(self, response: messages.ModelResponse) -> None:
        """A capability may give a response of its own, as a cache or a handler of errors does."""
        following = self._following
        if following.step.has_answer:
            return
        if response.usage.has_values() or response.tool_calls:
            with following.step.attempt(response.model_name, response.provider_name) as reader:
                reader.read_whole(response)
        elif following.is_shown:
            self._reply.forgive()
            following.run.message().emit(response.text or "")

    def _tell(self, results: Sequence[tuple[str, object, object]], items: Sequence[Item]) -> None:
        """The screen and the history at once, so that no kill can part them."""
        news = [each for each in results if each[0] not in self._answered]
        self._answered.update(id for id, _, _ in news)
        plain = [
            (id, as_json(output), None if error is None else str(error))
            for id, output, error in (news if self._following.is_shown else ())
        ]
        with dispatch:
            for result in plain:
                self._reply.tool_result(*result)
            if self._history:
                self._history.memory.remember(*items)


def _is_a_refusal(error: Exception) -> bool:
    if isinstance(error, ExceptionGroup):
        return error.subgroup(RunInterruptedError) is not None
    return isinstance(error, RunInterruptedError)
