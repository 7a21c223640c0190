"""Users' text, made fit to store or to quote."""

import json
import re

from .redact import redact

MAX_DETAIL = 4096
MAX_ID = 512
MAX_ERROR = 16_384
MAX_OUTPUT = 1_000_000
_MAX_QUOTED = 60
_LAST_WORD = r"(?a)[\w*.:-]{1,64}\Z"

# PostgreSQL cannot hold NUL, and UTF-8 cannot hold a surrogate.
UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def storable(text: str, limit: int = MAX_DETAIL) -> str:
    """The text as every store can hold it (LEDGER-10)."""
    return UNSTORABLE.sub("\ufffd", with_whole_pairs(text[: 2 * limit])[:limit])


def with_whole_pairs(text: str) -> str:
    """A character may come as two halves in two pieces, and Python would keep them apart."""
    if text.isascii() or not UNSTORABLE.search(text):
        return text
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "surrogatepass")


def redact_error(text: str) -> str:
    """Redact text of any length in bounded time, and keep at most `MAX_ERROR` of it (ENDING-9)."""
    if len(text) <= MAX_ERROR:
        masked = redact(text)
        if len(masked) <= MAX_ERROR:
            return masked
    # A secret that the cut splits no longer looks like one. The "@" completes a URL's password,
    # and the start of a key goes with the last word.
    masked = re.sub(_LAST_WORD, "", redact(text[:MAX_ERROR] + "@").removesuffix("@"))
    return masked[: MAX_ERROR - 3] + "..."


def quote(value: object) -> str:
    """A short form of any value, safe for a message or a log (MESSAGE-2)."""
    if value is None:
        return "nothing"
    if isinstance(value, str):
        text = redact_error(value)
        return json.dumps(text[:_MAX_QUOTED]) + ("..." if len(text) > _MAX_QUOTED else "")
    if isinstance(value, int | float):
        return json.dumps(value)
    return "a list" if isinstance(value, list) else "an object"
