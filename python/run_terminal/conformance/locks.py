"""What moves and races share: steps on a ledger that others may have locked."""

from collections.abc import Callable
from typing import Any

from .client import Adapter

LEAST_PATIENCE = 2  # The seconds for which STORE-6 makes a call wait for a lock.

Step = dict[str, Any]
Answer = dict[str, Any]


class TooSlowToTell(Exception):
    """A call failed, but had waited so long that it was free to give up."""


def send_steps(adapter: Adapter, target: str, steps: list[Step]) -> Callable[[], Any]:
    """Gives the function that waits for each step's answer."""
    receive = adapter.send("ledger", {"target": target, "steps": steps})

    def answers() -> Any:
        answer = receive()
        # A port may open its ledger before the steps, or within each.
        return [answer] * len(steps) if "error" in answer else answer["result"]

    return answers


def excuse_a_long_wait(answers: Any, seconds: float) -> None:
    failed = isinstance(answers, list) and any(
        isinstance(a, dict) and "error" in a for a in answers
    )
    if failed and seconds >= LEAST_PATIENCE:
        raise TooSlowToTell
