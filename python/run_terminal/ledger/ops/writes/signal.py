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
from .write import Answer, Standings, Write, read_back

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
    token: int | None = None  # That of a named run's owner. With another's, it does nothing.

    key = None
    is_read_back = True

    @classmethod
    def steps(cls, writes: Sequence[Self]) -> Iterator[Step]:
        firsts, repeats = list[Member](), list[Member]()
        endings, outputs, requests = list[Member](), list[Member](), list[Member]()
        for each in writes:
            if each.note:
                firsts.append(to_member(each.run_id, each.note, is_known=1, token=each.token))
            signal = to_member(each.run_id, each.terminal, token=each.token)
            flags = {"is_known": int(each.is_known), "seals": int(each.seals)}
            of_its_try = repeats if each.is_repeat else firsts
            of_its_try.append(signal | flags)
            outputs += each._outputs(signal)
            if ending := each._ending():
                endings.append(signal | ending)
            if each.requests:
                requests.append(signal | {"requests": each.requests})
        if run_ids := [each.run_id for each in writes if each.never_began]:
            yield "pass_deliveries", {"run_ids": run_ids}
        yield from in_rounds("repeat_signals", repeats) + in_rounds("send_signals", firsts)
        paused = [each for each in endings if each.get("code") == "input_required"]
        for block, name, members in (
            ("keep_endings", "endings", endings),
            ("lapse_overtaken", "endings", paused),
            ("keep_outputs", "outputs", outputs),
            ("keep_requests", "requests", requests),
        ):
            if members:
                yield block, {name: members}

    @classmethod
    def answer(cls, writes: Sequence[Self], _: Answers, runs: Standings) -> Iterator[Answer]:
        return read_back(writes, runs)

    def _ending(self) -> Member:
        columns = {
            "code": self.code,
            "event_count": self.event_count,
            "is_abandoned": int(self.is_abandoned),
            "output_is_missing": int(self.output_is_missing),
        }
        given = {name: value for name, value in columns.items() if value}
        return given | usage_columns(self.usage, self.retry_after)

    def _outputs(self, signal: Member) -> Iterator[Member]:
        is_either = self.result is None or (self.result == self.emitted and not self.is_json)
        texts = {None: self.emitted} if is_either else {1: self.result, 0: self.emitted}
        for is_result, text in texts.items():
            if text is not None:
                yield signal | {
                    "output": storable(text, MAX_OUTPUT),
                    "is_cut": int(len(text) > MAX_OUTPUT),
                    "is_json": 1 if self.is_json and is_result else None,
                    "is_result": is_result,
                }


def observe_all(ask: Ask, pairs: Iterable[tuple[str, RunTerminal]]) -> None:
    """Like a set of signals, but nothing is read back."""
    members = [to_member(run_id, terminal) for run_id, terminal in pairs]
    ask("write", *in_rounds("send_signals", members, even_if_unreadable=1))


def to_member(run_id: str, terminal: RunTerminal, **others: object) -> Member:
    kind, source, detail = terminal.kind, terminal.source, terminal.detail
    detail = detail and as_stored(terminal).detail
    return {"run_id": run_id, "kind": kind, "source": source, "detail": detail, **others}


def in_rounds(block: str, members: list[Member], **others: object) -> list[Step]:
    """A statement takes each run once, so a run's second signal goes into a second one."""
    rounds: dict[int, list[Member]] = {}
    taken: dict[str, int] = {}
    for member in sorted(members, key=itemgetter("run_id")):  # The order in which runs are locked.
        number = taken[member["run_id"]] = taken.get(member["run_id"], -1) + 1
        rounds.setdefault(number, []).append(member)
    return [(block, {"signals": each, **others}) for each in rounds.values()]
