"""AG-UI's events, which `HttpAgent` reads (SSE-11, SSE-12)."""

from dataclasses import replace
from typing import Any

from ..contract.json_value import json_text
from ..contract.outcome import RunOutcome
from ..contract.project import name_ending, project
from ..contract.request import Request
from .chat import ChatEncoder, is_for_client, part_id, without_nulls
from .encoder import Chunk, Options


class AgUiEncoder(ChatEncoder):
    def __init__(self, run_id: str, options: Options) -> None:
        super().__init__(run_id, replace(options, continues=True))  # Its client keeps the thread.
        shown_id = options.run_id or run_id
        self._ids = {"threadId": options.thread_id or shown_id, "runId": shown_id}

    def _send(self, kind: str, **fields: Any) -> None:
        self._chunks.append({"type": kind, **fields})

    def _opening(self, first_run_id: str) -> Chunk:
        return {"type": "RUN_STARTED", **self._ids}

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

    def _write_call(self, message: str, call: str, name: str, input: Any) -> None:
        self._send("TOOL_CALL_START", toolCallId=call, toolCallName=name, parentMessageId=message)
        self._send(
            "TOOL_CALL_ARGS", toolCallId=call, delta=json_text({} if input is None else input)
        )
        self._send("TOOL_CALL_END", toolCallId=call)

    def _write_result(self, message: str | None, call: str, output: Any, error: str | None) -> None:
        value = output if error is None else {"error": error}
        content = value if isinstance(value, str) else json_text(value)
        self._send("TOOL_CALL_RESULT", messageId=f"{call}-result", toolCallId=call, content=content)

    def _write_denial(self, call: str) -> None:
        self._write_result(None, call, None, "The call was denied.")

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
        if usage := self._usage(outcome):
            last["metadata"] = {"usage": usage}
        self._chunks.append(last)

    def _pause(self) -> Chunk:
        """An interrupt blocks plain input, and so the result of a tool that the client runs."""
        questions = [
            _interrupt(request, call)
            for request, call in self._asked
            if not (call and is_for_client(request))
        ]
        if questions:
            return {"type": "interrupt", "interrupts": questions}
        return {"type": "success", "pendingToolCallIds": [call for _, call in self._asked]}

    def _write_failure(self, code: str, sentence: str) -> None:
        self._send("RUN_ERROR", message=sentence, code=code)


def _interrupt(request: Request, call: str | None) -> Chunk:
    return without_nulls(
        id=request["id"],
        reason="tool_call" if call else "input_required",
        message=request.get("message"),
        toolCallId=call,
        metadata=without_nulls(value=request.get("value")) or None,
    )
