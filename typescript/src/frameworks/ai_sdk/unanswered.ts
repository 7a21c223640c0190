/** The tool calls of the latest step that wait for a person, or for the client to run them. */

import type { Json } from "../../reply/chunks.js";
import type { Asked } from "../../reply/requests.js";

export class Unanswered {
  readonly #approvals = new Map<string, Json>();
  readonly #calls = new Map<string, Json>();

  get needsApproval(): boolean {
    return this.#approvals.size > 0;
  }

  read(part: Json): void {
    switch (part.type) {
      case "start-step":
        this.#calls.clear();
        break;
      case "tool-call":
        if (!(part.providerExecuted || part.invalid)) this.#calls.set(part.toolCallId, part);
        break;
      case "tool-result":
      case "tool-error":
      case "tool-output-denied":
        this.#calls.delete(part.toolCallId);
        break;
      case "tool-approval-request":
        this.#approvals.set(part.approvalId, part);
        break;
      case "tool-approval-response":
        this.#approvals.delete(part.approvalId);
        if (!part.approved) this.#calls.delete(part.toolCall?.toolCallId);
    }
  }

  requests(): Asked[] {
    const approvals = [...this.#approvals.values()].map(({ approvalId, toolCall, signature }) => ({
      ...requestOf(toolCall),
      id: approvalId,
      signature,
    }));
    const clientTools = [...this.#calls.values()]
      .filter((call) => !approvals.some((each) => each.tool_call_id === call.toolCallId))
      .map((call) => ({ ...requestOf(call), kind: "client_tool" }));
    return [...approvals, ...clientTools];
  }
}

function requestOf({ toolCallId, toolName, input }: Json) {
  return { id: toolCallId, tool_call_id: toolCallId, tool: toolName, input };
}
