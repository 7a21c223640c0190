"""Ways to time work, in this process and in others."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

HERE = Path(__file__).parent
NODE = [os.environ.get("NODE", "node"), "--no-warnings", "--expose-gc"]
PROGRAMS = {"Python": ([sys.executable], "py"), "Node": (NODE, "mjs")}

# A child's peak memory starts from its parent's, so a small parent stands in between.
FROM_A_SMALL_PARENT = ("sh", "-c", '"$@"; exit', "sh")
_LAUNCHER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss)
"""
_BYTES_PER_UNIT = 1 if sys.platform == "darwin" else 1024


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def in_turns(*contenders: Callable[[], object], rounds: int = 9) -> list[float]:
    """Each one's median seconds. They take turns, so that a slow spell falls on all alike."""
    times = [[seconds(contender) for contender in contenders] for _ in range(rounds)]
    return [median(column) for column in zip(*times, strict=True)]


def run_command(*arguments: object) -> tuple[float, float]:
    """The CPU seconds and the peak megabytes of one `run-terminal` call, start-up included."""
    command = [sys.executable, "-m", "run_terminal", *map(str, arguments)]
    used, peak = subprocess.check_output([sys.executable, "-S", "-c", _LAUNCHER, *command]).split()
    return float(used), int(peak) * _BYTES_PER_UNIT / 1e6


def ask_node(script: str, *arguments: object) -> Any:
    return json.loads(subprocess.check_output([*NODE, HERE / script, *map(str, arguments)]))


def command_for(language: str, name: str) -> list[Any]:
    program, suffix = PROGRAMS[language]
    return [*program, HERE / f"{name}.{suffix}"]
