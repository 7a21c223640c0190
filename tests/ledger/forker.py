"""Opens a ledger and forks, in the way that its first argument names."""

import asyncio
import os
import signal
import sys
import threading
import warnings

from run_terminal import LedgerError, RunTerminal, Supervisor, open_ledger

warnings.filterwarnings("ignore", ".*multi-threaded.*fork", DeprecationWarning)
ledger = open_ledger(sys.argv[2], durable=False, lock_timeout=60)
ledger.start("before")


def in_a_child(work):
    if not os.fork():
        signal.alarm(60)  # A child that hangs fails the test.
        work()
        ledger.close()
        sys.exit()  # With all of the interpreter's clearing up.
    assert os.wait()[1] == 0


def child_ends():
    print("opened", flush=True)
    input()
    in_a_child(lambda: ledger.start("child"))
    ledger.start("after")
    print(ledger.get("child").run_id, flush=True)
    input()


def parent_ends():
    """As a daemon's does. The child's last write must outlive a parent that tidies up."""
    (has_written, tell_parent), (has_closed, tell_child) = os.pipe(), os.pipe()
    if os.fork():
        os.read(has_written, 1)
        ledger.close()
        os.write(tell_child, b".")
        os.wait()
        return
    ledger.start("child")
    os.write(tell_parent, b".")
    os.read(has_closed, 1)
    ledger.start("after")
    os._exit(0)


def while_threads_write():
    def write():
        while not is_over.is_set():
            ledger.observe("busy", RunTerminal("ok", "idle"))

    is_over = threading.Event()
    (thread := threading.Thread(target=write, daemon=True)).start()
    for number in range(5):
        in_a_child(lambda number=number: ledger.start(f"child-{number}"))
    is_over.set()
    thread.join()


def while_watching():
    """With so long a tick, only a watch of the child's own can bring it the stop."""

    async def work(run):
        await asyncio.to_thread(ledger.stop, "chat")
        await asyncio.Event().wait()

    def run():
        supervisor = Supervisor(ledger, tick=600, lease=3600)
        print(supervisor.run_sync(work, key="chat").reason, flush=True)

    warnings.simplefilter("ignore", ResourceWarning)  # The child drops its parent's event loops.
    run()
    in_a_child(run)


def within_a_call():
    def rows():
        yield from exported
        if not os.fork():
            try:
                ledger.get("before")
            except LedgerError as error:
                print(error, flush=True)
            sys.exit()
        os.wait()

    with open_ledger(":memory:") as source:
        source.start("imported")
        exported = list(source.export_rows())
    ledger.import_rows(rows())


with ledger:
    globals()[sys.argv[1]]()
