"""The pattern that the ledger exists to replace: read, merge, write. For the race test to catch."""

import json
import sys

from run_terminal import RunTerminal, merge_run_terminal, open_ledger
from tests.support.sql import raw_connection

target = json.loads(input())["target"]
print('{"result": null}', flush=True)
with open_ledger(target, durable=False, lock_timeout=60) as ledger, raw_connection(target) as raw:
    for step in map(json.loads, sys.stdin):
        if step["do"] == "get":
            record = ledger.get(step["run_id"])
        else:
            observed = RunTerminal.from_dict(step["terminal"])
            merged = merge_run_terminal(record and record.terminal, observed)
            ledger.observe(step["run_id"], observed)
            raw.execute(
                f"UPDATE run_terminal_runs SET kind = '{merged.kind}', source = '{merged.source}' "
                f"WHERE run_id = '{step['run_id']}'"
            )
        print('{"result": null}', flush=True)
