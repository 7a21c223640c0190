"""Replaces the tags of an open run."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from ...model.tags import Tags
from ...stores.store import Step
from ..rows import tag_rows, tags_column
from .write import Answer, Write, Written


@dataclass(slots=True)
class TagsWrite(Write):
    run_id: str
    tags: Tags
    token: int | None = None  # That of a named run's owner. With another's, it does nothing.

    key = None

    @classmethod
    def steps(cls, writes: Sequence[Self]) -> Iterator[Step]:
        for each in writes:
            column, rows = tags_column(each.tags), tag_rows(each.run_id, each.tags)
            run = {"run_id": each.run_id, "token": each.token}
            yield "set_tags", {**run, "as_json": column, "tags": rows}

    @classmethod
    def answer(cls, writes: Sequence[Self], *_: object) -> Iterator[Answer]:
        return (Written() for _ in writes)
