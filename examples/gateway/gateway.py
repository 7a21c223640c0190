"""Plays the users of a gateway that has a Python and a Node worker on one SQLite ledger.

`make demo` runs it. By hand: python gateway.py [NODE], with Node 22.16 or later.
"""

import json
import queue
import subprocess
import sys
import tempfile
import threading
from http.client import HTTPResponse
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

HERE = Path(__file__).parent
posts: queue.Queue[tuple[str, dict[str, str]]] = queue.Queue()  # Stands in for a chat platform.
posted: set[str] = set()


class Worker:
    def __init__(self, name: str, *command: object) -> None:
        self.name = name
        self.process = subprocess.Popen(
            list(map(str, command)), stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        self.url = f"http://127.0.0.1:{int(self.process.stdout.readline())}"
        self.reader = threading.Thread(target=self._read_posts, daemon=True)
        self.reader.start()

    def post(self, path: str, text: str = "") -> HTTPResponse:
        return build_opener(ProxyHandler({})).open(f"{self.url}/chats/{path}", text.encode())

    def ask(self, chat: str, text: str) -> HTTPResponse:
        print(f"   {chat} to {self.name}: {text}")
        return self.post(f"{chat}/messages", text)

    def leave(self) -> None:
        self.process.stdin.close()
        self.reader.join()
        self.process.wait()

    def _read_posts(self) -> None:
        with self.process.stdout:
            for line in self.process.stdout:
                posts.put((self.name, json.loads(line)))


def watch(stream: HTTPResponse, pieces: int = 1000) -> None:
    print("   streaming: ", end="", flush=True)
    while pieces and (piece := stream.read1()):
        print(piece.decode(), end="", flush=True)
        pieces -= 1
    print()


def await_post() -> None:
    worker, post = posts.get()
    while post["idempotency_key"] in posted:  # A delivery comes at least once.
        worker, post = posts.get()
    posted.add(post["idempotency_key"])
    print(f"   delivered to {post['chat']} by {worker}: {post['text'].strip()}")


def play(python: Worker, node: Worker) -> str:
    print("1. A reply streams, with the help of a sub-agent. A second message waits for it.")
    first = python.ask("ada", "How is the weather?")
    watch(first, 1)
    second = node.ask("ada", "Thank you!")
    for stream in (first, second):
        watch(stream)
        await_post()

    print("2. Python stops a reply that Node is giving.")
    watch(story := node.ask("bob", "Tell me a story."), 4)
    python.post("bob/stop").close()
    await_post()
    story.close()

    print("3. The Node worker is killed in mid-reply. Its user is told when the lease has run out.")
    watch(story := node.ask("eve", "Tell me a story."), 4)
    node.process.kill()
    await_post()
    story.close()
    return first.headers["run-id"]


def show(command: str, path: Path, *arguments: str) -> None:
    print("\n$ run-terminal", command, path.name, *arguments, flush=True)
    subprocess.run([sys.executable, "-m", "run_terminal", command, path, *arguments], check=True)


def main(node_program: str = "node") -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "runs.db"
        python = Worker("python", sys.executable, HERE / "worker.py", path)
        node = Worker("node", node_program, "--no-warnings", HERE / "worker.mjs", path)
        try:
            run_id = play(python, node)
        finally:
            python.leave()
            node.leave()
        show("runs", path)
        show("show", path, run_id)


main(*sys.argv[1:])
