/**
 * A model's calls of tools, and their results, made fit for a run's events.
 * Whatever a framework takes must pass here too, so nothing is refused for its form.
 */

import { attempt } from "../contract/complaint.js";
import {
  checkJson,
  checkJsonText,
  isPortable,
  type Json,
  MAX_VALUE,
  readJson,
  roundedIn,
} from "../contract/json_value.js";
import type { Part } from "../contract/part.js";
import { cut, isWithin, MAX_ID, storable } from "../contract/text.js";

const MOST_TEXT = MAX_VALUE / 8; // Its JSON fits into an event, however it is escaped.
const NAMES = ["toolCallId", "toolName", "approvalId"];
const LARGE_NUMBER = /\d{16}|\de\+\d\d/;

export class ToolCall {
  id = "";
  name = "";
  /** Its arguments' JSON, so far. */
  text = "";
  /** It began before its call had ended. */
  isRunning = false;
  isAnnounced = false;
  /** The framework has yet to check its input, and a client would run it as it is. */
  isUnchecked = false;
  /** What a screen is told of it beside its name and input. */
  note: Part | undefined;

  /** Arguments that an event cannot hold as a value are given as text. */
  input(): Json {
    const value = argumentsIn(this.text);
    const fits = value !== undefined && isWithin(JSON.stringify(value), MAX_VALUE);
    return fits ? value : cut(this.text, MOST_TEXT);
  }

  isWhole(): boolean {
    return attempt(() => checkJsonText("input", this.text)) !== undefined;
  }

  /** The model's own text stands in for arguments that a framework has rounded in parsing them. */
  unrounded(parsed: unknown): unknown {
    if (typeof parsed === "string" || !LARGE_NUMBER.test(JSON.stringify(asJson(parsed))))
      return parsed;
    return this.isWhole() && argumentsIn(this.text) === undefined ? this.text : parsed;
  }

  /** A framework's question may quote the arguments as it has parsed them. */
  withItsDigits(question: string): string {
    const written = new Map(roundedIn(this.text).map((digits) => [String(Number(digits)), digits]));
    return question.replace(/\d[\d.]*e\+\d+|\d+/g, (number) => written.get(number) ?? number);
  }
}

/** Nothing, if they are not JSON, or have a number that would not be read exactly. */
export function argumentsIn(text: string): Json | undefined {
  return attempt(() => checkJson("input", readJson("input", text || "{}")));
}

export function asId(given: unknown): string {
  return storable(String(given || "unknown"), MAX_ID);
}

/** A value that is too deep is given as its JSON text. */
export function asJson(value: unknown): Json {
  const text = attempt(() => JSON.stringify(value, plainer) ?? "null");
  if (text === undefined) return attempt(() => String(value)) ?? null;
  const plain = attempt(() => readJson("value", text));
  return plain === undefined ? text : plain;
}

export function asPart(given: Part): Part {
  const fields = Object.entries(given).filter(([, each]) => each != null);
  const fit = fields.map(([name, each]) => [
    name,
    NAMES.includes(name) ? asId(each) : asJson(each),
  ]);
  return Object.fromEntries(fit);
}

function plainer(_: string, value: unknown): unknown {
  const mayBeRounded = Number.isFinite(value) && !isPortable(value as number);
  if (mayBeRounded) return `about ${(value as number).toExponential()}`;
  return typeof value === "bigint" ? String(value) : value;
}
