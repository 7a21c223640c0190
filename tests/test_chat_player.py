"""A short play of whole chats, and proof that its judge can find each promise broken."""

import json

import pytest

from tools.chats.judge import DID_NOT_RUN, GIVEN_UP, judge
from tools.chats.model import refusal_of
from tools.chats.play import Settings, play

pytestmark = pytest.mark.usefixtures("typescript")


def notes_of(target, folder, **settings):
    return play(target, folder, Settings(**{"seconds": 0, "lease": 2, "pause": 0.3} | settings))


def first(notes, kind, having=lambda _: True):
    return next(each for each in notes if each["note"] == kind and having(each))


def pay_twice(notes):
    notes.append(first(notes, "effect"))


def pay_late(notes):
    first(notes, "effect")["at"] += 3600


def deny_a_payment(notes):
    for request in (each for each in notes if each["note"] == "request"):
        for result in (each for each in request["messages"] if each["role"] == "tool"):
            result["result"] = DID_NOT_RUN


def pay_unasked(notes):
    for message in (each for each in notes if each["note"] == "message" and "resumes" in each):
        message["input"] = dict.fromkeys(message["input"], False)


def ignore_approvals(notes):
    approved = {each["run_id"] for each in notes if each["note"] == "message" and "resumes" in each}
    notes[:] = [e for e in notes if not (e["note"] == "effect" and e["run_id"] in approved)]


def say_it_twice(notes):
    messages = first(notes, "request")["messages"]
    messages.insert(0, messages[0])


def show_another_text(notes):
    screen = first(notes, "screen", lambda each: "text" in each["events"][0])
    screen["events"][0]["text"] = "Never stored"


def mix_two_chats(notes):
    first(notes, "request")["messages"].insert(0, {"role": "user", "text": "another 1 talk"})


SPOILERS = [
    (say_it_twice, "answered: the model got"),
    (pay_twice, "was paid 2 times"),
    (pay_late, "was paid after"),
    (deny_a_payment, "at most once: the model was told"),
    (pay_unasked, "was paid without an approval"),
    (ignore_approvals, "and not paid"),
    (show_another_text, "one story: two screens differ"),
    (mix_two_chats, "apart: the model got"),
]


def test_a_short_play_keeps_the_promises_and_a_spoilt_record_of_it_does_not(tmp_path):
    """Nothing in it is timed, and a lease that a busy machine lets run out is one more freeze."""
    harms = ("deploy", "kill", "prune")
    notes = notes_of(str(tmp_path / "runs.db"), tmp_path, harms=harms, workers=2)
    verdict = judge(notes)
    assert (verdict.broken, verdict.share) == ([], 1), f"the evidence is in {tmp_path}"
    for spoil, complaint in SPOILERS:
        spoil(spoilt := json.loads(json.dumps(notes)))
        assert any(complaint in each for each in judge(spoilt).broken), spoil.__name__


@pytest.mark.slow
def test_every_harm_leaves_the_promises_kept(target, tmp_path):
    verdict = judge(notes_of(target, tmp_path, seconds=10, lease=3, pause=1))
    assert verdict.broken == []
    assert verdict.counts["runs carried on"] > verdict.fates[GIVEN_UP]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("flaw", "complaint"),
    [
        ("unnamed", "got no answer"),
        ("unwritten", f": {DID_NOT_RUN}"),
        ("forgetful", "answered: the model got"),
    ],
)
def test_work_with_a_flaw_breaks_a_promise(flaw, complaint, tmp_path):
    settings = {"flaw": flaw, "harms": ("deploy", "kill"), "seconds": 5, "users": 24, "workers": 2}
    verdict = judge(notes_of(str(tmp_path / "runs.db"), tmp_path, **settings))
    assert any(complaint in each for each in verdict.broken)


def test_the_model_refuses_calls_and_results_that_do_not_pair_up():
    user, result = {"role": "user"}, {"role": "tool", "id": "call_0"}
    call = {"role": "model", "calls": [{"id": "call_0"}]}
    assert refusal_of([user, call, result, call, result]) is None
    assert refusal_of([user, call, user]) == "a call has no result"
    assert refusal_of([user, call, result, result]) == "a result has no call"
