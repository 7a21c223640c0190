"""Plays whole chats under harm, and judges the five promises: python -m tools.chats --help"""

import argparse
import shutil
import sys
import tempfile
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

from run_terminal.conformance.stores import throwaway_ledger
from tools import postgres

from .integrations import INTEGRATIONS
from .judge import Verdict, judge
from .play import FLAWS, HARMS, Settings, play

STORES = ("sqlite", "postgres")
LEAST_SHARE = 0.999


def main() -> str | None:
    parser = argparse.ArgumentParser(prog="python -m tools.chats")
    parser.add_argument("--store", nargs="+", choices=STORES, default=STORES)
    parser.add_argument("--seconds", type=float, default=600, help="for each store")
    parser.add_argument("--harms", nargs="+", choices=HARMS, default=HARMS)
    flaws = "; ".join(f"{name}: {what}" for name, what in FLAWS.items())
    work = parser.add_mutually_exclusive_group()
    frameworks = [name for name, each in INTEGRATIONS.items() if each.approves]
    work.add_argument("--framework", choices=frameworks, help="in place of a hand-written loop")
    work.add_argument("--flaw", choices=FLAWS, help=f"to see it fail ({flaws})")
    parser.add_argument("--routes", action="store_true", help="real clients, on the ready routes")
    for name, kind in {
        "seed": int,
        "users": int,
        "workers": int,
        "lease": float,
        "pause": float,
    }.items():
        parser.add_argument(f"--{name}", type=kind, default=getattr(Settings, name))
    given = vars(parser.parse_args())
    stores, settings = given.pop("store"), Settings(**given)
    if settings.routes and not settings.framework:
        parser.error("--routes needs --framework")
    if "postgres" in stores and not postgres.find_binaries():
        return postgres.HOW_TO_GET
    return "\n".join(fault for store in stores for fault in _play_on(store, settings)) or None


def _play_on(store: str, settings: Settings) -> list[str]:
    folder = Path(tempfile.mkdtemp(prefix=f"run-terminal-chats-{store}-"))
    with ExitStack() as stack:
        if store == "postgres":
            target = stack.enter_context(postgres.Server(postgres.find_binaries(), fsync=True)).url
        else:
            target = stack.enter_context(throwaway_ledger())
        verdict = judge(play(target, folder, settings))
    print(f"{store}: {verdict.share:.3%} of the messages that no user stopped were answered")
    print(f"  messages: {_listed(verdict.fates)}\n  play: {_listed(verdict.counts)}", flush=True)
    if not verdict.broken and verdict.share >= LEAST_SHARE:
        shutil.rmtree(folder)
        return []
    return [f"{store}: {each}" for each in (*_faults(verdict), f"the evidence is in {folder}")]


def _faults(verdict: Verdict) -> list[str]:
    if not verdict.broken:
        return [f"fewer than {LEAST_SHARE:.1%} were answered"]
    by_promise = Counter(each.partition(":")[0] for each in verdict.broken)
    firsts = ([e for e in verdict.broken if e.startswith(name)][:5] for name in by_promise)
    return [*(each for some in firsts for each in some), f"broken: {_listed(by_promise)}"]


def _listed(counts: Counter[str]) -> str:
    return ", ".join(f"{count:,} {what}" for what, count in counts.most_common())


sys.exit(main())
