"""Judges the five promises by the model's requests, the tools' effects and the users' screens."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from math import inf

from .notes import Note

MAY_HAVE_RUN = "The tool was interrupted, and may have taken effect."
DID_NOT_RUN = "The tool did not run."
ANSWERED, STOPPED, GIVEN_UP = "answered", "stopped", "given up after three deaths"
# Ours, and how the AI SDK, Pydantic AI, the Agents SDK and LangChain word a denial.
_NEVER_RAN = (
    "tool did not run.",
    "the call was denied",
    "Tool call execution denied.",
    "The tool call was denied.",
    "Tool execution was not approved.",
    "User rejected the tool call",
)
_DEADLY = ("kill", "freeze", "outage")
_PASSING_ERRORS = ("gone", "draining", "unreachable", "locked")


@dataclass(frozen=True)
class Verdict:
    broken: list[str]  # Each begins with the name of its promise.
    fates: Counter[str]  # Of the acknowledged messages and answers to requests.
    counts: Counter[str]

    @property
    def share(self) -> float:
        """Of those that no user stopped, the part that got a real answer."""
        return self.fates[ANSWERED] / max(self.fates.total() - self.fates[STOPPED], 1)


def judge(notes: Iterable[Note]) -> Verdict:
    seen = _Seen(notes)
    promises = {
        "answered": _answered,
        "at most once": _at_most_once,
        "approved means done": _approved_means_done,
        "one story": _one_story,
        "apart": _apart,
    }
    broken = [f"{name}: {fault}" for name, check in promises.items() for fault in check(seen)]
    counts = Counter(f"{each['kind']}s" for each in seen.of["harm"])
    counts.update({f"{kind}s": len(seen.of[kind]) for kind in ("request", "effect", "stop")})
    counts["edits"] = sum("replaces" in each for each in seen.messages.values())
    counts["tabs compared"] = len(seen.of["tab"])
    counts["approvals"] = len(seen.approvals)
    counts["runs pruned"] = len(seen.pruned_at)
    counts["runs carried on"] = len({e["run_id"] for e in seen.of["request"] if e["attempt"] > 1})
    counts["calls cut off before their effect"] = sum(
        told == MAY_HAVE_RUN and order not in seen.effects for order, told in seen.on_screen.items()
    )
    counts["results shown and not remembered"] = len(
        {
            order
            for request in seen.of["request"]
            for order, told in _results_in(request["messages"]).items()
            if told == MAY_HAVE_RUN and seen.on_screen.get(order) == f"paid {order}"
        }
    )
    return Verdict(list(dict.fromkeys(broken)), Counter(seen.fates.values()), counts)


class _Seen:
    def __init__(self, notes: Iterable[Note]) -> None:
        self.of = defaultdict[str, list[Note]](list)
        for each in notes:
            self.of[each["note"]].append(each)
        self.messages = {e["run_id"]: e for e in self.of["message"] if "acknowledged_at" in e}
        self.lines = _grouped(self.messages.values(), "key")
        self.place = {run_id: at for at, run_id in enumerate(self.messages)}
        self.screens = _grouped(self.of["screen"], "run_id")
        self.effects = _grouped(self.of["effect"], "order")
        self.effects_of_run = _grouped(self.of["effect"], "run_id")
        self.requests = _grouped(self.of["request"], "run_id")
        self.asked_at = {
            c["order"]: e["at"] for e in self.of["request"] for c in e.get("calls", ())
        }
        # The routes' stops have no detail.
        self.stops = {each["detail"] or each["run_id"]: each for each in self.of["stop"]}
        self.pruned_at = {run: each["at"] for each in self.of["prune"] for run in each["gone"]}
        self.events = {
            run_id: max((each["events"] for each in screens), key=len)
            for run_id, screens in self.screens.items()
        }
        self.outcomes = {
            run_id: events[-1]["outcome"]
            for run_id, events in self.events.items()
            if events and "outcome" in events[-1]
        }
        self.replaced_by: dict[str, Note] = {}
        self.on_screen: dict[str, str] = {}  # What the user is told of each order.
        self.approvals: dict[str, Note] = {}  # The message that approved each order.
        self.fates: dict[str, str] = {}
        for line in self.lines.values():
            self._read(line)

    def ended_at(self, run_id: str) -> float:
        ends = (
            each["times"][-1]
            for each in self.screens[run_id]
            if each["events"] and "outcome" in each["events"][-1]
        )
        return min(ends, default=inf)

    def terminal(self, run_id: str) -> Note:
        return self.outcomes.get(run_id, {}).get("terminal") or {}

    def stop_of(self, run_id: str) -> Note | None:
        """The user's stop that ended the run, if it was meant for it."""
        terminal, message = self.terminal(run_id), self.messages[run_id]
        name = terminal.get("detail") or (terminal.get("source") == "external" and run_id)
        stop = self.stops.get(name)
        is_meant = stop and (stop.get("run_id") == run_id or stop.get("key") == message["key"])
        return stop if is_meant and message["at"] < stop["at"] else None

    def up_to(self, run_id: str) -> list[Note]:
        line = self.lines[self.messages[run_id]["key"]]
        return [each for each in line if self.place[each["run_id"]] <= self.place[run_id]]

    def is_pruned(self, run_id: str, at: float) -> bool:
        return self.pruned_at.get(run_id, inf) < at

    def _read(self, line: list[Note]) -> None:
        unanswered: dict[str, dict[str, str]] = {}
        for at, message in enumerate(line):
            run_id, waiting = message["run_id"], unanswered.get(message.get("resumes"), {})
            for earlier in line[:at] if "replaces" in message else ():
                if self.place[earlier["run_id"]] >= self.place[message["replaces"]]:
                    self.replaced_by.setdefault(earlier["run_id"], message)
            for request in self.outcomes.get(message.get("resumes"), {}).get("requests", ()):
                if message["input"][request["id"]] and request.get("tool_call_id") in waiting:
                    self.approvals[waiting[request["tool_call_id"]]] = message
            unanswered[run_id] = self._read_calls(run_id, {**waiting})
        later = None
        for message in reversed(line):
            self.fates[message["run_id"]] = later = self._fate(message, later)

    def _read_calls(self, run_id: str, unanswered: dict[str, str]) -> dict[str, str]:
        """As a client does. It gives the orders that still have no result, by their calls' ids."""
        for event in _standing(self.events[run_id]):
            if event["type"] == "tool_call":
                unanswered[event["id"]] = event["input"]["order"]
            elif event["type"] == "tool_result" and event["id"] in unanswered:
                told = _in_short(event.get("error") or event["output"])
                self.on_screen[unanswered.pop(event["id"])] = told
        unfinished = self.outcomes.get(run_id, {}).get("unfinished_tools") or ()
        for id, order in unanswered.items():
            self.on_screen[order] = MAY_HAVE_RUN if id in unfinished else DID_NOT_RUN
        return unanswered

    def _fate(self, message: Note, of_the_next: str | None) -> str:
        """A message that gave way to a later one shares its fate."""
        run_id = message["run_id"]
        if not (outcome := self.outcomes.get(run_id)):
            return "never ended"
        terminal = self.terminal(run_id)
        if terminal["source"] == "superseded" or outcome.get("code") == "input_lapsed":
            return of_the_next or "gave way to nothing"
        if self.stop_of(run_id):
            return STOPPED
        if terminal["kind"] == "ok":
            return ANSWERED if self._shows_a_whole_reply(run_id) else "completed with no reply"
        harms = sum(
            each["kind"] in _DEADLY
            and message["at"] < each.get("until", inf)
            and each["at"] < self.ended_at(run_id)
            for each in self.of["harm"]
        )
        if terminal.get("detail") == "owner lost" and harms >= 3:
            return GIVEN_UP
        return f"{terminal['kind']}/{terminal['source']} ({terminal.get('detail')})"

    def _shows_a_whole_reply(self, run_id: str) -> bool:
        """The model's last word, or its question."""
        asks = bool(self.outcomes[run_id].get("requests"))
        return any(
            [each.get("reply")] == _texts(self.events[run_id])[-1:] and asks == bool(each["calls"])
            for each in self.requests[run_id]
        )


