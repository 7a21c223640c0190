"""`follow` for an agent of the OpenAI Agents SDK."""

from collections.abc import Iterable, Iterator
from contextlib import AsyncExitStack, suppress
from typing import Any, cast

from ...contract.checks import check_boolean
from ...contract.complaint import read_field
from ...reply.call import Call
from ...reply.reader import Flaw, Reply
from ...reply.requests import Asked
from ...reply.tools import as_id
from ...supervisor.run import Run
from ...supervisor.runtime.dispatch import dispatch
from ..chat import Step
from ..guard import following, needing, wrong_argument
from ..memory import Memory
from ..tools import Tool, using_tool

with needing(__name__, "openai-agents"):
    import agents
    from agents.lifecycle import RunHooksBase
    from agents.tool_context import ToolContext

    from .config import Config, awaited
    from .history import (
        FRAMEWORK,
        History,
        handoffs_of,
        output_of,
        pause_of,
        paused_agents_in,
        results_of,
        with_unique_ids,
    )
    from .refusals import check_agents, refuse_another_chat
    from .rehearsal import Start, rehearse

_CODES = {
    "MaxTurnsExceeded": "step_limit",
    "InputGuardrailTripwireTriggered": "guardrail",
    "OutputGuardrailTripwireTriggered": "guardrail",
    "ToolInputGuardrailTripwireTriggered": "guardrail",
    "ToolOutputGuardrailTripwireTriggered": "guardrail",
    "ModelRefusalError": "refused",
    "ModelTimeoutError": "provider_error",
}
# The types of the calls that the SDK runs with no word of their ids, by the classes of their tools.
_UNNAMED = {
    agents.ShellTool: "shell_call",
    agents.LocalShellTool: "local_shell_call",
    agents.ApplyPatchTool: "apply_patch_call",
    agents.ComputerTool: "computer_call",
}
_RUN_HERE = ("function_call", "custom_tool_call", *_UNNAMED.values())


async def follow(
    run: Run,
    agent: agents.Agent[Any],
    input: str | list[agents.TResponseInputItem] | agents.RunState[Any] | None = None,
    *,
    remember: bool = False,
    accept: Iterable[Flaw] = (),
    **options: Any,
) -> agents.RunResultStreaming:
    """Gives the result of `Runner.run_streamed(agent, input, **options)`, once it is complete.

    With `remember`, the agent is given the chat of the run's key, and each step is added to it.
    """
    accept = list(accept) if isinstance(accept, Iterator) else accept
    async with AsyncExitStack() as resources:
        with following(run, accept=accept, codes=_CODES) as reply:
            if not isinstance(agent, agents.Agent):
                raise wrong_argument("agent", agent, "an agents.Agent")
            config = _config_of(options.pop("run_config", None), resources)
            # No hook surrounds a guardrail or an approval, so only the models' silence counts.
            reply.begin_tool(reply)
            followed = _Following(run, reply, frozenset(accept), config)
            if check_boolean("remember", remember):
                refuse_another_chat(input, options)
                result = await followed.run_remembering(agent, options)
                if followed.history:
                    await followed.history.memory.until_stored()
            elif input is None:
                raise wrong_argument("input", input, "the agent's input, or else remember=True")
            else:
                result = await followed.run(agent, input, options)
    if result.interruptions:
        reply.request_input(followed.requests)
    return result


def _request_of(item: agents.ToolApprovalItem) -> Asked:
    kind, action, edit = (
        read_field(item.raw_item, each) for each in ("type", "action", "operation")
    )
    call_id = None if kind in ("mcp_approval_request", "hosted_tool_call") else item.call_id
    tool = {"tool": item.name, "input": item.arguments or action or edit or {}}
    return {"id": item.call_id, "tool_call_id": call_id, **tool}


def _config_of(given: Any, resources: AsyncExitStack) -> agents.RunConfig:
    """The SDK closes a provider only if it made the config itself."""
    if not isinstance(given, dict | None):
        return cast(agents.RunConfig, given)
    config = agents.RunConfig(**given or {})
    if "model_provider" not in (given or {}):
        resources.push_async_callback(config.model_provider.aclose)
    return config


