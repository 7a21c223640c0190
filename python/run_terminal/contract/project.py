"""An outcome as a client expects it, in the client's own protocol (PROJECT rules)."""

from typing import Any, Literal, get_args, overload

from .checks import check_optional_text, check_word
from .errors import ContractError
from .outcome import RunOutcome, TerminalReason
from .terminal import RunTerminal

ClientProtocol = Literal["a2a", "ag-ui", "ai-sdk", "http"]

_DECLINED = ("content_filtered", "refused", "guardrail")
_A2A_STATES = {
    "completed": "COMPLETED",
    "input_required": "INPUT_REQUIRED",
    "stopped": "CANCELED",
    "superseded": "CANCELED",
} | dict.fromkeys(_DECLINED, "REJECTED")
_AI_SDK_FINISH_REASONS = {
    "completed": "stop",
    "input_required": "tool-calls",
    "length_truncated": "length",
    "content_filtered": "content-filter",
}
_HTTP_STATUSES = {
    **dict.fromkeys(("completed", "input_required"), 200),
    "superseded": 409,
    **dict.fromkeys(_DECLINED, 422),
    "rate_limited": 429,
    "stopped": 499,
    **dict.fromkeys(("provider_error", "bad_request", "empty_reply", "length_truncated"), 502),
    "quota_exhausted": 502,
    "aborted": 503,
    **dict.fromkeys(("hard_timeout", "idle_timeout"), 504),
}
# A failure's own code must not pass for one of these.
_NOT_FAILURES = ("completed", "input_required", "stopped", "superseded")


@overload
def project(outcome: RunOutcome, protocol: Literal["a2a"]) -> str: ...
@overload
def project(outcome: RunOutcome, protocol: Literal["http"]) -> int: ...
@overload
def project(
    outcome: RunOutcome,
    protocol: Literal["ag-ui", "ai-sdk"],
    *,
    thread_id: str | None = None,
    run_id: str | None = None,
) -> dict[str, Any]: ...
def project(
    outcome: RunOutcome,
    protocol: ClientProtocol,
    *,
    thread_id: str | None = None,
    run_id: str | None = None,
) -> object:
    """A2A's task state, AG-UI's last event, the AI SDK's last chunk, or an HTTP status.

    AG-UI's events repeat the ids that its client sent. Both default to the outcome's run id.
    """
    if not isinstance(outcome, RunOutcome):
        raise ContractError("not_an_outcome", "outcome", outcome, "a RunOutcome")
    ending = name_ending(outcome)
    message = outcome.error or f"the run ended as {outcome.reason}"
    match check_word("protocol", protocol, get_args(ClientProtocol)):
        case "a2a":
            return f"TASK_STATE_{_A2A_STATES.get(ending, 'FAILED')}"
        case "http":
            return _HTTP_STATUSES.get(ending, 500)
        case "ai-sdk":
            return _ai_sdk_chunk(ending, message)
    run_id = check_optional_text("run_id", run_id) or outcome.run_id or ""
    thread_id = check_optional_text("thread_id", thread_id) or run_id
    if ending not in _NOT_FAILURES:
        return {"type": "RUN_ERROR", "message": message, "code": ending}
    ids = {"threadId": thread_id, "runId": run_id}
    return {"type": "RUN_FINISHED", **ids, "outcome": _ag_ui_outcome(ending, run_id)}


def name_ending(outcome: RunOutcome) -> str:
    """The most telling single word for an outcome (PROJECT-1)."""
    return ending_of(outcome.reason, outcome.terminal, outcome.code)


def ending_of(reason: TerminalReason, terminal: RunTerminal | None, code: str | None) -> str:
    kind, source = (terminal.kind, terminal.source) if terminal else ("", "")
    match reason:
        case "completed" if code == "input_required":
            return "input_required"
        case "cancelled":
            return "superseded" if source == "superseded" else "stopped"
        case "failed" if code and code not in _NOT_FAILURES:
            return code
        case "failed" if (kind, source) == ("timeout", "idle"):
            return "idle_timeout"
    return reason


def _ai_sdk_chunk(ending: str, message: str) -> dict[str, Any]:
    if ending in _AI_SDK_FINISH_REASONS:
        return {"type": "finish", "finishReason": _AI_SDK_FINISH_REASONS[ending]}
    if ending in ("stopped", "superseded"):
        return {"type": "abort", "reason": ending}
    return {"type": "error", "errorText": message}


def _ag_ui_outcome(ending: str, run_id: str) -> dict[str, Any]:
    if ending == "input_required":
        return {"type": "interrupt", "interrupts": [{"id": run_id, "reason": ending}]}
    return {"type": "success" if ending == "completed" else "cancelled"}
