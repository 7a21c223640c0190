"""`Run`: what supervised work is given."""

import json
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from ..contract.checks import check_boolean, check_id
from ..contract.errors import ContractError
from ..contract.event import check_text
from ..contract.json_value import MAX_VALUE, check_json, check_size, json_text
from ..contract.part import Part, check_part
from ..contract.request import Request, check_requests
from ..contract.text import redact_error
from ..contract.usage import TOKEN_KINDS, Report, Usage, check_tokens
from ..ledger.model.tags import Tags
from ..ledger.model.turn import MAX_ITEM, Turn
from ..ledger.ops.turns import Place
from .core.triggers import BudgetHeld, BudgetReleased, InputRequested
from .durable.journal import Commit
from .errors import RunInterruptedError
from .local.driver import Driver
from .local.work import WorkResult
from .message import Message, add_event
from .runtime.blocking import block_on
from .runtime.dispatch import dispatch
from .runtime.hooks import check_hook
from .tool_use import ToolUse, settle


class Run:
    """Every method is safe to call from any thread."""

    def __init__(self, driver: Driver) -> None:
        self.run_id = driver.plan.run_id
        self.key = driver.plan.key
        self.resumes = driver.plan.resumes
        self.attempt = driver.plan.attempt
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
        with dispatch:
            is_running = id in self._driver.journal.running  # Then it counts even after a signal.
            length = self._driver.transcript.length
            add_event(self._driver, "tool_result", None, json_text(fields), is_late=is_running)
            if self._driver.transcript.length > length:
                settle(self._driver, id)

    def tool(self, id: str) -> ToolUse:
        """Run a tool within `async with run.tool(id):`, which first stores that the call has begun.

        It raises `RunInterruptedError` if the run has ended or has another owner.
        """
        return ToolUse(self._driver, check_id("id", id))

    async def remember(self, *items: object) -> None:
        """Add JSON values to this run's part of its key's history. They are stored on return."""
        commit = self._note(*items)
        if not await self._driver.is_stored_by(commit):
            raise RunInterruptedError("the run has ended here, so it remembers nothing more")

    def remember_sync(self, *items: object) -> None:
        block_on(lambda: self.remember(*items))

    async def history(self) -> list[Turn]:
        """The runs of its key, with this one last. It waits until the earlier ones have ended."""
        session, plan = self._driver.need_a_session("history"), self._driver.plan
        with self.paused():
            line = await session.history.line_of(plan.key, None, plan.run_id) if plan.key else []
            if still_open := [each.run_id for each in line if each.is_open]:
                with self.paused(budget=True):
                    for run_id in still_open:
                        await self._driver.until_other_has_ended(run_id)
                line = await session.history.line_of(plan.key or "", None, plan.run_id)
            turns = await session.history.turns([*line, Place(plan.run_id, True, False)])
        self._driver.journal.is_remembering |= bool(plan.resumes and turns[-2:][0].remembered)
        return turns

    def history_sync(self) -> list[Turn]:
        return block_on(self.history)

    def publish(self, name: str, value: object = None) -> None:
        """Tell readers of any JSON value, such as a status. It is no part of the output."""
        fields = {"name": check_id("name", name), "value": check_size("value", value)}
        add_event(self._driver, "data", None, json_text(fields))

    def show(self, part: Part) -> None:
        """Send a screen a chunk that is in no message, such as metadata or a data part."""
        add_event(self._driver, "part", None, json_text({"value": check_part(part)}))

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
        self._driver.count(Report(Usage({check_id("model", model): check_tokens(counts)})))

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

    def _note(self, *items: object) -> Commit:
        """Like `remember`, for a caller that cannot wait. Later commits come after this one."""
        self._driver.need_a_session("remember")
        texts = [_item_text(f"items[{at}]", item) for at, item in enumerate(items)]
        with dispatch:
            # The model would be told that it has said what no user saw.
            if self._driver.transcript.has_cut_a_message and not self._driver.journal.running:
                return Commit.refused()
            for text in texts:
                self._driver.journal.remember(text)
            return self._driver.commit()

    @contextmanager
    def _held_for_a_tool(self) -> Iterator[None]:
        with dispatch:
            self._driver.activity.hold(+1)
        try:
            yield
        finally:
            with dispatch:
                self._driver.activity.hold(-1)

    def _count_pause(self, change: int, holds_budget: bool) -> None:
        with dispatch:
            self._driver.activity.hold(change, change)
            if holds_budget:
                self._driver.send(BudgetHeld() if change > 0 else BudgetReleased())
                self._driver.store_deadline()


def _item_text(field: str, item: object) -> str:
    check_json(field, item)
    if len(text := json_text(item)) > MAX_ITEM:
        raise ContractError("too_large", field, item, f"at most {MAX_ITEM} code points of JSON")
    return text


WorkFunction = Callable[[Run], Awaitable[WorkResult] | WorkResult]
