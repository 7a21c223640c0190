"""Real supervisor processes, in either language and of any release, that do as they are told."""

import json
import subprocess
from pathlib import Path

from tests.support.scripts import script_command

# So long that only what a test shortens can ever run out.
PATIENT = {"lease": 600, "tick": 0.1, "ledger_timeout": 600, "lock_timeout": 600}


class Owner:
    def __init__(self, language, target, *, release=None, **settings):
        command = script_command(language, Path(__file__).parent / "owner", target)
        environment = None
        if release:
            command[-2], environment = release.adopt(Path(command[-2]))
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        command.append(json.dumps(PATIENT | settings))
        self.process = subprocess.Popen(command, text=True, env=environment, **pipes)
        self.events = {}

    def __enter__(self):
        self.await_event("ready", "")
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.communicate()

    def order(self, do, run_id="", **options):
        print(
            json.dumps({"do": do, "run_id": run_id, **options}), file=self.process.stdin, flush=True
        )

    def await_event(self, event, run_id):
        while (event, run_id) not in self.events:
            report = json.loads(self.process.stdout.readline())
            self.events[report["event"], report["run_id"]] = report.get("said")
        return self.events[event, run_id]

    def begin(self, run_id, **options):
        self.order("run", run_id, **options)
        self.await_event("began", run_id)

    def ending(self, run_id):
        return self.await_event("ended", run_id)

    def read(self, run_id, number):
        """The text of that event, or the end's output and its error or reason."""
        return self.await_event(f"read {number}", run_id)

    def complete(self, run_id):
        self.order("return", run_id)
        return self.ending(run_id)
