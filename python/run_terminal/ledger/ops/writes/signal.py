"""Appends a signal to a run's history and merges it, and perhaps seals the run."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import Any, Self

from ....contract.terminal import RunTerminal
from ....contract.text import MAX_OUTPUT, storable
from ....contract.usage import NO_USAGE, Usage
from ...model.signals import as_stored
from ...stores.store import Answers, Ask, Step
from ..rows import usage_columns
from .write import Answer, Records, Write, just

Member = dict[str, Any]  # Of a set that a statement takes as JSON.


@dataclass(slots=True)
class SignalWrite(Write):
    run_id: str
    terminal: RunTerminal
    seals: bool = False
    is_known: bool = False  # To the run's owner, who then needs no wake-up.
    note: RunTerminal | None = None  # Observed first.
    code: str | None = None  # Kept if this terminal stands.
    result: str | None = None  # The output if this terminal stands, or if the run has completed.
    emitted: str | None = None  # The output otherwise.
    is_json: bool = False  # The result is the text of a JSON value.
    event_count: int = 0
    usage: Usage = NO_USAGE
    retry_after: float | None = None  # Kept like the code.
    requests: str | None = None  # As JSON, and kept like the code.
    is_abandoned: bool = False
    output_is_missing: bool = False
    never_began: bool = False  # Then the delivery of a run that takes its inputs answers it too.
    is_repeat: bool = False  # Then it is left out if it could no longer change the run.

    key = None
    is_read_back = is_safe_alone = True

    @classmethod
    def steps(cls, writes: Sequence[Self]) -> Iterator[Step]:
        firsts, repeats, outputs = list[Member](), list[Member](), list[Member]()
        for each in writes:
            if each.note:
                firsts.append(to_member(each.run_id, each.note, is_known=1))
            member = to_member(each.run_id, each.terminal, is_known=int(each.is_known))
            if each.seals:
                outputs += each._outputs(member)
                member |= {"seals": 1, "code": each.code, "event_count": each.event_count or None}
                member |= usage_columns(each.usage, each.retry_after) | {"requests": each.requests}
            (repeats if each.is_repeat else firsts).append(member)
        yield from _for_runs("pass_deliveries", (each for each in writes if each.never_began))
        yield from in_rounds("repeated_signals", repeats) + in_rounds("listed_signals", firsts)
        if outputs:
            yield "keep_outputs", {"outputs": outputs}
        if in_json := [each | {"output": None} for each in outputs if each["is_json"]]:
            yield "mark_json", {"outputs": in_json}
        for block, chosen in (
            ("lapse_overtaken", (each for each in writes if each.code == "input_required")),
            ("mark(is_abandoned)", (each for each in writes if each.is_abandoned)),
            ("mark(output_is_missing)", (each for each in writes if each.output_is_missing)),
        ):
            yield from _for_runs(block, chosen)

    @classmethod
    def answer(cls, writes: Sequence[Self], _: Answers, records: Records) -> Iterator[Answer]:
        return (just(records[each.run_id]) for each in writes)

    def _outputs(self, member: Member) -> list[Member]:
        is_either = self.result is None or (self.result == self.emitted and not self.is_json)
        texts = {None: self.emitted} if is_either else {1: self.result, 0: self.emitted}
        return [
            member
            | {"output": storable(text, MAX_OUTPUT), "is_cut": int(len(text) > MAX_OUTPUT)}
            | {"if_it_stands": if_it_stands}
            | {"is_json": self.is_json and if_it_stands}
            for if_it_stands, text in texts.items()
            if text is not None
        ]


def _for_runs(block: str, writes: Iterable[SignalWrite]) -> Iterator[Step]:
    if run_ids := [each.run_id for each in writes]:
        yield block, {"run_ids": run_ids}


def observe_all(ask: Ask, pairs: Iterable[tuple[str, RunTerminal]]) -> None:
    """Like a set of signals, but nothing is read back."""
    members = [to_member(run_id, terminal) for run_id, terminal in pairs]
    ask("write", *in_rounds("listed_signals", members, reads_nothing=1))


def to_member(run_id: str, terminal: RunTerminal, **others: object) -> Member:
    kind, source, detail = terminal.kind, terminal.source, terminal.detail
    detail = detail and as_stored(terminal).detail
    return {"run_id": run_id, "kind": kind, "source": source, "detail": detail, **others}


def in_rounds(selection: str, members: list[Member], **others: object) -> list[Step]:
    """A statement takes each run once, so a run's second signal goes into a second one."""
    rounds: dict[int, list[Member]] = {}
    taken: dict[str, int] = {}
    for member in sorted(members, key=itemgetter("run_id")):  # The order in which runs are locked.
        number = taken[member["run_id"]] = taken.get(member["run_id"], -1) + 1
        rounds.setdefault(number, []).append(member)
    return [(f"signal({selection})", {"signals": each, **others}) for each in rounds.values()]
