"""`follow` for a LangGraph graph, and so for LangChain's agents."""

from collections.abc import Mapping
from typing import Any, Literal, TypeVar, overload
from uuid import UUID

from ..contract.thrown import RunFailedError, message_of
from ..reply.errors import ProviderError
from ..reply.reader import Call, Reply
from ..supervisor.run import Run
from .following import following, needing, refuse_if_stopped, translate, wrong_argument

with needing(__name__, "langgraph"):
    from langchain_core.callbacks import BaseCallbackManager
    from langchain_core.messages import BaseMessage
    from langchain_core.runnables import RunnableConfig
    from langgraph.callbacks import GraphCallbackHandler
    from langgraph.constants import TAG_NOSTREAM
    from langgraph.pregel import Pregel
    from langgraph.types import GraphOutput

T = TypeVar("T")
Output = TypeVar("Output", bound=Any)

_CODES = {
    "GraphRecursionError": "step_limit",
    "ModelCallLimitExceededError": "step_limit",
    "ToolCallLimitExceededError": "step_limit",
    "PIIDetectionError": "guardrail",
    "ModelRefusalError": "refused",
    "ModelRateLimitError": "rate_limited",
    "ModelAPIError": "provider_error",
    "ModelConnectionError": "provider_error",
    "ModelTimeoutError": "provider_error",
    "IncompleteStreamError": "provider_error",
    "StreamChunkTimeoutError": "provider_error",
    "ModelError": "bad_request",
}
# Each provider's package has its own name for it.
_FINISH_KEYS = ("finish_reason", "stop_reason", "stopReason", "done_reason")
# At its limit, `create_react_agent` raises nothing, and puts this in place of the model's message.
_OUT_OF_STEPS = "Sorry, need more steps to process this request."


@overload
async def follow(
    run: Run,
    graph: Pregel[Any, Any, Any, Output],
    input: Any,
    config: RunnableConfig | None = None,
    *,
    version: Literal["v2"],
    **options: Any,
) -> GraphOutput[Output]: ...
@overload
async def follow(
    run: Run,
    graph: Pregel[Any, Any, Any, Any],
    input: Any,
    config: RunnableConfig | None = None,
    **options: Any,
) -> dict[str, Any] | Any: ...
async def follow(
    run: Run, graph: Any, input: Any, config: RunnableConfig | None = None, **options: Any
) -> Any:
    """Gives what `graph.ainvoke(input, config, **options)` gives."""
    with following(run, _CODES) as reply:
        if not hasattr(graph, "ainvoke"):
            raise wrong_argument("graph", graph, "a compiled graph, such as builder.compile()")
        result = await graph.ainvoke(input, _with(_Handler(run, reply), config or {}), **options)
    match getattr(result, "value", result):
        case {"messages": [*_, BaseMessage(content=text)]} if text == _OUT_OF_STEPS:
            raise RunFailedError("the agent ran out of steps", "step_limit")
    return result


def _with(handler: "_Handler", config: RunnableConfig) -> RunnableConfig:
    theirs = config.get("callbacks") or []
    if isinstance(theirs, BaseCallbackManager):
        manager = theirs.copy()
        manager.add_handler(handler)
        return {**config, "callbacks": manager}
    return {**config, "callbacks": [*theirs, handler]}


class _Handler(GraphCallbackHandler):
    """It is called on the event loop for async nodes, and in their threads for plain ones."""

    run_inline = True
    raise_error = True  # Nothing else can keep a thread from its next request or tool.

    def __init__(self, run: Run, reply: Reply) -> None:
        self._run = run
        self._reply = reply
        self._calls: dict[UUID, Call] = {}
        self._streamed: set[UUID] = set()
        self._within_tools: set[UUID | None] = set()

    # A model streams only if some handler has these two methods.

    def tap_output_aiter(self, run_id: UUID, output: T) -> T:
        return output

    def tap_output_iter(self, run_id: UUID, output: T) -> T:
        return output

    def on_chain_start(
        self, *_: Any, run_id: UUID, parent_run_id: UUID | None = None, **__: Any
    ) -> None:
        if parent_run_id in self._within_tools:
            self._within_tools.add(run_id)

    def on_chat_model_start(
        self,
        *_: Any,
        run_id: UUID,
        parent_run_id: UUID | None = None,
        tags: list[str] | None = None,
        metadata: dict[str, Any] | None = None,
        **__: Any,
    ) -> None:
        refuse_if_stopped(self._run)
        if parent_run_id not in self._within_tools and TAG_NOSTREAM not in (tags or ()):
            self._calls[run_id] = self._reply.begin_call((metadata or {}).get("langgraph_node"))

    def on_llm_new_token(self, *_: Any, chunk: Any = None, run_id: UUID, **__: Any) -> None:
        refuse_if_stopped(self._run)
        # Even an empty chunk counts: ChatOpenAI empties those that have only reasoning in them.
        self._run.touch()
        if chunk and (call := self._calls.get(run_id)):
            self._streamed.add(run_id)
            _read(call, chunk.message)

    def on_llm_end(self, response: Any, *, run_id: UUID, **_: Any) -> None:
        if call := self._calls.pop(run_id, None):
            if run_id not in self._streamed:
                _read(call, response.generations[0][0].message)
                call.finish(call.finish_reason or "stop")  # A whole message was not cut off.
            call.end()

    def on_llm_error(self, error: BaseException, *, run_id: UUID, **_: Any) -> None:
        call = self._calls.pop(run_id, None)
        if call and (fault := translate(error, _CODES)):
            call.fail(ProviderError(message_of(fault), getattr(fault, "status", None), fault.code))
            call.end()

    def on_tool_start(self, *_: Any, run_id: UUID, **__: Any) -> None:
        refuse_if_stopped(self._run)
        self._within_tools.add(run_id)
        self._reply.begin_tool(run_id)

    def on_tool_end(self, *_: Any, run_id: UUID, **__: Any) -> None:
        self._reply.end_tool(run_id)

    on_tool_error = on_tool_end

    def on_interrupt(self, event: object) -> None:
        self._run.request_input()


def _read(call: Call, message: Any) -> None:
    call.text(text := str(message.text))
    call.refusal(message.additional_kwargs.get("refusal") or "")
    for block in message.content if isinstance(message.content, list) and not text else ():
        match block:
            case {"type": "refusal", "refusal": str(refusal)}:
                call.refusal(refusal)
            case {"type": "image" | "image_url" | "image_generation_call" | "audio" | "file"}:
                call.content()
    if getattr(message, "tool_call_chunks", None) or message.tool_calls:
        call.content()
    _read_finish(call, message.response_metadata)


def _read_finish(call: Call, metadata: Mapping[str, Any]) -> None:
    reasons = [(metadata.get("incomplete_details") or {}).get("reason")]
    reasons += map(metadata.get, _FINISH_KEYS)
    call.finish(next(filter(None, reasons), None), metadata.get("normalized_finish_reason"))
