"""Owns the run `a` until its input ends: owner.py LEDGER LEDGER_TIMEOUT. Prints how it ended."""

import json
import sys

from run_terminal import Supervisor, UnrecordedOutcomeError, open_ledger


def work(run):
    run.emit("Hel")
    print("began", flush=True)
    return sys.stdin.buffer.raw.read(100).decode()


with open_ledger(sys.argv[1], lock_timeout=0.05) as ledger:
    supervisor = Supervisor(ledger, lease=600, ledger_timeout=float(sys.argv[2]))
    try:
        outcome, raised = supervisor.run_sync(work, run_id="a", key="chat", grace=0.01), None
    except UnrecordedOutcomeError as error:
        outcome, raised = error.outcome, error.code
print(json.dumps([outcome.reason, outcome.output, raised]), flush=True)
