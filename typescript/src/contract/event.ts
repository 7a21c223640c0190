/** `RunEvent`: one thing that a run said or did (EVENT rules). */

import { brand } from "./brand.js";
import { checkCount, checkId, checkObject, checkWord } from "./checks.js";
import { ContractError } from "./errors.js";
import { checkStored, type Json } from "./json_value.js";
import { RunOutcome } from "./outcome.js";

interface Fields<Result> {
  text: { message: number; text: string };
  reasoning: { message: number; text: string };
  tool_call: { message: number; id: string; name: string; input: Json };
  /** An output that was too long is `cut`, and is then the start of its text. */
  tool_result: { id: string; output?: Json; error?: string; cut?: true };
  retract: { message: number };
  data: { name: string; value: Json };
  /** What we carry to a screen and do not interpret. Without a message, it is the run's own. */
  part: { message?: number; value: { [field: string]: Json } };
  child: { id: string };
  end: { outcome: RunOutcome<Result> };
}

export type EventType = keyof Fields<never>;
export type EventDict = { number: number; type: EventType } & Record<string, unknown>;

/** Checking its `type` narrows it. */
export type RunEvent<Result = string> = {
  [Type in EventType]: Event & Readonly<{ type: Type } & Fields<Result>[Type]>;
}[EventType];

const FIELDS = {
  text: ["message", "text"],
  reasoning: ["message", "text"],
  tool_call: ["message", "id", "name", "input"],
  tool_result: ["id", "output"],
  retract: ["message"],
  data: ["name", "value"],
  part: ["value"],
  child: ["id"],
  end: ["outcome"],
} as const;
const CHECKS = {
  message: checkCount,
  text: checkText,
  error: checkText,
  id: checkId,
  name: checkId,
  input: checkStored,
  output: checkStored,
  value: checkStored,
  outcome: (_: string, row: unknown) => RunOutcome.fromDict(row),
};
export const EVENT_TYPES = Object.keys(FIELDS) as EventType[];

class Event {
  static {
    brand(Event, "RunEvent");
    Object.defineProperty(Event, "name", { value: "RunEvent" });
  }

  constructor(
    readonly number: number,
    readonly type: EventType,
    fields: object,
  ) {
    Object.freeze(Object.assign(this, fields));
  }

  static fromDict(data: unknown): RunEvent<Json> {
    const row = checkObject("event", data);
    const number = checkCount("number", row.number);
    const type = checkWord("type", row.type, EVENT_TYPES);
    const isResult = type === "tool_result";
    const fields: Record<string, unknown> = {};
    if (type === "part") {
      if (row.message != null) fields.message = checkCount("message", row.message);
      checkObject("value", row.value ?? null);
    }
    for (const name of isResult && row.error != null ? (["id", "error"] as const) : FIELDS[type]) {
      fields[name] = CHECKS[name](name, row[name] ?? null);
    }
    if (isResult && row.cut === true) fields.cut = true;
    return newEvent(number, type, fields);
  }

  toDict(): EventDict {
    const row: EventDict = { ...(this as object as EventDict) };
    if (row.outcome instanceof RunOutcome) row.outcome = row.outcome.toDict();
    return row;
  }

  static from_dict = Event.fromDict;

  to_dict(): EventDict {
    return this.toDict();
  }
}

export const RunEvent = Event;

export function newEvent<Result>(number: number, type: EventType, fields: object) {
  return new Event(number, type, fields) as RunEvent<Result>;
}

/** From each event's type, message and text. Messages are numbered in the order of beginning. */
export function outputOf(events: Iterable<[EventType, number | undefined, string | undefined]>) {
  const [pieces, retracted] = [new Map<unknown, unknown[]>(), new Set()];
  for (const [type, message, text] of events) {
    if (type === "retract") retracted.add(message);
    if (type !== "text") continue;
    if (!pieces.has(message)) pieces.set(message, []);
    pieces.get(message)?.push(text);
  }
  const messages = [...pieces.keys()].filter((message) => !retracted.has(message)) as number[];
  const texts = messages.sort((a, b) => a - b).map((message) => pieces.get(message)?.join(""));
  return texts.filter(Boolean).join("\n\n") || undefined;
}

export function checkText(field: string, value: unknown): string {
  if (typeof value !== "string") throw new ContractError("not_text", field, value);
  return value;
}
