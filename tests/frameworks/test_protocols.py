"""Every projection in the shared cases is one that the protocol's own package accepts."""

import json
from http import HTTPStatus

from a2a.types import TaskState
from ag_ui.core import Event
from pydantic import TypeAdapter

from run_terminal import RunOutcome, project
from run_terminal.conformance.cases import load_cases

ROWS = [
    check.input["outcome"]
    for case in load_cases(validate=False)
    if case.op == "project"
    for check in case.checks
    if "result" in check.expected
]
OUTCOMES = [RunOutcome.from_dict(row) for row in ROWS]


def test_a2a():
    states = {TaskState.Value(project(outcome, "a2a")) for outcome in OUTCOMES}
    assert len(states) == 5


def test_ag_ui():
    events = [project(outcome, "ag-ui", thread_id="t", run_id="r") for outcome in OUTCOMES]
    for event in events:
        parsed = TypeAdapter(Event).validate_python(event)
        assert parsed.model_dump(mode="json", by_alias=True, exclude_none=True) == event
        assert not parsed.model_extra
    assert {event["type"] for event in events} == {"RUN_FINISHED", "RUN_ERROR"}


def test_http():
    assert {project(outcome, "http") for outcome in OUTCOMES} - set(HTTPStatus) == {499}


def test_the_typescript_packages(node_test, monkeypatch):
    monkeypatch.setenv("OUTCOMES", json.dumps(ROWS))
    node_test("protocols.test.mjs")
