/**
 * A model's calls of tools, and their results, made fit for a run's events.
 * Whatever a framework takes must pass here too, so nothing is refused for its form.
 */

import { attempt } from "../contract/complaint.js";
import { type Json, MAX_VALUE, readJson } from "../contract/json_value.js";
import { cut, isWithin, MAX_ID, storable } from "../contract/text.js";

const MOST_TEXT = MAX_VALUE / 8; // Its JSON fits into an event, however it is escaped.

export class ToolCall {
  id = "";
  name = "";
  /** Its arguments' JSON, so far. */
  text = "";
  /** It began before its call had ended. */
  isRunning = false;
  isAnnounced = false;

  /** Arguments that are not JSON, or are too long for an event, are given as text. */
  input(): Json {
    const value = attempt(() => readJson("input", this.text || "{}"));
    const fits = value !== undefined && isWithin(JSON.stringify(value), MAX_VALUE);
    return fits ? value : cut(this.text, MOST_TEXT);
  }

  isWhole(): boolean {
    return attempt(() => readJson("input", this.text)) !== undefined;
  }
}

export function asId(given: unknown): string {
  return storable(String(given || "unknown"), MAX_ID);
}

export function asJson(value: unknown): Json {
  const plainer = (_: string, each: unknown) => (typeof each === "bigint" ? String(each) : each);
  const plain = attempt(() => readJson("value", JSON.stringify(value, plainer) ?? "null"));
  return plain === undefined ? (attempt(() => String(value)) ?? null) : plain;
}
