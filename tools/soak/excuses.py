"""What no supervisor can prevent. Each needs a harm that explains it, and counts against that."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from .evidence import Evidence, Note, Row
from .storm import LEASE, LEDGER_TIMEOUT, WORKERS, Harm

LOST_LEASE = "leases that ran out"
UNSTORED_STOP = "stops overtaken before they were stored"
UNSTORED_ENDING = "unconfirmed endings overtaken"
REPEAT = "deliveries repeated"

# The most that one harm excuses for each worker that it reaches. A worker has 40 callers and its
# share of the chats, stops one run in seven, and has up to 64 deliveries in hand.
CEILINGS = {LOST_LEASE: 100, UNSTORED_STOP: 20, UNSTORED_ENDING: 100, REPEAT: 64}

_LAG = LEDGER_TIMEOUT  # What a healthy worker may take over one write.


class Excuse(NamedTuple):
    what: str
    harm: Harm


Finding = str | Excuse  # A text is a fault.


def excuse(what: str, harms: list[Harm], otherwise: str) -> Finding:
    return Excuse(what, harms[0]) if harms else otherwise


def past_their_ceilings(excuses: Iterable[Excuse]) -> Iterator[str]:
    for (what, harm), count in Counter(excuses).items():
        if count > (ceiling := CEILINGS[what] * (1 if harm.victim else WORKERS)):
            yield f"one {harm.kind} is to excuse {count} {what}, past the ceiling of {ceiling}"


def outlasting_the_lease(seen: Evidence, row: Row, lost_at: str, *kinds: str) -> list[Harm]:
    """Those that kept the owner from renewing this run's lease for as long as it had left.

    That is two thirds of a lease if the renewal was about to be due, and less if it was late.
    """
    started, lost = seen.moment(row["started_at"]), seen.moment(lost_at)
    harms = seen.harms_to(row["owner"], *kinds)
    return [each for each in harms if min(each.until, lost) - max(each.since, started) > LEASE / 2]


def outlasting_the_claim(seen: Evidence, send: Note) -> list[Harm]:
    """Those that came between this send's claim and its acknowledgement, and lasted."""
    harms = seen.harms_to(send["by"], "kill", "freeze", "lock")
    near = (each for each in harms if each.since - _LAG < send["at"] < each.until + _LAG)
    return [each for each in near if each.until - each.since > LEASE / 2]


def cutting_off(seen: Evidence, note: Note) -> list[Harm]:
    """Those that kept the ledger's answer from the call which ended with this note."""
    harms = seen.harms_to(note["by"], "freeze", "lock", "restart", "cut")
    return [each for each in harms if each.since < note["at"] < each.until + _LAG]
