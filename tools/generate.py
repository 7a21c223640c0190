"""Writes docs/generated: the phases of the supervisor's machine."""

import json
import subprocess
from typing import get_args

from run_terminal.supervisor.core.state import Phase
from tools import node

FOLDER = node.ROOT / "docs/generated"

_NOTICE = "Written by `make generate`. Do not edit."


def phases_page(moves: list[str]) -> str:
    """Each move is a phase, a trigger and the next phase, as the explorers print it."""
    phases = get_args(Phase)
    rows = []
    for phase in phases:
        for trigger in sorted({move.split()[1] for move in moves}):
            if after := [each for each in phases if f"{phase} {trigger} {each}" in moves]:
                rows.append(f"| {phase} | `{trigger}` | {', '.join(after)} |\n")
    return (
        f"<!-- {_NOTICE} -->\n\n# A run's phases\n\n"
        "These are the moves that the explorer finds in the supervisor's state machine. Where a\n"
        "trigger has several next phases, the rest of the run's state decides between them.\n\n"
        "| phase | trigger | next phases |\n|---|---|---|\n" + "".join(rows)
    )


def main() -> None:
    node.build()
    explorer = [node.CURRENT.program, node.ROOT / "tests/supervisor/explore.mjs"]
    FOLDER.mkdir(exist_ok=True)
    moves = json.loads(subprocess.check_output(explorer))["moves"]
    (FOLDER / "phases.md").write_text(phases_page(moves))


if __name__ == "__main__":
    main()
