"""`follow` for a pydantic-ai agent."""

from collections.abc import AsyncIterable, Iterable, Iterator, Sequence
from contextvars import ContextVar
from typing import Any, TypeVar, overload
from uuid import uuid4

from ...reply.reader import Flaw, Reply
from ...reply.requests import Asked
from ...supervisor.run import Run
from ..guard import following, needing, refuse_if_signalled, wrong_argument

with needing(__name__, "pydantic-ai"):
    from pydantic_ai import AgentRunResult, DeferredToolRequests, exceptions, messages
    from pydantic_ai.agent import AbstractAgent, CallToolsNode, ModelRequestNode
    from pydantic_ai.capabilities import AbstractCapability, CapabilityOrdering, CombinedCapability
    from pydantic_ai.models import Model
    from pydantic_ai.output import OutputSpec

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


@overload
async def follow(
    run: Run,
    agent: AbstractAgent[Any, Output],
    prompt: Prompt = None,
    *,
    output_type: None = None,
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
    accept: Iterable[Flaw] = (),
    **options: Any,
) -> AgentRunResult[Output]: ...
async def follow(
    run: Run, agent: Any, prompt: Prompt = None, *, accept: Iterable[Flaw] = (), **options: Any
) -> Any:
    """Gives what `agent.run(prompt, **options)` gives."""
    with following(run, accept=accept, codes=_CODES) as reply:
        if not isinstance(agent, AbstractAgent):
            raise wrong_argument("agent", agent, "a pydantic_ai.Agent")
        ours = _Following(run, reply).capabilities()
        capabilities = [*(options.pop("capabilities", None) or ()), *ours]
        outside = _caller.set(None)  # An agent that is followed is nobody's sub-agent.
        try:
            result = await agent.run(prompt, capabilities=capabilities, **options)
        finally:
            _caller.reset(outside)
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

    def __init__(self, run: Run, reply: Reply, within: tuple[int | str, ...] = ()) -> None:
        self.run, self.reply, self.is_shown = run, reply, not within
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
        return after

    async def wrap_tool_execute(
        self, ctx: Any, *, call: Any, tool_def: Any, args: Any, handler: Any
    ) -> Any:
        refuse_if_signalled(self._following.run)
        try:
            output = await handler(args)
        except (exceptions.CallDeferred, exceptions.ApprovalRequired, exceptions.SkipToolExecution):
            raise
        except Exception as error:
            self._give_result(call.tool_call_id, None, error)
            raise
        value = output.return_value if isinstance(output, messages.ToolReturn) else output
        self._give_result(call.tool_call_id, value, None)
        return output

    async def _act(self, ctx: Any, node: CallToolsNode[Any, Any], handler: Any) -> Any:
        """Tools, approvals, validators and output functions all run here, with the clock held."""
        self._answered.clear()
        self._reply.begin_tool(self._following)
        outside = _caller.set(self._following)
        try:
            after = await handler(node)
        finally:
            _caller.reset(outside)
            self._reply.end_tool(self._following)
        goes_on = isinstance(after, ModelRequestNode)
        for part in (after.request if goes_on else ctx.messages[-1]).parts:
            if isinstance(part, messages.ToolReturnPart):  # Some calls never reach their tools.
                self._give_result(part.tool_call_id, *result_of(part))
        is_empty = getattr(self._reply.fault(), "code", None) == "empty_reply"
        if is_empty and not (goes_on or node.model_response.text):
            self._reply.forgive()  # The output's type allows None.
        return after

    def _read_if_unseen(self, response: messages.ModelResponse) -> None:
        """A capability may give a response of its own, as a cache or a handler of errors does."""
        following = self._following
        if following.step.has_answer:
            return
        if response.usage.has_values() or response.tool_calls:
            with following.step.attempt(response.model_name) as reader:
                reader.read_whole(response)
        elif following.is_shown:
            self._reply.forgive()
            following.run.message().emit(response.text or "")

    def _give_result(self, id: str, output: object, error: object) -> None:
        if self._following.is_shown and id not in self._answered:
            self._answered.add(id)
            self._reply.tool_result(id, output, error)
