"""Takes ledger steps, one a line, on the real clock. The step `open` comes first."""

import json
import os
import sys

from run_terminal import open_ledger
from run_terminal.adapter.ledger import run_step
from run_terminal.adapter.serve import answer

ledgers = []


def take(step):
    if step["do"] == "become":
        return os.setuid(step["user"])
    if step["do"] != "open":
        return run_step(ledgers[-1], step)
    if ledgers:
        ledgers.pop().close()
    options = {"durable": step.get("durable", False), "lock_timeout": step.get("lock_timeout", 60)}
    ledgers.append(open_ledger(step["target"], read_only=step.get("read_only", False), **options))
    return None


for line in sys.stdin:
    print(json.dumps(answer(take, json.loads(line))), flush=True)
for ledger in ledgers:
    ledger.close()
