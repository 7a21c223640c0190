/** What a paused framework asks for, made fit for a run's requests. Nothing here fails the run. */

import { attempt } from "../contract/complaint.js";
import { ContractError } from "../contract/errors.js";
import { checkJson, MAX_VALUE } from "../contract/json_value.js";
import type { InputRequest } from "../contract/request.js";
import { cut, isWithin } from "../contract/text.js";
import type { Listener } from "./listener.js";
import { argumentsIn, asId, asJson, type ToolCall } from "./tools.js";

export type Asked = { id: unknown; [key: string]: unknown };

const NAMES = ["id", "tool_call_id", "tool", "kind"];
const LENGTHS = [MAX_VALUE, 100_000, 10_000, 1000, 100]; // Of one value. All must share one limit.
const DEPTH = 2; // A value lies in a request, in a list.

/** `tool` is the call that it names, if this reply has shown that. */
export function asRequest(asked: Asked, tool: ToolCall | undefined): InputRequest {
  const fields: Asked = { id: "", ...(tool && { tool: tool.name, input: tool.text }) };
  for (const [name, each] of Object.entries(asked)) if (each != null) fields[name] = each;
  if (tool) fields.input = tool.unrounded(fields.input);
  if (tool && typeof fields.message === "string")
    fields.message = tool.withItsDigits(fields.message);
  const parsed = typeof fields.input === "string" ? argumentsIn(fields.input) : undefined;
  if (parsed !== undefined) fields.input = parsed;
  const plain = Object.entries(fields).map(([name, each]) => [
    name,
    NAMES.includes(name) ? asId(each) : asJson(each),
  ]);
  return Object.fromEntries(plain);
}

/** If they are too large together, the longest values are cut. */
export function addRequests(listener: Listener, requests: InputRequest[]): void {
  for (const length of LENGTHS) {
    try {
      listener.requestInput(requests.map((each) => within(length, each)));
      return;
    } catch (refusal) {
      if (!(refusal instanceof ContractError)) throw refusal;
    }
  }
  listener.requestInput([]);
}

function within(length: number, request: InputRequest): InputRequest {
  const fit = { ...request };
  for (const [name, value] of Object.entries(request)) {
    if (NAMES.includes(name)) continue;
    const text = typeof value === "string" ? value : JSON.stringify(value);
    if (!isWithin(text, length)) Object.assign(fit, { [name]: cut(text, length), cut: true });
    else if (name === "message" || isTooDeep(value)) fit[name] = text;
  }
  return fit;
}

function isTooDeep(value: unknown): boolean {
  return attempt(() => checkJson("value", value, DEPTH)) === undefined;
}
