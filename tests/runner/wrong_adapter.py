"""Adapters that are wrong on purpose, to test the runner: wrong_adapter.py FAULT [PID_FILE]."""

import json
import os
import subprocess
import sys
import time

fault = sys.argv[1]
if len(sys.argv) > 2:
    helper = subprocess.Popen(
        ["sleep", "600"],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    with open(sys.argv[2], "a") as pids:  # noqa: PTH123
        print(os.getpid(), helper.pid, file=pids)
hello = {
    "protocol": 2 if fault == "version" else 1,
    "name": "<wrong> | *one* \x07",
    "areas": ["merge", "time_travel"] if fault == "newer" else ["merge"],
    "stores": ["punched_cards"] if fault == "newer" else [],
}
banner = "Starting up \x1b[2J...\n" if fault == "banner" else ""
os.write(1, f"{banner}{json.dumps(hello)}\n".encode())  # At once, before the runner can hang up.

for request in map(json.loads, sys.stdin):
    last = {"detail": None} | request["input"]["observations"][-1]
    status = {"ok": "success", "failed": "failure", "aborted": "cancelled"}.get(
        last["kind"], "timeout"
    )
    answer = {"id": request["id"], "result": {"terminal": last, "status": status}}
    match fault:
        case "crash":
            sys.exit("boom, with password=hunter2")
        case "hang":
            time.sleep(600)
        case "flood":
            while True:
                sys.stdout.write("x" * 65536)
        case "wrong-id":
            answer["id"] = 0
        case "malformed":
            del answer["result"]
        case "chatty":
            sys.stderr.write("x" * 1_000_000)
    print(json.dumps(answer), flush=True)
