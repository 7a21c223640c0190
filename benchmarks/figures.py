"""One measured figure, beside its baseline and its guard."""

from dataclasses import dataclass

# Each store's name, and the URL of its server if it has one.
Stores = dict[str, str | None]


@dataclass(frozen=True)
class Figure:
    """Only a promise to users has a guard. It bounds the ratio to a baseline, or else the value."""

    what: str
    unit: str
    value: float
    baseline: float | None = None
    at_least: float | None = None
    at_most: float | None = None

    @property
    def judged(self) -> float:
        return self.value / (self.baseline or 1)

    @property
    def is_missed(self) -> bool:
        too_low = self.at_least is not None and self.judged < self.at_least
        return too_low or (self.at_most is not None and self.judged > self.at_most)

    def row(self) -> str:
        unit = "" if self.baseline else self.unit
        bounds = (("≥", self.at_least), ("≤", self.at_most))
        guard = [f"{sign} {bound:g} {unit}".strip() for sign, bound in bounds if bound is not None]
        cells = (
            self.what,
            self._shown(self.value),
            self._shown(self.baseline) if self.baseline else "",
            f"{self.judged:.2f}" if self.baseline else "",
            " ".join(guard) + (", MISSED" if self.is_missed else ""),
        )
        return f"| {' | '.join(cells)} |"

    def _shown(self, value: float) -> str:
        return f"{value:{',.0f' if value >= 100 else '.3g'}} {self.unit}".strip()
