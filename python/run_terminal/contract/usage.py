"""`Usage`: the tokens that a run's calls of models took (USAGE rules)."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from .checks import check_count, check_id, check_object
from .errors import ContractError

TOKEN_KINDS = (
    *("input_tokens", "output_tokens"),
    *("cache_read_tokens", "cache_write_tokens", "reasoning_tokens"),
)
COUNTS = (*TOKEN_KINDS, "failed_calls")
_MOST = 2**53 - 1  # Node counts no further.


@dataclass(frozen=True)
class Tokens:
    """The cached tokens are part of the input, and the reasoning is part of the output."""

    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    reasoning_tokens: int = 0
    failed_calls: int = 0

    def to_dict(self) -> dict[str, Any]:
        kinds = COUNTS if self.failed_calls else TOKEN_KINDS
        return {kind: getattr(self, kind) for kind in kinds}


@dataclass(frozen=True, init=False)
class Usage(Tokens):
    """The sums over `by_model`. `unmeasured` counts the calls whose usage never came."""

    unmeasured: int = 0
    by_model: Mapping[str, Tokens] = field(default_factory=dict, hash=False)

    def __init__(self, by_model: Mapping[str, Tokens] | None = None, unmeasured: int = 0) -> None:
        models = dict(sorted((by_model or {}).items()))
        Tokens.__init__(self, *_sums(list(models.values())))
        vars(self).update(unmeasured=unmeasured, by_model=models)

    def __bool__(self) -> bool:
        return bool(self.by_model or self.unmeasured)

    def __add__(self, other: "Usage") -> "Usage":
        by_model = dict(self.by_model)
        for model, tokens in other.by_model.items():
            by_model[model] = Tokens(*_sums([tokens, by_model.get(model, Tokens())]))
        return Usage(by_model, self.unmeasured + other.unmeasured)

    def to_dict(self) -> dict[str, Any]:
        by_model = {model: tokens.to_dict() for model, tokens in self.by_model.items()}
        return super().to_dict() | {"unmeasured": self.unmeasured, "by_model": by_model}

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> "Usage":
        row = check_object("usage", data)
        by_model = {
            check_id("model", model): check_tokens(check_object("tokens", tokens))
            for model, tokens in check_object("by_model", row.get("by_model")).items()
        }
        return Usage(by_model, check_count("unmeasured", row.get("unmeasured") or 0, least=0))


def as_short(usage: Usage) -> Usage:
    """It says that it may lack some calls."""
    return Usage(usage.by_model, max(usage.unmeasured, 1))


def size_of(usage: Usage) -> tuple[int, int]:
    """Orders the usages that one run has had."""
    return usage.input_tokens + usage.output_tokens, usage.failed_calls


def check_usage(value: Any) -> Usage:
    if not isinstance(value, Usage):
        raise ContractError("not_a_usage", "usage", value, "a Usage")
    return Usage.from_dict(value.to_dict()) if value else value


def check_tokens(counts: Mapping[str, object]) -> Tokens:
    """A count that is missing or None is 0, as clients give it."""
    given = ((kind, counts.get(kind)) for kind in COUNTS)
    return Tokens(*(0 if n is None else check_count(kind, n, 0, _MOST) for kind, n in given))


def _sums(parts: list[Tokens]) -> list[int]:
    return [min(sum(getattr(part, kind) for part in parts), _MOST) for kind in COUNTS]


NO_USAGE = Usage()


@dataclass(frozen=True, slots=True)
class Report:
    """What one call has used. Until its final report, each `replaces` the one before it."""

    usage: Usage
    replaces: Usage = NO_USAGE
    is_final: bool = True
    asked_model: str | None = None
    provider: str | None = None


@dataclass(frozen=True, slots=True)
class Meter:
    """Adds up reports. It keeps those of the calls under way apart, since they will be replaced."""

    settled: Usage = NO_USAGE
    under_way: tuple[Usage, ...] = ()

    @property
    def usage(self) -> Usage:
        return sum(self.under_way, self.settled)

    def after(self, report: Report) -> "Meter":
        others = list(self.under_way)
        if report.replaces in others:
            others.remove(report.replaces)
        if report.is_final:
            return Meter(self.settled + report.usage, tuple(others))
        return Meter(self.settled, (*others, report.usage))


UNUSED = Meter()
