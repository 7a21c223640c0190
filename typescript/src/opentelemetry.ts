/**
 * `run-terminal/opentelemetry`: spans and metrics for runs, by the conventions for generative AI.
 * They have ids and single words only. Not even an error's message goes in: it may quote a prompt.
 */

import { type MeterProvider, metrics, type TracerProvider, trace } from "@opentelemetry/api";
import { checkOptions } from "./contract/checks.js";
import { RunOutcome } from "./contract/outcome.js";
import { wrongArgument } from "./frameworks/guard.js";
import { Meters } from "./opentelemetry/meters.js";
import { beginSpan, describeEnding, endSpan, nameProvider } from "./opentelemetry/spans.js";
import { UnrecordedOutcomeError } from "./supervisor/errors.js";
import { LEDGER, Supervisor, TRACE } from "./supervisor/supervisor.js";

interface Options {
  agentName?: string | undefined;
  tracerProvider?: TracerProvider | undefined;
  /** By default, the one that is global at the time of the call. */
  meterProvider?: MeterProvider | undefined;
}

/** Measure each new run, and give it a span around its work. A second call replaces the first. */
export function instrument(supervisor: Supervisor, options: Options = {}): void {
  if (!(supervisor instanceof Supervisor)) {
    throw wrongArgument("supervisor", supervisor, "a Supervisor");
  }
  checkOptions(options, ["agentName", "tracerProvider", "meterProvider"]);
  const { agentName, tracerProvider, meterProvider } = options;
  const tracer = (tracerProvider ?? trace).getTracer("run-terminal");
  const agent = {
    "gen_ai.operation.name": "invoke_agent",
    ...(agentName && { "gen_ai.agent.name": agentName }),
  };
  const meters = new Meters(meterProvider ?? metrics.getMeterProvider(), agent, supervisor[LEDGER]);
  supervisor[TRACE] = (plan) => {
    const span = beginSpan(tracer, agent, plan);
    plan.onReport = (report) => {
      if (!report.isFinal) return;
      nameProvider(span, report.provider);
      meters.count(report);
    };
    meters.begin();
    return (answer, firstOutputAfterMs) => {
      const found = answer instanceof UnrecordedOutcomeError ? answer.outcome : answer;
      const outcome = found instanceof RunOutcome ? found : undefined;
      const ending = describeEnding(answer, outcome);
      endSpan(span, ending);
      meters.end(outcome, ending, firstOutputAfterMs);
    };
  };
}
