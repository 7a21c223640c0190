/** A span for each run. */

import {
  type Attributes,
  type Context,
  context,
  createContextKey,
  type Span,
  SpanStatusCode,
  type Tracer,
  trace,
} from "@opentelemetry/api";
import { RunOutcome } from "../contract/outcome.js";
import { nameEnding } from "../contract/project.js";
import { codeOf } from "../contract/thrown.js";
import type { Plan } from "../supervisor/core/plan.js";

const CURRENT_RUN = createContextKey("run-terminal run");
const contexts = new WeakMap<Plan, Context>();

export function beginSpan(tracer: Tracer, agent: Attributes, plan: Plan): Span {
  let above = context.active();
  // Within the parent's work, the current span may be one of its tools, which is a better parent.
  if (plan.parent && above.getValue(CURRENT_RUN) !== plan.parent.runId) {
    above = contexts.get(plan.parent) ?? above;
  }
  const attributes = {
    ...agent,
    "gen_ai.conversation.id": plan.key,
    "run_terminal.run_id": plan.runId,
  };
  const name = `invoke_agent ${agent["gen_ai.agent.name"] ?? ""}`.trim();
  const span = tracer.startSpan(name, { attributes }, above);
  const within = trace.setSpan(above, span).setValue(CURRENT_RUN, plan.runId);
  contexts.set(plan, within);
  plan.work = context.bind(within, plan.work);
  return span;
}

export function nameProvider(span: Span, provider: string | undefined): void {
  if (provider && span.isRecording()) span.setAttribute("gen_ai.provider.name", provider);
}

/** The attributes that tell how a run ended. One that was refused has no outcome. */
export function describeEnding(answer: unknown, outcome: RunOutcome | undefined): Attributes {
  const ending: Attributes = outcome
    ? { "run_terminal.reason": outcome.reason, "run_terminal.ending": nameEnding(outcome) }
    : {};
  if (!(answer instanceof RunOutcome)) ending["error.type"] = codeOf(answer);
  else if (["failed", "hard_timeout"].includes(answer.reason))
    ending["error.type"] = nameEnding(answer);
  return ending;
}

export function endSpan(span: Span, ending: Attributes): void {
  span.setAttributes(ending);
  if ("error.type" in ending) span.setStatus({ code: SpanStatusCode.ERROR });
  span.end();
}
