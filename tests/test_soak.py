"""A short form of `make soak`, and proof that each of its checks can fail."""

import json
import time
from contextlib import ExitStack
from datetime import UTC, datetime
from math import inf

import pytest

from run_terminal import RunTerminal, open_ledger
from tools.postgres import Server
from tools.soak.check import CHECKS, check
from tools.soak.evidence import gather
from tools.soak.excuses import CEILINGS, LOST_LEASE, REPEAT, UNSTORED_ENDING, UNSTORED_STOP
from tools.soak.storm import LEASE, Harm, Storm

OK = RunTerminal("ok", "completion")
DONE, CANCELLED = ["completed", None, None], ["cancelled", None, None]
FAILED, ASKED = ["failed", None, None], ["completed", "input_required", None]
ONE, TWO, YES = "message-1", "message-2", "message-yes"


class Story:
    """A small true record of a worker `w`, to be spoilt. Its times are seconds from its start.

    Two messages are collected into a run that asks, and is approved. Then `w-1` and `w-2` complete
    on one key, and `w-3` is stopped.
    """

    def __init__(self, folder):
        self._storm = Storm(str(folder / "runs.db"), None, folder, seed=1)
        self._storm.epoch = time.time()
        with open_ledger(self._storm.target) as ledger:
            ledger.start(ONE, "chat", input=ONE, deliver=True)
            ledger.start(TWO, "chat", input=TWO, deliver=True)
            ledger.finish(ONE, OK)
            ledger.finish(TWO, OK, code="input_required", requests=[{"id": "refund"}])
            ledger.start(YES, "chat", input=YES, deliver=True, resumes=TWO)
            ledger.finish(YES, OK)
            for run_id, terminal in ("w-1", OK), ("w-2", OK), ("w-3", stop("stop of w")):
                ledger.start(run_id, "2", deliver=True)
                ledger.finish(run_id, terminal)
            while deliveries := ledger.claim_deliveries():
                ledger.acknowledge(*deliveries)
        self.seen = gather(self._storm)
        for row in self.seen.rows.values():
            row["owner"] = "w"
        runs = [
            (ONE, [], CANCELLED),
            (TWO, [ONE, TWO], ASKED),
            (YES, [YES], DONE),
            ("w-1", [], DONE),
            ("w-2", [], DONE),
            ("w-3", [], CANCELLED),
        ]
        for at, (run_id, inputs, ending) in enumerate(runs):
            row = self.seen.rows[run_id]
            key, resumes = row["key"], row.get("resumes")
            if key == "chat":
                self.note("offered", run_id, at)
                self.note(
                    "submitted", run_id, at, got=run_id, is_new=True, key=key, resumes=resumes
                )
            self.note("began", run_id, at, inputs=inputs or [run_id], resumes=resumes)
            if key != "chat":
                self.note("left", run_id, at + 0.5)
            self.note("streamed", run_id, at, ending=ending, events=0)
            self.note("told", run_id, at, ending=ending, is_confirmed=True)
            self.note("read", run_id, at, ending=ending, after=0, events=[[1, None]])
            self.note("sent", run_id, at, ending=ending, key=key, inputs=inputs)
        self.note("stopped", "w-3", 5, key=None, detail="stop of w")

    def note(self, event, run_id, at=0, by="w", **fields):
        note = {"event": event, "run_id": run_id, "at": at, "by": by, **fields}
        self.seen.notes[event][run_id].append(note)
        return self

    def again(self, event, run_id, **changes):
        return self.note(**self.seen.notes[event][run_id][0] | changes)

    def alter(self, event, run_id, **changes):
        self.seen.notes[event][run_id][0].update(changes)
        return self

    def forget(self, event, run_id):
        del self.seen.notes[event][run_id]
        return self

    def row(self, run_id, **changes):
        self.seen.rows[run_id].update(changes)
        return self

    def harm(self, kind, since, until=inf, victim="w"):
        self.seen.harms.append(Harm(kind, since, until, victim))
        return self

    def add(self, run_id, terminal=None, started=0, ended=0):
        """Another run of `w`, on a key of its own. With a terminal, it was delivered as failed."""
        with open_ledger(self._storm.target) as ledger:
            ledger.start(run_id, run_id, deliver=True)
            if terminal:
                ledger.finish(run_id, terminal)
                ledger.acknowledge(*ledger.claim_deliveries())
                self.note("sent", run_id, ending=FAILED, key=run_id, inputs=[])
            row = next(each for each in ledger.export_rows() if each["run_id"] == run_id)
        for entry in row["history"]:
            entry["at"] = self._time(ended)
        self.seen.rows[run_id] = row | {"owner": "w", "started_at": self._time(started)}
        return self

    def lose(self, started, ended, detail="owner lost", run_id="w-4"):
        return self.add(run_id, RunTerminal("timeout", "idle", detail), started, ended)

    def _time(self, seconds):
        moment = datetime.fromtimestamp(self._storm.epoch + seconds, UTC)
        return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def stop(detail):
    return RunTerminal("aborted", "external", detail)


