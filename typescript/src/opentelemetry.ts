/**
 * `run-terminal/opentelemetry`: a span for each run, by OpenTelemetry's conventions for agents.
 * A span has ids and single words only. Not even an error's message goes in: it may quote a prompt.
 */

import {
  type Context,
  context,
  createContextKey,
  type Span,
  SpanStatusCode,
  type Tracer,
  type TracerProvider,
  trace,
} from "@opentelemetry/api";
import { checkOptions } from "./contract/checks.js";
import { RunOutcome } from "./contract/outcome.js";
import { nameEnding } from "./contract/project.js";
import { codeOf } from "./contract/thrown.js";
import { wrongArgument } from "./frameworks/guard.js";
import type { Plan } from "./supervisor/core/plan.js";
import { UnrecordedOutcomeError } from "./supervisor/errors.js";
import { Supervisor, TRACE } from "./supervisor/supervisor.js";

const CURRENT_RUN = createContextKey("run-terminal run");
const contexts = new WeakMap<Plan, Context>();

/** Make each new run the current span around its work. A second call replaces the first. */
export function instrument(
  supervisor: Supervisor,
  options: { agentName?: string | undefined; tracerProvider?: TracerProvider | undefined } = {},
): void {
  if (!(supervisor instanceof Supervisor)) {
    throw wrongArgument("supervisor", supervisor, "a Supervisor");
  }
  const { agentName, tracerProvider } = checkOptions(options, ["agentName", "tracerProvider"]);
  const tracer = (tracerProvider ?? trace).getTracer("run-terminal");
  supervisor[TRACE] = (plan) => begin(tracer, agentName, plan);
}

function begin(tracer: Tracer, agentName: string | undefined, plan: Plan) {
  let above = context.active();
  // Within the parent's work, the current span may be one of its tools, which is a better parent.
  if (plan.parent && above.getValue(CURRENT_RUN) !== plan.parent.runId) {
    above = contexts.get(plan.parent) ?? above;
  }
  const attributes = {
    "gen_ai.operation.name": "invoke_agent",
    "gen_ai.agent.name": agentName,
    "gen_ai.conversation.id": plan.key,
    "run_terminal.run_id": plan.runId,
  };
  const span = tracer.startSpan(`invoke_agent ${agentName ?? ""}`.trim(), { attributes }, above);
  const within = trace.setSpan(above, span).setValue(CURRENT_RUN, plan.runId);
  contexts.set(plan, within);
  plan.work = context.bind(within, plan.work);
  return (answer: unknown) => end(span, answer);
}

function end(span: Span, answer: unknown): void {
  const outcome = answer instanceof UnrecordedOutcomeError ? answer.outcome : answer;
  if (outcome instanceof RunOutcome) {
    span.setAttribute("run_terminal.reason", outcome.reason);
    span.setAttribute("run_terminal.ending", nameEnding(outcome));
  }
  if (!(answer instanceof RunOutcome) || ["failed", "hard_timeout"].includes(answer.reason)) {
    const type = answer instanceof RunOutcome ? nameEnding(answer) : codeOf(answer);
    span.setAttribute("error.type", type).setStatus({ code: SpanStatusCode.ERROR });
  }
  span.end();
}