def _answered(seen: _Seen) -> Iterator[str]:
    yield from (each["what"] for each in seen.of["trouble"])
    for each in seen.of["error"]:
        if each["code"] not in _PASSING_ERRORS:
            yield f"a {each['job']} of {each['key']} failed with {each['code']}"
    for run_id, fate in seen.fates.items():
        if fate not in (ANSWERED, STOPPED, GIVEN_UP):
            yield f"{run_id} got no answer: {fate}"
    for run_id, starts in _grouped(seen.of["started"], "run_id").items():
        if len(starts) > 1:
            yield f"{run_id} was started {len(starts)} times"
    for each in seen.of["message"]:
        if "refusal" in each and "resumes" not in each:
            yield f"{each['run_id']} was refused with {each['refusal']}"
    for request in seen.of["request"]:
        if (run_id := request["run_id"]) not in seen.messages:
            yield f"the model was asked for {run_id}, which was not acknowledged"
            continue
        if "refusal" in request:
            yield f"the model refused the chat of {run_id}: {request['refusal']}"
        given = [each["text"] for each in request["messages"] if each["role"] == "user"]
        due = [
            each["input"]
            for each in _chat_for(seen, request)
            if "resumes" not in each
            and (each["input"] in given or _must_stand(seen, each, request))
        ]
        if given != due:
            yield f"the model got {given} for {run_id}, and not {due}"


