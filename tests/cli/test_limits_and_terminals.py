"""Hostile input gets a clear refusal, and output suits wherever it goes."""

import json
import os
import pty
import select
import subprocess
import sys

import pytest

ROW = '{"run_id": "a", "kind": "ok", "source": "idle"}\n'
COMMAND = [sys.executable, "-m", "run_terminal"]
LAUGHS = "- &a0 [x, x, x, x]\n" + "".join(f"- &a{n + 1} [*a{n}, *a{n}, *a{n}]\n" for n in range(30))

REFUSED = {
    "long.jsonl": (
        " " * (3 << 20) + "x\n" + ROW,
        1,
        "long.jsonl:1: the row is longer than the limit of 1 MiB",
    ),
    "wide.jsonl": (json.dumps("é" * 600_000, ensure_ascii=False), 1, "longer than the limit"),
    "deep.jsonl": ("[" * 129 + "]" * 129, 1, "deeper than the limit of 128"),
    "deeper.jsonl": ("[" * 100_000, 1, "deeper than the limit of 128"),
    "nan.jsonl": ('{"kind": NaN}', 1, "NaN is not a JSON value"),
    "deep.json": ("[" * 100_000, 2, "deeper than the limit of 128"),
    "comma.json": (f"[{ROW},\n]", 2, "comma.json:3: not valid JSON"),
    "deep.yaml": ("[" * 1000, 2, "deeper than the limit of 128"),
    "laughs.yaml": (LAUGHS, 2, "aliases expand to more than the limit"),
    "cycle.yaml": ("- &a [*a]", 2, "no finished anchor"),
    "huge.yaml": ("#" * (5 << 20), 2, "larger than the limit of 4 MiB"),
    "dash.yaml": ("- kind: ok\n  kind: failed", 2, "dash.yaml:2: the key 'kind' is repeated"),
    "tabs.yaml": ("- a: 1\n\tb: 2", 2, "tabs.yaml:2: not valid YAML"),
    "indented.jsonl": (f"[\n{ROW}]", 2, "indented.jsonl:1: indented JSON, not one row a line"),
    "utf16.jsonl": (ROW.encode("utf-16"), 2, "saved as UTF-16"),
}


@pytest.mark.parametrize("command", ["fold", "validate"])
@pytest.mark.parametrize("name", REFUSED)
def test_refusals(cli, tmp_path, command, name):
    content, status, message = REFUSED[name]
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    done = cli(command, name)
    assert (done.returncode, message in done.stdout + done.stderr) == (status, True), done.stderr


def test_rows_at_the_limits_pass(cli):
    deepest = ROW.replace("}", ', "x": ' + "[" * 127 + "]" * 127 + "}")
    longest = ROW.rstrip().ljust(1 << 20) + "\n"
    assert cli("validate", "-", stdin=deepest + longest).stdout == "<stdin>: 2 rows, all valid\n"


@pytest.mark.parametrize("options", [[], ["--explain"], ["--json"]])
def test_control_characters_are_harmless(cli, options):
    row = {"run_id": "\x1b[2J[red]", "kind": "ok", "source": "idle", "detail": "\x9b\u202e\ud83d\r"}
    output = cli("fold", *options, "-", stdin=json.dumps(row)).stdout
    assert "\\u001b[2J[red]" in output
    assert "\\u009b\\u202e\\ud83d\\r" in output


def test_a_closed_pipe_ends_quietly(tmp_path):
    (tmp_path / "a.jsonl").write_text(
        "".join(ROW.replace('"a"', str(run)) for run in range(20_000))
    )
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, "fold", tmp_path / "a.jsonl"], **pipes) as fold:
        assert fold.stdout.readline().startswith(b"RUN")
        fold.stdout.close()
        assert fold.stderr.read() == b""


@pytest.mark.parametrize("command", ["fold", "validate"])
def test_a_terminal_shows_progress_and_the_pipe_does_not(command):
    screen, terminal = pty.openpty()
    streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": terminal}
    with subprocess.Popen(
        [*COMMAND, command, "-"], env=os.environ | {"TERM": "xterm"}, **streams
    ) as process:
        os.close(terminal)
        shown = b""
        while b" rows" not in shown:  # The input goes on until the count appears.
            process.stdin.write(ROW.encode())
            process.stdin.flush()
            shown += os.read(screen, 4096) if select.select([screen], [], [], 0.02)[0] else b""
        output, _ = process.communicate()
    os.close(screen)
    assert (process.returncode, b"\x1b" in output) == (0, False)
