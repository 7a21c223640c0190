"""The JSON Schemas, and their verdicts in plain words."""

import difflib
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

from ..contract.errors import ContractError
from ..contract.text import quote
from ..packaged import SCHEMA_DIRECTORY
from .display import readable

if TYPE_CHECKING:  # Slow to import, and good rows never need them.
    from jsonschema import Draft202012Validator, ValidationError
    from referencing import Registry

_MAX_LISTED = 8
_TYPE_NAMES = {
    "string": "text",
    "object": "an object",
    "array": "a list",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
}


@dataclass(frozen=True, slots=True)
class Fault:
    """One thing wrong with a row. `field` is empty when it is the row as a whole."""

    field: str
    cause: str
    value: object = None

    @classmethod
    def from_error(cls, error: ContractError) -> "Fault":
        return cls(error.field, str(error).removeprefix(f"{error.field}: "), error.value)

    def __str__(self) -> str:
        return readable(f"{self.field}: {self.cause}" if self.field else self.cause)


@cache
def _registry() -> "Registry[Any]":
    from referencing import Registry, Resource

    files = SCHEMA_DIRECTORY.glob("*.schema.json")
    schemas = [Resource.from_contents(json.loads(file.read_bytes())) for file in files]
    return (schemas @ Registry()).crawl()


@cache
def validator(name: str) -> "Draft202012Validator":
    """For a schema such as `terminal`, or a definition in one, such as `protocol#hello`."""
    from jsonschema import Draft202012Validator

    file, _, definition = name.partition("#")
    reference = f"{file}.schema.json" + (f"#/$defs/{definition}" if definition else "")
    return Draft202012Validator({"$ref": reference}, registry=_registry())


@cache
def required_keys(name: str) -> set[str]:
    return {fault.field for fault in explain(name, {})}


def explain(name: str, row: Any) -> list[Fault]:
    """Everything that the named schema finds wrong with a row, one fault a field."""
    faults: dict[str, Fault] = {}
    for error in validator(name).iter_errors(row):
        for fault in _faults(error):
            faults.setdefault(fault.field, fault)
    return list(faults.values())


def did_you_mean(word: object, known: Iterable[object]) -> str:
    if not isinstance(word, str) or len(word) > 100:
        return ""
    candidates = [name for name in known if isinstance(name, str) and len(name) <= 100]
    by_lower_case = {name.lower(): name for name in candidates}
    near = difflib.get_close_matches(word.strip().lower(), by_lower_case, n=1, cutoff=0.7)
    return f" (did you mean {quote(by_lower_case[near[0]])}?)" if near else ""


def listed(words: Iterable[object]) -> str:
    names = ["null" if word is None else str(word) for word in words]
    more = f" and {len(names) - _MAX_LISTED:,} more" if len(names) > _MAX_LISTED else ""
    return ", ".join(names[:_MAX_LISTED]) + more


def _faults(error: "ValidationError") -> Iterator[Fault]:
    path = [str(part) for part in error.absolute_path]
    value: Any = error.instance
    schema: Any = error.schema
    if error.validator == "required":
        others = value.keys() - schema.get("properties", {}).keys()
        for name in schema["required"]:
            if name not in value:
                alike = [key for key in others if key.strip().lower() == name]
                hint = f" (the row has {quote(alike[0])})" if alike else ""
                yield Fault(".".join([*path, name]), "missing" + hint)
    elif error.validator == "additionalProperties":
        for name in sorted(value.keys() - schema["properties"].keys()):
            hint = did_you_mean(name, schema["properties"])
            yield Fault(".".join([*path, name]), "unknown key" + hint)
    else:
        hint = did_you_mean(value, schema.get("enum", ()))
        yield Fault(".".join(path), f"expected {_expected(error)}, got {quote(value)}{hint}", value)


def _expected(error: "ValidationError") -> str:
    schema: Any = error.schema
    rule: Any = error.validator_value
    if error.validator == "enum":
        return "one of " + listed(rule)
    if error.validator == "oneOf":
        return "exactly one of " + listed(" with ".join(way.get("required", "?")) for way in rule)
    if schema.get("type") == "string" and "description" in schema:
        return str(schema["description"])
    if error.validator == "type":
        types = [rule] if isinstance(rule, str) else rule
        return " or ".join(_TYPE_NAMES[name] for name in types if name != "null")
    return f"a value with {error.validator} {rule}"