def _at_most_once(seen: _Seen) -> Iterator[str]:
    for order, effects in seen.effects.items():
        if len(effects) > 1:
            yield f"{order} was paid {len(effects)} times"
        for effect in (each for each in effects if each["run_id"] in seen.messages):
            stop = seen.stop_of(effect["run_id"])
            if effect["at"] > seen.ended_at(effect["run_id"]):
                yield f"{order} was paid after {effect['run_id']} had ended"
            elif stop and max(effect["wanted_at"], seen.asked_at[order]) > stop["at"]:
                yield f"{order} was paid after {effect['run_id']} was stopped"
        if order not in seen.on_screen:
            yield f"{order} was paid, and is on no screen"
    for order, told in seen.on_screen.items():
        if not _is_true(seen, order, told):
            yield f"the screen says of {order}: {told}"
    for request in _requests(seen):
        run_id, results = request["run_id"], _results_in(request["messages"])
        for order, told in results.items():
            if not _is_true(seen, order, told):
                yield f"the model was told of {order}, for {run_id}: {told}"
        for earlier in seen.up_to(run_id):
            for effect in seen.effects_of_run[earlier["run_id"]]:
                is_before = effect["run_id"] != run_id or (
                    (effect["attempt"], effect["at"]) < (request["attempt"], request["at"])
                )
                is_kept = _must_stand(seen, earlier, request)
                if is_before and is_kept and effect["order"] not in results:
                    yield f"the model was not told of {effect['order']}, for {run_id}"


def _approved_means_done(seen: _Seen) -> Iterator[str]:
    for order, message in seen.approvals.items():
        run_id = message["run_id"]
        is_taken_back = seen.stop_of(run_id) or (
            run_id in seen.replaced_by and seen.terminal(run_id).get("source") == "superseded"
        )
        has_begun = order in seen.effects or seen.on_screen[order] == MAY_HAVE_RUN
        if not (has_begun or is_taken_back or seen.fates[run_id] == GIVEN_UP):
            yield f"{order} was approved by {run_id}, and not paid"
    for call in (call for each in seen.of["request"] for call in each.get("calls", ())):
        order = call["order"]
        if call["needs_approval"] and order in seen.effects and order not in seen.approvals:
            yield f"{order} was paid without an approval"
    for each in seen.of["message"]:
        if "resumes" in each:
            sent = [other for other in seen.lines[each["key"]] if other["at"] < each["at"]]
            if (sent[-1]["run_id"] == each["resumes"]) == ("refusal" in each):
                yield f"the answer {each['run_id']} got {each.get('refusal', 'in too late')}"


def _one_story(seen: _Seen) -> Iterator[str]:
    for run_id, screens in seen.screens.items():
        story = list(map(_gist, seen.events[run_id]))
        if [each["number"] for each in story] != list(range(1, len(story) + 1)):
            yield f"the events of {run_id} are not numbered in a row"
        if any(list(map(_gist, e["events"])) != story[: len(e["events"])] for e in screens):
            yield f"two screens differ on {run_id}"
    for reload in seen.of["reload"]:
        loaded = {turn["run_id"]: turn["events"] for turn in reload["turns"]}
        due = [
            each["run_id"]
            for each in seen.lines[reload["key"]]
            if each["at"] < reload["at"]
            and seen.replaced_by.get(each["run_id"], {"at": inf})["at"] > reload["at"]
            and (each["run_id"] in loaded or _must_stand(seen, each, reload))
        ]
        if [turn["run_id"] for turn in reload["turns"]] != due:
            yield f"a reload has {list(loaded)}, and not {due}"
        for run_id in (each for each in due if each in loaded):
            events = loaded[run_id]
            shown = max(
                sum(
                    at < reload["since"] and "outcome" not in event
                    for at, event in zip(screen["times"], screen["events"], strict=True)
                )
                for screen in seen.screens[run_id]
            )
            is_short = len(events) < shown and not seen.is_pruned(run_id, reload["at"])
            if is_short or events[: len(seen.events[run_id])] != seen.events[run_id][: len(events)]:
                yield f"a reload differs from the screen on {run_id}"
    for tab in seen.of["tab"]:
        for name, messages in tab["views"].items():
            if messages != tab["views"]["history"]:
                yield f"in {tab['key']}, {name} differs from the history after {tab['run_ids'][-1]}"
        rest = iter(tab["shown"])
        for run_id in tab["run_ids"]:
            if not all(text in rest for text in _texts(seen.events[run_id])):
                yield f"the tab of {tab['key']} lacks some text of {run_id}"
    for request in _requests(seen):
        said = _grouped((each for each in request["messages"] if each["role"] == "model"), "of")
        for earlier in _chat_for(seen, request)[:-1]:
            run_id = earlier["run_id"]
            if run_id in seen.outcomes and _must_stand(seen, earlier, request):
                told = "".join(each["text"] for each in said[run_id])
                if told != (shown := "".join(_texts(seen.events[run_id]))):
                    yield f"the screen has {shown!r} of {run_id}, and the model {told!r}"


