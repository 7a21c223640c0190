/** Our own form: the events as they are, without what a browser should not see (SSE-3). */

import type { RunEvent } from "../contract/event.js";
import { RunOutcome } from "../contract/outcome.js";
import { type Chunk, Encoder, STREAM_FAILED, UNREADABLE } from "./encoder.js";

export class EventsEncoder extends Encoder {
  start(): Chunk[] {
    return [];
  }

  add(event: RunEvent): Chunk[] {
    const { number, type } = event;
    if (type === "end") return [{ number, type, outcome: this.#row(event.outcome) }];
    if (type === "reasoning" && !this.options.reasoning) return [];
    if ((type === "tool_call" || type === "tool_result") && !this.options.tools) return [];
    const error = type === "tool_result" ? event.error : undefined;
    return [{ ...event.toDict(), ...(error !== undefined && { error: this.explainTool(error) }) }];
  }

  fail(): Chunk[] {
    return [{ type: "error", code: STREAM_FAILED, error: UNREADABLE }];
  }

  #row(outcome: RunOutcome): Chunk {
    // Any other result is one that only its caller can have.
    const canBeSent = outcome.outputJson || typeof outcome.output === "string";
    const { usage, requests } = outcome;
    const row = (
      canBeSent ? outcome : new RunOutcome({ ...outcome, usage, requests, output: undefined })
    ).toDict();
    if (row.error !== null) row.error = this.explain(outcome);
    if (row.terminal && !this.options.errors) row.terminal = { ...row.terminal, detail: null };
    return row;
  }
}
