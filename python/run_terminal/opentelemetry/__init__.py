"""`instrument`: spans and metrics for runs, by OpenTelemetry's conventions for generative AI.

They have ids and single words only. Not even an error's message goes in: it may quote a prompt.
"""

from ..contract.outcome import RunOutcome
from ..contract.usage import Report
from ..frameworks.guard import needing, wrong_argument
from ..supervisor.core.plan import Plan
from ..supervisor.errors import UnrecordedOutcomeError
from ..supervisor.local.driver import EndTrace
from ..supervisor.supervisor import Supervisor

with needing(__name__, "opentelemetry-api"):
    from opentelemetry import metrics, trace

from .meters import Meters
from .spans import begin_span, describe_ending, end_span, name_provider


def instrument(
    supervisor: Supervisor,
    *,
    agent_name: str | None = None,
    tracer_provider: trace.TracerProvider | None = None,
    meter_provider: metrics.MeterProvider | None = None,
) -> None:
    """Measure each new run, and put a span around its work. A second call replaces the first."""
    if not isinstance(supervisor, Supervisor):
        raise wrong_argument("supervisor", supervisor, "a Supervisor")
    tracer = trace.get_tracer("run-terminal", tracer_provider=tracer_provider)
    agent = {"gen_ai.operation.name": "invoke_agent"}
    agent |= {"gen_ai.agent.name": agent_name} if agent_name else {}
    meters = Meters(meter_provider, agent, supervisor._ledger)

    def begin(plan: Plan) -> EndTrace:
        def end(answer: RunOutcome | Exception, first_output_after: float | None) -> None:
            found = answer.outcome if isinstance(answer, UnrecordedOutcomeError) else answer
            outcome = found if isinstance(found, RunOutcome) else None
            ending = describe_ending(answer, outcome)
            end_span(span, ending)
            meters.end(outcome, ending, first_output_after)

        def count(report: Report) -> None:
            if report.is_final:
                name_provider(span, report.provider)
                meters.count(report)

        span = begin_span(tracer, agent, plan)
        plan.on_report = count
        meters.begin()
        return end

    supervisor._trace = begin
