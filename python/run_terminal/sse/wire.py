"""Which encoder a protocol has, and its chunks as text (SSE-1)."""

import re
from typing import Literal, get_args

from ..contract.checks import check_word
from ..contract.json_value import json_text
from .ag_ui import AgUiEncoder
from .ai_sdk import AiSdkEncoder
from .encoder import Chunk, Encoder, Options
from .events import EventsEncoder

SseProtocol = Literal["ai-sdk", "ai-sdk-6", "ai-sdk-5", "ag-ui", "events"]

KEEP_ALIVE = ": keep-alive\n\n"
SSE_HEADERS = {
    "content-type": "text/event-stream",
    "cache-control": "no-cache, no-transform",
    "x-accel-buffering": "no",
    "x-vercel-ai-ui-message-stream": "v1",
}
# JSON lets these stand, but some readers of lines break at them.
_LINE_BREAKS = re.compile("[\x85\u2028\u2029]")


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
    return "".join(map(_frame, chunks))


def end_mark(protocol: SseProtocol) -> str:
    return "data: [DONE]\n\n" if protocol.startswith("ai-sdk") else ""


def _frame(chunk: Chunk) -> str:
    data = _LINE_BREAKS.sub(lambda found: f"\\u{ord(found[0]):04x}", json_text(chunk))
    return (f"id: {chunk['number']}\n" if "number" in chunk else "") + f"data: {data}\n\n"
