/** Turns a graph's interrupts into requests. */

import type { Json } from "../../reply/chunks.js";
import type { Asked } from "../../reply/requests.js";
import { asJson } from "../../reply/tools.js";
import { isFromTheAi } from "./messages.js";

/** A batch of approvals does not name its tool calls, so they are looked up in nodes' inputs. */
export class Interrupts {
  readonly #callsByMessage = new Map<unknown, Json[]>();

  note(state: Json): void {
    const messages = Array.isArray(state?.messages) ? state.messages : [];
    const message = messages.findLast(isFromTheAi);
    if (message) this.#callsByMessage.set(message.id, message.tool_calls ?? []);
  }

  requests(interrupts: Json[]): Asked[] {
    const calls = [...this.#callsByMessage.values()].reverse().flat();
    return interrupts.flatMap(({ id, value }): Asked[] => {
      if (value?.type === "tool_approval" && value.tool_call_id) {
        return [approval(id, value.tool_call_id, value)];
      }
      const actions = value?.reviewConfigs && value.actionRequests;
      if (!(Array.isArray(actions) && actions.length > 0)) return [{ id, value }];
      return actions.map((action, at) => ({
        ...approval(`${id}:${at}`, take(calls, action), action),
        interrupt_id: id,
      }));
    });
  }
}

function approval(id: string, callId: unknown, action: Json): Asked {
  const tool = { tool: action?.name, input: action?.args };
  return { id, tool_call_id: callId, ...tool, message: action?.description };
}

function take(calls: Json[], action: Json): unknown {
  const textOf = (call: Json) => JSON.stringify(asJson([call?.name, call?.args]));
  const at = calls.findIndex(
    (call) => call.name === action?.name && textOf(call) === textOf(action),
  );
  return at < 0 ? undefined : calls.splice(at, 1)[0].id;
}
