"""Users' text, made fit to store or to quote."""

import json
import re

from .redact import redact

MAX_DETAIL = 4096
MAX_ID = 512
_MAX_QUOTED = 60

# PostgreSQL cannot hold NUL, and UTF-8 cannot hold a surrogate.
UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def storable(text: str) -> str:
    """The text as every store can hold it (LEDGER-10)."""
    return UNSTORABLE.sub("\ufffd", text[:MAX_DETAIL])


def quote(value: object) -> str:
    """A short form of any value, safe for a message or a log (MESSAGE-2)."""
    if value is None:
        return "nothing"
    if isinstance(value, str):
        text = redact(value)
        return json.dumps(text[:_MAX_QUOTED]) + ("..." if len(text) > _MAX_QUOTED else "")
    if isinstance(value, int | float):
        return json.dumps(value)
    return "a list" if isinstance(value, list) else "an object"
