/** Users' text, made fit to store or to quote. Lengths and order go by code point. */

import { redact } from "./redact.js";

export const MAX_DETAIL = 4096;
export const MAX_ID = 512;
export const MAX_ERROR = 16_384;
export const MAX_OUTPUT = 1_000_000;
const MAX_QUOTED = 60;
const LAST_WORD = /[\w*.:-]{1,64}$/;

// PostgreSQL cannot hold NUL, and UTF-8 cannot hold a lone surrogate.
const UNSTORABLE = /[\0\p{Surrogate}]/gu;

/** The text as every store can hold it (LEDGER-10). */
export function storable(text: string, limit = MAX_DETAIL): string {
  return cut(text, limit).replace(UNSTORABLE, "\ufffd");
}

/** Redact text of any length in bounded time, and keep at most `MAX_ERROR` of it (ENDING-9). */
export function redactError(text: string): string {
  const head = cut(text, MAX_ERROR);
  if (head.length === text.length) {
    const masked = redact(text);
    if (isWithin(masked, MAX_ERROR)) return masked;
  }
  // A secret that the cut splits no longer looks like one. The "@" completes a URL's password,
  // and the start of a key goes with the last word.
  const masked = redact(`${head}@`).replace(/@$/, "").replace(LAST_WORD, "");
  return `${cut(masked, MAX_ERROR - 3)}...`;
}

/** A short form of any value, safe for a message or a log (MESSAGE-2). */
export function quote(value: unknown): string {
  if (value == null) return "nothing";
  if (typeof value === "string") {
    const text = redactError(value);
    const shown = cut(text, MAX_QUOTED);
    return JSON.stringify(shown).replace(/[^ -~]/g, escapeUnit) + (shown === text ? "" : "...");
  }
  if (typeof value === "number" || typeof value === "boolean") return String(value);
  return Array.isArray(value) ? "a list" : "an object";
}

/** JavaScript's `<` compares UTF-16 units, which puts emoji before U+E000 to U+FFFF. */
export function compareCodePoints(left: string, right: string): number {
  for (let index = 0; ; index++) {
    const difference = (left.codePointAt(index) ?? -1) - (right.codePointAt(index) ?? -1);
    if (difference !== 0 || index === left.length) return difference;
  }
}

export function countCodePoints(text: string): number {
  return text.replace(/[\ud800-\udbff][\udc00-\udfff]/g, "_").length;
}

export function isWithin(text: string, limit: number): boolean {
  return cut(text, limit).length === text.length;
}

export function cut(text: string, limit: number): string {
  if (text.length <= limit) return text;
  return [...text.slice(0, 2 * limit)].slice(0, limit).join("");
}

function escapeUnit(unit: string): string {
  return `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
}