def frozen(story):
    return story.harm("freeze", 100, 100 + 1.2 * LEASE)


def locked(story):
    return story.harm("lock", 100, 100 + 1.2 * LEASE, victim=None)


def unconfirmed(story, run_id, at):
    return story.note("told", run_id, at, ending=FAILED, is_confirmed=False)


def stopped(story, run_id, at, by="w"):
    return story.note("stopped", run_id, at, by, key=None, detail="unstored")


# A part of a fault's text, and what brings it about.
FAULTS = [
    (f"{ONE} is in the deliveries of 0 runs", lambda s: s.alter("sent", TWO, inputs=[TWO])),
    (f"{ONE} is in the deliveries of 2 runs", lambda s: s.alter("sent", YES, inputs=[ONE, YES])),
    (f"{YES} is in the deliveries of 0 runs", lambda s: s.forget("sent", YES)),
    (
        "gone is in the deliveries of 0",
        lambda s: s.again("submitted", ONE, got="gone", is_new=False),
    ),
    (
        f"{ONE} is in the deliveries of 0 runs",
        lambda s: s.alter("sent", TWO, inputs=[TWO]).alter("sent", ONE, inputs=[ONE]),
    ),
    ("superseded or passed on", lambda s: s.row(YES, passed_to="later")),
    ("superseded or passed on", lambda s: s.row(ONE, resumes="earlier", passed_to=None)),
    ("resumed more than once", lambda s: s.again("submitted", YES, got="other", is_new=False)),
    ("resumed more than once", lambda s: s.row(ONE, resumes=TWO)),
    ("though it had not paused", lambda s: s.row(TWO, code=None)),
    ("after its chat had moved on", lambda s: s.row(YES, resumes=ONE)),
    ("did not lapse", lambda s: s.note("asked", TWO, 3)),
    ("stranger was given", lambda s: s.again("submitted", ONE, key="stranger", is_new=False)),
    ("chat was given w-1", lambda s: s.alter("submitted", YES, resumes="w-1")),
    ("2 was given message-1", lambda s: s.alter("sent", "w-1", inputs=[ONE])),
    ("was new twice", lambda s: s.again("submitted", ONE)),
    ("was given other inputs", lambda s: s.alter("began", TWO, inputs=[TWO])),
    ("delivered with other inputs", lambda s: s.alter("sent", TWO, inputs=[TWO, ONE])),
    ("out of order", lambda s: s.alter("offered", ONE, at=2)),
    ("a stream of w-1 ended as", lambda s: s.alter("streamed", "w-1", ending=FAILED)),
    ("a stream of w-1 ended as", lambda s: s.alter("streamed", "w-1", ending=[*DONE[:2], "Hi"])),
    ("a stream of w-9 ended as", lambda s: s.note("streamed", "w-9", ending=CANCELLED, events=0)),
    (
        "a stream of w-4 ended as",
        lambda s: frozen(s).lose(99, 109).note("streamed", "w-4", 111, ending=DONE, events=0),
    ),
    ("had 4 events", lambda s: s.alter("streamed", "w-1", events=4)),
    ("w-3 was told", lambda s: locked(s).alter("told", "w-3", at=102, ending=DONE)),
    ("w-3 was told", lambda s: unconfirmed(locked(s), "w-3", 99)),
    ("w-1 was told", lambda s: unconfirmed(locked(s), "w-1", 102)),
    ("got another ending", lambda s: s.alter("read", "w-1", ending=FAILED)),
    ("got [[2, None]]", lambda s: s.alter("read", "w-1", events=[[2, None]])),
    ("is still open", lambda s: s.add("w-4")),
    ("ran twice", lambda s: s.again("began", "w-1")),
    ("is not in the ledger", lambda s: s.note("began", "w-9")),
    ("raised run_deleted", lambda s: s.note("raised", "w-1", call="read", code="run_deleted")),
    ("raised already", lambda s: s.note("raised", ONE, call="submit", code="already_started")),
    ("yet it is stored", lambda s: s.note("raised", "w-1", call="follow", code="key_busy")),
    ("yet its work began", lambda s: s.note("raised", "w-1", call="follow", code="locked")),
    ("does not stand", lambda s: stopped(locked(s), "w-3", 200)),
    ("does not stand", lambda s: stopped(locked(s), "w-1", 102)),
    ("does not stand", lambda s: stopped(locked(s), "w-3", 102, by="other")),
    ("lost its lease", lambda s: s.lose(99, 109)),
    ("lost its lease", lambda s: frozen(s).lose(80, 90)),
    ("lost its lease", lambda s: frozen(s).lose(110, 120)),
    ("lost its lease", lambda s: frozen(s).lose(99, 101)),
    ("lost its lease", lambda s: s.harm("freeze", 100, 100.5).lose(99, 109)),
    ("lost its lease", lambda s: s.harm("freeze", 100, 111, "other").lose(99, 109)),
    ("lost its lease", lambda s: s.harm("kill", 110).lose(99, 109)),
    ("lost its lease", lambda s: locked(s).lose(99, 111)),
    ("lost its lease", lambda s: locked(s).lose(120, 130, "lease lost")),
    ("w-2 overlapped w-1", lambda s: s.alter("left", "w-1", at=4.1)),
    ("w-2 overlapped w-1", lambda s: s.row("w-2", turn=0)),
    ("was not delivered", lambda s: s.forget("sent", "w-1")),
    ("was not delivered", lambda s: s.row("w-1", delivery="parked")),
    ("has passed, though", lambda s: s.row(ONE, delivery="passed").forget("sent", ONE)),
    ("was sent again", lambda s: frozen(s).again("sent", "w-1", at=200)),
    ("was sent again", lambda s: s.harm("kill", 100).again("sent", "w-1", at=200, by="other")),
    ("was delivered as", lambda s: s.alter("sent", "w-1", ending=FAILED)),
    (
        "was delivered as",
        lambda s: s.alter("sent", TWO, ending=["completed", "input_lapsed", None]),
    ),
    ("w-2 was delivered before w-1", lambda s: s.alter("sent", "w-2", at=0)),
]

