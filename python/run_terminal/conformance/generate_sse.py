"""Seeded runs to encode, whose messages overlap and whose calls share a few ids."""

from random import Random
from typing import Any

from .generate import COUNTS, Source, how_many, json_value

_TEXTS = ["", "Hel", "lo", "\n\ndata: x", "\u2028"]
_CODES = ["rate_limited", "length_truncated", "input_required", "token_budget", "constructor", None]
_CODES += ["input_lapsed", "TypeError", "gaierror"]
_OUTPUTS: list[dict[str, Any]] = [
    {},
    {"output": "Hello"},
    {"output": "Hel", "output_cut": True},
    *({"output": text, "output_json": True} for text in ("[1]", "0", "false")),
    {"output_missing": True},
]
_PROTOCOLS = ("ai-sdk", "ai-sdk-7", "ai-sdk-6", "ai-sdk-5", "ag-ui", "ag-ui", "events")
_FLAGS = ("reasoning", "tools", "errors", "internals", "continues")


def _part(random: Random, call: str) -> dict[str, Any]:
    bounds = [f"{kind}-{at}" for kind in ("text", "reasoning") for at in ("start", "delta", "end")]
    asked = {"toolCallId": call, "approvalId": "z"}
    choices: list[dict[str, Any]] = [
        *({"type": each, "id": random.choice("01")} for each in bounds),
        {"type": random.choice(["file", "reasoning-file"]), "url": "data:,", "mediaType": "a/b"},
        {"type": "source-url", "sourceId": "s", "url": random.choice(["https://a.example", None])},
        {"type": "custom", "kind": "a.b"},
        {"type": "data-status", "id": "d", "data": 1, "transient": random.random() < 0.5},
        {"type": "STATE_SNAPSHOT", "snapshot": {}},
        {"type": "tool-input-start", "toolCallId": call, "toolName": "pay"},
        {"type": "tool-input-delta", "toolCallId": call, "inputTextDelta": "{"},
        {"type": random.choice(["tool-input-error", "tool-output-denied"]), "toolCallId": call},
        {"type": "tool-input-available", "toolCallId": call, "dynamic": True},
        {"type": "tool-output-available", "toolCallId": call, "preliminary": random.random() < 0.5},
        {"type": "tool-approval-request", **asked, "isAutomatic": random.random() < 0.5},
        {"type": "tool-approval-response", **asked, "approved": True},
    ]
    return random.choice(choices) | random.choice([{}, {"providerMetadata": {"p": {"k": 1}}}])


def _event(random: Random) -> dict[str, Any]:
    message, call = random.choice(COUNTS[:4]), random.choice("abc")
    value = json_value(random)
    said = {"message": message, "text": random.choice(_TEXTS)}
    result = random.choice([{"output": value}, {"error": "private"}, {"error": ""}])
    part = _part(random, call)
    choices = [
        *[{"type": "text", **said}] * 2,
        {"type": "reasoning", **said},
        {"type": "tool_call", "message": message, "id": call, "name": "pay", "input": value},
        {"type": "tool_result", "id": call, **result},
        {"type": "retract", "message": message},
        {"type": "data", "name": "status", "value": value},
        {"type": "child", "id": "k"},
        *[{"type": "part", "message": random.choice([message, message, None]), "value": part}] * 4,
    ]
    return random.choice(choices)


def _request(random: Random, id: str) -> dict[str, Any]:
    extras = {"tool_call_id": random.choice("abc"), "tool": "pay", "message": "Pay?"}
    extras |= {"kind": random.choice(["client_tool", "other"]), "value": json_value(random)}
    extras |= {"metadata": "private"}
    return {"id": id} | {name: each for name, each in extras.items() if random.random() < 0.7}


def _run(random: Random, *, pauses: bool) -> list[dict[str, Any]]:
    events = [_event(random) for _ in range(how_many(random, 0, 12))]
    reason = random.choice(["completed", "cancelled", "failed", "aborted", "hard_timeout"])
    outcome: dict[str, Any] = {"reason": reason, "code": random.choice(_CODES)}
    if pauses:
        requests = [_request(random, id) for id in "xy"[: random.randint(0, 2)]]
        outcome = {"reason": "completed", "code": "input_required", "requests": requests}
    elif reason == "failed":
        outcome["error"] = "private"
    outcome |= random.choice(_OUTPUTS)
    outcome |= random.choice([{}, {"usage": {"unmeasured": 1, "by_model": {"m": {}}}}])
    number = len(events) + random.choice([1, 1, 5])
    return [*events, {"number": number, "type": "end", "outcome": outcome}]


def _stream(random: Random) -> dict[str, Any]:
    flags = [name for name in _FLAGS if random.random() < 0.3]
    events = _run(random, pauses=random.random() < 0.3)
    earlier = [
        {
            "run_id": run_id,
            "events": _run(random, pauses=True),
            "answers": {id: random.choice([True, False, json_value(random)]) for id in "xy"},
        }
        for run_id in "pq"[: random.choice([0, 0, 1, 2])]
    ]
    return {
        "protocol": random.choice(_PROTOCOLS),
        "options": {name: random.random() < 0.5 for name in flags},
        "earlier": earlier,
        "events": events if random.random() < 0.9 else events[:-1],
    }


SSE = [Source("sse", "sse", "SSE-4", _stream)]
