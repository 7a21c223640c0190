/** Which encoder a protocol has, and its chunks as text (SSE-1). */

import { checkWord } from "../contract/checks.js";
import { AgUiEncoder } from "./ag_ui.js";
import { AiSdkEncoder } from "./ai_sdk.js";
import type { Chunk, Encoder, Options } from "./encoder.js";
import { EventsEncoder } from "./events.js";

const ENCODERS = { "ai-sdk": AiSdkEncoder, "ag-ui": AgUiEncoder, events: EventsEncoder };

export type SseProtocol = keyof typeof ENCODERS;

export const KEEP_ALIVE = ": keep-alive\n\n";
export const SSE_HEADERS = Object.freeze({
  "content-type": "text/event-stream",
  "cache-control": "no-cache, no-transform",
  "x-accel-buffering": "no",
  "x-vercel-ai-ui-message-stream": "v1",
});
// JSON lets these stand, but some readers of lines break at them.
const LINE_BREAKS = /[\x85\u2028\u2029]/g;

export function encoderFor(protocol: SseProtocol, runId: string, options: Options): Encoder {
  checkWord("protocol", protocol, Object.keys(ENCODERS));
  return new ENCODERS[protocol](runId, options);
}

export function frames(chunks: Chunk[]): string {
  return chunks.map(frame).join("");
}

export function endMark(protocol: SseProtocol): string {
  return protocol === "ai-sdk" ? "data: [DONE]\n\n" : "";
}

function frame(chunk: Chunk): string {
  const escaped = (found: string) => `\\u${found.charCodeAt(0).toString(16).padStart(4, "0")}`;
  const data = JSON.stringify(chunk).replace(LINE_BREAKS, escaped);
  return `${"number" in chunk ? `id: ${chunk.number}\n` : ""}data: ${data}\n\n`;
}
