"""Real processes, in either language, that work on a ledger when told to."""

import json
import os
import subprocess
from pathlib import Path

from tests.support.scripts import script_command
from tools.node import ROOT


class Writer:
    def __init__(self, language, script="writer", **popen):
        command = script_command(language, Path(__file__).parent / script)
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        environment = os.environ | {"PYTHONPATH": str(ROOT)}
        self.process = subprocess.Popen(command, text=True, env=environment, **pipes, **popen)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.communicate()

    def send(self, do, **fields):
        print(json.dumps({"do": do, **fields}), file=self.process.stdin, flush=True)

    def answer(self):
        return json.loads(self.process.stdout.readline())

    def result(self):
        answer = self.answer()
        assert "result" in answer, answer
        return answer["result"]

    def call(self, do, **fields):
        self.send(do, **fields)
        return self.result()

    def error_of(self, do, **fields):
        self.send(do, **fields)
        return self.answer()["error"]


def all_at_once(writers, do, fields_of):
    """Release every writer on its step, and only then wait for any of them."""
    for index, writer in enumerate(writers):
        writer.send(do, **fields_of(index))
    return [writer.result() for writer in writers]
