"""The AI SDK's stream of UI message chunks, which `useChat` reads (SSE-9, SSE-10)."""

from typing import Any

from ..contract.outcome import RunOutcome
from ..contract.project import explain, project, told_ending
from ..contract.request import Request
from .chat import ChatEncoder, is_for_client, part_id, without_nulls
from .encoder import Chunk, Options, is_short, join_latest


class AiSdkEncoder(ChatEncoder):
    def __init__(self, run_id: str, options: Options) -> None:
        super().__init__(run_id, options)
        # A client can only take back a whole step, so what else was in it is sent again.
        self._step: list[tuple[str | None, Chunk]] | None = None
        self._in_past_steps: set[str | None] = set()
        self._ends_with_call = False

    def _send(self, message: str | None, kind: str, **fields: Any) -> None:
        self._chunks.append(chunk := {"type": kind, **fields})
        if self._step is not None:
            self._step.append((message, chunk))

    def join_pieces(self) -> None:
        def join(group: list[tuple[str | None, Chunk]]) -> tuple[str | None, Chunk]:
            message, first = group[0]
            return message, first | {"delta": "".join(chunk["delta"] for _, chunk in group)}

        super().join_pieces()
        join_latest(self._step or [], lambda sent: _part_of(sent[1]), join)

    def _opening(self, first_run_id: str) -> Chunk:
        # With another id, a client would show the message that it continues twice.
        named = {} if self._options.continues else {"messageId": first_run_id}
        metadata = {"run_id": self._run_id, "ending": None}
        return {"type": "start", **named, "messageMetadata": metadata}

    def _write_new_message(self) -> None:
        if self._step != []:
            self._finish_step()
            self._chunks.append({"type": "start-step"})
            self._step = []
        self._ends_with_call = False

    def _finish_step(self) -> None:
        if self._step is not None:
            self._in_past_steps.update(message for message, _ in self._step)
            self._chunks.append({"type": "finish-step"})
            self._step = None

    def _write_start(self, message: str, kind: str) -> None:
        self._send(message, f"{kind}-start", id=part_id(message, kind))

    def _write_delta(self, message: str, kind: str, text: str) -> None:
        self._send(message, f"{kind}-delta", id=part_id(message, kind), delta=text)

    def _write_end(self, message: str, kind: str) -> None:
        self._send(message, f"{kind}-end", id=part_id(message, kind))

    def _write_call(self, message: str, call: str, name: str, input: Any) -> None:
        self._ends_with_call = True
        self._send(message, "tool-input-available", toolCallId=call, toolName=name, input=input)

    def _write_result(self, message: str | None, call: str, output: Any, error: str | None) -> None:
        if error is None:
            self._send(message, "tool-output-available", toolCallId=call, output=output)
        else:
            self._send(message, "tool-output-error", toolCallId=call, errorText=error)

    def _write_answer(self, request: Request, approved: bool) -> None:
        self._send(None, "tool-approval-response", approvalId=request["id"], approved=approved)

    def _write_denial(self, call: str) -> None:
        self._send(None, "tool-output-denied", toolCallId=call)

    def _write_retraction(self, message: str) -> None:
        others = [each for each in self._step or () if each[0] != message]
        if self._step and len(others) < len(self._step):
            self._step = others
            self._chunks += [{"type": "reset-step"}, *(chunk for _, chunk in others)]
        if message in self._in_past_steps:
            self._write_data("retract", {"message": message})

    def _write_data(self, name: str, value: Any) -> None:
        self._send(None, f"data-{name}", data=value)

    def _write_requests(self) -> None:
        for request, call in self._asked:
            id, message = request["id"], request.get("message")
            if not call:
                question = without_nulls(id=id, message=message, value=request.get("value"))
                self._write_data("request", question)
            elif not is_for_client(request):
                fields = without_nulls(approvalId=id, toolCallId=call, reason=message)
                self._send(None, "tool-approval-request", **fields)
        if self._ends_with_call and not self._asked:
            self._write_new_message()  # Or `sendAutomaticallyWhen` would start another run.
        self._finish_step()

    def _write_ending(self, outcome: RunOutcome) -> None:
        errors = self._options.errors
        ending, usage = told_ending(outcome, errors=errors), self._usage(outcome)
        if ending == "completed" and outcome.output_json:
            self._write_data("result", outcome.output)
        self._send(
            None, "message-metadata", messageMetadata=without_nulls(ending=ending, usage=usage)
        )
        if outcome.reason in ("completed", "cancelled"):
            self._chunks.append(project(outcome, "ai-sdk"))
        else:  # Also where `project` has a `finish`, which a client takes for success.
            self._send(None, "error", errorText=explain(outcome, errors=errors))

    def _write_failure(self, code: str, sentence: str) -> None:
        self._send(None, "message-metadata", messageMetadata={"ending": code})
        self._send(None, "error", errorText=sentence)


def _part_of(chunk: Chunk) -> str | None:
    """That of a delta which says nothing else."""
    return chunk.get("id") if len(chunk) == 3 and is_short(chunk.get("delta")) else None
