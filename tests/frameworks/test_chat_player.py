"""A brief play of whole chats for each integration.

With a short lease, a starved worker would count as dead, so kills are left to test_faults.py.
"""

import pytest

from tools.chats.judge import judge
from tools.chats.play import Settings, play


@pytest.mark.parametrize("name", ["langgraph-py", "langgraph-ts", "agents-py", "agents-ts"])
def test_the_promises_hold(name, tmp_path):
    brief = {"users": 6, "workers": 1, "lease": 600, "pause": 1, "harms": ("deploy", "prune")}
    verdict = judge(play(str(tmp_path / "runs.db"), tmp_path, Settings(0, framework=name, **brief)))
    assert (verdict.broken, verdict.share) == ([], 1)


@pytest.mark.parametrize("name", ["pydantic-ai", "ai-sdk"])
def test_they_hold_for_real_clients_on_the_routes(name, tmp_path):
    brief = {"users": 4, "workers": 2, "lease": 600, "pause": 1, "harms": ("deploy", "prune")}
    settings = Settings(0, framework=name, routes=True, **brief)
    verdict = judge(play(str(tmp_path / "runs.db"), tmp_path, settings))
    assert (verdict.broken, verdict.share) == ([], 1)
    assert verdict.counts["tabs compared"] >= 2 * settings.users
