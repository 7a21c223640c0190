"""Prunes until its input ends, and notes each run that may go: pruner.py TARGET NOTES HORIZON"""

import json
import sys
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path
from select import select

from run_terminal import LedgerError, open_ledger

PAUSE = 3
target, notes, horizon = sys.argv[1], Path(sys.argv[2]), timedelta(seconds=int(sys.argv[3]))


def note(event: str, run_id: str, **fields: object) -> None:
    line = {"event": event, "run_id": run_id, "at": time.monotonic(), **fields}
    print(json.dumps(line), file=file)


def prune(before: datetime) -> None:
    for row in ledger.export_rows():
        if row["sealed"] and datetime.fromisoformat(row["sealed_at"]) < before:
            note("aged", row["run_id"], row=row)
    ledger.prune(before)
    for run in ledger.runs(delivery="parked"):
        if run.sealed_at < before - timedelta(seconds=PAUSE):  # What followed it has aged too.
            note("unparked", run.run_id)
            ledger.retry_delivery(run.run_id)


with open_ledger(target) as ledger, notes.open("w") as file:
    print("ready", flush=True)
    while not select([sys.stdin], [], [], PAUSE)[0]:
        try:
            prune(datetime.now(UTC) - horizon)
        except LedgerError as error:
            note("raised", "", call="prune", code=error.code)
