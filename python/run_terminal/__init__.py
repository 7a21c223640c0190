"""One authoritative answer to how an agent run ended."""

from importlib import import_module
from typing import TYPE_CHECKING

from .contract.decision import validate_decision_string
from .contract.errors import ContractError
from .contract.finish_reason import PROVIDER_BLOCK_REASONS, FinishProblem, classify_finish_reason
from .contract.merge import merge_run_terminal
from .contract.outcome import RunOutcome, TerminalReason
from .contract.redact import redact
from .contract.terminal import (
    RunStatus,
    RunTerminal,
    TerminalKind,
    TerminalSource,
    collapse,
    is_sticky,
)
from .contract.thrown import RunFailedError
from .contract.usage import Tokens, Usage

if TYPE_CHECKING:
    from .agent.agent import Agent
    from .agent.errors import (
        AgentCancelledError,
        AgentRunError,
        AgentShutdownError,
        AgentTimeoutError,
    )
    from .contract.agent_outcome import AgentRunOutcome
    from .contract.event import EventType, RunEvent
    from .contract.project import ClientProtocol, project
    from .contract.resolve import Observation, resolve
    from .contract.termination import TerminationReason
    from .ledger.errors import KeyBusyError, LedgerError
    from .ledger.ledger import Ledger
    from .ledger.model.fields import DeliveryState, RunPhase
    from .ledger.model.record import HistoryEntry, RunRecord
    from .ledger.model.turn import Turn
    from .ledger.opening import open_ledger
    from .ledger.ops.deliveries import Delivery
    from .ledger.ops.filters import RunFilters
    from .reply.errors import ProviderError
    from .screen.client import ChatProtocol
    from .screen.messages import to_messages
    from .sse.stream import to_sse
    from .sse.wire import SSE_HEADERS, SseProtocol
    from .supervisor.core.plan import IfBusy
    from .supervisor.errors import (
        DrainingError,
        RetryLaterError,
        RunInterruptedError,
        UnrecordedOutcomeError,
    )
    from .supervisor.handle import RunHandle
    from .supervisor.message import Message
    from .supervisor.options import RunOptions
    from .supervisor.run import Run
    from .supervisor.runtime.clock import Clock
    from .supervisor.supervisor import Supervisor

__all__ = [
    "PROVIDER_BLOCK_REASONS",
    "SSE_HEADERS",
    "Agent",
    "AgentCancelledError",
    "AgentRunError",
    "AgentRunOutcome",
    "AgentShutdownError",
    "AgentTimeoutError",
    "ChatProtocol",
    "ClientProtocol",
    "Clock",
    "ContractError",
    "Delivery",
    "DeliveryState",
    "DrainingError",
    "EventType",
    "FinishProblem",
    "HistoryEntry",
    "IfBusy",
    "KeyBusyError",
    "Ledger",
    "LedgerError",
    "Message",
    "Observation",
    "ProviderError",
    "RetryLaterError",
    "Run",
    "RunEvent",
    "RunFailedError",
    "RunFilters",
    "RunHandle",
    "RunInterruptedError",
    "RunOptions",
    "RunOutcome",
    "RunPhase",
    "RunRecord",
    "RunStatus",
    "RunTerminal",
    "SseProtocol",
    "Supervisor",
    "TerminalKind",
    "TerminalReason",
    "TerminalSource",
    "TerminationReason",
    "Tokens",
    "Turn",
    "UnrecordedOutcomeError",
    "Usage",
    "classify_finish_reason",
    "collapse",
    "is_sticky",
    "merge_run_terminal",
    "open_ledger",
    "project",
    "redact",
    "resolve",
    "to_messages",
    "to_sse",
    "validate_decision_string",
]

# These need asyncio, a database or datetime, or are seldom used, so they load on first use.
_LAZY = {
    "Agent": "agent.agent",
    "AgentCancelledError": "agent.errors",
    "AgentRunError": "agent.errors",
    "AgentShutdownError": "agent.errors",
    "AgentTimeoutError": "agent.errors",
    "ProviderError": "reply.errors",
    "AgentRunOutcome": "contract.agent_outcome",
    "ClientProtocol": "contract.project",
    "project": "contract.project",
    "SSE_HEADERS": "sse.wire",
    "SseProtocol": "sse.wire",
    "to_sse": "sse.stream",
    "ChatProtocol": "screen.client",
    "to_messages": "screen.messages",
    "Observation": "contract.resolve",
    "resolve": "contract.resolve",
    "TerminationReason": "contract.termination",
    "LedgerError": "ledger.errors",
    "Ledger": "ledger.ledger",
    "open_ledger": "ledger.opening",
    "HistoryEntry": "ledger.model.record",
    "Turn": "ledger.model.turn",
    "RunPhase": "ledger.model.fields",
    "RunRecord": "ledger.model.record",
    "Clock": "supervisor.runtime.clock",
    "KeyBusyError": "ledger.errors",
    "Delivery": "ledger.ops.deliveries",
    "DeliveryState": "ledger.model.fields",
    "RunFilters": "ledger.ops.filters",
    "DrainingError": "supervisor.errors",
    "RetryLaterError": "supervisor.errors",
    "RunInterruptedError": "supervisor.errors",
    "UnrecordedOutcomeError": "supervisor.errors",
    "RunHandle": "supervisor.handle",
    "IfBusy": "supervisor.core.plan",
    "RunOptions": "supervisor.options",
    "EventType": "contract.event",
    "RunEvent": "contract.event",
    "Message": "supervisor.message",
    "Run": "supervisor.run",
    "Supervisor": "supervisor.supervisor",
}

if not TYPE_CHECKING:  # A type checker would take this to mean that every name exists.

    def __getattr__(name: str) -> object:
        if name not in _LAZY:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        value = globals()[name] = getattr(import_module(f".{_LAZY[name]}", __name__), name)
        return value

    def __dir__() -> list[str]:
        return sorted({*globals(), *_LAZY})
