/** Our own form: the events as they are, without what a browser should not see (SSE-3). */

import type { RunEvent } from "../contract/event.js";
import type { RunOutcome } from "../contract/outcome.js";
import { marksABlock } from "../contract/part.js";
import { explain, nameEnding, PAUSES, toldCode } from "../contract/project.js";
import {
  type Chunk,
  changed,
  Encoder,
  STREAM_FAILED,
  UNREADABLE,
  withPlainOutput,
} from "./encoder.js";

const REQUEST_KEYS = ["id", "kind", "message", "value", "tool_call_id", "tool", "input", "cut"];

export class EventsEncoder extends Encoder {
  start(): Chunk[] {
    return [];
  }

  add(event: RunEvent): Chunk[] {
    const { number, type } = event;
    if (type === "end") return [{ number, type, outcome: this.#row(event.outcome) }];
    if (type === "part") {
      const part = this.partIn(event.value);
      if (!part || (part.type.startsWith("tool-") && !this.options.tools)) return [];
      if (marksABlock(part) && !this.options.internals) return [];
      return [{ ...event.toDict(), value: this.withoutInternals(part) }];
    }
    if (type === "reasoning" && !this.options.reasoning) return [];
    if ((type === "tool_call" || type === "tool_result") && !this.options.tools) return [];
    if (type === "child" && !this.options.internals) return [];
    if (type !== "tool_result" || event.error === undefined) return [event.toDict()];
    return [{ ...event.toDict(), error: this.explainTool(event.error) }];
  }

  fail(): Chunk[] {
    return [{ type: "error", code: STREAM_FAILED, error: UNREADABLE }];
  }

  #row(given: RunOutcome): Chunk {
    const { errors, internals } = this.options;
    const outcome = internals ? withPlainOutput(given) : withoutInternals(withPlainOutput(given));
    const row = changed(outcome, { code: toldCode(outcome, errors) }).toDict();
    if (row.error !== null) row.error = explain(outcome, errors);
    if (row.terminal && !errors) row.terminal = { ...row.terminal, detail: null };
    return row.usage ? { ...row, usage: this.usage(outcome) } : row;
  }
}

/** A result that is no answer is the work's own state, such as the messages to resume from. */
function withoutInternals(outcome: RunOutcome): RunOutcome {
  const ending = nameEnding(outcome);
  const isState = PAUSES.includes(ending) || (outcome.outputJson && ending !== "completed");
  const requests = (ending === "input_required" ? outcome.requests : []).map((each) =>
    Object.fromEntries(REQUEST_KEYS.filter((key) => key in each).map((key) => [key, each[key]])),
  );
  const noOutput = { output: undefined, outputJson: false, outputCut: false };
  // That of a child begins with the child's id.
  const unfinishedTools = outcome.unfinishedTools?.map((id) => id.slice(id.lastIndexOf("/") + 1));
  return changed(outcome, { requests, unfinishedTools, ...(isState && noOutput) });
}
