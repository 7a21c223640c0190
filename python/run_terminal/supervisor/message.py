"""`Message`: one thing that a run says, such as the reply of one call of a model."""

from ..contract.checks import check_id
from ..contract.event import EventType, check_text
from ..contract.json_value import check_size, json_text
from ..contract.part import Part, check_part
from .errors import RunInterruptedError
from .local.driver import Driver
from .local.transcript import Draft
from .runtime.dispatch import dispatch
from .runtime.loops import running_loop


class Message:
    """Like the run's own methods, these reset the idle clock and are safe from any thread."""

    def __init__(self, driver: Driver) -> None:
        self._driver = driver
        self._draft = Draft()

    def emit(self, text: str | None) -> None:
        if text is not None:  # As a provider's chunk with no content has.
            add_event(self._driver, "text", self._draft, check_text("text", text))

    def reason(self, text: str | None) -> None:
        """Add to the model's reasoning, which is no part of the output."""
        if text is not None:
            add_event(self._driver, "reasoning", self._draft, check_text("text", text))

    def tool_call(self, id: str, name: str, input: object = None) -> None:
        fields = {"id": check_id("id", id), "name": check_id("name", name)}
        body = json_text(fields | {"input": check_size("input", input)})
        add_event(self._driver, "tool_call", self._draft, body)
        self._driver.journal.note_call(id)

    def show(self, part: Part) -> None:
        """Add a source, a file or another chunk for a screen. It is retracted with the message."""
        add_event(self._driver, "part", self._draft, json_text({"value": check_part(part)}))

    def retract(self) -> None:
        """Take it out of the output, since a later attempt replaces it."""
        with dispatch.lock:
            is_news = self._draft.number and not self._draft.is_retracted
            self._draft.is_retracted |= bool(is_news)
        if is_news:
            add_event(self._driver, "retract", self._draft, "{}")


def add_event(
    driver: Driver, kind: EventType, message: Draft | None, body: str, *, is_late: bool = False
) -> None:
    """After a signal it is dropped, and a thread is told to stop."""
    if driver.transcript.add(kind, message, body, is_late):
        driver.activity.touch()
        if driver.first_output_after is None and message and body:
            driver.first_output_after = driver.age
        return
    driver.check_output_limit()
    if driver.work.stopped_by and running_loop() is not driver.loop:
        raise RunInterruptedError("the run was stopped")
