"""What the checks are given, and what they may find besides a fault."""

from typing import Any

Rows = dict[str, dict[str, Any]]
Notes = dict[str, dict[str, list[dict[str, Any]]]]  # By event, and then by run.

OUTAGES = {"unreachable", "locked"}


class Limit(str):
    """A disagreement that no supervisor could prevent. It is counted, and is no fault."""
