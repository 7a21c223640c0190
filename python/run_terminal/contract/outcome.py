"""`RunOutcome`: what a host needs to know to act on a finished run (OUTCOME rules)."""

import inspect
import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import partial
from typing import Any, Literal, Self, TypeVar, get_args

from .checks import (
    check_boolean,
    check_count,
    check_object,
    check_optional_id,
    check_optional_text,
    check_word,
    is_id,
)
from .complaint import LONGEST_WAIT
from .errors import ContractError
from .json_value import json_text, read_json, same_json
from .request import Request, check_requests, stored_requests
from .terminal import RunTerminal, check_terminal
from .text import redact_error, with_whole_pairs
from .thrown import check_retry_after, code_of, message_of, reason_of, retry_after_of
from .usage import NO_USAGE, Usage

TerminalReason = Literal["completed", "hard_timeout", "cancelled", "aborted", "failed"]
Value = TypeVar("Value")

REASONS: tuple[TerminalReason, ...] = get_args(TerminalReason)
SHUTDOWN = RunTerminal("aborted", "external", "shutdown")
_RETRYABLE_CODES = ("provider_error", "rate_limited", "empty_reply")


class _ForTheHost:
    # Slots, and no fields: `asdict` and web frameworks send a dataclass's fields to clients.
    __slots__ = ("_exception", "duration_ms", "key", "tags")

    key: str | None
    tags: Mapping[str, str]
    duration_ms: int | None

    @property
    def exception(self) -> BaseException | None:
        """What the work raised, even after a signal. It is not redacted."""
        return getattr(self, "_exception", None)


@dataclass(frozen=True, slots=True, init=False)
class RunOutcome(_ForTheHost):
    """Why a run ended, its full or partial output, and its error with secrets masked."""

    reason: TerminalReason
    output: str | Any | None = None  # Work may also return a JSON value.
    error: str | None = None
    terminal: RunTerminal | None = field(default=None, compare=False)
    run_id: str | None = field(default=None, compare=False)
    code: str | None = field(default=None, compare=False)
    abandoned: bool = field(default=False, compare=False)
    output_cut: bool = field(default=False, compare=False)
    output_json: bool = field(default=False, compare=False)
    usage: Usage = field(default=NO_USAGE, compare=False, repr=False)
    retry_after: float | None = field(default=None, compare=False)
    requests: tuple[Request, ...] = field(default=(), compare=False, repr=False)
    output_missing: bool = field(default=False, compare=False)  # It was not kept, or was erased.
    tools_begun: int = field(default=0, compare=False, repr=False)
    # The calls that began and have no result. It is None if the run did not write its tools down.
    unfinished_tools: tuple[str, ...] | None = field(default=None, compare=False, repr=False)

    def __init__(
        self,
        reason: TerminalReason,
        output: str | Any | None = None,
        error: str | None = None,
        terminal: RunTerminal | None = None,
        run_id: str | None = None,
        code: str | None = None,
        abandoned: bool = False,
        output_cut: bool = False,
        exception: BaseException | None = None,
        output_json: bool = False,
        usage: Usage = NO_USAGE,
        retry_after: float | None = None,
        requests: Sequence[Request] = (),
        key: str | None = None,
        tags: Mapping[str, str] | None = None,
        duration_ms: int | None = None,
        output_missing: bool = False,
        tools_begun: int = 0,
        unfinished_tools: Sequence[str] | None = None,
    ) -> None:
        put = object.__setattr__
        put(self, "reason", check_word("reason", reason, REASONS))
        put(self, "output", with_whole_pairs(output) if isinstance(output, str) else output)
        put(self, "error", (error := check_optional_text("error", error)) and redact_error(error))
        put(self, "terminal", None if terminal is None else mask_failure(check_terminal(terminal)))
        put(self, "run_id", check_optional_id("run_id", run_id))
        put(self, "code", check_optional_id("code", code))
        put(self, "abandoned", check_boolean("abandoned", abandoned))
        put(self, "output_cut", check_boolean("output_cut", output_cut))
        put(self, "output_json", check_boolean("output_json", output_json))
        put(self, "output_missing", check_boolean("output_missing", output_missing))
        put(self, "tools_begun", check_count("tools_begun", tools_begun, 0))
        put(self, "unfinished_tools", check_unfinished_tools(unfinished_tools))
        put(self, "usage", usage)
        put(self, "retry_after", check_retry_after(retry_after))
        put(self, "requests", check_requests(requests))
        put(self, "_exception", exception)
        put(self, "key", key)
        put(self, "tags", dict(tags or {}))
        put(self, "duration_ms", duration_ms)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, RunOutcome):
            return NotImplemented
        same = same_json if self.output_json and other.output_json else operator.eq
        compared = (each.name for each in fields(RunOutcome) if each.compare)
        return all(same(getattr(self, name), getattr(other, name)) for name in compared)

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _PICKLED}

    def __setstate__(self, arguments: dict[str, Any]) -> None:
        RunOutcome.__init__(self, **arguments)

    @property
    def succeeded(self) -> bool:
        return self.reason == "completed"

    @property
    def retryable(self) -> bool:
        """Whether the same request may well succeed if it is made again, and repeats no tool."""
        ending = self.terminal and (self.terminal.kind, self.terminal.source)
        may_pass = self.code in _RETRYABLE_CODES or ending == ("timeout", "idle")
        return self.reason == "failed" and may_pass and not self.tools_begun

    @classmethod
    def completed(cls, output: str | None = None) -> Self:
        return cls("completed", output)

    @classmethod
    def from_exception(cls, exc: BaseException, output: str | None = None) -> Self:
        """Judge an exception by its own type's name, unless it is plainly another's failure."""
        reason = reason_of(exc)
        error = message_of(exc) if reason == "failed" else None
        code, wait = code_of(exc), retry_after_of(exc)
        return cls(reason, output, error, code=code, exception=exc, retry_after=wait)

    @classmethod
    def from_terminal(cls, terminal: RunTerminal, output: str | None = None) -> Self:
        reason, error = reason_and_error(check_terminal(terminal))
        return cls(reason, output, error, terminal)

    def to_dict(self) -> dict[str, Any]:
        extras = {
            "run_id": self.run_id,
            "code": self.code,
            "abandoned": self.abandoned,
            "output_cut": self.output_cut,
            "output_json": self.output_json,
            "output_missing": self.output_missing,
            "requests": list(self.requests),
            "tools_begun": self.tools_begun,
        }
        unfinished = self.unfinished_tools
        output = json_text(self.output) if self.output_json else self.output
        return (
            {
                "reason": self.reason,
                # Checked only here: work that returns some other value has still completed.
                "output": check_optional_text("output", output),
                "error": self.error,
                "terminal": self.terminal and self.terminal.to_dict(),
            }
            | {name: value for name, value in extras.items() if value}
            | ({} if unfinished is None else {"unfinished_tools": list(unfinished)})
            | usage_and_wait(self.usage, self.retry_after)
        )

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        row = check_object("outcome", data)
        reason = check_word("reason", row.get("reason"), REASONS)
        text = check_optional_text("output", row.get("output"))
        is_json = row.get("output_json") is True
        return cls(
            reason,
            read_json("output", text) if is_json else text,
            check_optional_text("error", row.get("error")),
            None if row.get("terminal") is None else RunTerminal.from_dict(row["terminal"]),
            # Users' rows may have keys of these names with meanings of their own (ENDING-2).
            row["run_id"] if is_id(row.get("run_id")) else None,
            row["code"] if is_id(row.get("code")) else None,
            row.get("abandoned") is True,
            row.get("output_cut") is True,
            output_json=is_json,
            output_missing=row.get("output_missing") is True,
            usage=_if_valid(Usage.from_dict, row.get("usage")) or NO_USAGE,
            retry_after=_if_valid(read_retry_after, row.get("retry_after_ms")),
            requests=_if_valid(stored_requests, row.get("requests")) or (),
            tools_begun=_if_valid(partial(check_count, "tools_begun"), row.get("tools_begun")) or 0,
            unfinished_tools=_if_valid(check_unfinished_tools, row.get("unfinished_tools")),
        )


