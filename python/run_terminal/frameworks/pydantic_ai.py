"""`follow` for a pydantic-ai agent."""

from collections.abc import AsyncIterable, Sequence
from typing import Any, TypeVar, overload

from ..reply.reader import Call, Reply
from ..supervisor.run import Run
from .following import following, needing, wrong_argument

with needing(__name__, "pydantic-ai"):
    from pydantic_ai import AgentRunResult, DeferredToolRequests, messages
    from pydantic_ai.agent import AbstractAgent
    from pydantic_ai.capabilities import AbstractCapability
    from pydantic_ai.output import OutputSpec

Output = TypeVar("Output")
Prompt = str | Sequence[messages.UserContent] | None

_CODES = {
    "UsageLimitExceeded": "step_limit",
    "ModelRateLimitError": "rate_limited",
    "ModelRequestRejectedError": "bad_request",
    "ModelAPIError": "provider_error",
    "ContentFilterError": "content_filtered",
    "OutputTokenLimitExceeded": "length_truncated",
}
# `TestModel` and `FunctionModel` have no provider that could give a finish reason.
_STAND_INS = (None, "test", "function")


@overload
async def follow(
    run: Run,
    agent: AbstractAgent[Any, Output],
    prompt: Prompt = None,
    *,
    output_type: None = None,
    **options: Any,
) -> AgentRunResult[Output]: ...
@overload
async def follow(
    run: Run,
    agent: AbstractAgent[Any, Any],
    prompt: Prompt = None,
    *,
    output_type: OutputSpec[Output],
    **options: Any,
) -> AgentRunResult[Output]: ...
async def follow(run: Run, agent: Any, prompt: Prompt = None, **options: Any) -> Any:
    """Gives what `agent.run(prompt, **options)` gives."""
    with following(run, _CODES) as reply:
        if not isinstance(agent, AbstractAgent):
            raise wrong_argument("agent", agent, "a pydantic_ai.Agent")
        capabilities = [*(options.pop("capabilities", None) or ()), _Following(reply)]
        result = await agent.run(prompt, capabilities=capabilities, **options)
    if isinstance(result.output, DeferredToolRequests):
        run.request_input()
    return result


class _Following(AbstractCapability[Any]):
    def __init__(self, reply: Reply) -> None:
        self._reply = reply
        self._call = Call(reply)

    async def before_model_request(self, ctx: Any, request_context: Any) -> Any:
        self._call = self._reply.begin_call()
        return request_context

    async def wrap_run_event_stream(self, ctx: Any, *, stream: Any) -> AsyncIterable[Any]:
        async for event in stream:
            self._read(event)
            yield event

    async def after_model_request(self, ctx: Any, *, request_context: Any, response: Any) -> Any:
        self._call.end()
        self._call = call = self._reply.begin_call()  # The whole response says more than its parts.
        details = response.provider_details or {}
        if (response.text or "").strip() or response.tool_calls or response.files:
            call.content()
        call.refusal(details.get("refusal") or "")
        call.finish(details.get("finish_reason"), response.finish_reason)
        if response.provider_name in _STAND_INS:
            call.finish(response.finish_reason or "stop")
        elif response.finish_reason not in ("stop", "tool_call"):  # Those two may be guesses.
            call.finish(response.finish_reason)
        call.end()
        return response

    async def wrap_tool_execute(
        self, ctx: Any, *, call: Any, tool_def: Any, args: Any, handler: Any
    ) -> Any:
        with self._reply.listener.paused():
            return await handler(args)

    def _read(self, event: Any) -> None:
        match event:
            case messages.PartDeltaEvent(delta=messages.TextPartDelta(content_delta=text)):
                self._call.text(text)
            case messages.PartStartEvent(part=messages.TextPart(content=text)):
                self._call.text(text)
            case messages.PartStartEvent() | messages.PartDeltaEvent():
                self._call.progress()
