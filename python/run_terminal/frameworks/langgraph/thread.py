"""Under `remember`, runs a graph on its key's thread, which is first made to match the history."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any

from langchain_core.messages import BaseMessage
from langchain_core.runnables import RunnableConfig
from langgraph.channels import LastValue
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.constants import END
from langgraph.pregel import Pregel
from langgraph.types import Command, GraphOutput, Overwrite, StateSnapshot

from ...contract.errors import ContractError
from ...reply.reader import Reply
from ...supervisor.run import Run
from ..chat import Step, is_a_question
from ..guard import refuse_if_signalled, wrong_argument
from ..memory import Memory, refuse_own_chat
from .history import FRAMEWORK, History, is_an_input, output_of
from .recorder import Recorder, chat_in

Invoke = Callable[[Any, RunnableConfig, Recorder], Awaitable[Any]]

_MESSAGES = (
    "a state with `messages: Annotated[list, add_messages]`, such as MessagesState, "
    "since `remember` puts the chat there"
)
_A_CHECKPOINTER = (
    "one that all workers share, since LangGraph keeps a pause there: "
    "pass checkpointer=... to create_agent or compile"
)
_NO_CHAT_OF_ITS_OWN = (
    "one without checkpointer=True, since it would keep a second chat, "
    "and tell the model of messages that were replaced or erased"
)
_NO_EARLIER_CHAT = (
    "one whose thread has no messages from before `remember`, since the model would lose them: "
    "go on with this chat without `remember`, give it a new key, "
    "or delete the thread with checkpointer.adelete_thread(key)"
)


class Thread:
    def __init__(
        self, run: Run, graph: Any, input: Any, config: RunnableConfig, options: Mapping[str, Any]
    ) -> None:
        if not isinstance(graph, Pregel):
            raise wrong_argument("graph", graph, "a compiled graph, such as builder.compile()")
        channel = graph.channels.get("messages")
        if channel is None or isinstance(channel, LastValue):
            names = [name for name in graph.stream_channels_list if not name.startswith("__")]
            raise ContractError("not_with_remember", "graph", names, _MESSAGES)
        self.is_saved = isinstance(graph.checkpointer, BaseCheckpointSaver)
        if not self.is_saved and _asks_for_approval(graph):
            raise _needs_a_checkpointer()
        for name, each in graph.get_subgraphs(recurse=True):
            if (
                isinstance(each, Pregel)
                and each.checkpointer is True
                and "messages" in each.channels
            ):
                raise ContractError("not_with_remember", "subgraph", name, _NO_CHAT_OF_ITS_OWN)
        own = {**(graph.config or {}).get("configurable", {}), **config.get("configurable", {})}
        refuse_own_chat(
            input=input.get("messages") if isinstance(input, Mapping) else input,
            thread_id=None if own.get("thread_id") == run.key else own.get("thread_id"),
            checkpoint_id=own.get("checkpoint_id"),
        )
        self._run, self._graph, self._input, self._options = run, graph, input or {}, options
        self._config: RunnableConfig = {**config, "configurable": own | {"thread_id": run.key}}

    async def take_turn(self, reply: Reply, invoke: Invoke) -> Any:
        history = History(await Memory.open(self._run, FRAMEWORK, output_of))
        if self.is_saved and history.is_new and await self._has_an_earlier_chat():
            raise ContractError("not_with_remember", "key", self._run.key, _NO_EARLIER_CHAT)
        step = history.step
        if step.message.get("final"):  # An earlier attempt got this far.
            return await self._final_state(history.messages())
        if step.resumed is not None and (history.open_calls() or not history.memory.has_items):
            input, config = _command_of(step), await self._at_the_pause(history)
        else:
            input, config = await self._matched(history), self._config
        while True:
            try:
                result = await invoke(input, config, recorder := Recorder(history))
            finally:
                # The screen has the calls of a message whose tools were yet to begin.
                if self._run._driver.state.terminal and history.has_new_calls():
                    history.remember_changes()
            refuse_if_signalled(self._run)
            if recorder.refusal:
                raise recorder.refusal
            if recorder.requests or not recorder.has_skipped:
                break
            input, config = await self._matched(history), self._config
        if recorder.requests is not None:
            if not self.is_saved:
                raise _needs_a_checkpointer()
            paused = await self._graph.aget_state(self._config)
            history.remember_pause(_id_of(paused.config), recorder.askers)
            reply.request_input(recorder.asked())
        elif _is_an_answer(reply, chat_in(recorder.output)):
            if messages := chat_in(recorder.output):  # An output schema may leave them out.
                history.see_state(messages)
            history.remember_changes(is_final=True)
        await history.memory.until_stored()
        return result

    async def _has_an_earlier_chat(self) -> bool:
        """A thread that has ever had a run's input is ours, even if the run was erased."""
        saved = await self._graph.aget_state(self._config)
        if not chat_in(saved.values):
            return False
        while not any(map(is_an_input, chat_in(saved.values))):
            if not saved.parent_config:
                return True
            saved = await self._graph.aget_state(saved.parent_config)
        return False

    async def _matched(self, history: History) -> Any:
        """Gives the input with which the graph goes on from the end of the history."""
        graph, config, messages = self._graph, self._config, history.messages()
        update = {"messages": Overwrite(messages)}
        if not (self.is_saved and (saved := await graph.aget_state(config)).tasks):
            return {**self._input, **update}
        ids = [each.id for each in chat_in(saved.values)]
        if ids == [each.id for each in messages] and _is_between_nodes(saved):
            return None
        await graph.aupdate_state(config, None, END)  # This keeps what finished nodes wrote.
        node, *others = {task.name for task in saved.tasks}
        runs_tools = hasattr(graph.nodes[node].bound, "tools_by_name")
        if runs_tools and not others and history.step.message.get("asking", "") in ids:
            await graph.aupdate_state(config, update, node)
            return None
        return {**self._input, **update}

    async def _at_the_pause(self, history: History) -> RunnableConfig:
        """An earlier attempt may have gone on from there, and a lost worker from anywhere."""
        if not self.is_saved:
            raise _needs_a_checkpointer()
        id = history.step.others[-1]["checkpoint_id"]
        at: RunnableConfig = {
            **self._config,
            "configurable": self._config["configurable"] | {"checkpoint_id": id},
        }
        saved = await self._graph.aget_state(self._config)
        if any(answer is not False for _, answer in history.step.resumed or ()):
            while history.open_calls() and saved.parent_config and _id_of(saved.config) > id:
                saved = await self._graph.aget_state(saved.parent_config)
        if _id_of(saved.config) == id:
            return self._config
        if not (await self._graph.aget_state(at)).created_at:
            raise _needs_a_checkpointer("one without the paused thread")
        return at

    async def _final_state(self, messages: list[BaseMessage]) -> Any:
        saved = (await self._graph.aget_state(self._config)).values if self.is_saved else {}
        state = {**saved, "messages": messages}
        return GraphOutput(state) if self._options.get("version") == "v2" else state


