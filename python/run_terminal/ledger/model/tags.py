"""A run's tags: a few names and values by which its runs can be found (MEMORY-2)."""

from collections.abc import Mapping

from ...contract.checks import check_object
from ...contract.errors import ContractError
from ...contract.text import storable

MAX_TAGS = 16
MAX_NAME = 64
MAX_VALUE = 256

Tags = Mapping[str, str]


def check_tags(given: object) -> dict[str, str]:
    """The tags as every store can hold them, ordered by name."""
    if given is None:
        return {}
    tags = check_object("tags", given)
    if len(tags) > MAX_TAGS:
        raise _invalid(len(tags), f"at most {MAX_TAGS} tags")
    for name, value in tags.items():
        # JavaScript would move a name of digits to the front, and exports would differ.
        if not (isinstance(name, str) and name.strip("0123456789") and len(name) <= MAX_NAME):
            raise _invalid(name, f"a name of 1 to {MAX_NAME} code points, not all of them digits")
        if not (isinstance(value, str) and len(value) <= MAX_VALUE):
            raise _invalid(value, f"text of at most {MAX_VALUE} code points as a tag's value")
    return dict(sorted((storable(name), storable(value)) for name, value in tags.items()))


def _invalid(value: object, expected: str) -> ContractError:
    return ContractError("invalid_tags", "tags", value, expected)
