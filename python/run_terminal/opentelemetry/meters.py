"""The metrics of runs, and the age of the oldest delivery that their ledger owes."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from weakref import WeakKeyDictionary, WeakSet

from opentelemetry import metrics

from ..contract.outcome import RunOutcome
from ..contract.usage import Report
from ..ledger.errors import LedgerError
from ..ledger.ledger import Ledger

_SECONDS = [0.1 * 2**power for power in range(13)]
_TOKENS = {
    "input_tokens": ("input_tokens", "Input tokens, with the cached ones."),
    "output_tokens": ("output_tokens", "Output tokens, with the reasoning."),
    "cache_read_tokens": ("cache_read.input_tokens", "Input tokens read from a cache."),
    "cache_write_tokens": ("cache_write.input_tokens", "Input tokens written to a cache."),
    "reasoning_tokens": ("reasoning.output_tokens", "Output tokens of reasoning."),
}

# A provider keeps only the first callback of a gauge, so that one serves all its ledgers.
_ledgers_of = WeakKeyDictionary[object, WeakSet[Ledger]]()


class Meters:
    def __init__(
        self, provider: metrics.MeterProvider | None, agent: dict[str, str], ledger: Ledger | None
    ) -> None:
        meter = metrics.get_meter("run-terminal", meter_provider=provider)
        self._agent = agent
        self._ended = meter.create_counter("run_terminal.runs", "{run}", "Runs that have ended.")
        self._open = meter.create_up_down_counter(
            "run_terminal.open_runs", "{run}", "Runs that have no outcome yet."
        )
        self._duration = _histogram(
            meter,
            "gen_ai.invoke_agent.duration",
            "s",
            "From a run's call to its outcome.",
            _SECONDS,
        )
        self._first_output = _histogram(
            meter,
            "run_terminal.time_to_first_output",
            "s",
            "From a run's call to its first message.",
            _SECONDS,
        )
        self._tokens = {
            kind: meter.create_counter(f"gen_ai.client.inference.usage.{name}", "{token}", about)
            for kind, (name, about) in _TOKENS.items()
        }
        if ledger:
            _watch_deliveries(meter, provider or metrics, ledger)

    def begin(self) -> None:
        self._open.add(1, self._agent)

    def end(
        self,
        outcome: RunOutcome | None,
        ending: dict[str, str],
        first_output_after: float | None,
    ) -> None:
        self._open.add(-1, self._agent)
        if not outcome:
            return
        self._ended.add(1, self._agent | ending)
        self._duration.record((outcome.duration_ms or 0) / 1000, self._agent | ending)
        if first_output_after is not None:
            self._first_output.record(first_output_after, self._agent)

    def count(self, report: Report) -> None:
        call = {"gen_ai.provider.name": report.provider or "unknown"}
        call |= {"gen_ai.request.model": report.asked_model} if report.asked_model else {}
        for model, tokens in report.usage.by_model.items():
            named = {"gen_ai.response.model": model, "gen_ai.token.modality": "unknown"}
            for kind, counter in self._tokens.items():
                if count := getattr(tokens, kind):
                    counter.add(count, self._agent | call | named)


def _histogram(
    meter: metrics.Meter, name: str, unit: str, description: str, buckets: list[float]
) -> metrics.Histogram:
    try:
        return meter.create_histogram(
            name, unit, description, explicit_bucket_boundaries_advisory=buckets
        )
    except TypeError:  # Before 1.30, the API takes no advice.
        return meter.create_histogram(name, unit, description)


def _watch_deliveries(meter: metrics.Meter, provider: object, ledger: Ledger) -> None:
    def observe(_: object) -> Iterator[metrics.Observation]:
        ages = []
        for each in list(ledgers):
            with suppress(LedgerError):  # A gap in the metric is truer than a zero.
                since, now = each.owed_since(), datetime.now(UTC)
                ages.append(max((now - (since or now)).total_seconds(), 0))
        if ages:
            yield metrics.Observation(max(ages))

    if provider not in _ledgers_of:
        ledgers = _ledgers_of[provider] = WeakSet[Ledger]()
        meter.create_observable_gauge(
            "run_terminal.oldest_delivery.age",
            [observe],
            "s",
            "How long the oldest delivery has been owed.",
        )
    _ledgers_of[provider].add(ledger)
