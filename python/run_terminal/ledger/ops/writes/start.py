"""Starts a run at the end of its key's line, unless its id is taken or a condition of it fails."""

import secrets
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from operator import itemgetter
from typing import Literal, Self

from ....contract.errors import ContractError
from ...errors import AlreadyResumedError, KeyBusyError, LedgerError
from ...model.inputs import MAX_COUNT, MAX_SIZE, too_many_inputs
from ...model.journal import NewEntry
from ...model.tags import Tags
from ...stores.store import Answers, Bindings, Row, Step, ids_of
from ..leases import seal_expired
from ..rows import inputs_by_successor, tag_rows, tags_column
from .begin import passed_inputs
from .journal import append_journal
from .write import Answer, Reach, Standings, Write, Written


def new_token() -> int:
    return secrets.randbits(52) + 1


@dataclass(slots=True)
class StartWrite(Write):
    run_id: str
    key: str | None
    lease_ms: int
    supersedes: bool
    rejects: bool = False
    parent: str | None = None
    tags: Tags = field(default_factory=dict)
    delivers: bool = False
    token: int = field(default_factory=new_token)
    only_asks: bool = False  # It makes no run, and answers with none unless an earlier try landed.
    keep_events_ms: int | None = None
    input: str | None = None  # As JSON.
    resumes: str | None = None
    collects: bool = False  # It supersedes only the runs that are waiting.
    waits: bool = False
    waits_for: Literal["any", "resumer"] | None = None  # It also waits if such a run is ahead.
    owner: str | None = None
    known: str = ""  # An earlier run whose inputs the caller has, and need not be sent.
    replaces: str | None = None
    work: str | None = None  # The name under which it is registered.
    options: str | None = None  # As JSON, for the later owners of a named run.

    is_read_back = True

    @property
    def run_ids(self) -> Sequence[str | None]:
        return (self.run_id, self.resumes, self.parent)

    @property
    def has_rivals(self) -> bool:
        return self.supersedes or self.collects

    @property
    def reach(self) -> Reach:
        if self.replaces:
            return "all"
        return "rivals" if self.has_rivals else "none"

    @classmethod
    def steps(cls, writes: Sequence[Self]) -> Iterator[Step]:
        if rejecting := [each.key for each in writes if each.rejects]:
            yield seal_expired("if_of_keys", keys=rejecting)
        for starts in _in_sets(writes):
            yield "start", _to_bindings([each for each in starts if not each.only_asks])
            yield "take_leases", {"starts": [each._lease() for each in starts]}
        if delivering := [each for each in writes if each.delivers]:
            yield "owe_deliveries", _tokens(delivering)
        if given := [each for each in writes if each.input is not None]:
            inputs = [{"run_id": s.run_id, "token": s.token, "input": s.input} for s in given]
            yield "keep_inputs", {"inputs": inputs}
        tagged = (each for each in writes if each.tags)
        if tags := [tag for each in tagged for tag in tag_rows(each.run_id, each.tags, each.token)]:
            yield "index_tags", {"tags": tags}
        if named := [(s.run_id, s.token, s._journal()) for s in writes if s.options]:
            yield append_journal(named)
        yield from _replace([each for each in writes if each.replaces])
        yield from _take_from_rivals([each for each in writes if each.key and each.has_rivals])
        if rejecting:
            yield "holders", {"keys": rejecting, "tokens": [str(each.token) for each in writes]}
        if asking := [each._lease() for each in writes if each.waits_for]:
            yield "held_up", {"starts": asking}
        if resumed := [each.resumes for each in writes if each.resumes]:
            yield "resumers", {"run_ids": resumed}

    @classmethod
    def answer(cls, writes: Sequence[Self], answers: Answers, runs: Standings) -> Iterator[Answer]:
        rows = {row["run_id"]: row for row in answers["written"]}
        inputs = inputs_by_successor(answers["passed_inputs"])
        collected = ids_of(answers["collect"] + answers["supersede_replaced"])
        held_up = set(ids_of(answers["held_up"]))
        for each in writes:
            if isinstance(run := runs.get(run_id := each.run_id), LedgerError):
                yield run
            elif run and rows[run_id]["start_token"] == each.token:
                passed, is_held_up = inputs.get(run_id, ()), run_id in held_up
                yield Written(run, inputs=passed, is_held_up=is_held_up, collected=collected)
                collected = []  # Each is told once.
            elif each.only_asks:
                yield Written()
            elif run and rows[run_id]["started_at"] is not None:
                yield ContractError("already_started", "run_id", run_id)
            else:
                yield each._refusal(answers)

    def _lease(self) -> Bindings:
        return {
            "run_id": self.run_id,
            "token": self.token,
            "waits": 1 if self.waits else None,
            "waits_for": self.waits_for,
            "input_size": None if self.input is None else len(self.input),
        }

    def _journal(self) -> list[NewEntry]:
        return [NewEntry(1, "options", 0, self.options or "{}")]

    def _refusal(self, answers: Answers) -> Exception:
        def of_its_key(block: str) -> list[Row]:
            return [row for row in answers[block] if row["run_key"] == self.key]

        holders = ids_of(of_its_key("holders")) if self.rejects else []
        for row in of_its_key("resumers"):
            if row["resumes"] == self.resumes:
                return AlreadyResumedError(row["resumes"], row["run_id"])
        if self.resumes and not holders:
            return ContractError("not_resumable", "resumes", self.resumes)
        if self.replaces:
            return ContractError("not_replaceable", "replaces", self.replaces)
        if self.key is None:
            return ContractError("already_started", "run_id", self.run_id)
        return KeyBusyError(self.key, holders) if self.rejects else too_many_inputs(self.key)


