"""Providers' finish reasons, in one vocabulary (FINISH rules)."""

from typing import Literal, get_args

from .checks import check_optional_text

_ProviderBlock = Literal["content_filtered", "refused", "length_truncated"]
FinishProblem = Literal[_ProviderBlock, "provider_error"]

PROVIDER_BLOCK_REASONS: tuple[FinishProblem, ...] = get_args(_ProviderBlock)

_PROBLEMS: dict[str, FinishProblem | None] = {
    "stop": None,
    "end_turn": None,
    "stop_sequence": None,
    "pause_turn": None,
    "tool_calls": None,
    "tool_use": None,
    "function_call": None,
    "tool_call": None,
    "eos": None,
    "eos_token": None,
    "complete": None,
    "completed": None,
    "compaction": None,
    "length": "length_truncated",
    "max_tokens": "length_truncated",
    "max_output_tokens": "length_truncated",
    "model_context_window_exceeded": "length_truncated",
    "model_length": "length_truncated",
    "output_truncated": "length_truncated",
    "error_limit": "length_truncated",
    "content_filter": "content_filtered",
    "content_filtered": "content_filtered",
    "guardrail_intervened": "content_filtered",
    "safety": "content_filtered",
    "image_safety": "content_filtered",
    "recitation": "content_filtered",
    "blocklist": "content_filtered",
    "prohibited_content": "content_filtered",
    "spii": "content_filtered",
    "image_prohibited_content": "content_filtered",
    "image_recitation": "content_filtered",
    "model_armor": "content_filtered",
    "error_toxic": "content_filtered",
    "refusal": "refused",
}


def classify_finish_reason(
    reason: str | None, refusal: str | bool | None = None
) -> FinishProblem | None:
    """What went wrong with a model's turn, or `None` if the provider reported nothing wrong."""
    if refusal:
        return "refused"
    word = check_optional_text("reason", reason)
    if not word:
        return None
    return _PROBLEMS.get(word.partition(":")[0].lower().replace("-", "_"), "provider_error")
