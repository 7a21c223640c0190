"""A part: a chunk for a screen, in the words of the AI SDK or AG-UI, which we carry (EVENT-10)."""

import re
from typing import Any

from .checks import check_boolean, check_object, check_word
from .errors import ContractError
from .event import check_text
from .json_value import check_json, json_text

Part = dict[str, Any]

_MAX_PART = 30_000_000  # Code points of JSON, so that a picture fits as a `data:` URL.

# The fields without which a client would refuse the whole stream.
_REQUIRED = {
    "source-url": ("sourceId", "url"),
    "source-document": ("sourceId", "mediaType", "title"),
    "file": ("url", "mediaType"),
    "reasoning-file": ("url", "mediaType"),
    "custom": ("kind",),
    "steering-message": ("id", "parts"),
    "message-metadata": ("messageMetadata",),
    "text-start": ("id",),
    "text-delta": ("id",),
    "text-end": ("id",),
    "reasoning-start": ("id",),
    "reasoning-delta": ("id",),
    "reasoning-end": ("id",),
    "tool-input-start": ("toolCallId", "toolName"),
    "tool-input-delta": ("toolCallId", "inputTextDelta"),
    "tool-input-available": ("toolCallId",),
    "tool-input-error": ("toolCallId",),
    "tool-approval-request": ("toolCallId", "approvalId"),
    "tool-approval-response": ("toolCallId", "approvalId", "approved"),
    "tool-output-available": ("toolCallId",),
    "tool-output-error": ("toolCallId",),
    "tool-output-denied": ("toolCallId",),
    "STATE_SNAPSHOT": ("snapshot",),
    "STATE_DELTA": ("delta",),
    "ACTIVITY_SNAPSHOT": ("messageId", "activityType", "content"),
    "ACTIVITY_DELTA": ("messageId", "activityType", "patch"),
    "REASONING_ENCRYPTED_VALUE": ("subtype", "entityId", "encryptedValue"),
    "RAW": ("event",),
}
_TEXTS = (
    *("id", "sourceId", "url", "mediaType", "title", "filename", "kind", "toolCallId", "toolName"),
    *("inputTextDelta", "approvalId", "reason", "signature", "messageId", "activityType"),
    *("subtype", "entityId", "encryptedValue"),
)
_FLAGS = ("transient", "dynamic", "preliminary", "providerExecuted", "isAutomatic", "approved")
_OBJECTS = ("providerMetadata", "toolMetadata")


def check_part(given: object) -> Part:
    """Gives it without the fields that are null, which clients refuse."""
    part = {name: each for name, each in check_object("part", given).items() if each is not None}
    check_json("part", part)
    is_data = isinstance(kind := part.get("type"), str) and kind.startswith("data-")
    for name in () if is_data else _REQUIRED[check_word("type", kind, tuple(_REQUIRED))]:
        if name not in part:
            raise ContractError("incomplete_part", name, None, "a value")
    for names, check in ((_TEXTS, check_text), (_FLAGS, check_boolean), (_OBJECTS, check_object)):
        for name in filter(part.__contains__, names):
            check(name, part[name])
    if len(json_text(part)) > _MAX_PART:
        raise ContractError("too_large", "part", given, f"at most {_MAX_PART} code points of JSON")
    return part


def marks_a_block(part: Part) -> bool:
    """Whether it only says where a block of text or reasoning begins, goes on or ends."""
    return bool(re.fullmatch("(text|reasoning)-(start|delta|end)", str(part.get("type"))))
