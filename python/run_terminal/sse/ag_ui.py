"""AG-UI's events, which `HttpAgent` reads (SSE-11, SSE-12)."""

from dataclasses import replace
from typing import Any

from ..contract.json_value import json_text
from ..contract.outcome import RunOutcome
from ..contract.part import Part, marks_a_block
from ..contract.project import name_ending, project
from ..contract.request import Request, is_for_the_client
from ..contract.usage import Tokens, Usage
from .chat import DENIED, Call, ChatEncoder, part_id, without_nulls
from .encoder import Chunk, Options


class AgUiEncoder(ChatEncoder):
    def __init__(self, run_id: str, options: Options) -> None:
        super().__init__(run_id, replace(options, continues=True))  # Its client keeps the thread.
        shown_id = options.run_id or run_id
        self._ids = {"threadId": options.thread_id or shown_id, "runId": shown_id}
        # A client takes a call whose id it has seen in the thread for that earlier call.
        self._known = set(options.known_calls)
        self._aliases: dict[str, str] = {}  # The client's id for the latest call with each id.
        self._is_replaying = True
        self._reasons: dict[str, str | None] = {}

    def _send(self, kind: str, /, **fields: Any) -> None:
        self._chunks.append({"type": kind, **fields})

    def _opening(self, first_run_id: str) -> Chunk:
        self._is_replaying = False
        return {"type": "RUN_STARTED", **self._ids, "protocolVersion": "1.0"}

    def _write_start(self, message: str, kind: str) -> None:
        id = part_id(message, kind)
        if kind == "text":
            self._send("TEXT_MESSAGE_START", messageId=id, role="assistant")
        else:
            self._send("REASONING_START", messageId=id)
            self._send("REASONING_MESSAGE_START", messageId=id, role="reasoning")

    def _write_delta(self, message: str, kind: str, text: str) -> None:
        self._send(f"{kind.upper()}_MESSAGE_CONTENT", messageId=part_id(message, kind), delta=text)

    def _write_end(self, message: str, kind: str) -> None:
        self._send(f"{kind.upper()}_MESSAGE_END", messageId=part_id(message, kind))
        if kind == "reasoning":
            self._send("REASONING_END", messageId=part_id(message, kind))

    def _write_call(self, message: str, id: str, call: Call) -> None:
        alias = f"{id}-{message}"
        is_taken = id in self._aliases or (alias if self._is_replaying else id) in self._known
        self._aliases[id] = alias if is_taken else id
        id, input = self._aliases[id], {} if call.input is None else call.input
        self._send(
            "TOOL_CALL_START", toolCallId=id, toolCallName=call.name, parentMessageId=message
        )
        self._send("TOOL_CALL_ARGS", toolCallId=id, delta=json_text(input))
        self._send("TOOL_CALL_END", toolCallId=id)

    def _alias_of(self, call: str) -> str:
        return self._aliases.get(call, call)

    def _write_part(self, message: str | None, part: Part) -> None:
        """Arguments cannot be put right once sent, so a call's are sent only when checked."""
        fields = self._without_internals(part)
        kind = fields.pop("type")
        if marks_a_block(part) or kind.startswith(("tool-input", "tool-approval")):
            return
        if kind.startswith("tool-"):
            fields["toolCallId"] = self._alias_of(part["toolCallId"])
        if kind.startswith("data-"):
            self._write_data(kind.removeprefix("data-"), part.get("data"))
        elif kind.islower():
            self._write_data(kind, fields)
        else:
            self._send(kind, **fields)

    def _write_result(
        self,
        message: str | None,
        call: str,
        output: Any,
        error: str | None,
        note: Part | None = None,
    ) -> None:
        call = self._alias_of(call)
        value = output if error is None else {"error": error}
        content = value if isinstance(value, str) else json_text(value)
        self._send("TOOL_CALL_RESULT", messageId=f"{call}-result", toolCallId=call, content=content)

    def _write_answer(self, request: Request, approved: bool, reason: str | None) -> None:
        self._reasons[request["tool_call_id"]] = None if approved else reason

    def _write_denial(self, call: str) -> None:
        reason = self._reasons.pop(call, None)
        self._write_result(None, call, without_nulls(error=DENIED, reason=reason), None)

    def _write_retraction(self, message: str) -> None:
        self._write_data("retract", {"message": message})

    def _write_data(self, name: str, value: Any) -> None:
        self._send("CUSTOM", name=name, value=value)

    def _write_ending(self, outcome: RunOutcome) -> None:
        ids, errors = self._ids, self._options.errors
        last = project(
            outcome, "ag-ui", thread_id=ids["threadId"], run_id=ids["runId"], errors=errors
        )
        if self._asked:
            last["outcome"] = self._pause()
        elif name_ending(outcome) == "completed" and outcome.output_json:
            last["result"] = outcome.output
        if (usage := outcome.usage) and usage.by_model:
            named = [{"model": name, **_token_usage(each)} for name, each in usage.by_model.items()]
            last["usage"] = named if self._options.internals else [_token_usage(usage)]
        self._chunks.append(last)

    def _pause(self) -> Chunk:
        """An interrupt blocks plain input, and so the result of a tool that the client runs."""
        asked = [(request, call and self._alias_of(call)) for request, call in self._asked]
        questions = [
            _interrupt(request, call)
            for request, call in asked
            if not (call and is_for_the_client(request))
        ]
        if questions:
            return {"type": "interrupt", "interrupts": questions}
        return {"type": "success", "pendingToolCallIds": [call for _, call in asked]}

    def _write_failure(self, code: str, sentence: str) -> None:
        self._send("RUN_ERROR", message=sentence, code=code)


def _token_usage(tokens: Tokens | Usage) -> Chunk:
    return {
        "inputTokens": tokens.input_tokens,
        "outputTokens": tokens.output_tokens,
        "totalTokens": min(tokens.input_tokens + tokens.output_tokens, 2**53 - 1),
        "reasoningTokens": tokens.reasoning_tokens,
        "cachedInputTokens": tokens.cache_read_tokens,
        "cacheWriteInputTokens": tokens.cache_write_tokens,
    }


def _interrupt(request: Request, call: str | None) -> Chunk:
    return without_nulls(
        id=request["id"],
        reason="tool_call" if call else "input_required",
        message=request.get("message"),
        toolCallId=call,
        metadata=without_nulls(value=request.get("value")) or None,
    )
