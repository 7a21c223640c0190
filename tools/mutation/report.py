"""The table by module, and the bars that it must clear."""

from collections import Counter
from collections.abc import Iterator

from .equivalents import Name, name_of, wrong_entries
from .mutant import Mutant

_CORE = ("terminal", "merge", "resolve")
_BAR = 0.95
_KILLS = ("killed", "killed by the ledger", "timed out")
_COLUMNS = (
    "mutants",
    *_KILLS,
    "equivalent",
    "survived",
    "raw",
    "without equivalents",
    "did not load",
)


def table(sdk: str, mutants: list[Mutant], equivalents: set[Name]) -> Iterator[str]:
    others = sorted({mutant.module for mutant in mutants} - {*_CORE})
    rows = {module: [module] for module in (*_CORE, *others)}
    rows |= {"the first three": [*_CORE], "the others": others, "all": [*rows]}
    yield _row(sdk, _COLUMNS)
    for label, modules in rows.items():
        counts = _count([mutant for mutant in mutants if mutant.module in modules], equivalents)
        cells = {
            "raw": f"{_score(counts):.1%}",
            "without equivalents": f"{_score(counts, counts['equivalent']):.1%}",
        }
        yield _row(label, tuple(cells.get(column, counts[column]) for column in _COLUMNS))
    for mutant in _survivors(mutants, equivalents):
        yield f"\nsurvived in {mutant.module}, line {mutant.line}"
        yield f"  was: {mutant.was}\n  now: {mutant.now}"


def misses(mutants: list[Mutant], equivalents: set[Name]) -> Iterator[str]:
    yield from wrong_entries(equivalents, mutants)
    for module in _CORE:
        own = [mutant for mutant in mutants if mutant.module == module]
        if not own:
            yield f"{module} was not mutated"
        if survivors := _survivors(own, equivalents):
            yield f"{module} has survivors that are not listed as equivalent: {len(survivors)}"
    for module in sorted({mutant.module for mutant in mutants} - {*_CORE}):
        counts = _count([mutant for mutant in mutants if mutant.module == module], equivalents)
        if (score := _score(counts, counts["equivalent"])) < _BAR:
            yield f"{module} scores {score:.2%} without equivalents, which is below {_BAR:.0%}"
    # With the equivalents left in, so that the list alone cannot lift a score over the bar.
    score = _score(_count([m for m in mutants if m.module not in _CORE], equivalents))
    if score < _BAR:
        yield f"the other modules' raw score is {score:.2%}, which is below {_BAR:.0%}"


def _survivors(mutants: list[Mutant], equivalents: set[Name]) -> list[Mutant]:
    return [m for m in mutants if m.fate == "survived" and name_of(m) not in equivalents]


def _count(mutants: list[Mutant], equivalents: set[Name]) -> Counter[str]:
    counts: Counter[str] = Counter(mutant.fate for mutant in mutants)
    counts["equivalent"] = counts["survived"] - len(_survivors(mutants, equivalents))
    counts["survived"] -= counts["equivalent"]
    # A mutant that fails on import says nothing about the cases, so it is in no score.
    counts["mutants"] = len(mutants) - counts["did not load"]
    return counts


def _score(counts: Counter[str], excused: int = 0) -> float:
    return sum(counts[fate] for fate in _KILLS) / max(counts["mutants"] - excused, 1)


def _row(label: str, cells: tuple[object, ...]) -> str:
    widths = (max(len(column), 6) + 2 for column in _COLUMNS)
    return f"{label:16}" + "".join(f"{c:>{w}}" for c, w in zip(cells, widths, strict=True))
