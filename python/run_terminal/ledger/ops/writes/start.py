"""Starts a run at the end of its key's line, unless its id is taken or it rejects a busy key."""

import secrets
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from operator import itemgetter
from typing import Self

from ....contract.errors import ContractError
from ...errors import KeyBusyError, LedgerError
from ...model.tags import Tags
from ...stores.store import Answers, Bindings, Step, ids_of
from ..rows import tag_rows, tags_column
from .write import Answer, Reach, Records, Write, just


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
    keep_events_ms: int | None = None

    is_read_back = True

    @property
    def reach(self) -> Reach:
        return "rivals" if self.supersedes else "none"

    @classmethod
    def steps(cls, writes: Sequence[Self]) -> Iterator[Step]:
        members, counts = [], dict[str | None, int]()
        for each in writes:
            behind = counts[each.key] = counts.get(each.key, -1) + 1
            member = {
                "run_id": each.run_id,
                "run_key": each.key,
                "lease_ms": each.lease_ms,
                "parent": each.parent,
                "tags": tags_column(each.tags),
                "delivers": int(each.delivers),
                "rejects": int(each.rejects),
                "behind": behind,
                "token": each.token,
                "keep_events_ms": each.keep_events_ms,
            }
            members.append(member)
        if repeated := [each for each in writes if each.is_in_doubt]:
            yield "renew_repeated", _tokens(repeated)
        if rejecting := [each.key for each in writes if each.rejects]:
            yield "signal(expired_of_keys)", {"keys": rejecting}
        yield "start", {"starts": sorted(members, key=itemgetter("run_id"))}
        tagged = (each for each in writes if each.tags)
        if tags := [tag for each in tagged for tag in tag_rows(each.run_id, each.tags, each.token)]:
            yield "index_tags", {"tags": tags}
        if newer := [each for each in writes if each.supersedes and each.key is not None]:
            yield "signal(rivals)", _tokens(newer)
        if rejecting:
            yield "holders", {"keys": rejecting, "tokens": [str(each.token) for each in writes]}
        if asking := [each.run_id for each in writes if each.asks_if_behind]:
            yield "blockers", {"run_ids": asking}

    @classmethod
    def answer(cls, writes: Sequence[Self], answers: Answers, records: Records) -> Iterator[Answer]:
        tokens = {row["run_id"]: row["start_token"] for row in answers["written"]}
        behind = {row["run_id"] for row in answers["blockers"] if row["blocker"] is not None}
        for each in writes:
            record = records.get(each.run_id)
            if isinstance(record, LedgerError) or (record and tokens[each.run_id] == each.token):
                yield just(record, each.run_id in behind)
            elif each.key is None or (record and record.started_at):
                yield ContractError("already_started", "run_id", each.run_id)
            else:
                holders = ids_of(row for row in answers["holders"] if row["run_key"] == each.key)
                yield KeyBusyError(each.key, holders)


def _tokens(starts: Sequence[StartWrite]) -> Bindings:
    return {"starts": [{"run_id": each.run_id, "token": each.token} for each in starts]}
