"""Races on opening a ledger and on its runs, and what must hold after each round."""

from ..contract.merge import merge_run_terminal
from ..contract.terminal import RunTerminal
from .locks import Step
from .model import FIRST_INSTANT
from .rounds import RACERS, Round, field_of, require

_SIGNALS = ["ok/completion", "failed/provider", "timeout/idle", "aborted/external"]


def _opening(round_: Round) -> None:
    started = round_.race(lambda racer: [{"do": "start", "run_id": str(racer)}])
    require(started, "the stored runs", list(map(str, RACERS)), list(round_.stored()))


def _migration(round_: Round) -> None:
    started = round_.race(lambda racer: [{"do": "start", "run_id": str(racer)}], "older_format")
    run_ids = [step["run_id"] for step in started]
    require(started, "the stored runs", [*run_ids, "old"], list(round_.stored()))


def _signals(round_: Round) -> None:
    def signal(racer: int, run_id: str) -> Step:
        item = round_.names.index(run_id)
        kind, source = _SIGNALS[(racer + item) % 4].split("/")
        terminal = {"kind": kind, "source": source, "detail": f"process {racer + 1}"}
        return {
            "do": "finish" if racer == item else "observe",
            "run_id": run_id,
            "terminal": terminal,
        }

    steps = round_.race(lambda racer: [signal(racer, run_id) for run_id in round_.shuffled()])
    stored = round_.stored()
    for run_id in round_.names:
        unseen = {step["terminal"]["detail"]: step for step in steps if step["run_id"] == run_id}
        row = stored.get(run_id, {"history": []})
        senders = sorted(str(entry["detail"]) for entry in row["history"])
        require(row, "who is in the history", sorted(unseen), senders)
        fold, is_sealed = None, False
        for entry in row["history"]:
            step = unseen[entry["detail"]]
            require(row, f"whether {entry['detail']} is late", is_sealed, entry["late"])
            if not is_sealed:
                fold = merge_run_terminal(fold, RunTerminal.from_dict(step["terminal"]))
            is_sealed = is_sealed or step["do"] == "finish"
            told = field_of(step["result"], "terminal")
            require(row, f"what {entry['detail']} was told", fold and fold.to_dict(), told)
        require(row, "the stored terminal", fold and fold.to_dict(), row["terminal"])


def _one_id(round_: Round) -> None:
    def starts(racer: int) -> list[Step]:
        return [
            {"do": "start", "run_id": each, "lease_ms": racer + 1} for each in round_.shuffled()
        ]

    accepted, stored = round_.race(starts, refusal="already_started"), round_.stored()
    for run_id in round_.names:
        leases = [step["lease_ms"] for step in accepted if step["run_id"] == run_id]
        row = stored.get(run_id, {})
        require(row, "the leases of the starts that succeeded", [row.get("lease_ms")], leases)


def _one_key(round_: Round) -> None:
    def starts(racer: int) -> list[Step]:
        return [
            {"do": "start", "run_id": f"{key}-{racer}", "key": key} for key in round_.shuffled()
        ]

    round_.race(starts)
    rows = round_.stored().values()
    for key in round_.names:
        ends = sorted(
            [each["source"] for each in row["history"]] for row in rows if row["key"] == key
        )
        require({"key": key}, "the histories of its runs", [[], *[["superseded"]] * 3], ends)


def _recoveries(round_: Round) -> None:
    leases = list(enumerate(round_.names, 1))
    round_.by_reference([{"do": "start", "run_id": name, "lease_ms": ms} for ms, name in leases])
    steps = round_.race(lambda _: [{"do": "recover", "at": FIRST_INSTANT + ms} for ms, _ in leases])
    results = [step["result"] for step in steps if isinstance(step["result"], list)]
    returned = [field_of(run, "run_id") for result in results for run in result]
    stored = round_.stored()
    for run_id in round_.names:
        row = stored.get(run_id, {"history": []})
        require(row, "how often it was returned", 1, returned.count(run_id))
        require(row, "the length of its history", 1, len(row["history"]))


RACES = {
    "opening": _opening,
    "migration": _migration,
    "signals": _signals,
    "one_id": _one_id,
    "one_key": _one_key,
    "recoveries": _recoveries,
}
