/** Tells a `stopWhen` that waits for an answer from one that is a limit. The SDK does not say. */

import type { Json } from "../../reply/chunks.js";

/** A limit is met whatever the steps say. An answer is met by what they say, less failed tools. */
export async function isAnswered(stopWhen: unknown, steps: Json[]): Promise<boolean> {
  const blank = steps.map((step) => withContent(step, []));
  const sound = steps.map((step) => {
    const errors = step.content.filter((part: Json) => part.type === "tool-error");
    const failed = new Set(errors.map((part: Json) => part.toolCallId));
    const content = step.content.filter((part: Json) => !failed.has(part.toolCallId));
    return withContent(step, content);
  });
  for (const condition of [stopWhen].flat()) {
    if ((await isMet(condition, sound)) && !(await isMet(condition, blank))) return true;
  }
  return false;
}

async function isMet(condition: Json, steps: Json[]): Promise<boolean> {
  try {
    return await condition({ steps });
  } catch {
    return false; // It looked for something that is not there.
  }
}

/** A step's text, tool calls and results are all views of its content. */
function withContent(step: Json, content: Json[]): Json {
  return Object.create(step, { content: { value: content } });
}
