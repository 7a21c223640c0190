"""python -m tools.soak [--minutes N] [--seed N] [sqlite] [postgres]"""

import argparse
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from run_terminal.conformance.stores import throwaway_ledger
from tools import postgres

from .check import check
from .evidence import gather
from .storm import Storm


def main() -> str | None:
    parser = argparse.ArgumentParser(prog="python -m tools.soak")
    parser.add_argument("stores", nargs="*", default=["sqlite", "postgres"], metavar="STORE")
    parser.add_argument("--minutes", type=float, default=10, help="for each store")
    parser.add_argument("--seed", type=int, default=1)
    given = parser.parse_args()
    faults = []
    for store in given.stores:
        with ExitStack() as stack:
            server = None
            if store == "postgres":
                if not (binaries := postgres.find_binaries()):
                    return postgres.HOW_TO_GET
                server = stack.enter_context(postgres.Server(binaries, fsync=True))
            elif store != "sqlite":
                return f"no store {store}; there are sqlite and postgres"
            target = server.url if server else stack.enter_context(throwaway_ledger())
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            storm = Storm(target, server, folder, given.seed)
            storm.blow(seconds=60 * given.minutes)
            report = check(gather(storm))
        print(f"{store}:", ", ".join(f"{count:,} {what}" for what, count in report.counts.items()))
        faults += [f"{store}: {fault}" for fault in report.faults]
    return "\n".join([*faults[:20], f"{len(faults)} faults"]) if faults else None


sys.exit(main())
