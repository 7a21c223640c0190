/** Which encoder a protocol has, and its chunks as text (SSE-1). */

import { checkWord } from "../contract/checks.js";
import { AgUiEncoder } from "./ag_ui.js";
import { AiSdkEncoder } from "./ai_sdk.js";
import type { Chunk, Encoder, Options } from "./encoder.js";
import { EventsEncoder } from "./events.js";

const ENCODERS = {
  "ai-sdk": (runId: string, options: Options) => new AiSdkEncoder(runId, options),
  "ai-sdk-6": (runId: string, options: Options) => new AiSdkEncoder(runId, options, 6),
  "ai-sdk-5": (runId: string, options: Options) => new AiSdkEncoder(runId, options, 5),
  "ag-ui": (runId: string, options: Options) => new AgUiEncoder(runId, options),
  events: (runId: string, options: Options) => new EventsEncoder(runId, options),
};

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
  return ENCODERS[protocol](runId, options);
}

export function frames(chunks: Chunk[]): string {
  return chunks.map(frame).join("");
}

export function endMark(protocol: SseProtocol): string {
  return protocol.startsWith("ai-sdk") ? "data: [DONE]\n\n" : "";
}

function frame(chunk: Chunk): string {
  const escaped = (found: string) => `\\u${found.charCodeAt(0).toString(16).padStart(4, "0")}`;
  const data = JSON.stringify(chunk).replace(LINE_BREAKS, escaped);
  return `${"number" in chunk ? `id: ${chunk.number}\n` : ""}data: ${data}\n\n`;
}