def _apart(seen: _Seen) -> Iterator[str]:
    for each in seen.of["trespass"]:
        if not each["refusal"]:
            yield f"a stranger's {each['way']} reached into {each['key']}"
    for request in _requests(seen):
        key = seen.messages[request["run_id"]]["key"]
        for each in request["messages"]:
            if each["role"] == "user" and each["text"].split()[0] != key:
                yield f"the model got {each['text']!r} in {key}"
    for reload in seen.of["reload"]:
        for turn in reload["turns"]:
            if seen.messages.get(turn["run_id"], {}).get("key") != reload["key"]:
                yield f"a reload of {reload['key']} has {turn['run_id']}"
    for run_id, message in seen.messages.items():
        detail = seen.terminal(run_id).get("detail")
        if detail in seen.stops and detail.split()[1] != message["key"]:
            yield f"{run_id} was ended by {detail}"


def _requests(seen: _Seen) -> Iterator[Note]:
    return (each for each in seen.of["request"] if each["run_id"] in seen.messages)


def _chat_for(seen: _Seen, request: Note) -> list[Note]:
    """The messages up to the request's own, without those that one of them has replaced."""
    line = seen.up_to(request["run_id"])
    run_ids = {each["run_id"] for each in line}
    return [e for e in line if seen.replaced_by.get(e["run_id"], {}).get("run_id") not in run_ids]


def _must_stand(seen: _Seen, message: Note, look: Note) -> bool:
    return not seen.is_pruned(_first_of(seen, message), look["at"])


def _first_of(seen: _Seen, message: Note) -> str:
    """The run that began its exchange, which leaves a history whole."""
    while "resumes" in message:
        message = seen.messages[message["resumes"]]
    return message["run_id"]


def _is_true(seen: _Seen, order: str, told: str) -> bool:
    return told in (MAY_HAVE_RUN, f"paid {order}" if order in seen.effects else DID_NOT_RUN)


def _results_in(messages: list[Note]) -> dict[str, str]:
    results, orders = dict[str, str](), dict[str, str]()
    for each in messages:
        orders |= {call["id"]: call["order"] for call in each.get("calls", ())}
        results |= each.get("results", {})
        if each["role"] == "tool" and each["id"] in orders:
            results[orders[each["id"]]] = each["result"]
    return {order: _in_short(told) for order, told in results.items()}


def _in_short(told: object) -> str:
    """Frameworks wrap a result in words or JSON of their own, and a denial has its own sentence."""
    if MAY_HAVE_RUN in (text := str(told)):
        return MAY_HAVE_RUN
    if any(each in text for each in _NEVER_RAN):
        return DID_NOT_RUN
    return paid[0] if (paid := re.search(r"paid order-[\d-]+", text)) else text


def _standing(events: list[Note]) -> list[Note]:
    retracted = {each["message"] for each in events if each["type"] == "retract"}
    return [each for each in events if each.get("message") not in retracted]


def _texts(events: list[Note]) -> list[str]:
    messages = _grouped((each for each in _standing(events) if each["type"] == "text"), "message")
    return ["".join(each["text"] for each in pieces) for pieces in messages.values()]


def _gist(event: Note) -> Note:
    """Each process has its own measure of a run's duration."""
    return (
        event | {"outcome": event["outcome"] | {"duration_ms": 0}} if "outcome" in event else event
    )


def _grouped(notes: Iterable[Note], field: str) -> defaultdict[str, list[Note]]:
    groups = defaultdict[str, list[Note]](list)
    for each in notes:
        groups[each[field]].append(each)
    return groups
