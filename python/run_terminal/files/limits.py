"""What the readers refuse, and how."""

from dataclasses import dataclass

MEBIBYTE = 1 << 20
MAX_ROW_BYTES = MEBIBYTE
MAX_LEDGER_ROW_BYTES = 512 * MEBIBYTE  # For one that another program has written out again.
MAX_DEPTH = 128  # Room for the deepest value that a ledger takes, within an exported row.
MAX_JSON_FILE_BYTES = 64 * MEBIBYTE
MAX_YAML_BYTES = 4 * MEBIBYTE
MAX_ALIAS_EXPANSION = 4 * MEBIBYTE

TOO_DEEP = f"the row is nested deeper than the limit of {MAX_DEPTH} levels"


class InputError(Exception):
    """A whole input cannot be read. The message names the place and the cause."""


@dataclass(frozen=True, slots=True)
class Unreadable:
    """Stands in for one row that could not be parsed, so that the rest can still be read."""

    cause: str


def too_long(limit: int) -> Unreadable:
    return Unreadable(f"the row is longer than the limit of {limit // MEBIBYTE} MiB")
