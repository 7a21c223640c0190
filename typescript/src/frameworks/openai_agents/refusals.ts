/** The set-ups of the SDK in which a chat cannot be remembered. */

import { ContractError } from "../../contract/errors.js";
import type { Json } from "../../reply/chunks.js";
import { ownChat } from "../memory.js";

const OWN_CHAT = ["input", "session", "previousResponseId", "conversationId"];
const A_TOOL =
  "a function tool, or a hosted one that asks for no approval, since under `remember` every" +
  " call must be given a result. Write a function tool that does its job";

export function refuseAnotherChat(given: Json): void {
  for (const name of OWN_CHAT) if (given[name] != null) throw ownChat(name, given[name]);
}

/** It, and all that it can hand off to. */
export function checkAgents(first: Json): void {
  const found = new Set([first]);
  for (const agent of found) {
    const tool = agent.tools.find((each: Json) => !canBeRemembered(each));
    if (tool)
      throw new ContractError("not_with_remember", `${agent.name}.tools`, tool.name, A_TOOL);
    for (const each of agent.handoffs) found.add(each.agent ?? each);
  }
}

function canBeRemembered({ type, providerData, shell }: Json): boolean {
  if (type === "shell") return !shell;
  if (type !== "hosted_tool") return type === "function";
  const { type: kind, execution, require_approval = "never" } = providerData ?? {};
  return (
    kind !== "programmatic_tool_calling" && execution !== "client" && require_approval === "never"
  );
}
