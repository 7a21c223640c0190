"""`Run`: what supervised work is given."""

import json
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from ..contract.checks import check_boolean, check_id
from ..contract.errors import ContractError
from ..contract.event import check_text
from ..contract.json_value import MAX_VALUE, check_json, check_size, json_text
from ..contract.request import Request, check_requests
from ..contract.text import redact_error
from ..contract.usage import TOKEN_KINDS, Usage, check_tokens
from ..ledger.model.tags import Tags
from .core.triggers import BudgetHeld, BudgetReleased, InputRequested
from .local.driver import Driver
from .local.work import WorkResult
from .message import Message, add_event
from .runtime.dispatch import dispatch
from .runtime.hooks import check_hook


class Run:
    """Every method is safe to call from any thread."""

    def __init__(self, driver: Driver) -> None:
        self.run_id = driver.plan.run_id
        self.key = driver.plan.key
        self.resumes = driver.plan.resumes
        self._driver = driver
        self._own_message = Message(driver)

    @property
    def inputs(self) -> list[Any]:
        """Those of the runs that this one superseded, oldest first, and then its own."""
        return self._driver.inputs.values()

    @property
    def stopped(self) -> bool:
        """Whether the work has been told to stop. Blocking work should check it now and then."""
        return self._driver.work.stopped_by is not None

    def emit(self, text: str | None) -> None:
        """Add to the output, and reset the idle clock. In a thread, raises once `stopped`."""
        self._own_message.emit(text)

    def message(self) -> Message:
        """A new message, beside the run's own, which `emit` adds to."""
        return Message(self._driver)

    def tool_result(self, id: str, output: object = None, error: str | None = None) -> None:
        """An output that is too long is cut and marked. An error has its secrets masked."""
        fields: dict[str, object] = {"id": check_id("id", id)}
        if error is None:
            check_json("output", output)
            text = output if isinstance(output, str) else json_text(output)
            is_cut = len(text) > MAX_VALUE
            fields |= {"output": text[:MAX_VALUE], "cut": True} if is_cut else {"output": output}
        elif output is None:
            fields["error"] = redact_error(check_text("error", error))
        else:
            raise ContractError("output_and_error", "error", error, "nothing beside an output")
        add_event(self._driver, "tool_result", None, json_text(fields))

    def publish(self, name: str, value: object = None) -> None:
        """Tell readers of any JSON value, such as a status. It is no part of the output."""
        fields = {"name": check_id("name", name), "value": check_size("value", value)}
        add_event(self._driver, "data", None, json_text(fields))

    def add_usage(
        self,
        model: str,
        *,
        input_tokens: int | None = None,
        output_tokens: int | None = None,
        cache_read_tokens: int | None = None,
        cache_write_tokens: int | None = None,
        reasoning_tokens: int | None = None,
    ) -> None:
        """Count one call of a model. The last three counts are parts of the first two."""
        parts = (cache_read_tokens, cache_write_tokens, reasoning_tokens)
        counts = dict(zip(TOKEN_KINDS, (input_tokens, output_tokens, *parts), strict=True))
        self._driver.count(Usage({check_id("model", model): check_tokens(counts)}))

    def touch(self) -> None:
        """Reset the idle clock."""
        self._driver.activity.touch()

    @contextmanager
    def paused(self, *, budget: bool = False) -> Iterator[None]:
        """Hold the idle clock, for a long tool. With `budget`, hold that too, for a person."""
        self._count_pause(+1, check_boolean("budget", budget))
        try:
            yield
        finally:
            self._count_pause(-1, budget)

    def on_stop(self, callback: Callable[[], object]) -> None:
        """Call this when the work is told to stop, or at once if it has been. It may be async."""
        self._driver.work.on_stop(check_hook("callback", callback))

    def set_tags(self, tags: Tags) -> None:
        """Add to the run's tags, or change some. They are stored ahead of its ending."""
        self._driver.set_tags(tags)

    def request_input(self, requests: Sequence[Request] = ()) -> None:
        """Say that a person must answer: if the run completes, its code is `input_required`."""
        new = check_requests(requests)
        with dispatch:
            earlier = json.loads(self._driver.state.requests or "[]")
            self._driver.send(InputRequested(json_text(check_requests([*earlier, *new]))))

    def _count_pause(self, change: int, holds_budget: bool) -> None:
        with dispatch:
            self._driver.activity.count_pause(change)
            if holds_budget:
                self._driver.send(BudgetHeld() if change > 0 else BudgetReleased())


WorkFunction = Callable[[Run], Awaitable[WorkResult] | WorkResult]
