"""Owns the run `a` until its input ends, and prints how it ended.

owner.py LEDGER LEDGER_TIMEOUT [ANOTHER_RUN], where the other run never ends.
"""

import json
import sys
import threading

from run_terminal import Supervisor, UnrecordedOutcomeError, open_ledger


def work(run):
    run.emit("Hel")
    print("began", flush=True)
    return sys.stdin.buffer.raw.read(100).decode()


def begin_another(supervisor, run_id):
    began = threading.Event()

    def forever(run):
        began.set()
        threading.Event().wait()

    threading.Thread(target=lambda: supervisor.run_sync(forever, run_id=run_id)).start()
    began.wait()


with open_ledger(sys.argv[1], lock_timeout=0.05) as ledger:
    supervisor = Supervisor(ledger, lease=600, ledger_timeout=float(sys.argv[2]))
    if sys.argv[3:]:
        begin_another(supervisor, sys.argv[3])
    try:
        outcome, raised = supervisor.run_sync(work, run_id="a", key="chat", grace=0.01), None
    except UnrecordedOutcomeError as error:
        outcome, raised = error.outcome, error.code
print(json.dumps([outcome.reason, outcome.output, raised]), flush=True)
