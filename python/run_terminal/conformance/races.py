"""Releases three processes of a port and the reference on one ledger, in several rounds."""

from contextlib import ExitStack

from . import races_of_deliveries, races_of_runs, races_of_turns
from .client import Adapter
from .model import Case
from .rounds import RACERS, Broken, Round
from .stores import own_transaction, throwaway_ledger
from .verdict import Verdict

RACES = races_of_runs.RACES | races_of_deliveries.RACES | races_of_turns.RACES

_OF_OPENINGS = ("opening", "migration")  # Each of their rounds needs a ledger of its own.
_ROUNDS = 6
_CHANCE = "A race depends on timing, so it may take a few runs to see this again."


def judge_race(port: Adapter, case: Case, postgres_url: str | None) -> Verdict:
    racers = [port, *port.more_processes(len(RACERS) - 2), port.reference()]
    with ExitStack() as ledgers:
        for number in range(1, _ROUNDS + 1):
            if number == 1 or case.race in _OF_OPENINGS:
                target = ledgers.enter_context(throwaway_ledger(postgres_url))
                if case.before:
                    with own_transaction(target, case.before):
                        pass
            round_ = Round(racers, target, number)
            try:
                if number == 1 and case.race not in _OF_OPENINGS:
                    round_.stored()  # It creates the ledger, so that this is not raced as well.
                RACES[str(case.race)](round_)
            except Broken as broken:
                about, difference = broken.args
                place = f"round {number}; process {len(racers)} is the reference"
                return Verdict(case, "failed", _CHANCE, about, difference, place=place)
    return Verdict(case, "passed")
