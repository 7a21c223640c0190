"""The Python Agent's two ways to answer."""

import asyncio
import traceback

import pytest

from run_terminal import (
    Agent,
    AgentCancelledError,
    AgentShutdownError,
    ProviderError,
    RunOutcome,
)
from tests.support.provider import API_KEY


@pytest.fixture
def agent(provider):
    return Agent(name="Assistant", llm="big", base_url=provider.url, api_key=API_KEY)


async def forever(prompt, run):
    await asyncio.Event().wait()


def test_run_works_where_a_loop_is_already_running(agent, provider):
    async def notebook_cell():
        return agent.run("Hi"), await agent.astart("Hi")

    assert asyncio.run(notebook_cell()) == ("Hello", "Hello")
    assert provider.requests[0]["model"] == "big"


def test_a_provider_error_is_raised_without_its_key(agent):
    with pytest.raises(ProviderError) as caught:
        agent.run("401")
    assert caught.value.status == 401
    assert API_KEY not in "".join(traceback.format_exception(caught.value))


def test_it_gives_usage_and_the_providers_wait(agent):
    usage = agent.run("Hi", return_outcome=True).usage
    assert (usage.input_tokens, usage.reasoning_tokens, list(usage.by_model)) == (10, 2, ["m"])
    assert agent.run("429", return_outcome=True).retry_after == 0.001


def test_a_handlers_own_error_is_raised_as_it_is():
    with pytest.raises(KeyError):
        Agent(handler=lambda prompt, run: {}[prompt]).run("Hi")


def test_the_budget_raises_a_timeout_error_that_is_not_an_outer_runs_budget():
    inner = Agent(handler=forever)
    with pytest.raises(TimeoutError) as caught:
        inner.run("Hi", timeout=0.001)
    assert caught.value.outcome.reason == "hard_timeout"
    outer = Agent(handler=lambda prompt, run: inner.run(prompt, timeout=0.001))
    assert outer.run("Hi", timeout=3600, return_outcome=True).reason == "failed"


def test_stops_raise_errors_that_are_read_back_as_stops():
    async def stop_itself(prompt, run):
        await agent.supervisor.stop(run.run_id)

    agent = Agent(handler=stop_itself)
    with pytest.raises(AgentCancelledError) as stopped:
        agent.run("Hi")
    agent.supervisor.drain_sync()
    with pytest.raises(AgentShutdownError) as drained:
        agent.run("Hi")
    reasons = [RunOutcome.from_exception(caught.value).reason for caught in (stopped, drained)]
    assert reasons == ["cancelled", "aborted"]


def test_a_run_with_a_limit_lifts_the_clients_own_timeout(provider):
    agent, sent = Agent(base_url=provider.url, api_key="none"), []
    for limits in ({}, {"timeout": 3600}):
        agent.run("Hi", **limits)
        sent.append(provider.last_headers["x-stainless-read-timeout"])
    assert (float(sent[0]), sent[1]) == (600, None)
