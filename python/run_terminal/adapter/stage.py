"""A supervisor, the actions of a timeline, and the report of what came of them."""

import asyncio
import logging
from collections.abc import AsyncIterator, Coroutine
from contextlib import suppress
from functools import partial
from typing import Any, cast

from .. import (
    ContractError,
    Delivery,
    Ledger,
    LedgerError,
    RetryLaterError,
    Run,
    RunHandle,
    RunOutcome,
    Supervisor,
    UnrecordedOutcomeError,
)
from .contract import NO_ENDING, describe_ending
from .ledger import describe_delivery, describe_for_the_host, run_step
from .outage import FaultyLedger
from .puppet import Puppet, describe_turns, read_verdict
from .serve import answer
from .sse import read_chunks
from .virtual_time import VirtualClock, VirtualLoop

_LIMITS = ("timeout", "idle_timeout", "grace", "delay")
_SETTINGS = {"lease": "lease_ms", "tick": "tick_ms", "ledger_timeout": "timeout_ms"}
_LOGGER = logging.getLogger("run_terminal")


class Stage:
    def __init__(self, loop: VirtualLoop, ledger: Ledger | None, given: Any) -> None:
        self._loop = loop
        self._ledger = ledger
        self._is_awaited = given.get("awaited", False)
        self._runs: list[tuple[str, Puppet, dict[str, object]]] = []
        self._attempts: list[tuple[str, Puppet]] = []
        self._histories: list[object] = []
        self._handles: dict[str, RunHandle] = {}
        self._stops: list[object] = []
        self._drains: list[float | None] = []
        self._readers: list[dict[str, Any]] = []
        self._waits: list[dict[str, object]] = []
        self._deliveries: list[dict[str, Any]] = []
        self._consumers: list[object] = []
        self._attachments: list[dict[str, Any]] = []
        self._answers: list[object] = []
        self._announced: list[RunOutcome] = []
        self._has_warned = False
        self._tasks: list[asyncio.Task[None]] = []
        _LOGGER.addFilter(self._note_warning)
        clock = self._clock = VirtualClock(loop)
        self._faulty = ledger and FaultyLedger(ledger, loop, clock)
        self._supervisor = Supervisor(
            cast(Ledger | None, self._faulty),
            keep_output=given.get("keep_output"),
            keep_events=given.get("keep_events_ms"),
            recover_every=given.get("recover_every_ms"),
            strict=given.get("strict"),
            on_end=self._announced.append,
            name=given.get("name"),
            clock=clock,
            **{name: given["ledger"][key] for name, key in _SETTINGS.items() if ledger},
        )

    def apply(self, action: Any) -> None:
        match action["do"]:
            case "run" | "submit":
                self._spawn(self._run(action))
            case "stop":
                self._spawn(self._stop(action))
            case "drain":
                self._spawn(self._drain(action))
            case "read":
                self._spawn(self._read(action))
            case "wait":
                self._spawn(self._wait(action))
            case "deliver":
                self._spawn(self._deliver(action))
            case "register":
                self._supervisor.register(action["name"], self._attempt)
            case "history" if "key" in action:
                self._spawn(self._history(action))
            case "elsewhere" if self._ledger:
                answered = answer(partial(run_step, self._ledger), action["step"])
                self._answers.append(answered.get("result"))
            case "attach":
                self._spawn(self._attach(action))
            case "outage" if self._faulty:
                self._faulty.mode = self._faulty.mode or action["mode"]
            case "restore" if self._faulty:
                self._faulty.restore()
            case "damage" if self._faulty:
                self._faulty.damage(action["run_id"])
            case _:
                for run_id, puppet in self._puppets():
                    if run_id == action.get("run_id") and puppet.is_working:
                        puppet.obey(action)

    def report(self) -> object:
        return {
            "runs": [
                ending | puppet.report() | self._stored(run_id)
                for run_id, puppet, ending in self._runs
            ],
            "attempts": [{"run_id": run_id} | each.report() for run_id, each in self._attempts],
            "histories": list(self._histories),
            "stops": list(self._stops),
            "drains": list(self._drains),
            "readers": [reader | {"pieces": list(reader["pieces"])} for reader in self._readers],
            "waits": [dict(each) for each in self._waits],
            "deliveries": list(self._deliveries),
            "consumers": list(self._consumers),
            "attachments": [each | {"events": list(each["events"])} for each in self._attachments],
            "answers": list(self._answers),
            "announced": sorted(str(each.run_id) for each in self._announced),
            "ended": [
                # A virtual second is a millisecond.
                describe_for_the_host(each) | {"duration_ms": (each.duration_ms or 0) // 1000}
                for each in sorted(self._announced, key=lambda each: str(each.run_id))
            ],
            "open": self._supervisor.open_runs,
            "warned": self._has_warned,
        }

    def close(self) -> None:
        self._clock.close()
        _LOGGER.removeFilter(self._note_warning)

    def _puppets(self) -> list[tuple[str, Puppet]]:
        return [(run_id, puppet) for run_id, puppet, _ in self._runs] + self._attempts

    async def _attempt(self, run: Run) -> Any:
        self._attempts.append((run.run_id, puppet := Puppet("end")))
        return await puppet.work(run)

    async def _history(self, action: Any) -> None:
        index = len(self._histories)
        self._histories.append(None)
        try:
            turns = await self._supervisor.history(action["key"], last=action.get("last"))
            self._histories[index] = describe_turns(turns)
        except Exception as error:
            self._histories[index] = getattr(error, "code", repr(error))

    def _note_warning(self, _: logging.LogRecord) -> bool:
        self._has_warned = True
        return False

    def _stored(self, run_id: str) -> dict[str, object]:
        record = None
        with suppress(LedgerError, ContractError):  # It is damaged, or its id is none.
            record = self._ledger and self._ledger.get(run_id)
        if not (self._ledger and record):
            return {"stored": None, "sealed": False, "history": [], "late": [], "kept": None}
        entries = self._ledger.history(run_id)
        return {
            "stored": record.terminal and record.terminal.to_dict(),
            "sealed": record.sealed,
            "history": [entry.terminal.to_dict() for entry in entries if not entry.late],
            "late": [entry.terminal.to_dict() for entry in entries if entry.late],
            "kept": (kept := self._ledger.outcome(run_id)) and kept.to_dict(),
        }

    def _spawn(self, coroutine: Coroutine[None, None, None]) -> None:
        self._tasks.append(self._loop.create_task(coroutine))

    async def _run(self, action: Any) -> None:
        puppet = Puppet(action.get("on_interrupt", "end"))
        ending = NO_ENDING | dict.fromkeys(("raised", "busy_with", "ended_at", "submitted"))
        self._runs.append((action["run_id"], puppet, ending))
        try:
            ending |= describe_ending(await self._supervise(puppet, action, ending))
        except Exception as error:
            if isinstance(error, UnrecordedOutcomeError):
                ending |= describe_ending(error.outcome)
            ending["raised"] = getattr(error, "code", repr(error))
            ending["busy_with"] = getattr(error, "run_ids", None)
        ending["ended_at"] = self._loop.now

    async def _supervise(
        self, puppet: Puppet, action: Any, ending: dict[str, object]
    ) -> RunOutcome:
        verdict = read_verdict(action["classify"]) if "classify" in action else None
        options: Any = {"grace": 1000, "classify": verdict and (lambda _: verdict)}
        options |= {
            name: action[name]
            for name in (
                "run_id",
                "key",
                "if_busy",
                "tags",
                "deliver",
                "output_limit",
                "token_budget",
            )
            if name in action
        }
        options |= {name: action[f"{name}_ms"] for name in _LIMITS if f"{name}_ms" in action}
        for run_id, parent in self._puppets():
            if run_id == action.get("parent") and parent.run:
                options["parent"] = parent.run
        options |= {
            name: action[name] for name in ("input", "resumes", "replaces") if name in action
        }
        if action["do"] == "submit":
            handle = await self._supervisor.submit(action.get("name", puppet.work), **options)
            ending["submitted"] = {
                "at": self._loop.now,
                "run_id": handle.run_id,
                "is_new": handle.is_new,
            }
            return await handle.outcome()
        if self._is_awaited:
            return await self._supervisor.run(puppet.work, **options)
        handle = self._handles[action["run_id"]] = self._supervisor.start(puppet.work, **options)
        return await handle.outcome()

    async def _stop(self, action: Any) -> None:
        index = len(self._stops)
        self._stops.append(None)
        try:
            self._stops[index] = await self._supervisor.stop(
                action.get("run_id"), action.get("detail"), key=action.get("key")
            )
        except Exception as error:
            self._stops[index] = getattr(error, "code", repr(error))

    async def _drain(self, action: Any) -> None:
        index = len(self._drains)
        self._drains.append(None)
        await self._supervisor.drain(action.get("wait_ms"))
        self._drains[index] = self._loop.now

    async def _read(self, action: Any) -> None:
        reader: dict[str, Any] = {"pieces": [], "ended_at": None}
        self._readers.append(reader)
        if handle := self._handles.get(action["run_id"]):
            async for piece in handle.stream(action.get("after", 0)):
                reader["pieces"].append([self._loop.now, piece])
                if len(reader["pieces"]) == action.get("take"):
                    break
            reader["ended_at"] = self._loop.now

    async def _attach(self, action: Any) -> None:
        attachment: dict[str, Any] = {"run_id": None, "events": [], "raised": None}
        self._attachments.append(attachment)
        try:
            by_key = {"key": action.get("key"), "ended_within": action.get("ended_within_ms")}
            if not (handle := await self._supervisor.attach(action.get("run_id"), **by_key)):
                return
            attachment["run_id"] = handle.run_id
            async for row in self._rows_of(handle, action):
                attachment["events"].append({"at": self._loop.now} | row)
                if len(attachment["events"]) == action.get("take"):
                    break
        except Exception as error:
            attachment["raised"] = getattr(error, "code", repr(error))

    def _rows_of(self, handle: RunHandle, action: Any) -> AsyncIterator[dict[str, Any]]:
        if "protocol" in action:
            return read_chunks(handle, self._ledger, action)
        if action.get("pieces"):
            return ({"text": piece} async for piece in handle.stream(action.get("after", 0)))
        return (event.to_dict() async for event in handle.events(action.get("after", 0)))

    async def _wait(self, action: Any) -> None:
        wait: dict[str, object] = dict.fromkeys(("outcome", "raised", "ended_at"))
        self._waits.append(wait)
        try:
            outcome = await self._supervisor.wait(action["run_id"], action.get("timeout_ms"))
            wait["outcome"] = outcome.to_dict()
        except Exception as error:
            wait["raised"] = getattr(error, "code", type(error).__name__)
        wait["ended_at"] = self._loop.now

    async def _deliver(self, action: Any) -> None:
        async def send(delivery: Delivery) -> None:
            self._deliveries.append(describe_delivery(delivery) | {"at": self._loop.now})
            if "takes_ms" in action:
                await asyncio.sleep(action["takes_ms"])
            if (saved := delivery.progress or 0) < action.get("parts", 0):
                await delivery.save(saved + 1)
                raise RetryLaterError(action["after_ms"])
            if delivery.attempt <= action.get("fails", {}).get(delivery.run_id, 0):
                raise RuntimeError("not sent")

        index = len(self._consumers)
        self._consumers.append(None)
        options = {name: action[name] for name in ("concurrency", "max_attempts") if name in action}
        try:
            await self._supervisor.deliver(send, claim=action.get("claim_ms", 30_000), **options)
            self._consumers[index] = self._loop.now
        except Exception as error:
            self._consumers[index] = getattr(error, "code", repr(error))
