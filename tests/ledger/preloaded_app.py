"""A WSGI app that makes its ledger and supervisor on import, before `gunicorn --preload` forks."""

import json
import os

from run_terminal import RunTerminal, Supervisor, open_ledger

ledger = open_ledger(os.environ["LEDGER"], durable=False, lock_timeout=60)
supervisor = Supervisor(ledger, keep_output=True, recover_every=60, ledger_timeout=60)
supervisor.run_sync(lambda _: None, run_id="master")


def app(environ, start_response):
    name = environ["PATH_INFO"].strip("/")
    seen = []
    for number in range(20):
        run_id = f"{name}-{number}"
        if number % 2:
            supervisor.run_sync(lambda run: run.run_id, run_id=run_id)
        else:
            ledger.start(run_id)
            ledger.finish(run_id, RunTerminal("ok", "completion"), output=run_id)
        seen.append(ledger.outcome(run_id).output)
    start_response("200 OK", [])
    return [json.dumps(seen).encode()]
