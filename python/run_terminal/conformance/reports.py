"""One run's verdicts as a table, JSON, JUnit XML or Markdown."""

import json
import re
import textwrap
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from typing import get_args
from xml.etree import ElementTree

from ..files.display import harmless
from ..files.schemas import listed
from .spec import rules
from .verdict import LACKS_AREA, Status, Verdict

_STATUSES: tuple[Status, ...] = get_args(Status)
_MAX_EXPLAINED = 20


@dataclass(frozen=True)
class Report:
    name: str
    verdicts: list[Verdict]
    problems: list[str]  # what fails the run without being one case's fault
    unknown_areas: Sequence[str] = ()  # those in the greeting that are newer than this runner

    @property
    def failures(self) -> list[Verdict]:
        return [verdict for verdict in self.verdicts if verdict.status in ("failed", "error")]

    @property
    def ok(self) -> bool:
        return not self.failures and not self.problems

    def counts(self) -> dict[str, Counter[str]]:
        by_area: dict[str, Counter[str]] = {}
        for verdict in self.verdicts:
            by_area.setdefault(verdict.case.area, Counter())[verdict.status] += 1
        return by_area | {"all": Counter(verdict.status for verdict in self.verdicts)}

    def rows(self) -> list[list[str]]:
        counts = self.counts().items()
        body = [[area, *(str(count[name]) for name in _STATUSES)] for area, count in counts]
        return [["area", *_STATUSES], *body]

    def remarks(self) -> list[str]:
        """The problems, and what keeps a reader from taking a pass for more than it is."""
        notes = self.problems + self._why_unsupported()
        if areas := listed(self.unknown_areas):
            notes.append(f"areas that this runner does not know, and passed over: {areas}")
        return notes

    def _why_unsupported(self) -> list[str]:
        notes = Counter(each.note for each in self.verdicts if each.status == "unsupported")
        areas = [note.removeprefix(LACKS_AREA) for note in notes if note.startswith(LACKS_AREA)]
        unlisted = f"the adapter's greeting does not list {', '.join(areas)}"
        reasons = Counter(unlisted if n.startswith(LACKS_AREA) else n for n in notes.elements())
        return [f"{count} unsupported: {why}" for why, count in reasons.items()]

    def headline(self) -> str:
        return f"{self.name}: {'PASSED' if self.ok else 'FAILED'}"


def as_table(report: Report) -> str:
    lines = []
    for verdict in report.failures[:_MAX_EXPLAINED]:
        explanation = textwrap.indent(verdict.explain(), "  ")
        lines += [f"{verdict.status.upper()} {harmless(verdict.case.id)}", explanation, ""]
    if (more := len(report.failures) - _MAX_EXPLAINED) > 0:
        lines += [f"... and {more} more; select with --area or --case, or use another --format", ""]
    for area, *counts in report.rows():
        cells = (count.rjust(len(name) + 2) for name, count in zip(_STATUSES, counts, strict=True))
        lines.append(area.ljust(14) + "".join(cells))
    return "\n".join([*lines, "", *map(harmless, [*report.remarks(), report.headline()])])


def as_json(report: Report) -> str:
    cases = [
        {
            "id": verdict.case.id,
            "status": verdict.status,
            "file": str(verdict.case.path),
            "rules": {rule: rules().get(rule) for rule in verdict.case.rules},
            "note": verdict.note or None,
            "group": verdict.group or None,
            "place": verdict.place or None,
            "repeat": verdict.repeat or None,
            "input": verdict.input,
            "difference": verdict.difference and asdict(verdict.difference),
        }
        for verdict in report.verdicts
    ]
    summary = {"name": report.name, "ok": report.ok, "problems": report.problems}
    summary["unknown_areas"] = report.unknown_areas
    document = summary | {"counts": report.counts(), "cases": cases}
    return json.dumps(document, indent=2, default=lambda _: "(anything)")


def as_junit(report: Report) -> str:
    counts = report.counts()["all"]
    suite = ElementTree.Element(
        "testsuite",
        name=harmless(report.name),
        tests=str(len(report.verdicts) + len(report.problems)),
        failures=str(counts["failed"] + len(report.problems)),
        errors=str(counts["error"]),
        skipped=str(counts["known"] + counts["unsupported"]),
    )
    for verdict in report.verdicts:
        name = harmless(verdict.case.id)
        test = ElementTree.SubElement(suite, "testcase", classname=verdict.case.area, name=name)
        if verdict.status in ("failed", "error"):
            tag = "failure" if verdict.status == "failed" else "error"
            problem = ElementTree.SubElement(test, tag, message=", ".join(verdict.case.rules))
            problem.text = verdict.explain()
        elif verdict.status != "passed":
            message = harmless(f"{verdict.status}: {verdict.note}")
            ElementTree.SubElement(test, "skipped", message=message)
    for message in map(harmless, report.problems):
        test = ElementTree.SubElement(suite, "testcase", classname="run", name=message)
        ElementTree.SubElement(test, "failure", message=message)
    ElementTree.indent(suite)
    return ElementTree.tostring(suite).decode()


def as_markdown(report: Report) -> str:
    header, *body = ["| " + " | ".join(row) + " |" for row in report.rows()]
    lines = [f"# {_prose(report.headline())}", "", header, "|---|" + "--:|" * len(_STATUSES), *body]
    for remark in report.remarks():
        lines += ["", _prose(remark)]
    for verdict in report.failures:
        heading = f"## {verdict.status}: {_prose(verdict.case.id)}"
        lines += ["", heading, "", textwrap.indent(verdict.explain(), "    ")]
    known = [verdict for verdict in report.verdicts if verdict.status == "known"]
    for group in dict.fromkeys(verdict.group for verdict in known):
        lines += ["", f"## {_prose(group or 'Known failures')}", ""]
        lines += [f"- {_prose(f'{v.case.id}: {v.note}')}" for v in known if v.group == group]
    return "\n".join(lines)


def _prose(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&#~!$]", r"\\\g<0>", harmless(text.strip()))


FORMATS: dict[str, Callable[[Report], str]] = {
    "table": as_table,
    "json": as_json,
    "junit": as_junit,
    "markdown": as_markdown,
}
