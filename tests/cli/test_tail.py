"""`tail`, and the events in `show`."""

import json
import signal
import subprocess
import sys
from functools import partial

import pytest

from run_terminal import RunEvent, RunTerminal, Supervisor, open_ledger

SHOWN = """\
┊ hm
│ Let me
│ \\u001b[2Jtool call\\rfake
tool call c1: search {"q":"é\\u202e"}
tool result c1: "%s…
message 1 is retracted
data status: null
tool error c2: "no\\nway"
│ Hello
""" % ("x" * 199)


async def reply(run):
    first = run.message()
    first.reason("hm")
    first.emit("Let")
    first.emit(" me\n\x1b[2Jtool call\rfake")
    first.tool_call("c1", "search", {"q": "é\u202e"})
    run.tool_result("c1", output="x" * 300)
    first.retract()
    run.publish("status")
    run.tool_result("c2", error="no\nway")
    run.emit("Hel")
    run.emit("lo")


@pytest.fixture
def file(tmp_path):
    with open_ledger(tmp_path / "runs.db", durable=False) as ledger:
        supervisor = Supervisor(ledger, keep_events=600)
        supervisor.run_sync(reply, run_id="a", key="chat")
        supervisor.run_sync(lambda _: {"total": 25}, run_id="json")
        supervisor.drain_sync()
        yield ledger


def test_text_and_tools_are_shown_and_cannot_act_on_a_terminal(file, cli):
    done = cli("tail", "runs.db", "--key", "chat")
    assert (done.returncode, done.stdout) == (0, f'{SHOWN}"a" ended as completed\n')
    assert f"\nevents\n{SHOWN}\noutput\n│ Hello\n" in cli("show", "runs.db", "a").stdout


def test_usage_is_shown_exported_and_checked(file, cli, tmp_path):
    Supervisor(file).run_sync(lambda run: run.add_usage("\x1bm", input_tokens=1200), run_id="u")
    assert "\ntokens     1,200 in and 0 out by \\u001bm\n" in cli("show", "runs.db", "u").stdout
    (tmp_path / "runs.jsonl").write_text(cli("export", "runs.db").stdout.replace("1200,", "-1,"))
    done = cli("validate", "runs.jsonl")
    assert (done.returncode, "input_tokens" in done.stdout) == (1, True)


def test_json_has_one_event_a_line(file, cli):
    lines = cli("tail", "runs.db", "a", "--json", "--after", 9).stdout.splitlines()
    last, end = (RunEvent.from_dict(json.loads(line)) for line in lines)
    assert (last.text, end.number, end.outcome.output) == ("lo", 11, "Hello")
    assert json.loads(cli("show", "runs.db", "a", "--json").stdout)["events"][-1] == last.to_dict()


def test_a_result_that_was_not_emitted_is_shown(file, cli):
    assert cli("tail", "runs.db", "json").stdout.startswith('output\n│ {"total":25}\n"json" ended')
    assert cli("wait", "runs.db", "json").stdout == '{"total":25}\n'


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "give either a run id or --key"),
        (["b"], 'the ledger has no run "b" that has started'),
        (["--key", "b"], 'the ledger has no run with the key "b"'),
    ],
)
def test_no_run_to_follow(file, cli, arguments, message):
    done = cli("tail", "runs.db", *arguments)
    assert (done.returncode, message in done.stderr) == (2, True)


@pytest.mark.parametrize(("last", "status"), [('"b" ended as cancelled\n', 3), ("", 130)])
def test_it_follows_live_and_exits_by_the_ending(file, tmp_path, last, status):
    file.start("b", lease=600, keep_events=600)
    command = [sys.executable, "-m", "run_terminal", "tail", tmp_path / "runs.db", "b"]
    # A shell has its background jobs ignore Ctrl-C, and this test may be one.
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, encoding="utf-8", preexec_fn=heed
    ) as tail:
        for number, text in enumerate(["one\n", "two\n"], 1):
            file.append_events("b", [RunEvent(number, "text", 1, text)])
            assert tail.stdout.readline() == f"│ {text}"
        if last:
            file.finish("b", RunTerminal("aborted", "external"))
        else:
            tail.send_signal(signal.SIGINT)
        assert (tail.stdout.read(), tail.wait()) == (last, status)


def test_a_closed_pipe_is_not_taken_for_a_failed_run(file, tmp_path):
    file.start("b", lease=600, keep_events=600)
    command = [sys.executable, "-m", "run_terminal", "tail", tmp_path / "runs.db", "b"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as tail:
        tail.stdout.close()
        file.append_events("b", [RunEvent(1, "text", 1, "one")])
        assert (tail.stderr.read(), tail.wait()) == (b"", 141)


def test_a_character_that_node_split_between_two_pieces_is_whole(file, cli):
    file.start("b", lease=600, keep_events=600)
    file.append_events("b", [RunEvent(1, "text", 1, "a\ud83d"), RunEvent(2, "text", 1, "\ude00")])
    file.finish("b", RunTerminal("aborted", "external"))
    assert file.outcome("b").output == "a😀"
    assert cli("tail", "runs.db", "b").stdout.startswith("│ a😀\n")


def test_validate_names_the_event_at_fault(file, cli, tmp_path):
    assert "all valid" in cli("validate", "runs.db").stdout
    exported = cli("export", "runs.db").stdout
    (tmp_path / "runs.jsonl").write_text(exported.replace('"text":"hm"', '"text":7'), "utf-8")
    done = cli("validate", "runs.jsonl")
    assert (done.returncode, "events.0.text: expected text, got 7" in done.stdout) == (1, True)
