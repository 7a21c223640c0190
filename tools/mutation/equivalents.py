"""The strict list of mutants that no case could kill."""

from collections.abc import Iterator

import yaml

from .mutant import Mutant
from .scratch import HERE

Name = tuple[str, str, str]


def name_of(mutant: Mutant) -> Name:
    return mutant.module, mutant.was, mutant.now


def listed(sdk: str) -> set[Name]:
    entries = yaml.safe_load((HERE / "equivalents.yaml").read_bytes())[sdk]
    if unexplained := [entry["was"] for entry in entries if not entry.get("reason")]:
        raise ValueError(f"equivalents.yaml gives no reason for {unexplained}")
    return {(entry["module"], entry["was"], now) for entry in entries for now in entry["now"]}


def wrong_entries(names: set[Name], mutants: list[Mutant]) -> Iterator[str]:
    for name in sorted(names):
        fates = {mutant.fate for mutant in mutants if name_of(mutant) == name}
        if fates != {"survived"}:
            problem = "is killed" if fates else "matches no mutant"
            yield f"an entry for {name[0]} in equivalents.yaml {problem}: {name[2]}"
