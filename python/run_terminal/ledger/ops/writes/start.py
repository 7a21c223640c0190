"""Starts a run at the end of its key's line, unless its id is taken or a condition of it fails."""

import secrets
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Self

from ....contract.errors import ContractError
from ...errors import AlreadyResumedError, KeyBusyError, LedgerError
from ...model.inputs import MAX_COUNT, MAX_SIZE, too_many_inputs
from ...model.tags import Tags
from ...stores.store import Answers, Bindings, Row, Step, ids_of
from ..rows import inputs_by_heir, tag_rows, tags_column
from .begin import PASSED
from .write import Answer, Reach, Records, Write, Written

_COLLECT = "signal_and_list(rivals(is_waiting))"


def new_token() -> int:
    return secrets.randbits(52) + 1


@dataclass(slots=True)
class StartWrite(Write):
    run_id: str
    key: str | None
    lease_ms: int
    supersedes: bool
    rejects: bool = False
    asks_if_behind: bool = False
    parent: str | None = None
    tags: Tags = field(default_factory=dict)
    delivers: bool = False
    token: int = field(default_factory=new_token)
    is_in_doubt: bool = False  # An earlier try with this token may have landed.
    only_asks: bool = False  # It makes no run, and answers with no record unless that try landed.
    keep_events_ms: int | None = None
    input: str | None = None  # As JSON.
    resumes: str | None = None
    collects: bool = False  # It supersedes only the runs that are waiting.
    waits: bool = False  # Also with `asks_if_behind`, if it turns out to be behind.
    owner: str | None = None
    asks_if_held_up: bool = False  # By a run that resumes another. It then waits.
    known: str = ""  # An earlier run whose inputs the caller has, and need not be sent.

    is_read_back = True

    @property
    def run_ids(self) -> Sequence[str | None]:
        return (self.run_id, self.resumes, self.parent)

    @property
    def reach(self) -> Reach:
        return "rivals" if self.supersedes or self.collects else "none"

    @classmethod
    def steps(cls, writes: Sequence[Self]) -> Iterator[Step]:
        if repeated := [each for each in writes if each.is_in_doubt]:
            yield "renew_repeated", _tokens(repeated)
        if rejecting := [each.key for each in writes if each.rejects]:
            yield "signal(expired_of_keys)", {"keys": rejecting}
        for starts in _in_sets([each for each in writes if not each.only_asks]):
            yield "start", _to_bindings(starts)
        if given := [each for each in writes if each.input is not None]:
            inputs = [{"run_id": s.run_id, "token": s.token, "input": s.input} for s in given]
            yield "keep_inputs", {"inputs": inputs}
        tagged = (each for each in writes if each.tags)
        if tags := [tag for each in tagged for tag in tag_rows(each.run_id, each.tags, each.token)]:
            yield "index_tags", {"tags": tags}
        keyed = [each for each in writes if each.key is not None]
        for block, chosen in (
            ("signal(rivals(any_run))", [each for each in keyed if each.supersedes]),
            ("mark_waiting(any_run)", [each for each in writes if each.waits]),
            ("mark_waiting(is_behind)", [each for each in keyed if each.asks_if_behind]),
            ("wait_for_resumers", [each for each in keyed if each.asks_if_held_up]),
            (_COLLECT, [each for each in keyed if each.collects]),
        ):
            if chosen:
                yield block, _tokens(chosen)
        if heirs := [each for each in keyed if each.supersedes or each.collects]:
            yield PASSED, {"heirs": [{"run_id": s.run_id, "known": s.known} for s in heirs]}
        if rejecting:
            yield "holders", {"keys": rejecting, "tokens": [str(each.token) for each in writes]}
        if asking := [each.run_id for each in writes if each.asks_if_behind and each.waits]:
            yield "blockers", {"run_ids": asking}
        if resumed := [each.resumes for each in writes if each.resumes]:
            yield "resumers", {"run_ids": resumed}

    @classmethod
    def answer(cls, writes: Sequence[Self], answers: Answers, records: Records) -> Iterator[Answer]:
        tokens = {row["run_id"]: row["start_token"] for row in answers["written"]}
        behind = {row["run_id"] for row in answers["blockers"] if row["blocker"] is not None}
        waiting = {row["run_id"] for row in answers["written"] if row["is_waiting"]}
        inputs, collected = inputs_by_heir(answers[PASSED]), ids_of(answers[_COLLECT])
        held_up = set(ids_of(answers["wait_for_resumers"]))
        for each in writes:
            if isinstance(record := records.get(each.run_id), LedgerError):
                yield record
            elif record and tokens[each.run_id] == each.token:
                # What it was behind may have ended since it was marked. It must still `begin`.
                is_behind = each.run_id in (behind if each.waits else waiting)
                passed, must_wait = inputs.get(each.run_id, ()), each.run_id in held_up
                yield Written([record], is_behind, False, passed, must_wait, collected)
                collected = []  # Each is told once.
            elif each.only_asks:
                yield Written([])
            elif record and record.started_at:
                yield ContractError("already_started", "run_id", each.run_id)
            else:
                yield each._refusal(answers)

    def _refusal(self, answers: Answers) -> Exception:
        def of_its_key(block: str) -> list[Row]:
            return [row for row in answers[block] if row["run_key"] == self.key]

        holders = ids_of(of_its_key("holders")) if self.rejects else []
        for row in of_its_key("resumers"):
            if row["resumes"] == self.resumes:
                return AlreadyResumedError(row["resumes"], row["run_id"])
        if self.resumes and not holders:
            return ContractError("not_resumable", "resumes", self.resumes)
        if self.key is None:
            return ContractError("already_started", "run_id", self.run_id)
        return KeyBusyError(self.key, holders) if self.rejects else too_many_inputs(self.key)


def _in_sets(starts: Sequence[StartWrite]) -> list[list[StartWrite]]:
    """A statement cannot see its own rows, and a run that resumes must see those before it."""
    sets: list[list[StartWrite]] = []
    for each in starts:
        if each.resumes or not sets:
            sets.append([])
        sets[-1].append(each)
    return sets


def _to_bindings(starts: list[StartWrite]) -> Bindings:
    members: list[dict[str, object]] = []
    behind = Counter[str | None]()
    for each in starts:
        member: dict[str, object] = {
            "run_id": each.run_id,
            "run_key": each.key,
            "lease_ms": each.lease_ms,
            "parent": each.parent,
            "tags": tags_column(each.tags),
            "delivers": int(each.delivers),
            "rejects": int(each.rejects),
            "behind": behind[each.key],
            "token": each.token,
            "keep_events_ms": each.keep_events_ms,
            "resumes": each.resumes,
            "owner": each.owner,
            "own_count": int(each.input is not None),
            "own_size": len(each.input or ""),
        }
        members.append(member)
        behind[each.key] += 1
        if each.key and not each.resumes and (each.supersedes or each.collects):
            member["takes"] = "all" if each.supersedes else "waiting"
    return {
        "starts": members,
        "keys_of_rivals": list({each["run_key"] for each in members if "takes" in each}),
        "max_count": MAX_COUNT,
        "max_size": MAX_SIZE,
    }


def _tokens(starts: Sequence[StartWrite]) -> Bindings:
    return {"starts": [{"run_id": each.run_id, "token": each.token} for each in starts]}
