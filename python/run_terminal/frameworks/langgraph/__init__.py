"""`follow` for a LangGraph graph, and so for LangChain's agents."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, Literal, TypeVar, overload

from ...contract.checks import check_boolean
from ...contract.thrown import RunFailedError
from ...reply.reader import Flaw
from ...supervisor.run import Run
from ..guard import following, needing, wrong_argument

with needing(__name__, "langgraph"):
    from langchain_core.runnables import RunnableConfig
    from langgraph.pregel import Pregel
    from langgraph.types import GraphOutput

from .handler import Handler
from .recorder import Recorder
from .saved_chat import with_missing_results
from .thread import Thread

__all__ = ["follow"]

Output = TypeVar("Output", bound=Any)

_CODES = {
    "GraphRecursionError": "step_limit",
    "ModelCallLimitExceededError": "step_limit",
    "ToolCallLimitExceededError": "step_limit",
    "PIIDetectionError": "guardrail",
    "ModelRefusalError": "refused",
    "LengthFinishReasonError": "length_truncated",
    "ContentFilterFinishReasonError": "content_filtered",
    "ModelRateLimitError": "rate_limited",
    "ModelAPIError": "provider_error",
    "ModelConnectionError": "provider_error",
    "ModelTimeoutError": "provider_error",
    "IncompleteStreamError": "provider_error",
    "StreamChunkTimeoutError": "provider_error",
    "ModelError": "bad_request",
}
# At these limits LangChain's agents raise nothing, and put their own words in the model's mouth.
# Those words are the only mark that they leave.
_AT_A_LIMIT = re.compile(
    r"Sorry, need more steps to process this request\."
    r"|(Model call limits exceeded|('.+' tool|Tool) call limit reached): (thread|run) limit .+"
)


@overload
async def follow(
    run: Run,
    graph: Pregel[Any, Any, Any, Output],
    input: Any = None,
    config: RunnableConfig | None = None,
    *,
    version: Literal["v2"],
    remember: bool = False,
    accept: Iterable[Flaw] = (),
    **options: Any,
) -> GraphOutput[Output]: ...
@overload
async def follow(
    run: Run,
    graph: Pregel[Any, Any, Any, Any],
    input: Any = None,
    config: RunnableConfig | None = None,
    *,
    remember: bool = False,
    accept: Iterable[Flaw] = (),
    **options: Any,
) -> dict[str, Any] | Any: ...
async def follow(
    run: Run,
    graph: Any,
    input: Any = None,
    config: RunnableConfig | None = None,
    *,
    remember: bool = False,
    accept: Iterable[Flaw] = (),
    **options: Any,
) -> Any:
    """Gives what `graph.ainvoke(input, config, **options)` gives.

    With `remember`, its messages are the chat of the run's key, and `input` is any other state.
    """
    accept = list(accept) if isinstance(accept, Iterator) else accept
    notice, config = "", config or {}
    with following(run, accept=accept, codes=_CODES) as reply:
        if not hasattr(graph, "ainvoke"):
            raise wrong_argument("graph", graph, "a compiled graph, such as builder.compile()")

        async def invoke(input: Any, config: RunnableConfig, recorder: Recorder | None) -> Any:
            nonlocal notice
            handler = Handler(run, reply, recorder)
            with handler.innermost():
                result = await graph.ainvoke(input, handler.added_to(config), **options)
            notice = handler.notice
            return result

        if check_boolean("remember", remember):
            thread = Thread(run, graph, input, config, options)
            if thread.is_saved:
                options.setdefault("durability", "sync")  # So the state keeps up with the history.
            result = await thread.take_turn(reply, invoke)
        else:
            result = await invoke(await with_missing_results(graph, input, config), config, None)
        if _AT_A_LIMIT.fullmatch(notice) and "step_limit" not in accept:
            raise RunFailedError(notice, "step_limit")
    return result