_PICKLED = [name for name in inspect.signature(RunOutcome).parameters if name != "exception"]


def usage_and_wait(usage: Usage, retry_after: float | None) -> dict[str, Any]:
    """As an outcome and a ledger's row both write them."""
    row: dict[str, Any] = {"usage": usage.to_dict()} if usage else {}
    return row if retry_after is None else row | {"retry_after_ms": round(retry_after * 1000)}


def read_retry_after(milliseconds: object) -> float | None:
    if milliseconds is None:
        return None
    return check_count("retry_after_ms", milliseconds, 0, LONGEST_WAIT * 1000) / 1000


def check_unfinished_tools(calls: object) -> tuple[str, ...] | None:
    if calls is None:
        return None
    if not (isinstance(calls, list | tuple) and all(isinstance(each, str) for each in calls)):
        raise ContractError("not_a_list", "unfinished_tools", calls, "a list of texts")
    return tuple(calls)


def _if_valid(read: Callable[[Any], Value], given: object) -> Value | None:
    try:
        return None if given is None else read(given)
    except ContractError:
        return None


def mask_failure(terminal: RunTerminal) -> RunTerminal:
    """Redact a detail that may quote an error. Any other detail is the user's own words."""
    if terminal.detail and (terminal.kind == "failed" or terminal.source == "provider"):
        return RunTerminal(terminal.kind, terminal.source, redact_error(terminal.detail))
    return terminal


def reason_and_error(terminal: RunTerminal) -> tuple[TerminalReason, str | None]:
    if terminal.kind == "ok":
        return "completed", None
    if terminal.kind == "aborted":
        return ("aborted" if terminal == SHUTDOWN else "cancelled"), None
    if terminal.kind == "timeout" and terminal.source == "run_budget":
        return "hard_timeout", None
    return "failed", terminal.detail or f"{terminal.kind}/{terminal.source}"
