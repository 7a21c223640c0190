"""What work returns, as the JSON that other processes and clients are given (EVENT-8)."""

import dataclasses
import json
from datetime import date, time
from decimal import Decimal
from enum import Enum
from typing import Any
from uuid import UUID

from .errors import ContractError
from .json_value import read_json
from .thrown import message_of


def as_json_result(result: object) -> object:
    """A copy, in which dataclasses and Pydantic models are plain JSON."""
    try:
        text = json.dumps(result, default=_to_plain)
    except ContractError:
        raise
    except Exception as error:  # A cycle, a key that is not text, or the model's own serializer.
        expected = f"JSON, which it cannot be written as ({message_of(error)})"
        raise ContractError("not_json", "result", result, expected) from None
    return read_json("result", text)


def _to_plain(value: Any) -> object:
    if callable(getattr(value, "model_dump", None)):
        return value.model_dump(mode="json")
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, UUID | Decimal):
        return str(value)
    expected = f"JSON, which a value of type {type(value).__name__} is not"
    raise ContractError("not_json", "result", value, expected)
