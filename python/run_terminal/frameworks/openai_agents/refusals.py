"""The set-ups of the SDK in which a chat cannot be remembered."""

from typing import Any

import agents

from ...contract.errors import ContractError
from ..memory import refuse_own_chat

_OWN_CHAT = ("session", "previous_response_id", "conversation_id", "auto_previous_response_id")
_NEVER_WAITING = (
    *(agents.FunctionTool, agents.WebSearchTool, agents.FileSearchTool),
    *(agents.CodeInterpreterTool, agents.ImageGenerationTool),
)
_A_TOOL = (
    "a function tool, or a hosted one that asks for no approval, since under `remember` every"
    " call must be given a result. Write a function tool that does its job"
)
_A_HANDOFF = "an agent or a `handoff(agent)`, since under `remember` its agent must be found again"


def refuse_another_chat(input: object, options: dict[str, Any]) -> None:
    given = {name: options.pop(name, None) for name in _OWN_CHAT}
    refuse_own_chat(
        input=input, **{name: each for name, each in given.items() if each is not False}
    )


def check_agents(first: agents.Agent[Any]) -> None:
    """It, and all that it can hand off to."""
    found = [first]
    for agent in found:
        for tool in agent.tools:
            if not _can_be_remembered(tool):
                raise ContractError("not_with_remember", f"{agent.name}.tools", tool.name, _A_TOOL)
        for each in agent.handoffs:
            target = target_of(each) if isinstance(each, agents.Handoff) else each
            if all(target is not known for known in found):
                found.append(target)


def target_of(handoff: agents.Handoff[Any, Any]) -> Any:
    """The only public way to its agent would also call the program's `on_handoff`."""
    reference = getattr(handoff, "_agent_ref", None)
    if not (target := reference and reference()):
        raise ContractError("not_with_remember", "handoffs", handoff.tool_name, _A_HANDOFF)
    return target


def _can_be_remembered(tool: agents.Tool) -> bool:
    if isinstance(tool, agents.HostedMCPTool):
        return tool.tool_config.get("require_approval") == "never"
    if isinstance(tool, agents.ShellTool):
        return tool.executor is None
    if isinstance(tool, agents.ToolSearchTool):
        return tool.execution != "client"
    return isinstance(tool, _NEVER_WAITING)
