"""An outcome as a client expects it, in the client's own protocol (PROJECT rules)."""

import re
from typing import Any, Literal, get_args, overload

from .checks import check_boolean, check_optional_text, check_word
from .errors import ContractError
from .outcome import RunOutcome, TerminalReason
from .terminal import RunTerminal

ClientProtocol = Literal["a2a", "ag-ui", "ai-sdk", "http"]

LAPSED = "A newer message came first, so the request has lapsed and its tool did not run."
DID_NOT_RUN = "The tool did not run."
MAY_HAVE_RUN = "The tool was interrupted, and may have taken effect."
_SENTENCES = {
    "aborted": "The server shut down before the reply was complete.",
    "content_filtered": "The reply was blocked by a content filter.",
    "guardrail": "The reply was blocked by a safety check.",
    "hard_timeout": "The reply took too long.",
    "idle_timeout": "The reply stalled.",
    "input_lapsed": LAPSED,
    "length_truncated": "The reply was cut off because it was too long.",
    "rate_limited": "The model is busy. Try again in a moment.",
    "refused": "The model declined to answer.",
    "token_budget": "The reply used up its budget.",
}
# A code is a host's own word or else an exception's class, such as `TypeError` or `gaierror`.
_CLASS_NAME = re.compile(r"[^a-z0-9_.-]|(?<!_)error\Z")
_DECLINED = ("content_filtered", "refused", "guardrail")
_A2A_STATES = {
    "completed": "COMPLETED",
    "input_required": "INPUT_REQUIRED",
    **dict.fromkeys(("stopped", "superseded", "input_lapsed"), "CANCELED"),
} | dict.fromkeys(_DECLINED, "REJECTED")
_AI_SDK_FINISH_REASONS = {
    "completed": "stop",
    "input_required": "tool-calls",
    "length_truncated": "length",
    "content_filtered": "content-filter",
}
_HTTP_STATUSES = {
    **dict.fromkeys(("completed", "input_required"), 200),
    **dict.fromkeys(("superseded", "input_lapsed"), 409),
    **dict.fromkeys(_DECLINED, 422),
    "rate_limited": 429,
    "stopped": 499,
    **dict.fromkeys(("provider_error", "bad_request", "empty_reply", "length_truncated"), 502),
    "quota_exhausted": 502,
    "provider_rejected": 502,
    "aborted": 503,
    **dict.fromkeys(("hard_timeout", "idle_timeout"), 504),
}
PAUSES = ("input_required", "input_lapsed")
_FINISHES = ("completed", "input_required", "stopped", "superseded")
_NOT_FAILURES = (*_FINISHES, "input_lapsed")  # A failure's own code must not pass for these.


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
    errors: bool = False,
) -> dict[str, Any]: ...
def project(
    outcome: RunOutcome,
    protocol: ClientProtocol,
    *,
    thread_id: str | None = None,
    run_id: str | None = None,
    errors: bool = False,
) -> object:
    """A2A's task state, AG-UI's last event, the AI SDK's last chunk, or an HTTP status.

    AG-UI's events repeat the ids that its client sent. Both default to the outcome's run id.
    Only with `errors` does the result have the error's own text, or an exception's class.
    """
    if not isinstance(outcome, RunOutcome):
        raise ContractError("not_an_outcome", "outcome", outcome, "a RunOutcome")
    ending = name_ending(outcome)
    told = told_ending(outcome, errors=check_boolean("errors", errors))
    message = explain(outcome, errors=errors)
    match check_word("protocol", protocol, get_args(ClientProtocol)):
        case "a2a":
            return f"TASK_STATE_{_A2A_STATES.get(ending, 'FAILED')}"
        case "http":
            return _HTTP_STATUSES.get(ending, 500)
        case "ai-sdk":
            return _ai_sdk_chunk(ending, message)
    run_id = check_optional_text("run_id", run_id) or outcome.run_id or ""
    thread_id = check_optional_text("thread_id", thread_id) or run_id
    if ending not in _FINISHES:
        return {"type": "RUN_ERROR", "message": message, "code": told}
    ids = {"threadId": thread_id, "runId": run_id}
    return {"type": "RUN_FINISHED", **ids, "outcome": _ag_ui_outcome(ending, run_id)}


def name_ending(outcome: RunOutcome) -> str:
    """The most telling single word for an outcome (PROJECT-1)."""
    return ending_of(outcome.reason, outcome.terminal, outcome.code)


def ending_of(reason: TerminalReason, terminal: RunTerminal | None, code: str | None) -> str:
    kind, source = (terminal.kind, terminal.source) if terminal else ("", "")
    match reason:
        case "completed" if code in PAUSES:
            return code
        case "cancelled":
            return "superseded" if source == "superseded" else "stopped"
        case "failed" if code and code not in _NOT_FAILURES:
            return code
        case "failed" if (kind, source) == ("timeout", "idle"):
            return "idle_timeout"
    return reason


def told_code(outcome: RunOutcome, *, errors: bool) -> str | None:
    return None if not errors and _CLASS_NAME.search(outcome.code or "") else outcome.code


def told_ending(outcome: RunOutcome, *, errors: bool) -> str:
    """The ending as a user's screen gets it (PROJECT-6)."""
    code = told_code(outcome, errors=errors)
    if (outcome.reason, code) == ("hard_timeout", "token_budget"):
        return "token_budget"  # To call it a timeout would mislead a user.
    return ending_of(outcome.reason, outcome.terminal, code)


def explain(outcome: RunOutcome, *, errors: bool) -> str:
    if errors and outcome.error:
        return outcome.error
    ending = told_ending(outcome, errors=errors)
    if ending == "rate_limited" and outcome.tools_begun:  # Asking again could repeat a tool.
        return "The model is busy."
    return _SENTENCES.get(ending, "The reply could not be completed.")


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
