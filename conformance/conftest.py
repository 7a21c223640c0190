"""Ends the run with the parity table: areas by implementations."""

from collections import Counter, defaultdict


def pytest_terminal_summary(terminalreporter):
    cells = defaultdict(Counter)
    for outcome in ("passed", "failed", "error", "skipped"):
        for report in terminalreporter.stats.get(outcome, ()):
            if cell := dict(getattr(report, "user_properties", ())).get("parity"):
                cells[tuple(cell)][outcome] += 1
    if not cells:
        return
    areas, implementations = (sorted(set(names)) for names in zip(*cells, strict=True))
    terminalreporter.section("parity: cases passed")
    terminalreporter.line(f"{'':18}" + "".join(f"{name:>20}" for name in implementations))
    for area in areas:
        row = (_describe(cells[area, name]) for name in implementations)
        terminalreporter.line(f"{area:18}" + "".join(f"{cell:>20}" for cell in row))


def _describe(counts):
    if counts["failed"] or counts["error"]:
        return f"{counts['passed']}/{counts.total()} FAILED"
    skipped = f" ({counts['skipped']} not run)" if counts["skipped"] else ""
    return f"{counts['passed']}/{counts.total()}{skipped}" if counts else "-"
