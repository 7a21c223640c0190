"""The specification's table of contents is complete, and says truly which area needs which."""

import re
from collections import defaultdict

from run_terminal.packaged import CONFORMANCE_DIRECTORY
from tests.support.cases import CASES

SPEC = (CONFORMANCE_DIRECTORY / "SPEC.md").read_text(encoding="utf-8")
_, CONTENTS, *SECTIONS = SPEC.split("\n## ")
ROWS = re.findall(r"^\| \[(.*)\]\(#.*\) \| (.*) \| (.*) \|$", CONTENTS, re.MULTILINE)
MAP = re.findall(r"^\| (`.*`) \| (.*) \|$", CONTENTS, re.MULTILINE)

# The operations, actions and fields of an input that belong to an area.
WORDS = {
    "terminal": "terminal.read terminal terminals observations",
    "merge": "supervisor ledger resolve",
    "resolve": "resolve observation.read",
    "outcome": "outcome.read outcome.equals ending.read outcome supervisor",
    "redaction": "redact",
    "finish_reason": "finish_reason reply",
    "agent_outcome": "agent_outcome.read",
    "ledger": "ledger",
    "supervisor": "timeline wall_clock",
    "endings": "live events turns operators ending.read ending.from_exception",
    "live_runs": "live events turns operators",
    "children": "run.parent",
    "busy_keys": "if_busy",
    "memory": "tags summary",
    "deliveries": "claim deliver",
    "shared_runs": "wait run.deliver",
    "bounds": "output_limit",
    "replies": "guard",
    "protocols": "project sse",
    "events": "events turns operators",
    "stored_events": "keep_events_ms",
    "usage": "add_usage usage",
    "turns": "turns operators chats",
}


def areas_in(text):
    return re.findall(r"`(\w+)`", text)


def prefixes_in(text):
    return list(dict.fromkeys(re.findall(r"^- \*\*([A-Z-]+)-\d+\*\*", text, re.MULTILINE)))


def words_of(case):
    yield case.op
    for given in (check.input for check in case.checks):
        if case.op in ("sdk", "guard") or not isinstance(given, dict):
            continue
        yield from given.keys() - {"events", "turns"}  # As data, and not as the operations.
        for action in (*given.get("timeline", ()), *given.get("steps", ())):
            fields = action.keys() - {"events"}
            yield from {action["do"]} - {"events"}
            yield from (*fields, *(f"{action['do']}.{name}" for name in fields))


def areas_used_by(case):
    words = set(words_of(case))
    return {area for area, its in WORDS.items() if words.intersection(its.split())}


def stated_needs():
    needs = defaultdict(set)
    for areas, needed in MAP:
        for area in areas_in(areas):
            needs[area].update(areas_in(needed))
    return needs


def with_their_needs(areas, needs):
    found = list(areas)
    for area in found:  # The list grows meanwhile.
        found += needs[area].difference(found)
    return set(found)


def test_each_section_has_its_row():
    due = []
    for section in SECTIONS:
        title, introduction, *_ = section.split("\n\n")
        areas = areas_in(introduction)[:1]
        due.append((title, ", ".join(prefixes_in(section)), areas))
    assert [(title, rules, areas_in(areas)) for title, rules, areas in ROWS] == due


def test_a_case_uses_only_what_its_area_needs_or_it_asks_for():
    needs = stated_needs()
    beyond = {
        case.id: unstated
        for case in CASES
        if (unstated := areas_used_by(case) - with_their_needs([case.area, *case.needs], needs))
    }
    assert beyond == {}


def test_each_stated_need_is_a_real_one():
    used = {(case.area, area) for case in CASES for area in areas_used_by(case) - set(case.needs)}
    assert {(area, each) for area, needs in stated_needs().items() for each in needs} <= used


def test_each_area_is_on_the_map():
    assert stated_needs().keys() == {case.area for case in CASES}
