"""Expands the YAML cases once, into the plain checks that both judges read."""

import json

from run_terminal.conformance.cases import TIMELINE_OPS, load_cases

from .scratch import CHECKS


def write_checks() -> None:
    # A judge stops at the first failure, so the ledger is blamed only when nothing else fails.
    cases = sorted(load_cases(), key=lambda case: (case.op == "ledger", len(case.checks)))
    checks = [
        {
            "case": case.id,
            "op": case.op,
            "input": check.input | {"target": ":memory:"} if case.op == "ledger" else check.input,
            "expected": check.expected,
            "partial": case.partial,
        }
        for case in cases
        if case.op not in TIMELINE_OPS
        for check in case.checks
    ]
    CHECKS.parent.mkdir(parents=True, exist_ok=True)
    CHECKS.write_text(json.dumps(checks, default=lambda _: {"$anything": True}))
