"""Plays the users of a gateway that has a Python and a Node worker on one SQLite ledger.

`make demo` runs it. By hand: python demo.py [NODE], with Node 22.16 or later.
"""

import json
import subprocess
import sys
from itertools import count, islice
from pathlib import Path

from processes import Worker, posts, two_workers

run_ids = (f"run-{number}" for number in count(1))
posted: set[str] = set()


def ask(worker: Worker, chat: str, input: object, resumes: str | None = None) -> str:
    print(f"   {chat} to {worker.name}: {input}")
    body = json.dumps({"id": next(run_ids), "input": input, "resumes": resumes})
    with worker.request("POST", f"/chats/{chat}/runs", body.encode()) as response:
        return json.load(response)


def watch(worker: Worker, run_id: str, limit: int | None = None) -> None:
    print(f"   streaming from {worker.name}: ", end="", flush=True)
    with worker.request("GET", f"/runs/{run_id}/events") as stream:
        events = (json.loads(line[5:]) for line in stream if line.startswith(b"data:"))
        for event in islice(events, limit):
            if event["type"] == "text":
                print(event["text"], end="", flush=True)
            elif event["type"] == "tool_call":
                print(f"[{event['name']}] ", end="", flush=True)
    print()


def await_post() -> None:
    worker, post = posts.get()
    while post["idempotency_key"] in posted:  # A delivery comes at least once.
        worker, post = posts.get()
    posted.add(post["idempotency_key"])
    print(f"   delivered to {post['chat']} by {worker}:", *post["text"].split())


def play(python: Worker, node: Worker) -> None:
    print("1. A reply streams, with the help of a sub-agent. A second message waits for it.")
    weather = ask(python, "ada", "How is the weather?")
    refund = ask(node, "ada", "I want a refund.")
    watch(python, weather)
    await_post()
    watch(python, refund)
    await_post()

    print("2. Python takes the approval that Node asked for.")
    watch(python, ask(python, "ada", {"refund": True}, resumes=refund))
    await_post()

    print("3. Python stops a reply that Node is giving.")
    watch(node, ask(node, "bob", "Tell me a story."), limit=12)
    python.request("POST", "/chats/bob/stop").close()
    await_post()

    print("4. Node is killed in mid-reply. Python finishes it when the lease has run out.")
    watch(node, ask(node, "eve", "Tell me a story of 30 sheep."), limit=23)
    node.kill()
    await_post()


def show(command: str, ledger: Path, *arguments: str) -> None:
    print("\n$ run-terminal", command, ledger.name, *arguments, flush=True)
    subprocess.run([sys.executable, "-m", "run_terminal", command, ledger, *arguments], check=True)


def main(node_program: str = "node") -> None:
    with two_workers(node_program) as (ledger, python, node):
        play(python, node)
        show("runs", ledger)
        show("show", ledger, "run-1")


main(*sys.argv[1:])
