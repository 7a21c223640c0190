"""The AI SDK's stream of UI message chunks, which `useChat` reads (SSE-9, SSE-10)."""

from collections.abc import Sequence
from typing import Any

from ..contract.outcome import RunOutcome
from ..contract.part import Part, marks_a_block
from ..contract.project import DID_NOT_RUN, explain, project, told_ending
from ..contract.request import Request, is_for_the_client
from .chat import DENIED, Call, ChatEncoder, part_id, without_nulls
from .encoder import TOOL_FAILED, Chunk, Options, PausedRun, is_short, join_latest

# The first version of `ai` that has it. An older client fails at a chunk that it does not know.
_SINCE = {
    "tool-approval-request": 6,
    "tool-output-denied": 6,
    "tool-approval-response": 7,
    "reset-step": 7,
    "reasoning-file": 7,
    "steering-message": 7,
    "custom": 7,
}


class AiSdkEncoder(ChatEncoder):
    def __init__(self, run_id: str, options: Options, version: int | None = None) -> None:
        super().__init__(run_id, options)
        # A client can only take back a whole step, so what else was in it is sent again.
        self._step: list[tuple[str | None, Chunk]] | None = None
        self._in_past_steps: set[str | None] = set()
        self._ends_with_call = False
        self._version = version
        self._blocks: dict[str, tuple[str, str]] = {}  # The message and kind of each that is open.
        self._named: dict[str, str] = {}  # The block for the next pieces of a message and kind.
        # The message and tool of each call whose input is not whole.
        self._streaming: dict[str, tuple[str, str]] = {}
        self._dynamic: set[str] = set()
        self._approvals: dict[str, str] = {}  # The client's id for the latest with each id.
        self._earlier_usage: Chunk | None = None  # A client keeps it until it is sent another.

    def start(self, earlier: Sequence[PausedRun]) -> list[Chunk]:
        for outcome in (each.outcome for run in earlier for each in run.events if each.outcome):
            self._earlier_usage = self._usage(outcome) or self._earlier_usage
        return super().start(earlier)

    def _knows(self, kind: str) -> bool:
        """Whether we may add such a chunk. No request tells a client's version."""
        version = self._version or 6
        if version == 6 and self._options.is_folded_here:
            return True  # Its messages can hold an answer, and lack what was taken back.
        return _SINCE.get(kind, 0) <= version

    def _carries(self, kind: str) -> bool:
        """What the work shows is sent as the SDK's own stream would, unless we know better."""
        return not self._version or _SINCE.get(kind, 0) <= self._version

    def _send(self, message: str | None, kind: str, /, **fields: Any) -> None:
        self._chunks.append(chunk := {"type": kind, **fields})
        chunk["type"] = kind
        if kind.startswith("tool-output") and fields["toolCallId"] in self._dynamic:
            chunk["dynamic"] = True  # Version 5 finds a dynamic tool's part only by this.
        if self._step is not None and not fields.get("transient"):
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
        if (own := part_id(message, kind)) not in self._named:
            self._open_block(message, kind, own, {})

    def _write_delta(self, message: str, kind: str, text: str) -> None:
        id = self._named.get(own := part_id(message, kind), own)
        self._open_block(message, kind, id, {})
        self._send(message, f"{kind}-delta", id=id, delta=text)

    def _write_end(self, message: str, kind: str) -> None:
        self._close_block(part_id(message, kind), {})

    def _open_block(self, message: str, kind: str, id: str, fields: Chunk) -> None:
        if id not in self._blocks:
            self._blocks[id] = message, kind
            self._send(message, f"{kind}-start", **fields | {"id": id})

    def _close_block(self, id: str, fields: Chunk) -> None:
        if id in self._blocks:
            message, kind = self._blocks.pop(id)
            if self._named.get(own := part_id(message, kind)) == id:
                del self._named[own]
            self._send(message, f"{kind}-end", **fields | {"id": id})

    def _write_block_ends(self, message: str | None, *, is_final: bool) -> None:
        for id, (owner, _) in list(self._blocks.items()):
            if message in (None, owner):
                self._close_block(id, {})
        for call, (owner, tool) in list(self._streaming.items()):
            if message in (None, owner):
                del self._streaming[call]
                if is_final:  # This drops what the client has guessed from half an input.
                    fields: Chunk = {"toolCallId": call, "toolName": tool, "input": {}}
                    fields |= {"dynamic": True} if call in self._dynamic else {}
                    self._send(owner, "tool-input-error", **fields, errorText=DID_NOT_RUN)

    def _write_part(self, message: str | None, part: Part) -> None:
        kind, fields = part["type"], {name: each for name, each in part.items() if name != "type"}
        if marks_a_block(part):
            if message:
                self._mark(message, part)
        elif kind.startswith("tool-input"):
            if message:
                self._stream(message, part)
        elif kind.startswith("tool-approval"):
            self._approve(message, part)
        elif kind.startswith("data-"):
            self._send(message, kind, **{"data": None} | fields)
        elif kind.startswith("tool-"):
            self._send(message, kind, **{"output": None} | fields)
        elif kind == "message-metadata" and _has_a_run_id(own := part["messageMetadata"]):
            self._send(message, kind, messageMetadata=own | {"run_id": self._run_id})
        elif not self._carries(kind):
            self._send(message, f"data-{kind}", data=fields)
        elif kind.islower():  # The rest is AG-UI's.
            self._send(message, kind, **fields)

    def _mark(self, message: str, part: Part) -> None:
        kind, stage = part["type"].split("-")
        id = f"{part_id(message, kind)}:{part['id']}"
        if stage == "end":
            self._close_block(id, part)
            return
        self._open_block(message, kind, id, part if stage == "start" else {})
        self._named[part_id(message, kind)] = id
        if stage == "delta" and "providerMetadata" in part:
            self._send(message, part["type"], **part | {"id": id, "delta": ""})

    def _stream(self, message: str, part: Part) -> None:
        call, is_start = part["toolCallId"], part["type"] == "tool-input-start"
        if (call in self._streaming) == is_start:
            return
        if is_start:
            self._note_kind(call, part)
            self._streaming[call] = message, part["toolName"]
        self._send(message, part["type"], **part)

    def _note_kind(self, call: str, part: Part) -> None:
        if part.get("dynamic"):
            self._dynamic.add(call)
        else:
            self._dynamic.discard(call)

    def _approve(self, message: str | None, part: Part) -> None:
        """An approval that needed nobody. It may come after the result, which a client drops."""
        chunks = (chunk for _, chunk in self._step or ())
        about = [each for each in chunks if each.get("toolCallId") == part["toolCallId"]]
        is_asked = any(each.get("approvalId") == part["approvalId"] for each in about)
        has_a_place = about if part["type"] == "tool-approval-request" else is_asked
        if has_a_place and self._carries("tool-approval-response"):
            results = [each for each in about if each["type"].startswith("tool-output")]
            for chunk in (part, *results[-1:]):
                self._send(message, chunk["type"], **chunk)

    def _write_call(self, message: str, id: str, call: Call) -> None:
        note = call.note or {}
        self._ends_with_call |= not note.get("providerExecuted")
        if not self._streaming.pop(id, None):
            self._note_kind(id, note)
        fields = {name: each for name, each in note.items() if name != "dynamic"}
        fields |= {"toolCallId": id, "toolName": call.name, "input": call.input}
        fields |= {"dynamic": True} if id in self._dynamic else {}
        # A client runs what is available. Why the input was refused comes with the result.
        if note.get("type") == "tool-input-error":
            self._send(message, "tool-input-error", **fields | {"errorText": TOOL_FAILED})
        else:
            self._send(message, "tool-input-available", **fields)

    def _write_result(
        self,
        message: str | None,
        call: str,
        output: Any,
        error: str | None,
        note: Part | None = None,
    ) -> None:
        fields = (note or {}) | {"toolCallId": call}
        if error is None:
            self._send(message, "tool-output-available", **fields | {"output": output})
        else:
            self._send(message, "tool-output-error", **fields | {"errorText": error})

    def _write_clients_result(
        self, message: str, call: str, output: Any, error: str | None
    ) -> None:
        """A client runs each call that it reads, unless that is the provider's."""
        calls = (each for each in reversed(self._chunks) if each["type"] == "tool-input-available")
        next((each for each in calls if each["toolCallId"] == call), {})["providerExecuted"] = True
        self._write_result(message, call, output, error, {"providerExecuted": False})

    def _write_answer(self, request: Request, approved: bool, reason: str | None) -> None:
        id = self._approvals[request["id"]]
        if self._knows("tool-approval-response"):
            fields = without_nulls(approvalId=id, approved=approved, reason=reason)
            self._send(None, "tool-approval-response", **fields)
        elif approved:  # Or the client would ask again while the tool runs.
            self._chunks = [each for each in self._chunks if each.get("approvalId") != id]

    def _write_denial(self, call: str) -> None:
        if self._knows("tool-output-denied"):
            self._send(None, "tool-output-denied", toolCallId=call)
        else:
            self._write_result(None, call, None, DENIED)

    def _write_retraction(self, message: str) -> None:
        if not self._knows("reset-step"):
            self._write_data("retract", {"message": message})
            return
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
            elif not is_for_the_client(request):
                # A client takes an answer for the first approval that has its id.
                self._approvals[id] = f"{id}-{self._prefix}" if id in self._approvals else id
                fields = without_nulls(
                    approvalId=self._approvals[id], toolCallId=call, reason=message
                )
                note = self._take_note("approval", call) or {}
                if self._knows("tool-approval-request"):
                    self._send(None, "tool-approval-request", **note | fields)
                else:
                    question = without_nulls(id=id, message=message, toolCallId=call)
                    self._write_data("request", question)
        if self._ends_with_call and not self._asked:
            self._write_new_message()  # Or `sendAutomaticallyWhen` would start another run.
        self._finish_step()

    def _write_ending(self, outcome: RunOutcome) -> None:
        errors = self._options.errors
        ending = told_ending(outcome, errors=errors)
        usage = self._usage(outcome) or self._earlier_usage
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


def _has_a_run_id(metadata: object) -> bool:
    """It must not replace ours, by which a client's answer finds its paused run."""
    return isinstance(metadata, dict) and "run_id" in metadata


def _part_of(chunk: Chunk) -> str | None:
    """That of a delta which says nothing else."""
    return chunk.get("id") if len(chunk) == 3 and is_short(chunk.get("delta")) else None
