"""`follow` for an agent of the OpenAI Agents SDK."""

from contextlib import suppress
from typing import Any

from ..reply.chunks import read_responses
from ..reply.reader import Call, Reply
from ..supervisor.run import Run
from .following import following, needing, wrong_argument

with needing(__name__, "openai-agents"):
    import agents

_CODES = {
    "MaxTurnsExceeded": "step_limit",
    "InputGuardrailTripwireTriggered": "guardrail",
    "OutputGuardrailTripwireTriggered": "guardrail",
    "ToolInputGuardrailTripwireTriggered": "guardrail",
    "ToolOutputGuardrailTripwireTriggered": "guardrail",
    "ModelRefusalError": "refused",
    "ModelTimeoutError": "provider_error",
}


async def follow(
    run: Run,
    agent: agents.Agent[Any],
    input: str | list[agents.TResponseInputItem] | agents.RunState[Any],
    **options: Any,
) -> agents.RunResultStreaming:
    """Gives the result of `Runner.run_streamed(agent, input, **options)`, once it is complete."""
    with following(run, _CODES) as reply:
        if not isinstance(agent, agents.Agent):
            raise wrong_argument("agent", agent, "an agents.Agent")
        hooks = _Hooks(reply, options.pop("hooks", None) or agents.RunHooks())
        result = agents.Runner.run_streamed(agent, input, hooks=hooks, **options)
        try:
            await _read(result, reply)
        finally:
            if not (result.run_loop_task is None or result.run_loop_task.done()):
                await _cancel(result)
    if result.interruptions:
        run.request_input()
    return result


async def _read(result: agents.RunResultStreaming, reply: Reply) -> None:
    call = Call(reply)
    try:
        async for event in result.stream_events():
            if event.type == "raw_response_event":
                if event.data.type == "response.created":
                    call.end()
                    call = reply.begin_call()
                read_responses(call, event.data)
    except agents.ModelBehaviorError as error:
        if "finish_reason='length'" in error.message:  # Only this says so on Chat Completions.
            call.finish("length")
        call.end()
        raise
    call.end()


async def _cancel(result: agents.RunResultStreaming) -> None:
    """The agent runs in a task of its own, which would go on. Reading waits for its clean-up."""
    result.cancel()
    with suppress(Exception):
        async for _ in result.stream_events():
            pass


class _Hooks(agents.RunHooks[Any]):
    """Only hooks tell of the tools that a resumed run begins with."""

    def __init__(self, reply: Reply, theirs: agents.RunHooks[Any]) -> None:
        self._reply = reply
        self._theirs = theirs
        for name in dir(theirs):
            if name.startswith("on_") and name not in vars(_Hooks):
                setattr(self, name, getattr(theirs, name))

    async def on_tool_start(self, context: Any, agent: Any, tool: Any) -> None:
        self._reply.begin_tool(getattr(context, "tool_call_id", tool.name))
        await self._theirs.on_tool_start(context, agent, tool)

    async def on_tool_end(self, context: Any, agent: Any, tool: Any, result: object) -> None:
        self._reply.end_tool(getattr(context, "tool_call_id", tool.name))
        await self._theirs.on_tool_end(context, agent, tool, result)
