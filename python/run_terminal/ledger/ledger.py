"""The ledger's operations (LEDGER rules). No call assigns a terminal: each one merges."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any, Self, TypeVar, Unpack

from ..contract.checks import (
    check_boolean,
    check_count,
    check_id,
    check_object,
    check_optional_id,
    check_optional_text,
)
from ..contract.errors import ContractError
from ..contract.event import RunEvent
from ..contract.json_value import MAX_INPUT, check_json, optional_json
from ..contract.outcome import RunOutcome
from ..contract.request import Request, check_requests
from ..contract.terminal import RunTerminal, check_terminal
from ..contract.thrown import check_retry_after
from ..contract.times import check_time, to_milliseconds
from ..contract.usage import NO_USAGE, Usage, check_usage
from .errors import LedgerError
from .model.event_pages import Position, are_consecutive, check_event_row, encode, events_of
from .model.fields import DeliveryState, to_lease_ms
from .model.record import HistoryEntry, RunRecord
from .model.signals import stop_signal
from .model.tags import Tags, check_tags
from .ops import deliveries, leases, queries, removal, transfer
from .ops import events as logs
from .ops.deliveries import MAX_ATTEMPTS, Delivery, Report, Terms
from .ops.filters import RunFilters, Words, filter_parameters
from .ops.rows import Found, to_outcome, to_record, to_values, to_whole_run
from .ops.trails import read_trail
from .ops.writes.begin import BeginWrite
from .ops.writes.commit import commit, commit_and_get
from .ops.writes.events import EventsWrite
from .ops.writes.signal import SignalWrite, observe_all
from .ops.writes.start import StartWrite
from .ops.writes.stop import StopWrite
from .ops.writes.tags import TagsWrite
from .ops.writes.write import Write, Written
from .stores.store import Store, rows_of
from .stores.watch import Watch
from .supervisor_connection import SupervisorConnection

T = TypeVar("T")
OnError = Callable[[LedgerError], object] | None


class Ledger:
    """From `open_ledger`. Safe across threads, and a context manager that closes it."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._ask = store.ask
        self._supervisors_store = store.another()
        self._watch = None if self._supervisors_store is store else Watch(store)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._watch:
            self._watch.close()
        self._supervisors_store.close()
        self._store.close()

    def start(
        self,
        run_id: str,
        key: str | None = None,
        lease: float = 30.0,
        supersede: bool = True,
        *,
        parent: str | None = None,
        tags: Tags | None = None,
        deliver: bool = False,
        keep_events: float | None = None,
        input: object = None,
        resumes: str | None = None,
        collect: bool = False,
        waits: bool = False,
    ) -> RunRecord:
        """Start a run and supersede the key's others. If the result has a terminal, do not run.

        With `collect`, it supersedes only the runs that `waits` started, until their `begin`.
        """
        start = StartWrite(
            check_id("run_id", run_id),
            check_optional_id("key", key),
            to_lease_ms("lease", lease),
            supersede and not check_boolean("collect", collect),
            parent=check_optional_id("parent", parent),
            tags=check_tags(tags),
            delivers=check_boolean("deliver", deliver),
            keep_events_ms=None if keep_events is None else to_lease_ms("keep_events", keep_events),
            input=optional_json("input", input, MAX_INPUT),
            resumes=check_optional_id("resumes", resumes),
            collects=collect,
            waits=check_boolean("waits", waits),
        )
        return self._commit_and_get(start)

    def begin(self, run_id: str) -> RunRecord | None:
        """End a run's wait. If the result has a terminal, do not run."""
        return commit_and_get(self._ask, BeginWrite(check_id("run_id", run_id)))

    def set_tags(self, run_id: str, tags: Tags) -> None:
        """Replace an open run's tags."""
        self._commit(TagsWrite(check_id("run_id", run_id), check_tags(tags)))

    def inputs(self, run_id: str) -> list[Any]:
        """Those of the runs that it superseded, and of theirs in turn, and then its own."""
        given = {"successors": "one_run", "run_id": check_id("run_id", run_id)}
        answers = self._ask("read", ("passed_inputs", given), ("own_input", given))
        rows = [*answers["passed_inputs"], *answers["own_input"]]
        return to_values(run_id, (row["input"] for row in rows))

    def observe(self, run_id: str, terminal: RunTerminal) -> RunRecord:
        """Append a signal to the run's history and merge it. An unknown run is created."""
        signal = SignalWrite(check_id("run_id", run_id), check_terminal(terminal))
        return self._commit_and_get(signal)

    def observe_many(self, pairs: Iterable[tuple[str, RunTerminal]]) -> None:
        """Observe `(run_id, terminal)` pairs in one transaction: all of them, or none."""
        checked = ((check_id("run_id", each), check_terminal(signal)) for each, signal in pairs)
        observe_all(self._ask, checked)

    def stop(self, key: str, detail: str | None = None) -> list[RunRecord]:
        """Observe aborted/external on the key's open runs, and return them."""
        stop = StopWrite(None, check_id("key", key), stop_signal(detail), recovers=True)
        return list(self._commit(stop).stopped)

    def stop_run(self, run_id: str, detail: str | None = None) -> RunRecord:
        """Observe aborted/external on one run. If its lease has run out, that seals it."""
        stop = StopWrite(check_id("run_id", run_id), None, stop_signal(detail), recovers=True)
        [record] = self._commit(stop).stopped
        return self.get(run_id) or record

    def heartbeat(
        self,
        run_ids: Iterable[str],
        *,
        renew: bool = True,
        usage: Mapping[str, Usage] | None = None,
    ) -> list[RunRecord]:
        """Renew these runs' leases, and return those that must stop. Without `renew`, only read.

        A renewal stores what `usage` has under a run's id, in case its owner dies.
        """
        if isinstance(run_ids, str):
            raise ContractError("not_a_list", "run_ids", run_ids)
        given = check_object("usage", usage or {})
        used = {run_id: leases.Vitals(check_usage(each)) for run_id, each in given.items()}
        listed = [check_id("run_id", each) for each in run_ids]
        beat = leases.beat(self._ask, listed, renew, used, {})
        if locked := beat.unrenewed:  # The others are safe by now, so these can be waited for.
            leases.beat(self._ask, locked, True, used, {}, ("lock_listed", {"run_ids": locked}))
        return [_or_raise(each) for each in beat.must_stop.values()]

    def append_events(self, run_id: str, events: Sequence[RunEvent]) -> bool:
        """Add to an open run's stored log, as a supervisor does. Tells whether it has them now."""
        if not (isinstance(events, Sequence) and all(isinstance(e, RunEvent) for e in events)):
            raise ContractError("not_a_list", "events", events, "a list of RunEvents")
        rows = [check_event_row(f"events[{at}]", each.to_dict()) for at, each in enumerate(events)]
        for at, row in enumerate(rows):
            for name, value in row.items():
                check_json(f"events[{at}].{name}", value)
        if not are_consecutive(rows, after := rows[0]["number"] - 1 if rows else 0):
            expected = "events with consecutive numbers, and no end"
            raise ContractError("inconsistent_events", "events", events, expected)
        write = EventsWrite(check_id("run_id", run_id), after, list(map(encode, rows)))
        return self._commit(write).took_effect

    def finish(
        self,
        run_id: str,
        terminal: RunTerminal,
        *,
        code: str | None = None,
        output: str | None = None,
        usage: Usage = NO_USAGE,
        retry_after: float | None = None,
        requests: Sequence[Request] = (),
    ) -> RunRecord:
        """Merge a last signal and seal the run. The result has the ending to act on."""
        signal = SignalWrite(check_id("run_id", run_id), check_terminal(terminal), seals=True)
        signal.code = check_optional_id("code", code)
        signal.emitted = check_optional_text("output", output)
        signal.usage, signal.retry_after = check_usage(usage), check_retry_after(retry_after)
        signal.requests = optional_json("requests", check_requests(requests) or None)
        return self._commit_and_get(signal)

    def recover(self, on_error: OnError = None) -> list[RunRecord]:
        """Seal the runs whose lease ran out. Each is returned once, to one caller.

        An unreadable run is passed over, and goes to `on_error`. So does a failure after the first
        page, since raising it would lose the runs that were sealed already.
        """
        found: list[Found] = []
        for page in leases.expired_pages(self._ask):
            try:
                found += leases.recover(self._ask, page)
            except LedgerError as error:
                if not found:
                    raise
                found.append(error)
                break
        for each in found:
            if on_error and isinstance(each, LedgerError):
                on_error(each)
        return [each for each in found if isinstance(each, RunRecord)]

    def get(self, run_id: str) -> RunRecord | None:
        rows = rows_of(self._ask, "read", "records", run_ids=[check_id("run_id", run_id)])
        return to_record(rows[0]) if rows else None

    def history(self, run_id: str) -> list[HistoryEntry]:
        """Every signal, in the order in which the ledger took them."""
        listed = [check_id("run_id", run_id)]
        rows = rows_of(self._ask, "read", "whole_runs", which="listed_ids", run_ids=listed)
        return to_whole_run(rows).history if rows else []

    def trail(self, run_id: str) -> dict[str, Any] | None:
        """Its own input, its neighbours in its chat, its changes of owner and its tools' marks."""
        return read_trail(self._ask, check_id("run_id", run_id))

    def outcome(self, run_id: str) -> RunOutcome | None:
        """A sealed run's outcome, with its output if that was kept."""
        rows = rows_of(self._ask, "read", "outcomes", run_ids=[check_id("run_id", run_id)])
        return to_outcome(rows[0]) if rows else None

    def events(self, run_id: str, after: int = 0) -> list[RunEvent]:
        """The stored events after that number, and a sealed run's end. It never waits."""
        position = Position(check_id("run_id", run_id), check_count("after", after, 0))
        found: list[RunEvent] = []
        while page := logs.read(self._ask, [position])[0].get(position):
            if isinstance(page, LedgerError):
                if page.code == "run_deleted":
                    return []
                raise page
            if page.end:
                return [*found, page.end]
            found += events_of(page)
            position = Position(run_id, page.last_number)
        return found

    def runs(
        self,
        status: Words = None,
        key: str | None = None,
        since: datetime | None = None,
        *,
        limit: int | None = None,
        with_outcomes: bool = False,
        **others: Unpack[RunFilters],
    ) -> list[RunRecord]:
        """Oldest first; `limit` keeps the newest. The status "running" means no terminal yet.

        For the next page, give the first of this one as `before`.
        """
        filters = filter_parameters(status, key, since, others)
        wanted = check_boolean("with_outcomes", with_outcomes)
        return queries.list_runs(self._ask, filters, limit, wanted)

    def counts(
        self,
        status: Words = None,
        key: str | None = None,
        since: datetime | None = None,
        **others: Unpack[RunFilters],
    ) -> queries.Counts:
        """How many of the runs that `runs` selects have each status and source, most first."""
        filters = filter_parameters(status, key, since, others)
        return queries.count_runs(self._store.name, self._ask, filters)

    def summary(
        self,
        by: str | Sequence[str],
        status: Words = None,
        key: str | None = None,
        since: datetime | None = None,
        **others: Unpack[RunFilters],
    ) -> list[dict[str, Any]]:
        """Counts, durations and tokens of those runs, by words such as "ending" or "tag:plan"."""
        return queries.summarize(self._ask, filter_parameters(status, key, since, others), by)

    def owed_since(self) -> datetime | None:
        """When the run was sealed that has been owed its delivery the longest."""
        return queries.owed_since(self._ask)

    def claim_deliveries(
        self, limit: int = 1, *, claim: float = 30.0, max_attempts: int = MAX_ATTEMPTS
    ) -> list[Delivery]:
        """Claim deliveries that are due, for `claim` seconds. `Supervisor.deliver` does this."""
        terms = Terms(to_lease_ms("claim", claim), check_count("max_attempts", max_attempts))
        count = check_count("limit", limit)
        claimed = deliveries.exchange(self._ask, [], count, terms, self._save).claimed
        return [each for each in claimed if isinstance(each, Delivery)]

    def acknowledge(self, delivery: Delivery) -> bool:
        """Mark it as delivered. Tells whether this claim was still the current one."""
        return self._report(Report(delivery), MAX_ATTEMPTS)

    def postpone(
        self,
        delivery: Delivery,
        error: str,
        *,
        max_attempts: int = MAX_ATTEMPTS,
        after: float | None = None,
    ) -> bool:
        """Give a claim back, to be tried again or parked. With `after`, no attempt is spent."""
        after_ms = (
            None if (wait := check_retry_after(after, "after")) is None else round(wait * 1000)
        )
        report = Report(delivery, check_optional_text("error", error) or "", after_ms)
        return self._report(report, check_count("max_attempts", max_attempts))

    def retry_delivery(self, run_id: str) -> bool:
        """Make a parked delivery due again. Tells whether it was parked."""
        return self._unpark(run_id, "owed")

    def discard_delivery(self, run_id: str) -> bool:
        """Give a parked delivery up. Tells whether it was parked."""
        return self._unpark(run_id, "discarded")

    def prune(self, before: datetime, *, unstarted: bool = False) -> int:
        """Delete the runs that were sealed before this time and owe nothing, and tell how many.

        A run stays while one that has its inputs, or that resumes it, does. With `unstarted`, it
        also deletes those that never started and have had no signal since then.
        """
        limit = to_milliseconds(check_time("before", before))
        return removal.prune(self._store, limit, check_boolean("unstarted", unstarted))

    def erase(self, *, key: str | None = None, tags: Tags | None = None) -> int:
        """Stop these runs and their descendants, delete their texts, and tell how many they were.

        Their ids, keys, tags, endings and usage stay. With a key and tags, a run must have both.
        """
        filters = filter_parameters(None, key, None, {"tags": tags})
        if not (filters["key"] or filters["tags"]):
            raise ContractError("nothing_selected", "key", key, "a key or tags to erase")
        return removal.erase(self._store, filters)

    def expire_events(self) -> int:
        """Delete the stored logs that have expired, as supervisors do, and tell how many."""
        return sum(iter(lambda: logs.expire(self._ask), 0))

    def export_rows(self, on_error: OnError = None) -> Iterator[dict[str, Any]]:
        """Every run with its history, by id. A damaged run raises, or goes to `on_error`."""
        return transfer.export_rows(self._ask, on_error)

    def import_rows(self, rows: Iterable[object]) -> transfer.ImportCounts:
        """Store exported rows: all or none, and never over a different ending."""
        return self._store.transaction(
            lambda ask: transfer.import_rows(self._store.name, ask, rows)
        )

    def _connect_supervisor(self, longest_silence: float) -> SupervisorConnection:
        return SupervisorConnection(self._supervisors_store, self._watch, longest_silence)

    def _commit(self, write: Write) -> Written:
        return _or_raise(commit(self._ask, [write])[0])

    def _commit_and_get(self, write: StartWrite | SignalWrite) -> RunRecord:
        record = commit_and_get(self._ask, write)
        assert record
        return record

    def _report(self, report: Report, max_attempts: int) -> bool:
        if not isinstance(report.delivery, Delivery):
            raise ContractError("not_a_delivery", "delivery", report.delivery, "a Delivery")
        lock = ("lock_listed", {"run_ids": [report.delivery.run_id]})
        terms = Terms(0, max_attempts)
        return not deliveries.exchange(self._ask, [report], 0, terms, self._save, lock).stale

    async def _save(self, delivery: Delivery, progress: str | None) -> bool:
        import asyncio  # The ledger has no other use for it.

        return await asyncio.to_thread(deliveries.save_progress, self._ask, delivery, progress)

    def _unpark(self, run_id: str, state: DeliveryState) -> bool:
        check_id("run_id", run_id)
        return bool(rows_of(self._ask, "write", "unpark", run_id=run_id, state=state))


def _or_raise(answer: T | Exception) -> T:
    if isinstance(answer, Exception):
        raise answer
    return answer
