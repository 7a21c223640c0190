"""Runs a test script in either language: `name.py` or `name.mjs`."""

import sys

from tools.node import CURRENT

LANGUAGES = ("python", "node")


def script_command(language, stem, *arguments):
    if language == "python":
        return [sys.executable, "-W", "error", f"{stem}.py", *map(str, arguments)]
    return [CURRENT.program, "--no-warnings", f"{stem}.mjs", *map(str, arguments)]
