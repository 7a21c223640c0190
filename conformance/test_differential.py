"""On seeded, generated inputs, the two SDKs give the same answers."""

from random import Random

import pytest

from run_terminal.conformance.differential import GENERATORS, as_case_file, compare_adapters
from run_terminal.conformance.generate_imports import IMPORTS
from run_terminal.conformance.targets import ask

AREAS = sorted({source.area for source in GENERATORS})
ROUNDS = {"ledger": 40, "deliveries": 60, "supervisor": 250, "redaction": 3000}
SEED = 2026
# They share the rounds, so that no core is left with a long test.
SEEDS = [SEED, *(pytest.param(SEED + more, marks=pytest.mark.slow) for more in range(1, 10))]


@pytest.mark.parametrize("area", AREAS)
@pytest.mark.parametrize("seed", SEEDS)
def test_sdks_agree(area, seed, adapter):
    rounds = ROUNDS.get(area, 300) // len(SEEDS)
    compared = 0
    for _, disagreement in compare_adapters(
        adapter("python"), adapter("node24"), [area], seed, rounds
    ):
        assert disagreement is None, as_case_file(disagreement, seed)
        compared += 1
    assert compared >= rounds


def test_generated_imports_reach_every_kind_of_answer(adapter):
    (source,), random, seen = IMPORTS, Random(SEED), set()
    for given in (source.generate(random) for _ in range(60)):
        answers = ask(adapter("python"), "ledger", given, None)["result"]
        for step, answer in zip(given["steps"], answers, strict=True):
            if "error" in answer:
                seen.add(answer["error"]["code"])
            elif step["do"] == "import":
                seen.update(name for name, count in answer["result"].items() if count)
    assert seen >= {"added", "updated", "unchanged", "import_conflict", "inconsistent_row"}
