"""A gateway with a Python and a Node worker on one SQLite ledger. Its runs end in six ways.

`make demo` runs it. By hand: python gateway.py [NODE], with Node 22.16 or later.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from run_terminal import open_ledger

HERE = Path(__file__).parent


class Worker:
    def __init__(self, name: str, *command: object) -> None:
        self.name = name
        self.process = subprocess.Popen(
            list(map(str, command)), stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )

    def order(self, do: str, run_id: str, **options: object) -> None:
        order = {"do": do, "run_id": run_id, **options}
        print(json.dumps(order), file=self.process.stdin, flush=True)

    def begin(self, run_id: str, prompt: str, **options: object) -> None:
        self.order("run", run_id, prompt=prompt, **options)
        self.process.stdout.readline()  # It is streaming.

    def await_outcome(self) -> None:
        report = json.loads(self.process.stdout.readline())
        print(f"   {self.name}: {report['run_id']} ended as {report['event']}")


def play(python: Worker, node: Worker, path: Path) -> None:
    print("1. A run completes.")
    python.begin("completes", "answer")
    python.await_outcome()

    print("2. Python stops a run of Node's, just as its provider fails.")
    node.begin("stopped", "fail")
    python.order("stop", "stopped")
    node.await_outcome()

    print("3. A newer turn of the same chat starts on the other worker.")
    python.begin("superseded", "wait", key="chat-7")
    node.begin("stalls", "wait", key="chat-7", idle_timeout=0.5)
    python.await_outcome()

    print("4. That turn stalls.")
    node.await_outcome()

    print("5. A run keeps talking until its budget is spent.")
    python.begin("rambles", "ramble", timeout=1.5)
    python.await_outcome()

    print("6. The Node worker is killed in mid-run.")
    node.begin("orphaned", "wait")
    node.process.kill()
    with open_ledger(path) as ledger:
        while not (recovered := ledger.recover()):
            time.sleep(0.1)
    print(f"   gateway: recovered {recovered[0].run_id} when its lease ran out")


def show(command: str, path: Path, *arguments: str) -> None:
    print("\n$ run-terminal", command, path.name, *arguments, flush=True)
    subprocess.run([sys.executable, "-m", "run_terminal", command, path, *arguments], check=True)


def main(node_program: str = "node") -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "runs.db"
        python = Worker("python", sys.executable, HERE / "worker.py", path)
        node = Worker("node", node_program, "--no-warnings", HERE / "worker.mjs", path)
        with python.process, node.process:
            play(python, node, path)
        show("runs", path)
        show("show", path, "stopped")


main(*sys.argv[1:])