def _asks_for_approval(graph: Pregel[Any, Any, Any, Any]) -> bool:
    graphs = [graph, *(each for _, each in graph.get_subgraphs(recurse=True))]
    names = (name for each in graphs for name in getattr(each, "nodes", ()))
    return any(name.startswith("HumanInTheLoopMiddleware") for name in names)


def _needs_a_checkpointer(got: str | None = None) -> ContractError:
    return ContractError("needs_a_checkpointer", "checkpointer", got, _A_CHECKPOINTER)


def _command_of(step: Step) -> Command[Any] | None:
    resume: dict[str, Any] = {}
    for request, answer in step.resumed or ():
        decision = {"type": "approve" if answer else "reject"}
        if not answer and step.reasons.get(request["id"]):
            decision["message"] = step.denial_of(request["id"])
        if batch := request.get("interrupt_id"):
            resume.setdefault(str(batch), {"decisions": []})["decisions"].append(decision)
        else:
            resume[request["id"]] = answer if is_a_question(request) else decision
    return Command(resume=resume) if resume else None


def _is_between_nodes(saved: StateSnapshot) -> bool:
    """No node has got anywhere that the history does not tell of."""
    return not any(task.state or task.result or task.interrupts for task in saved.tasks)


def _is_an_answer(reply: Reply, messages: Sequence[BaseMessage]) -> bool:
    """A text that ran into the limit stays on the screen, and the user may ask for the rest."""
    is_cut = getattr(reply.fault(), "code", None) == "length_truncated"
    return not reply.fault() or (is_cut and bool(messages and messages[-1].text))


def _id_of(config: RunnableConfig) -> str:
    return str(config["configurable"].get("checkpoint_id", ""))
