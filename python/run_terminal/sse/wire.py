"""Which encoder a protocol has, and its chunks as text (SSE-1)."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from operator import attrgetter
from typing import Literal, get_args

from ..contract.checks import check_word
from ..contract.event import RunEvent
from ..contract.json_value import escaped, json_text
from .ag_ui import AgUiEncoder
from .ai_sdk import AiSdkEncoder
from .encoder import PIECES_APART, Chunk, Encoder, Options
from .events import EventsEncoder

SseProtocol = Literal["ai-sdk", "ai-sdk-7", "ai-sdk-6", "ai-sdk-5", "ag-ui", "events"]

KEEP_ALIVE = ": keep-alive\n\n"
SSE_HEADERS = {
    "content-type": "text/event-stream",
    "cache-control": "no-cache, no-transform",
    "x-accel-buffering": "no",
    "x-vercel-ai-ui-message-stream": "v1",
}
# JSON lets these stand, but some readers of lines break at them.
_LINE_BREAKS = re.compile("[\x85\u2028\u2029]")
_MANY_PIECES = 64


def encoder_for(protocol: SseProtocol, run_id: str, options: Options) -> Encoder:
    match check_word("protocol", protocol, get_args(SseProtocol)):
        case "ai-sdk":
            return AiSdkEncoder(run_id, options)
        case "ai-sdk-7" | "ai-sdk-6" | "ai-sdk-5":
            return AiSdkEncoder(run_id, options, version=int(protocol[-1]))
        case "ag-ui":
            return AgUiEncoder(run_id, options)
    return EventsEncoder(run_id, options)


def frames(chunks: list[Chunk]) -> str:
    return escaped("".join(map(_frame, chunks)), _LINE_BREAKS)


def chunks_of(encoder: Encoder, events: list[RunEvent]) -> Iterator[Chunk]:
    """Many pieces of one message go through the encoder together."""
    can_join = not isinstance(encoder, EventsEncoder)  # There, each keeps its number.
    for (kind, _), group in groupby(events, attrgetter("type", "message")):
        alike = list(group)
        if can_join and len(alike) >= _MANY_PIECES and kind in ("text", "reasoning"):
            alike = [replace(alike[-1], text="".join([each.text or "" for each in alike]))]
        for event in alike:
            yield from encoder.add(event)
    if events[-1].number % PIECES_APART < len(events):
        encoder.join_pieces()


def end_mark(protocol: SseProtocol) -> str:
    return "data: [DONE]\n\n" if protocol.startswith("ai-sdk") else ""


def _frame(chunk: Chunk) -> str:
    id = f"id: {chunk['number']}\n" if "number" in chunk else ""
    return f"{id}data: {json_text(chunk)}\n\n"