class _Following:
    """The agent's own run, whose calls are shown."""

    is_shown = True

    def __init__(
        self, run: Run, reply: Reply, accepted: frozenset[str], config: agents.RunConfig
    ) -> None:
        self._run, self.reply, self.accepted, self._theirs = run, reply, accepted, config
        self.config = Config(config, self)
        self.config.ours.tool_error_formatter = self._note_failure
        self._turn = 0
        self._last_call: Call | None = None
        self._is_answered_by_handler = False
        self._failed: set[str] = set()
        self._answered: set[str] = set()
        self._calls: list[Any] = []  # Those of the latest response that have not begun.
        self._tools: dict[object, tuple[Tool, _WithinTool]] = {}
        self.history: History | None = None
        self.requests: list[Asked] = []

    async def run_remembering(self, agent: Any, options: Any) -> agents.RunResultStreaming:
        check_agents(agent)
        memory = await Memory.open(self._run, FRAMEWORK, output_of)
        if memory.step and memory.step.message.get("is_cut"):
            with self.reply.begin_call(shown=False) as call:  # It fails as it did before.
                call.cached()
                call.content()
                call.finish("length")
        step = memory.step or Step({"items": []}, [])
        pause, answered = pause_of(step), [each.call["id"] for each in step.pending]
        answers = (await self._run.history())[-1].input if pause else None
        start = await rehearse(agent, memory.chat, answers, self._theirs, options)
        for id, item in results_of(step).items():
            if id in answered:  # The rehearsal found that it cannot go on.
                with dispatch:
                    self.reply.tool_result(id, None, output_of(item))
                    memory.result(id, item)
        if not isinstance(start, Start):
            return start
        if isinstance(start.input, agents.RunState):
            options.pop("context", None)  # The state has it, together with the approvals.
        self.history = history = History(memory)
        self.config.ours.call_model_input_filter = self._keep_calls_apart
        try:
            result = await self.run(*start, options)
        except agents.ModelBehaviorError:
            is_cut = getattr(self.reply.fault(), "code", None) == "length_truncated"
            if is_cut and self._last_call and (text := self._last_call.whole_text()):
                history.keep_cut(text)
            raise
        if result.interruptions:
            history.keep_pause(result, [tool.id for tool, _ in self._tools.values()], self.requests)
        return result

    async def run(self, agent: Any, input: Any, options: Any) -> agents.RunResultStreaming:
        options["hooks"] = _Hooks(self, options.get("hooks") or agents.RunHooks())
        handlers = (options.get("error_handlers") or {}).items()
        options["error_handlers"] = {kind: self._heeded(kind, one) for kind, one in handlers if one}
        if isinstance(input, agents.RunState):
            await self._resume_agents(agent, input)
        result = agents.Runner.run_streamed(agent, input, run_config=self.config.ours, **options)
        self._result = result
        self._answered.update(id for id, _ in _results_in(result))  # From before a resumption.
        self._calls = [each.raw_item for each in result.new_items if each.type == "tool_call_item"]
        try:
            async for _ in result.stream_events():
                pass
        finally:
            if self.history and self._is_signalled:
                self.history.keep_calls()
            if not (result.run_loop_task is None or result.run_loop_task.done()):
                await _cancel(result)
        if self.history and self._is_answered_by_handler:
            self.history.drop()
        self._give_other_results()
        asking = {each.call_id for each in result.interruptions}
        for tool, within in self._tools.values() if asking else ():  # Their agents have paused.
            for each in (tool, *(each for each in within.tools if within.asks(each, asking))):
                each.pause()
        self.requests = list(map(self._request_for, result.interruptions))
        if self._is_answered_by_handler and isinstance(result.final_output, str):
            self._run.message().emit(result.final_output)
        if self.history and self._is_answered_by_handler:
            self.history.keep_handlers_answer(result)
        return result

    async def _resume_agents(self, agent: Any, state: agents.RunState[Any]) -> None:
        """No hook precedes the call of a paused agent, which is given the run's own config."""
        is_elsewhere = any(each.agent is not agent for each in state.get_interruptions())
        if not (is_elsewhere and (ids := paused_agents_in(state))):
            return
        within = _WithinTool(self, (self._turn, ids[0]))
        for id in ids:
            tool = using_tool(self.reply, id, remembered=bool(self.history))
            await tool.begin()
            self._tools[id] = tool, within
        self.config.lend_to(within)

    async def _keep_calls_apart(self, data: agents.run.CallModelData[Any]) -> Any:
        data.model_data.input = with_unique_ids(data.model_data.input)
        theirs = self._theirs.call_model_input_filter
        return await awaited(theirs(data)) if theirs else data.model_data

    def _request_for(self, item: agents.ToolApprovalItem) -> Asked:
        """A history has only the call of the agent within which another asks."""
        if not (self.history and self._tools) or item.agent is self._result.last_agent:
            return _request_of(item)
        paused = list(self._tools.values())
        asking = (
            tool
            for tool, within in paused
            if any(within.asks(each, {item.call_id}) for each in within.tools)
        )
        outer = next(asking, paused[0][0]).id
        return {**_request_of(item), "id": f"{outer}/{item.call_id}", "tool_call_id": outer}

    def begin_turn(self) -> None:
        self._give_other_results()
        self._turn += 1

    def begin_call(self, model: str | None) -> Call:
        self._last_call = self.reply.begin_call(model, place=(self._turn, "model"))
        return self._last_call

    def refuse_if_tripped(self) -> None:
        """The SDK lets the model go on after a tripwire, and only shows no more of it."""
        for each in self._result.input_guardrail_results:
            if each.output.tripwire_triggered:
                raise agents.InputGuardrailTripwireTriggered(each)

    async def before_acting_on(self, output: list[Any]) -> None:
        self._calls = list(output)

    def end_call(self, response: agents.ModelResponse) -> None:
        if self.history:
            self.history.hold(response.to_input_items(), len(self._result.new_items))

    async def begin_tool(self, context: Any, given: Any) -> None:
        is_named = isinstance(context, ToolContext)
        id = context.tool_call_id if is_named else self._next_call_of(context, given)
        if self.history:
            self.history.keep()
        tool = using_tool(self.reply, id, remembered=bool(self.history))
        within = _WithinTool(self, (self._turn, id))
        await tool.begin()
        self._tools[context if is_named else type(given)] = tool, within
        if is_named:
            context.run_config = Config(self._theirs, within).for_any_agent()
            context.run_config.tool_error_formatter = self._note_failure

    def end_tool(self, context: Any, given: Any, output: object) -> None:
        is_named = isinstance(context, ToolContext)
        key = context if is_named else type(given)
        if is_named and key not in self._tools:  # That of an agent that was resumed.
            key = as_id(context.tool_call_id)
        if not (begun := self._tools.pop(key, None)):
            return
        if not any(isinstance(each, str) for each in self._tools):
            self.config.take_back()
        tool, within = begun
        if is_named or self._is_signalled:  # Otherwise the run's items tell it better.
            with dispatch:  # The screen and the history at once, so that no kill can part them.
                is_given = self.give_result(context.tool_call_id if is_named else tool.id, output)
                if is_given and self.history:
                    item = agents.ItemHelpers.tool_call_output_item(context.tool_call, output)
                    self.history.take_result(item)
        within.end_tools()
        tool.end()

    @property
    def _is_signalled(self) -> bool:
        return self._run._driver.state.terminal is not None

    def _next_call_of(self, context: Any, tool: Any) -> str:
        """The SDK runs the calls of such a tool one by one, in their order."""
        kinds = [kind for made_by, kind in _UNNAMED.items() if isinstance(tool, made_by)]
        for at, call in enumerate(self._calls):
            id = str(read_field(call, "call_id"))
            is_open = read_field(call, "type") in kinds and id not in self._answered
            if is_open and context.is_tool_approved(tool.name, id) is not False:
                del self._calls[at]
                return id
        return str(tool.name)

    def give_result(self, id: str, output: object) -> bool:
        """Of a failure it tells what the model was told, since the SDK keeps the error private."""
        if id not in self._answered:
            self._answered.add(id)
            # An agent that is a tool goes around the formatter, and gives only the standard words.
            standard = agents.default_tool_error_function(self._result.context_wrapper, Exception())
            has_failed = id in self._failed or (isinstance(output, str) and output == standard)
            if has_failed and self._is_signalled:
                return False  # It may only be that an agent within the tool was refused.
            self.reply.tool_result(id, *((None, output) if has_failed else (output, None)))
        return True

    def _give_other_results(self) -> None:
        """No hook names the call of a handoff, of a rejected tool, or of a shell."""
        with dispatch:
            for id, output in _results_in(self._result):
                self.give_result(id, output)
            if self.history and not self._is_signalled:
                self.history.end_step(self._result.new_items)

    async def _note_failure(self, failure: agents.ToolErrorFormatterArgs[Any]) -> Any:
        self._failed.add(failure.call_id)
        theirs = self._theirs.tool_error_formatter
        return await awaited(theirs(failure)) if theirs else None

    def _heeded(self, kind: str, handler: Any) -> Any:
        async def handle(failure: object) -> Any:
            if (answer := await awaited(handler(failure))) is not None:
                if self._last_call and kind != "max_turns":
                    self._last_call.reject()
                self.reply.forgive()
                self._is_answered_by_handler = True
            return answer

        return handle


