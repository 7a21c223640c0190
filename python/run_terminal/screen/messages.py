"""`to_messages`: a history as the messages that a client has after reading its streams."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

from ..contract.checks import check_boolean, check_word
from ..contract.errors import ContractError
from ..contract.event import RunEvent
from ..frameworks.chat import check_message
from ..ledger.model.turn import Turn
from ..sse.encoder import Chunk, Options, PausedRun
from ..sse.wire import encoder_for
from .ag_ui import AgUiClient
from .ai_sdk import AiSdkClient
from .client import ChatProtocol, Client, Json, object_or_empty

_CLIENTS: dict[ChatProtocol, Client] = {"ai-sdk": AiSdkClient(), "ag-ui": AgUiClient()}


def to_messages(
    turns: Sequence[Turn],
    protocol: ChatProtocol,
    *,
    reasoning: bool = True,
    tools: bool = True,
    errors: bool = False,
) -> list[dict[str, Any]]:
    """The client's own messages for `supervisor.history(key)`, with the options of `to_sse`.

    If the last reply is under way, what its stream will send is left out.
    """
    client, messages = client_of(protocol), list[Json]()
    if not (isinstance(turns, Sequence) and all(isinstance(turn, Turn) for turn in turns)):
        raise ContractError("not_a_list", "turns", turns, "the result of `supervisor.history`")
    options = Options(
        reasoning=check_boolean("reasoning", reasoning),
        tools=check_boolean("tools", tools),
        errors=check_boolean("errors", errors),
    )
    for exchange in (exchanges := exchanges_of(turns)):
        first, last, is_latest = exchange[0], exchange[-1], exchange is exchanges[-1]
        if parts := parts_of(first):
            messages.append(
                client.user_message(message_id_of(first), parts, parts[0].get(protocol))
            )
        if not is_latest and last.outcome and last.outcome.code == "input_required":
            lapsed = replace(last.outcome, code="input_lapsed", requests=())
            exchange[-1] = replace(last, outcome=lapsed)
        is_under_way = is_latest and not last.outcome
        if protocol == "ai-sdk":  # Its stream has the whole reply, and AG-UI's has one run of it.
            messages += [] if is_under_way else client.fold(_chunks_of(exchange, protocol, options))
            continue
        runs = range(1, len(exchange) + (not is_under_way))
        chunks = [each for n in runs for each in _chunks_of(exchange[:n], protocol, options)]
        messages += client.fold(chunks)
        if is_latest and messages and (pending := _pending(last, chunks)):
            metadata = object_or_empty(messages[-1].get("metadata"))
            messages[-1] = messages[-1] | {"metadata": metadata | pending}
    return messages


def client_of(protocol: ChatProtocol) -> Client:
    return _CLIENTS[check_word("protocol", protocol, tuple(_CLIENTS))]


def exchanges_of(turns: Sequence[Turn]) -> list[list[Turn]]:
    exchanges: list[list[Turn]] = []
    for turn in turns:
        if not (exchanges and turn.resumes == exchanges[-1][-1].run_id):
            exchanges.append([])
        exchanges[-1].append(turn)
    return exchanges


def parts_of(turn: Turn) -> list[Json]:
    """None, unless its input is a message."""
    try:
        check_message(turn.input)
    except ContractError:
        return []
    return [{"type": "text", "text": turn.input}] if isinstance(turn.input, str) else turn.input


def message_id_of(turn: Turn) -> str:
    first = object_or_empty(turn.input[0] if isinstance(turn.input, list) and turn.input else None)
    ids = (object_or_empty(first.get(protocol)).get("id") for protocol in _CLIENTS)
    return next(filter(None, ids), f"{turn.run_id}:input")


def _chunks_of(exchange: Sequence[Turn], protocol: ChatProtocol, options: Options) -> list[Chunk]:
    encoder = encoder_for(protocol, exchange[-1].run_id, options)
    earlier = [
        PausedRun(paused.run_id, _events_of(paused), object_or_empty(answer.input))
        for paused, answer in pairwise(exchange)
    ]
    chunks = encoder.start(earlier)
    for event in _events_of(exchange[-1]):
        chunks += encoder.add(event)
    return chunks


def _events_of(turn: Turn) -> list[RunEvent]:
    number = turn.events[-1].number + 1 if turn.events else 1
    return [
        *turn.events,
        *([RunEvent(number, "end", outcome=turn.outcome)] if turn.outcome else ()),
    ]


def _pending(last: Turn, chunks: Sequence[Chunk]) -> Json:
    """AG-UI's messages have no place of their own for a run to join, or for what one asks."""
    if not last.outcome:
        return {"runId": last.run_id}
    outcome = chunks[-1].get("outcome", {})
    return {name: outcome[name] for name in ("interrupts", "pendingToolCallIds") if name in outcome}
