"""`instrument`: a span for each run, by OpenTelemetry's conventions for agents.

A span has ids and single words only. Not even an error's message goes in: it may quote a prompt.
"""

from collections.abc import Callable
from functools import partial

from .contract.outcome import RunOutcome
from .contract.project import name_ending
from .contract.thrown import code_of
from .frameworks.guard import needing, wrong_argument
from .supervisor.core.plan import Plan
from .supervisor.errors import UnrecordedOutcomeError
from .supervisor.supervisor import Supervisor

with needing(__name__, "opentelemetry-api"):
    from opentelemetry import context, trace

_CURRENT_RUN = context.create_key("run-terminal run")


def instrument(
    supervisor: Supervisor,
    *,
    agent_name: str | None = None,
    tracer_provider: trace.TracerProvider | None = None,
) -> None:
    """Make each new run the current span around its work. A second call replaces the first."""
    if not isinstance(supervisor, Supervisor):
        raise wrong_argument("supervisor", supervisor, "a Supervisor")
    tracer = trace.get_tracer("run-terminal", tracer_provider=tracer_provider)
    supervisor._trace = partial(_begin, tracer, agent_name)


def _begin(
    tracer: trace.Tracer, agent_name: str | None, plan: Plan
) -> Callable[[RunOutcome | Exception], None]:
    above = context.get_current()
    # Within the parent's work, the current span may be one of its tools, which is a better parent.
    if plan.parent and context.get_value(_CURRENT_RUN) != plan.parent.run_id:
        above = plan.parent.context.copy().run(context.get_current)
    attributes = {
        "gen_ai.operation.name": "invoke_agent",
        "gen_ai.agent.name": agent_name,
        "gen_ai.conversation.id": plan.key,
        "run_terminal.run_id": plan.run_id,
    }
    span = tracer.start_span(
        f"invoke_agent {agent_name or ''}".strip(),
        above,
        attributes={name: value for name, value in attributes.items() if value},
    )
    within = context.set_value(_CURRENT_RUN, plan.run_id, trace.set_span_in_context(span, above))
    plan.context.run(context.attach, within)
    return partial(_end, span)


def _end(span: trace.Span, answer: RunOutcome | Exception) -> None:
    outcome = answer.outcome if isinstance(answer, UnrecordedOutcomeError) else answer
    if isinstance(outcome, RunOutcome):
        span.set_attribute("run_terminal.reason", outcome.reason)
        span.set_attribute("run_terminal.ending", name_ending(outcome))
    if isinstance(answer, Exception) or answer.reason in ("failed", "hard_timeout"):
        kind = code_of(answer) if isinstance(answer, Exception) else name_ending(answer)
        span.set_attribute("error.type", kind)
        span.set_status(trace.StatusCode.ERROR)
    span.end()
