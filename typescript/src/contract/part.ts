/** A part: a chunk for a screen, in the words of the AI SDK or of AG-UI, which we carry (EVENT-10). */

import { checkBoolean, checkObject, checkWord } from "./checks.js";
import { ContractError } from "./errors.js";
import { checkText } from "./event.js";
import { checkJson } from "./json_value.js";
import { isWithin } from "./text.js";

export type Part = { type: string; [field: string]: unknown };

const MAX_PART = 30_000_000; // Code points of JSON, so that a picture fits as a `data:` URL.

/** The fields without which a client would refuse the whole stream. */
const REQUIRED: Record<string, string[]> = {
  "source-url": ["sourceId", "url"],
  "source-document": ["sourceId", "mediaType", "title"],
  file: ["url", "mediaType"],
  "reasoning-file": ["url", "mediaType"],
  custom: ["kind"],
  "steering-message": ["id", "parts"],
  "message-metadata": ["messageMetadata"],
  "text-start": ["id"],
  "text-delta": ["id"],
  "text-end": ["id"],
  "reasoning-start": ["id"],
  "reasoning-delta": ["id"],
  "reasoning-end": ["id"],
  "tool-input-start": ["toolCallId", "toolName"],
  "tool-input-delta": ["toolCallId", "inputTextDelta"],
  "tool-input-available": ["toolCallId"],
  "tool-input-error": ["toolCallId"],
  "tool-approval-request": ["toolCallId", "approvalId"],
  "tool-approval-response": ["toolCallId", "approvalId", "approved"],
  "tool-output-available": ["toolCallId"],
  "tool-output-error": ["toolCallId"],
  "tool-output-denied": ["toolCallId"],
  STATE_SNAPSHOT: ["snapshot"],
  STATE_DELTA: ["delta"],
  ACTIVITY_SNAPSHOT: ["messageId", "activityType", "content"],
  ACTIVITY_DELTA: ["messageId", "activityType", "patch"],
  REASONING_ENCRYPTED_VALUE: ["subtype", "entityId", "encryptedValue"],
  RAW: ["event"],
};
const TEXTS = `id sourceId url mediaType title filename kind toolCallId toolName inputTextDelta
  approvalId reason signature messageId activityType subtype entityId encryptedValue`.split(/\s+/);
const FLAGS = "transient dynamic preliminary providerExecuted isAutomatic approved".split(" ");
const OBJECTS = ["providerMetadata", "toolMetadata"];

/** Gives it without the fields that are null, which clients refuse. */
export function checkPart(given: unknown): Part {
  const entries = Object.entries(checkObject("part", given)).filter(([, each]) => each != null);
  const part = checkJson("part", Object.fromEntries(entries)) as Part;
  const isData = typeof part.type === "string" && part.type.startsWith("data-");
  const required = isData ? [] : REQUIRED[checkWord("type", part.type, Object.keys(REQUIRED))];
  for (const name of required ?? []) {
    if (!(name in part)) throw new ContractError("incomplete_part", name, null, "a value");
  }
  for (const name of TEXTS) if (name in part) checkText(name, part[name]);
  for (const name of FLAGS) if (name in part) checkBoolean(name, part[name]);
  for (const name of OBJECTS) if (name in part) checkObject(name, part[name]);
  if (isWithin(JSON.stringify(part), MAX_PART)) return part;
  throw new ContractError("too_large", "part", given, `at most ${MAX_PART} code points of JSON`);
}

/** Whether it only says where a block of text or reasoning begins, goes on or ends. */
export function marksABlock({ type }: Part): boolean {
  return /^(text|reasoning)-(start|delta|end)$/.test(type);
}
