"""The real `run-terminal ui`, in a process of its own."""

import re
import signal
import subprocess
import sys
from contextlib import contextmanager


@contextmanager
def serving(target, *flags):
    """Gives the printed link. Ctrl-C must end it, and it must have had nothing to complain of."""
    command = [sys.executable, "-m", "run_terminal", "ui", str(target), *flags]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdout=pipe, stderr=pipe, text=True) as server:
        try:
            yield re.search(r"http://\S+", server.stdout.readline())[0]
        finally:
            server.send_signal(signal.SIGINT)
        assert (server.communicate(), server.returncode) == (("", ""), 0)
