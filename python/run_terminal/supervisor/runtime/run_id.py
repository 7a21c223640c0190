"""Run ids of 32 hex digits."""

import os
import time


def new_run_id() -> str:
    """The time comes first, so that the runs of one moment share the pages of a ledger's index."""
    return f"{time.time_ns() // 1_000_000:012x}{os.urandom(10).hex()}"
