"""On seeded, generated inputs, the two SDKs give the same answers."""

import pytest

from run_terminal.conformance.differential import GENERATORS, as_case_file, compare_adapters

AREAS = sorted({source.area for source in GENERATORS})
ROUNDS = {"ledger": 40, "deliveries": 60, "supervisor": 250, "redaction": 3000}
SEED = 2026


@pytest.mark.parametrize("area", AREAS)
def test_sdks_agree(area, adapter):
    rounds = ROUNDS.get(area, 300)
    compared = 0
    for _, disagreement in compare_adapters(
        adapter("python"), adapter("node24"), [area], SEED, rounds
    ):
        assert disagreement is None, as_case_file(disagreement, SEED)
        compared += 1
    assert compared >= rounds