class _WithinTool:
    """The runs of agents within one call of a tool, which are not shown."""

    is_shown = False

    def __init__(self, caller: _Following, place: tuple[int, str]) -> None:
        self._reply, self.accepted, self._place = caller.reply, caller.accepted, place
        self._prefix = f"{place[1]}/" if caller.history else ""  # A history goes by the ids.
        self.tools: list[Tool] = []

    async def before_acting_on(self, output: list[Any]) -> None:
        """These runs have none of our hooks, so their tools are written down as they are called."""
        for item in output:
            if read_field(item, "type") in _RUN_HERE:
                id = f"{self._prefix}{read_field(item, 'call_id')}"
                tool = using_tool(self._reply, id, nested=True)
                await tool.begin()
                self.tools.append(tool)

    def asks(self, tool: Tool, asking: set[str | None]) -> bool:
        return tool.id.removeprefix(self._prefix) in asking

    def end_tools(self) -> None:
        while self.tools:
            self.tools.pop().end()

    def begin_call(self, model: str | None) -> Call:
        self.end_tools()
        return self._reply.begin_call(model, place=self._place, shown=False)

    def refuse_if_tripped(self) -> None:
        pass


class _Hooks(agents.RunHooks[Any]):
    """Hooks run in step with the model's calls, while the stream's events may lag behind them."""

    def __init__(self, following: _Following, theirs: agents.RunHooks[Any]) -> None:
        if not isinstance(theirs, RunHooksBase):
            raise wrong_argument("hooks", theirs, "an agents.RunHooks")
        self._following, self._theirs = following, theirs
        for name in dir(theirs):
            if name.startswith("on_") and name not in vars(_Hooks):
                setattr(self, name, getattr(theirs, name))

    async def on_agent_start(self, context: Any, agent: Any) -> None:
        await self._theirs.on_agent_start(context, agent)
        self._following.config.serve(agent)

    async def on_llm_start(self, context: Any, agent: Any, *request: Any, **named: Any) -> None:
        self._following.begin_turn()
        await self._theirs.on_llm_start(context, agent, *request, **named)

    async def on_llm_end(self, context: Any, agent: Any, response: Any) -> None:
        self._following.end_call(response)
        await self._theirs.on_llm_end(context, agent, response)

    async def on_handoff(self, context: Any, from_agent: Any, to_agent: Any) -> None:
        if history := self._following.history:
            to_it = [each for each in handoffs_of(from_agent) if each.agent_name == to_agent.name]
            for each in to_it[:1]:
                names = {each.tool_name for each in to_it}
                history.take_handoff(names, each.get_transfer_message(to_agent))
        await self._theirs.on_handoff(context=context, from_agent=from_agent, to_agent=to_agent)

    async def on_tool_start(self, context: Any, agent: Any, tool: Any) -> None:
        await self._following.begin_tool(context, tool)
        await self._theirs.on_tool_start(context, agent, tool)

    async def on_tool_end(self, context: Any, agent: Any, tool: Any, result: object) -> None:
        self._following.end_tool(context, tool, result)
        await self._theirs.on_tool_end(context, agent, tool, result)
        self._following.config.serve(agent)  # A tool may have given it another model.


def _results_in(result: agents.RunResultStreaming) -> Iterator[tuple[str, object]]:
    for item in result.new_items:
        if isinstance(item, agents.ToolCallOutputItem) and item.call_id:
            yield item.call_id, item.output
        elif isinstance(item, agents.HandoffOutputItem):
            raw = cast(dict[str, Any], item.raw_item)
            yield raw["call_id"], raw["output"]


async def _cancel(result: agents.RunResultStreaming) -> None:
    """The agent runs in a task of its own, which would go on. Reading waits for its clean-up."""
    result.cancel()
    with suppress(Exception):
        async for _ in result.stream_events():
            pass
