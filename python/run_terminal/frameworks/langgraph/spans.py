"""Where each of LangChain's runs is in the graph, as a place that no scheduler can change."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count, takewhile
from threading import Lock
from typing import Any
from uuid import UUID

from ...reply.verdict import Place
from .model_call import ModelCall


@dataclass(slots=True, eq=False)
class Span:
    """A run of a graph, a node, a chain or a tool."""

    parent: "Span | None" = None
    place: Place = ()
    namespace: str | None = None
    is_in_tool: bool = False
    is_node: bool = False
    has_ended: bool = False
    calls: list[ModelCall] = field(default_factory=list)  # The ended ones that it still holds.
    inner_place: Place | None = None  # If it has steps of its own, as a subgraph does.

    @property
    def node(self) -> "Span":
        return self if self.is_node or not self.parent else self.parent.node


class Spans:
    def __init__(self) -> None:
        self._spans: dict[UUID | None, Span] = {}
        self._lock = Lock()
        self._branches = count()
        self._rounds = Counter[Place]()
        self._running = Counter[Place]()

    def get(self, run_id: UUID | None) -> Span | None:
        return self._spans.get(run_id)

    def is_in_tool(self, run_id: UUID | None) -> bool:
        span = self.get(run_id)
        return span is not None and span.is_in_tool

    def begin(
        self, run_id: UUID, parent_id: UUID | None, tags: Sequence[str], metadata: Mapping[str, Any]
    ) -> Span:
        span = self._spans[run_id] = Span(namespace=metadata.get("langgraph_checkpoint_ns"))
        if parent := self.get(parent_id):
            span.parent, span.is_in_tool = parent, parent.is_in_tool
            span.place = (*parent.place, *(tag for tag in tags if tag.startswith("map:key:")))
            span.is_node = span.namespace not in (None, parent.namespace)
            if span.is_node:
                span.place = self._place_of_node(span, parent, metadata)
        return span

    def end(self, run_id: UUID) -> Span | None:
        span = self._spans.pop(run_id, None)
        if span:
            span.has_ended = True
        if span and span.inner_place:
            with self._lock:
                self._running[span.inner_place[:-2]] -= 1
        return span

    def _place_of_node(self, span: Span, parent: Span, metadata: Mapping[str, Any]) -> Place:
        path = metadata.get("langgraph_path") or ()
        if path and path[-1] is True:  # A `@task`, which is in no step but its caller's.
            span.place = parent.place
            return self._inner_place(span)
        # A node's error handler goes on in that node's branch.
        parts = takewhile(lambda part: part != "node_error_handler", path)
        branch = str([part for part in parts if not isinstance(part, bool)])
        return (*self._inner_place(parent), metadata.get("langgraph_step", 0), branch)

    def _inner_place(self, span: Span) -> Place:
        """Of the graphs that one place runs, those that overlap are branches of one round."""
        with self._lock:
            if span.inner_place is None:
                place = span.place
                self._rounds[place] += not self._running[place]
                self._running[place] += 1
                span.inner_place = (*place, self._rounds[place], str(next(self._branches)))
            return span.inner_place
