"""`to_messages`: a history as the messages that a client has after reading its streams."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise, takewhile
from typing import Any, get_args

from ..contract.checks import check_boolean, check_word
from ..contract.errors import ContractError
from ..contract.event import RunEvent
from ..frameworks.chat import check_message
from ..ledger.model.turn import Turn
from ..sse.encoder import Chunk, Encoder, Options, PausedRun
from ..sse.wire import encoder_for
from .ag_ui import AgUiClient, results_added
from .ai_sdk import AiSdkClient
from .client import ChatProtocol, Client, Json, object_or_empty

_CLIENTS = (AiSdkClient(), AgUiClient())
_REQUESTS = ("tool-approval-request", "data-request")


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
    client, messages, known_calls = client_of(protocol), list[Json](), set[str]()
    if not (isinstance(turns, Sequence) and all(isinstance(turn, Turn) for turn in turns)):
        raise ContractError("not_a_list", "turns", turns, "the result of `supervisor.history`")
    options = Options(
        reasoning=check_boolean("reasoning", reasoning),
        tools=check_boolean("tools", tools),
        errors=check_boolean("errors", errors),
        is_folded_here=True,
    )
    for exchange in (exchanges := exchanges_of(turns)):
        first, last, is_latest = exchange[0], exchange[-1], exchange is exchanges[-1]
        if parts := parts_of(first):
            posted = parts[0].get(client.name)
            messages.append(client.user_message(message_id_of(first), parts, posted))
        if not is_latest and last.outcome and last.outcome.code == "input_required":
            lapsed = replace(last.outcome, code="input_lapsed", requests=())
            exchange[-1] = replace(last, outcome=lapsed)
        is_under_way = is_latest and not last.outcome
        if protocol != "ag-ui":  # Its stream has the whole reply, and AG-UI's has one run of it.
            if not is_under_way:
                messages += client.fold(_chunks_of(exchange, protocol, options))
            continue
        chunks = list[Chunk]()
        for count in range(1, len(exchange) + (not is_under_way)):
            known = replace(options, known_calls=_like_those_of(exchange, known_calls))
            chunks += (added := _chunks_of(exchange[:count], protocol, known))
            known_calls |= {c["toolCallId"] for c in added if c["type"] == "TOOL_CALL_START"}
            for answer in exchange[count : count + 1]:
                chunks += results_added(exchange[count - 1], added, object_or_empty(answer.input))
        messages += client.fold(chunks)
        if is_latest and messages and (pending := _pending(last, chunks)):
            metadata = object_or_empty(messages[-1].get("metadata"))
            messages[-1] = messages[-1] | {"metadata": metadata | pending}
    return messages


def calls_before(turns: Sequence[Turn], run_id: str, **shown: bool) -> list[str]:
    """The ids of the calls that AG-UI's client has when it reads this run."""
    earlier = list(takewhile(lambda turn: turn.run_id != run_id, turns))
    if earlier and not earlier[-1].outcome:  # It has what there is of a reply that this one ends.
        earlier.append(replace(earlier[-1], run_id=run_id, input=None, resumes=None))
    messages = to_messages(earlier, "ag-ui", **shown)
    return [call["id"] for each in messages for call in each.get("toolCalls", ())]


def counted_answers(turns: Sequence[Turn], run_id: str, protocol: ChatProtocol) -> list[Chunk]:
    """Asks again and answers as this run's input does, for a client that answered otherwise."""
    at = next((at for at, turn in enumerate(turns) if turn.run_id == run_id), -1)
    exchange = exchanges_of(turns[: at + 1])[-1:]
    chunks = _opening_of(exchange[0], protocol, Options(is_folded_here=True))[1] if exchange else []
    answers = list(takewhile(lambda each: each["type"] != "finish-step", reversed(chunks)))
    before = reversed(chunks[: -len(answers) - 1])
    asked = takewhile(lambda each: each["type"] in _REQUESTS, before)
    wanted = "tool-" if protocol == "ai-sdk-7" else ("tool-approval-request", "tool-output")
    return [each for each in (*asked, *reversed(answers)) if each["type"].startswith(wanted)]


def client_of(protocol: ChatProtocol) -> Client:
    check_word("protocol", protocol, get_args(ChatProtocol))
    return next(client for client in _CLIENTS if protocol.startswith(client.name))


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
    ids = (object_or_empty(first.get(client.name)).get("id") for client in _CLIENTS)
    return next(filter(None, ids), f"{turn.run_id}:input")


def _opening_of(
    exchange: Sequence[Turn], protocol: ChatProtocol, options: Options
) -> tuple[Encoder, list[Chunk]]:
    encoder = encoder_for(protocol, exchange[-1].run_id, options)
    earlier = [
        PausedRun(paused.run_id, _events_of(paused), object_or_empty(answer.input))
        for paused, answer in pairwise(exchange)
    ]
    return encoder, encoder.start(earlier)


def _chunks_of(exchange: Sequence[Turn], protocol: ChatProtocol, options: Options) -> list[Chunk]:
    encoder, chunks = _opening_of(exchange, protocol, options)
    return chunks + [chunk for event in _events_of(exchange[-1]) for chunk in encoder.add(event)]


def _like_those_of(exchange: Sequence[Turn], known_calls: set[str]) -> list[str]:
    """The few that can matter to its encoder, so that a long chat costs no more for each turn."""
    ids = set[str]()
    for turn in exchange:
        calls = [(e.id, e.message) for e in turn.events if e.type == "tool_call"]
        calls += [(r.get("tool_call_id"), 0) for r in turn.outcome.requests] if turn.outcome else []
        for id, message in calls:
            ids |= {f"{id}", f"{id}-{turn.run_id}-{message}"}
    return list(ids & known_calls)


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
