"""Which encoder a protocol has, and its chunks as text (SSE-1)."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from json.encoder import encode_basestring
from operator import attrgetter
from typing import Literal, get_args

from ..contract.checks import check_word
from ..contract.event import RunEvent
from .ag_ui import AgUiEncoder
from .ai_sdk import AiSdkEncoder
from .encoder import PIECES_APART, Chunk, Encoder, Options
from .events import EventsEncoder

SseProtocol = Literal["ai-sdk", "ai-sdk-6", "ai-sdk-5", "ag-ui", "events"]

KEEP_ALIVE = ": keep-alive\n\n"
SSE_HEADERS = {
    "content-type": "text/event-stream",
    "cache-control": "no-cache, no-transform",
    "x-accel-buffering": "no",
    "x-vercel-ai-ui-message-stream": "v1",
}
# JSON lets these stand, but some readers of lines break at them, and UTF-8 has no surrogates.
_UNSAFE = re.compile("[\x85\u2028\u2029\ud800-\udfff]")
_MANY_PIECES = 64
_to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def encoder_for(protocol: SseProtocol, run_id: str, options: Options) -> Encoder:
    match check_word("protocol", protocol, get_args(SseProtocol)):
        case "ai-sdk":
            return AiSdkEncoder(run_id, options)
        case "ai-sdk-6" | "ai-sdk-5":
            return AiSdkEncoder(run_id, options, version=int(protocol[-1]))
        case "ag-ui":
            return AgUiEncoder(run_id, options)
    return EventsEncoder(run_id, options)


def frames(chunks: list[Chunk]) -> str:
    return _escaped("".join(map(_frame, chunks)))


def frames_of(encoder: Encoder, events: list[RunEvent]) -> Iterator[str]:
    """Many pieces of one message go through the encoder together."""
    for (kind, _), group in groupby(events, attrgetter("type", "message")):
        alike = list(group)
        if len(alike) < _MANY_PIECES or kind not in ("text", "reasoning"):
            yield from (frames(encoder.add(event)) for event in alike)
        elif not isinstance(encoder, EventsEncoder):
            text = "".join([each.text or "" for each in alike])
            yield frames(encoder.add(replace(alike[-1], text=text)))
        elif encoder.add(alike[0]):  # Each keeps its number.
            yield _numbered_frames(alike)
    if events[-1].number % PIECES_APART < len(events):
        encoder.join_pieces()


def end_mark(protocol: SseProtocol) -> str:
    return "data: [DONE]\n\n" if protocol.startswith("ai-sdk") else ""


def _frame(chunk: Chunk) -> str:
    return (
        f"id: {chunk['number']}\n" if "number" in chunk else ""
    ) + f"data: {_to_json(chunk)}\n\n"


def _numbered_frames(pieces: list[RunEvent]) -> str:
    """What `frames` gives for them, in a fraction of the time."""
    same = f'"type":"{pieces[0].type}","message":{pieces[0].message},"text":'
    texts = [
        f'id: {each.number}\ndata: {{"number":{each.number},'
        f"{same}{encode_basestring(each.text or '')}}}\n\n"
        for each in pieces
    ]
    return _escaped("".join(texts))


def _escaped(text: str) -> str:
    return text if text.isascii() else _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)
