/** `Message`: one thing that a run says, such as the reply of one call of a model. */

import { brand } from "../contract/brand.js";
import { checkId } from "../contract/checks.js";
import { checkText, type EventType } from "../contract/event.js";
import { type AsJson, checkSize } from "../contract/json_value.js";
import { checkPart, type Part } from "../contract/part.js";
import type { Driver } from "./local/driver.js";
import type { Draft } from "./local/transcript.js";

/** Like the run's own methods, these reset the idle clock. */
export class Message {
  static {
    brand(Message, "Message");
  }

  readonly #driver: Driver;
  readonly #draft: Draft = {};

  constructor(driver: Driver) {
    this.#driver = driver;
  }

  /** It takes nothing too, as a provider's chunk with no content has. */
  emit(text: string | null | undefined): void {
    if (text != null) addEvent(this.#driver, "text", this.#draft, checkText("text", text));
  }

  /** Add to the model's reasoning, which is no part of the output. */
  reason(text: string | null | undefined): void {
    if (text != null) addEvent(this.#driver, "reasoning", this.#draft, checkText("text", text));
  }

  toolCall<Input>(id: string, name: string, input?: Input & AsJson<Input>): void {
    const fields = { id: checkId("id", id), name: checkId("name", name) };
    const body = JSON.stringify({ ...fields, input: checkSize("input", input ?? null) });
    addEvent(this.#driver, "tool_call", this.#draft, body);
    this.#driver.journal.noteCall(id);
  }

  /** Add a source, a file or another chunk for a screen. It is retracted with the message. */
  show(part: Part): void {
    addEvent(this.#driver, "part", this.#draft, JSON.stringify({ value: checkPart(part) }));
  }

  /** Take it out of the output, since a later attempt replaces it. */
  retract(): void {
    if (!this.#draft.number || this.#draft.isRetracted) return;
    this.#draft.isRetracted = true;
    addEvent(this.#driver, "retract", this.#draft, "{}");
  }

  tool_call(id: string, name: string, input?: unknown): void {
    this.toolCall(id, name, input);
  }
}

/** After a signal it is dropped. */
export function addEvent(
  driver: Driver,
  type: EventType,
  message: Draft | undefined,
  body: string,
  isLate = false,
) {
  if (driver.transcript.add(type, message, body, isLate)) {
    driver.activity.touch();
    if (message && body) driver.firstOutputAfterMs ??= driver.ageMs;
  } else driver.checkOutputLimit();
}