# Each brings one more of what it excuses, in a story that has a freeze.
EXCUSED = {
    LOST_LEASE: lambda s, number: s.lose(99, 109, run_id=f"w-lost-{number}"),
    UNSTORED_STOP: lambda s, _: stopped(s, "w-3", 111),
    UNSTORED_ENDING: lambda s, _: unconfirmed(s, "w-3", 111),
    REPEAT: lambda s, _: s.again("sent", "w-1", at=111),
}


def test_a_true_story_has_no_fault(tmp_path):
    assert check(Story(tmp_path).harm("kill", 100).lose(99, 109).seen).faults == []


@pytest.mark.parametrize(("fault", "spoil"), FAULTS, ids=[fault for fault, _ in FAULTS])
def test_a_fault_is_found(fault, spoil, tmp_path):
    assert fault in "\n".join(check(spoil(Story(tmp_path)).seen).faults)


def test_every_check_finds_one_of_the_faults(tmp_path_factory):
    idle = set(CHECKS)
    for fault, spoil in FAULTS:
        seen = spoil(Story(tmp_path_factory.mktemp("story"))).seen
        idle -= {each for each in idle if any(fault in found for found in each(seen))}
    assert idle == set()


@pytest.mark.parametrize("what", CEILINGS)
def test_an_excuse_holds_up_to_its_ceiling(what, tmp_path):
    story, ceiling = frozen(Story(tmp_path)), CEILINGS[what]
    for number in range(ceiling):
        EXCUSED[what](story, number)
    assert check(story.seen).faults == []
    assert check(EXCUSED[what](story, ceiling).seen).faults == [
        f"one freeze is to excuse {ceiling + 1} {what}, past the ceiling of {ceiling}"
    ]


@pytest.mark.slow
@pytest.mark.parametrize("store", ["sqlite", "postgres"])
def test_a_short_storm(store, typescript, tmp_path, request):
    with ExitStack() as stack:
        server = None
        if store == "postgres":
            server = stack.enter_context(Server(request.getfixturevalue("postgres_binaries")))
        storm = Storm(server.url if server else str(tmp_path / "runs.db"), server, tmp_path, seed=1)
        storm.blow(seconds=20, pause=2)
        seen = gather(storm)
        counts, faults = check(seen)
        assert faults == []
        tried = ("pruned", "recovered", "readings", "redeliveries", "inputs passed on", "approvals")
        tried += ("lapsed requests", "strangers refused", "bursts owed at a prune")
        assert [what for what in tried if not counts[what]] == []

        # A run that is gone from the ledger is judged like any other.
        run_id = next(each for each in seen.pruned if seen.notes["streamed"].get(each))
        lie = seen.notes["streamed"][run_id][0] | {"ending": ["failed", "a lie", None]}
        (tmp_path / "liar").write_text(f"{json.dumps(lie)}\n")
        [fault] = check(gather(storm)).faults
        assert fault.startswith(f"a stream of {run_id} ended as")
