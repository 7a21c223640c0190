"""The private parts of a pydantic-ai stream that `follow` needs, where nothing public tells.

Each change is to one stream, which lives for one request. A part that is gone is left alone.
"""

from collections.abc import Callable
from typing import Any

# Neither changes the counts of a server that follows OpenAI.
_COUNTING = {
    "openai_chat_streaming_repeats_usage_totals": True,
    "openai_chat_completion_tokens_omit_reasoning": True,
}


def mend_the_counting(stream: Any) -> None:
    """By default the framework adds up running totals, and misses reasoning that is only in one.

    The public place for these settings is the user's own model, which other runs share.
    """
    if isinstance(profile := getattr(stream, "_model_profile", None), dict):
        stream._model_profile = profile | _COUNTING


def overhear(stream: Any, method: str, listener: Callable[[Any], None]) -> None:
    """Gives the listener what the stream's method is given."""
    if original := getattr(stream, method, None):

        def heard(given: object) -> object:
            listener(given)
            return original(given)

        setattr(stream, method, heard)
