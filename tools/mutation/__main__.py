"""python -m tools.mutation [python] [typescript]"""

import json
import os
import sys
import time

from . import equivalents, report, with_mutmut, with_stryker
from .checks import write_checks
from .scratch import SCRATCH

_SDKS = {"python": with_mutmut.run, "typescript": with_stryker.run}


def main(sdks: list[str]) -> str | None:
    if not _SDKS.keys() >= set(sdks):
        return f"usage: {__doc__}"
    # On a machine in UTC, no case could tell local time from UTC.
    os.environ["TZ"] = "NPT-5:45"
    write_checks()
    misses = []
    for sdk in sdks or _SDKS:
        started = time.monotonic()
        listed = equivalents.listed(sdk)
        mutants = _SDKS[sdk]()
        (SCRATCH / f"{sdk}.json").write_text(json.dumps(list(map(vars, mutants)), indent=1))
        print(*report.table(sdk, mutants, listed), sep="\n")
        print(f"\n{sdk} took {time.monotonic() - started:.0f} s\n", flush=True)
        misses += [f"{sdk}: {miss}" for miss in report.misses(mutants, listed)]
    return "\n".join(misses) or None


sys.exit(main(sys.argv[1:]))