def _replace(starts: Sequence[StartWrite]) -> Iterator[Step]:
    """It comes before `_take_from_rivals`, so that the replaced runs pass no inputs on."""
    for each in starts:
        given = {"run_id": each.run_id, "key": each.key, "token": each.token}
        yield "mark_replaced", {**given, "replaces": each.replaces}
        yield "supersede_replaced", given


def _take_from_rivals(starts: Sequence[StartWrite]) -> Iterator[Step]:
    for block, only_queued in (("supersede", False), ("collect", True)):
        if chosen := [each for each in starts if each.collects == only_queued]:
            tokens = _tokens(chosen)
            yield "pass_inputs", {**tokens, "only_queued": int(only_queued)}
            yield block, tokens
    if starts:
        yield "count_inputs", _tokens(starts)
        yield passed_inputs((each.run_id, each.known) for each in starts)


def _in_sets(starts: Sequence[StartWrite]) -> list[list[StartWrite]]:
    """A statement cannot see its own rows, so a start that names another run goes alone."""
    sets: list[list[StartWrite]] = []
    for each in starts:
        if not sets or any(s.resumes or s.replaces for s in (sets[-1][-1], each)):
            sets.append([])
        sets[-1].append(each)
    return sets


def _to_bindings(starts: list[StartWrite]) -> Bindings:
    members: list[dict[str, object]] = []
    behind, counts, sizes = Counter[str | None](), Counter[str | None](), Counter[str | None]()
    for each in starts:
        member: dict[str, object] = {
            "run_id": each.run_id,
            "run_key": each.key,
            "parent": each.parent,
            "resumes": each.resumes,
            "tags": tags_column(each.tags),
            "owner": each.owner,
            "token": each.token,
            "lease_ms": each.lease_ms,
            "keep_events_ms": each.keep_events_ms,
            "work": each.work,
            "replaces": each.replaces,
            "behind": behind[each.key],
            "rejects": 1 if each.rejects else None,
        }
        members.append(member)
        behind[each.key] += 1
        if each.key and each.input is not None and not each.resumes:  # An answer is never refused.
            counts[each.key] += 1
            sizes[each.key] += len(each.input)
            if each.has_rivals and not each.replaces:
                member["takes"] = "queued" if each.collects else "all"
                member["room_in_count"] = MAX_COUNT - counts[each.key]
                member["room_in_size"] = MAX_SIZE - sizes[each.key]
    return {"starts": sorted(members, key=itemgetter("run_id")), "keys_with_inputs": list(counts)}


def _tokens(starts: Sequence[StartWrite]) -> Bindings:
    return {"starts": [{"run_id": each.run_id, "token": each.token} for each in starts]}
