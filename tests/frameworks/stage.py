"""The integrations, the processes that play them, and their events in a few words."""

import json
import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

import yaml

HERE = Path(__file__).parent


class Integration(NamedTuple):
    module: str
    dialect: str
    shapes: list
    departures: list
    starts_whole_calls_early: bool
    drops_early_input: bool

    def __str__(self):
        return f"{self.module}-{self.dialect}"


def load_integrations():
    for path in sorted(HERE.glob("integrations/*.yaml")):
        given = yaml.safe_load(path.read_text())
        for dialect in given["dialects"]:
            departures = [
                each
                for each in given.get("departures", [])
                if dialect in each.get("dialects", [dialect])
            ]
            is_early = dialect in given.get("starts_whole_calls_early", [])
            drops = given.get("drops_early_input", False)
            shapes = ["plain", *given["shapes"]]
            yield Integration(path.stem, dialect, shapes, departures, is_early, drops)


INTEGRATIONS = list(load_integrations())


class Players(ExitStack):
    """One process for each language, which starts when it is first needed."""

    def __init__(self):
        super().__init__()
        self.processes = {}

    def play(self, integration, provider, **setting):
        player = self.player_of(Path(integration.module).suffix)
        names = {"module": integration.module, "dialect": integration.dialect}
        request = names | {"url": provider.root, "shape": "plain", "prompt": "Hi"} | setting
        try:
            print(json.dumps(request), file=player.stdin, flush=True)
            return json.loads(player.stdout.readline())
        except BaseException:  # A time limit, so that the next test needs a new one.
            player.kill()
            player.wait()
            raise

    def player_of(self, suffix):
        if suffix not in self.processes or self.processes[suffix].poll() is not None:
            program = [sys.executable] if suffix == ".py" else [os.environ["NODE"], "--no-warnings"]
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "cwd": HERE}
            process = subprocess.Popen([*program, f"player{suffix}"], **pipes)
            self.processes[suffix] = self.enter_context(process)
        return self.processes[suffix]


def in_words(events, earlier_events=()):
    """Each message's pieces are joined, and a result is known by its tool's name."""
    lines, places = [], {}
    names = {each["id"]: each["name"] for each in earlier_events if each["type"] == "tool_call"}
    for event in events:
        head = f"{event.get('message')} {event['type']}"
        match event:
            case {"type": "text" | "reasoning"}:
                if head not in places:
                    places[head] = len(lines)
                    lines.append(head + " " * (event["type"] == "text"))
                lines[places[head]] += event["text"] * (event["type"] == "text")
            case {"type": "tool_call", "id": id, "name": name, "input": input}:
                names[id] = name
                cents = input.get("cents", "") if isinstance(input, dict) else input
                lines.append(f"{head} {name} {cents}".strip())
            case {"type": "tool_result", "id": id}:
                kind = "tool_error" if "error" in event else "tool_result"
                lines.append(f"{kind} {names.get(id)}")
            case {"type": "retract"}:
                lines.append(head)
    return lines


def asks_in_words(requests, events):
    """A request that names a tool call must agree with that call's event."""
    calls = {each["id"]: each for each in events if each["type"] == "tool_call"}
    for request in requests:
        words = [request.get("kind"), request["tool"], request["input"].get("cents")]
        if "tool_call_id" in request:
            call = calls[request["tool_call_id"]]
            assert (request["tool"], request["input"]) == (call["name"], call["input"])
            words.insert(1, "call of")
        yield " ".join(str(word) for word in words if word)
