"""The survivors, the table by module, and what fails the run."""

from collections import Counter
from collections.abc import Iterable, Iterator
from difflib import unified_diff
from typing import get_args

from .modules import FLOORS
from .mutant import Fate, Mutant


def survivors(mutants: list[Mutant]) -> Iterator[str]:
    for module, original, source, fate in mutants:
        if fate == "survived":
            texts = original.split("\n"), source.split("\n")
            yield from unified_diff(*texts, module, "survived", n=0, lineterm="")


def table(sdk: str, mutants: list[Mutant]) -> Iterator[str]:
    modules = list(dict.fromkeys(mutant.module for mutant in mutants))
    parts = dict.fromkeys(module.partition("/")[0] for module in modules)
    yield _row(sdk, [*get_args(Fate), "score"])
    for name in (*modules, *parts):
        fates = _fates(mutants, name)
        yield _row(name, [*(fates[fate] for fate in get_args(Fate)), f"{_score(fates):.1%}"])


def below_the_floor(mutants: list[Mutant], parts: Iterable[str]) -> Iterator[str]:
    for part in parts:
        if (score := _score(_fates(mutants, part))) < FLOORS[part]:
            yield f"{part} scores {score:.1%}, below its floor of {FLOORS[part]:.0%}"


def _fates(mutants: list[Mutant], name: str) -> Counter[Fate]:
    return Counter(each.fate for each in mutants if f"{each.module}/".startswith(f"{name}/"))


def _score(fates: Counter[Fate]) -> float:
    """A mutant that fails on import says nothing about the cases, so it is in no score."""
    dead = fates["killed"] + fates["timed out"]
    return dead / max(dead + fates["survived"], 1)


def _row(label: str, cells: list[object]) -> str:
    return f"{label:28}" + "".join(f"{cell:>14}" for cell in cells)
