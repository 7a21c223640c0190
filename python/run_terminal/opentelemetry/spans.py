"""A span for each run."""

from opentelemetry import context, trace

from ..contract.outcome import RunOutcome
from ..contract.project import name_ending
from ..contract.thrown import code_of
from ..supervisor.core.plan import Plan

_CURRENT_RUN = context.create_key("run-terminal run")


def begin_span(tracer: trace.Tracer, agent: dict[str, str], plan: Plan) -> trace.Span:
    above = context.get_current()
    # Within the parent's work, the current span may be one of its tools, which is a better parent.
    if plan.parent and context.get_value(_CURRENT_RUN) != plan.parent.run_id:
        above = plan.parent.context.copy().run(context.get_current)
    attributes = agent | {"run_terminal.run_id": plan.run_id}
    attributes |= {"gen_ai.conversation.id": plan.key} if plan.key else {}
    name = f"invoke_agent {agent.get('gen_ai.agent.name', '')}".strip()
    span = tracer.start_span(name, above, attributes=attributes)
    within = context.set_value(_CURRENT_RUN, plan.run_id, trace.set_span_in_context(span, above))
    plan.context.run(context.attach, within)
    return span


def name_provider(span: trace.Span, provider: str | None) -> None:
    if provider and span.is_recording():
        span.set_attribute("gen_ai.provider.name", provider)


def describe_ending(answer: RunOutcome | Exception, outcome: RunOutcome | None) -> dict[str, str]:
    """The attributes that tell how a run ended. One that was refused has no outcome."""
    ending: dict[str, str] = {}
    if outcome:
        ending["run_terminal.reason"] = outcome.reason
        ending["run_terminal.ending"] = name_ending(outcome)
    if isinstance(answer, Exception):
        ending["error.type"] = code_of(answer)
    elif answer.reason in ("failed", "hard_timeout"):
        ending["error.type"] = name_ending(answer)
    return ending


def end_span(span: trace.Span, ending: dict[str, str]) -> None:
    span.set_attributes(ending)
    if "error.type" in ending:
        span.set_status(trace.StatusCode.ERROR)
    span.end()
