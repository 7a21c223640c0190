"""A loopback model that refuses a history as OpenAI and Anthropic do, and acts on what it is told.

To "do a b", it calls those tools, and again any that it is told did not run. Then it says "Done."
"""

import json
from typing import NamedTuple

from run_terminal.contract.project import DID_NOT_RUN
from tests.support.dialects import typed
from tests.support.provider import Provider

SIGNATURE = "signed-by-the-provider"
_SIGNED = {"type": "signature_delta", "signature": SIGNATURE}
THINKING = ["reasoning", {"raw": typed("content_block_delta", index=0, delta=_SIGNED)}]


class Said(NamedTuple):
    kind: str  # system, user, assistant, file, thinking, call or result
    text: str
    id: str | None = None


class StrictProvider(Provider):
    request_queue_size = 100

    def __init__(self):
        super().__init__()
        self.refusals = []

    def steps_for(self, request):
        chat, thinks = chat_in(request), "max_tokens" in request
        if refusal := why_refused(chat, thinks):
            self.refusals.append(refusal)
            return [{"status": 400, "message": refusal}]
        at = max(at for at, each in enumerate(chat) if each.kind == "user")
        if replies := self.scripts.get(chat[at].text):
            return replies.pop(0)
        names = {each.id: each.text for each in chat[at:] if each.kind == "call"}
        told = [each for each in chat[at:] if each.kind == "result"]
        done = {names.get(each.id) for each in told if DID_NOT_RUN not in each.text}
        wanted = chat[at].text.partition("do ")[2].split()
        if calls := [{"call": [name, "{}"]} for name in wanted if name not in done]:
            steps = [{"text": "On "}, {"text": "it."}, *calls, {"finish": "tool_calls"}]
        else:
            steps = [{"text": "Do"}, {"text": "ne."}, {"finish": "stop"}]
        return [*(THINKING if thinks else ()), *steps]


def serve_strictly(monkeypatch):
    """For a fixture."""
    with StrictProvider() as provider:
        for name, value in provider.environment.items():
            monkeypatch.setenv(name, value)
        yield provider


def why_refused(chat, thinks):
    waiting, has_thought, last = set(), False, None
    for kind, text, id in chat:
        is_in_a_reply = kind in ("call", "assistant") and last != "result"
        if waiting and kind != "result" and not is_in_a_reply:
            return "a call has no result"
        if kind == "result" and id not in waiting:
            return "a result has no call"
        if kind == "thinking" and text != SIGNATURE:
            return "thinking has no signature"
        if kind == "call" and thinks and not has_thought:
            return "a call has lost its thinking"
        if kind == "file" and "unreadable" in text:
            return "a file cannot be read"
        if kind == "user" and not 0 < len(text.strip()) < 100_000:
            return "a message is blank, or too long"
        waiting = waiting | {id} if kind == "call" else waiting - {id}
        has_thought = kind == "thinking" or (has_thought and kind in ("assistant", "call"))
        last = kind
    if waiting or last == "assistant":
        return "the chat ends with the model's own message"
    return None


def chat_in(request):
    """A request in any of the three dialects."""
    messages = request.get("messages") or request["input"]
    return [said for each in messages for said in _read(each, each.get("role"))]


def _read(part, role):
    match part:
        case str():
            yield Said(role, part)
        case list():
            for each in part:
                yield from _read(each, role)
        case {"role": "tool", "tool_call_id": id, "content": output}:
            yield Said("result", output, id)
        case {"role": role}:
            yield from _read([part.get("content") or [], part.get("tool_calls") or []], role)
        case {"type": "text" | "input_text" | "output_text", "text": text}:
            yield Said(role, text)
        case {"type": "thinking", "thinking": thinking, "signature": signature}:
            yield Said("thinking", signature if thinking == "Hm. " else "of other thinking")
        case (
            {"type": "function", "id": id, "function": {"name": name}}
            | {"type": "function_call", "call_id": id, "name": name}
            | {"type": "tool_use", "id": id, "name": name}
        ):
            yield Said("call", name, id)
        case {"type": "function_call_output", "call_id": id, "output": output} | {
            "type": "tool_result",
            "tool_use_id": id,
            "content": output,
        }:
            yield Said("result", "".join(each.text for each in _read(output, role)), id)
        case _:
            yield Said("file", json.dumps(part))
