"""Seeded streams of providers' chunks, some of them malformed, and outcomes to project."""

from random import Random
from typing import Any

from ..contract.usage import TOKEN_KINDS
from .generate import Source, json_value, outcome, spoiled

_TEXTS = ["", " \n", "Hel", "lo"]
_REASONS = ["stop", "stop", "end_turn", "tool_use", "length", "pause_turn", "refusal", "odd", None]
_ERRORS: list[Any] = [{"message": "token=abc"}, "busy", {"code": 1}, {}]


def _chat_completions(random: Random) -> dict[str, Any]:
    text = random.choice(_TEXTS)
    parts = [{"type": random.choice(["text", "thinking"]), "text": text}]
    name = random.choice(["content"] * 4 + ["refusal", "role", "reasoning", "tool_calls"])
    delta = spoiled(random, {name: random.choice([text, text, parts])})
    choice = {"index": random.choice([0, 0, 0, 1]), "delta": delta}
    if random.random() < 0.4:
        choice["finish_reason"] = random.choice(_REASONS)
    error = {"error": random.choice(_ERRORS)}
    rare: list[dict[str, Any]] = [
        error,
        {"x_groq": error},
        {"choices": [error]},
        {"choices": random.choice(_ERRORS)},
    ]
    return random.choice(rare) if random.random() < 0.1 else {"choices": [choice]}


def _responses(random: Random) -> dict[str, Any]:
    kind = random.choice(["message", "function_call", "mcp_call", "mcp_approval_request"])
    details = {"reason": random.choice(["max_output_tokens", "content_filter", "steered"])}
    words = ["output_text.delta"] * 3 + ["completed"] * 3 + ["incomplete", "failed", "created"]
    words += ["output_item.added", "output_item.done", "refusal.delta", "audio.delta"]
    return {
        "type": f"response.{random.choice(words)}",
        "delta": random.choice(_TEXTS),
        "item": spoiled(random, {"type": kind, "id": random.choice("ab")}),
        "response": spoiled(random, {"incomplete_details": details, "error": _ERRORS[0]}),
    }


def _anthropic_messages(random: Random) -> dict[str, Any]:
    kinds = ["text", "thinking", "tool_use", "server_tool_use", "web_search_tool_result"]
    text = {"text": random.choice(_TEXTS)}
    block = {"type": random.choice(kinds), "id": "a", "tool_use_id": random.choice("ab")}
    delta = {"type": random.choice(["text_delta", "thinking_delta"])}
    events = ["content_block_start", "content_block_delta", "message_delta"] * 3 + ["ping", "error"]
    return {
        "type": random.choice(events),
        "content_block": spoiled(random, block | text),
        "delta": spoiled(random, delta | text | {"stop_reason": random.choice(_REASONS)}),
        "error": random.choice(_ERRORS),
    }


def _reply(random: Random) -> dict[str, Any]:
    make = random.choice([_chat_completions, _responses, _anthropic_messages])
    chunks = [make(random) for _ in range(random.randint(0, 6))]
    return {"format": make.__name__.removeprefix("_"), "chunks": chunks}


def _step_of_a_call(random: Random) -> dict[str, Any]:
    make = random.choice([_chat_completions, _responses, _anthropic_messages])
    tool = {"id": random.choice("ab")}
    steps: list[dict[str, Any]] = [
        *[{"do": "text", "text": random.choice(_TEXTS)}] * 3,
        {"do": "tool_call", "name": "pay", "text": random.choice(["", "{}", "0", '""', '{"n": 1'])}
        | tool,
        {"do": random.choice(["begin_own_tool", "end_own_tool", "begin_tool", "tool_result"])}
        | tool
        | {"output": json_value(random)},
        {"do": "usage", "counts": {random.choice(TOKEN_KINDS[:3]): random.randrange(3)}},
        {"do": "chunk", "format": make.__name__.removeprefix("_"), "chunk": make(random)},
    ]
    return random.choice(steps)


def _call(random: Random, number: int) -> list[dict[str, Any]]:
    place = [random.choice([0, 9, 10, "9", "10"]) for _ in range(random.randrange(3))]
    steps = [
        {"do": "begin", "place": place, "shown": random.random() < 0.8},
        *(_step_of_a_call(random) for _ in range(random.randrange(4))),
        {"do": "finish", "text": random.choice(_REASONS) or ""},
        {"do": random.choice(["end"] * 7 + ["abandon"])},
        *[{"do": "reject"}] * (random.random() < 0.1),
    ]
    return [step | {"call": number} for step in steps]


def _guard(random: Random) -> dict[str, Any]:
    """The calls mostly follow each other, and sometimes overlap."""
    calls, steps = [_call(random, number) for number in range(random.randint(1, 4))], []
    while calls := [each for each in calls if each]:
        steps.append((random.choice(calls) if random.random() < 0.15 else calls[0]).pop(0))
    flaws = ["no_finish_reason", "length_truncated", "empty_reply"]
    return {"accept": [each for each in flaws if random.random() < 0.2], "steps": steps}


def _projection(random: Random) -> dict[str, Any]:
    code = random.choice(["input_required", "completed", "refused", "length_truncated", "quota"])
    row = outcome(random) | random.choice([{}, {"code": code}, {"run_id": "r"}])
    return {"outcome": row, "protocol": random.choice(["a2a", "ag-ui", "ai-sdk", "http"])}


REPLIES = [
    Source("reply", "replies", "REPLY-3", _reply),
    Source("guard", "guards", "GUARD-1 GUARD-5 GUARD-6", _guard),
    Source("project", "protocols", "PROJECT-1", _projection),
]
