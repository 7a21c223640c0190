"""What the manual says of its `follow` for Strands, beyond the table of situations."""

import asyncio
from types import SimpleNamespace

import pytest
from strands import Agent, tool
from strands.hooks import BeforeToolCallEvent

from run_terminal import Supervisor, open_ledger
from tests.frameworks.integrations.strands_agents import EXAMPLE, SOURCE, agent_of, model_of

HELLO = [{"text": "Hello"}, {"finish": "stop"}]


@pytest.fixture
def guarded(provider):
    setting = SimpleNamespace(url=provider.root, dialect="completions", tools=[], run=True)
    return lambda **options: agent_of(setting, **options)


def outcome_of(agent, **options):
    async def work(run):
        await EXAMPLE["follow"](run, agent, "Hi", **options)

    async def main():
        return await Supervisor().run(work)

    return asyncio.run(main())


def test_it_is_under_40_lines():
    assert len(SOURCE.splitlines()) < 40


def test_an_agent_and_its_state_are_as_before_after_follow(provider, guarded):
    provider.scripts = {"Hi": [HELLO], "Go on": [[{"text": "Half"}]]}
    agent, state = guarded(), {"user": 1}
    assert outcome_of(agent, invocation_state=state).output == "Hello"
    assert state == {"user": 1}
    assert str(agent("Go on")).strip() == "Half"


def test_an_agent_as_a_tool_is_counted_and_not_shown(provider, guarded):
    delegating = [{"call": ["helper", '{"input": "sub"}']}, {"finish": "tool_calls"}]
    provider.scripts = {"Hi": [delegating, HELLO], "sub": [[{"text": "No"}, {"finish": "stop"}]]}
    outcome = outcome_of(guarded(tools=[guarded(name="helper").as_tool()]))
    assert (outcome.reason, outcome.output, outcome.usage.input_tokens) == (
        "completed",
        "Hello",
        30,
    )


def test_an_agent_without_the_guard_is_refused(provider):
    provider.scripts = {"Hi": [HELLO]}
    setting = SimpleNamespace(url=provider.root, dialect="completions")
    outcome = outcome_of(Agent(model_of(setting), callback_handler=None))
    assert (outcome.reason, "add `guard`" in (outcome.error or "")) == ("failed", True)


@pytest.mark.parametrize(("is_stopped", "ran"), [(False, ["pay"]), (True, [])])
def test_a_tool_is_written_down_before_it_runs(provider, guarded, tmp_path, is_stopped, ran):
    @tool
    def pay() -> str:
        """Pays."""
        paid.append("pay")
        return "paid"

    def stop_elsewhere(_: BeforeToolCallEvent):
        if is_stopped:
            ledger.stop("chat")

    async def work(run):
        await EXAMPLE["follow"](run, guarded(tools=[pay], hooks=[stop_elsewhere]), "Hi")

    provider.scripts, paid = (
        {"Hi": [[{"call": ["pay", "{}"]}, {"finish": "tool_calls"}], HELLO]},
        [],
    )
    with open_ledger(tmp_path / "runs.db") as ledger:
        # It looks at the ledger too seldom to learn of a stop by itself.
        outcome = Supervisor(ledger, tick=60, lease=600).run_sync(work, key="chat")
    assert outcome.reason == ("cancelled" if is_stopped else "completed")
    assert (paid, outcome.tools_begun, list(outcome.unfinished_tools)) == (ran, len(ran), [])
