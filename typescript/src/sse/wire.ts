/** Which encoder a protocol has, and its chunks as text (SSE-1). */

import { checkWord } from "../contract/checks.js";
import { newEvent, type RunEvent } from "../contract/event.js";
import { AgUiEncoder } from "./ag_ui.js";
import { AiSdkEncoder } from "./ai_sdk.js";
import { type Chunk, type Encoder, neighbours, type Options, PIECES_APART } from "./encoder.js";
import { EventsEncoder } from "./events.js";

const ENCODERS = {
  "ai-sdk": (runId: string, options: Options) => new AiSdkEncoder(runId, options),
  "ai-sdk-7": (runId: string, options: Options) => new AiSdkEncoder(runId, options, 7),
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
const MANY_PIECES = 64;

type Piece = Extract<RunEvent, { type: "text" | "reasoning" }>;

export function encoderFor(protocol: SseProtocol, runId: string, options: Options): Encoder {
  checkWord("protocol", protocol, Object.keys(ENCODERS));
  return ENCODERS[protocol](runId, options);
}

export function frames(chunks: Chunk[]): string {
  return escaped(chunks.map(frame).join(""));
}

/** Many pieces of one message go through the encoder together. */
export function* chunksOf(encoder: Encoder, events: RunEvent[]): Generator<Chunk> {
  const canJoin = !(encoder instanceof EventsEncoder); // There, each keeps its number.
  for (const alike of neighbours(events, areOfOnePart)) {
    const toSend = canJoin && alike.length >= MANY_PIECES ? [joined(alike as Piece[])] : alike;
    for (const event of toSend) yield* encoder.add(event);
  }
  if ((events.at(-1) as RunEvent).number % PIECES_APART < events.length) encoder.joinPieces();
}

export function endMark(protocol: SseProtocol): string {
  return protocol.startsWith("ai-sdk") ? "data: [DONE]\n\n" : "";
}

function areOfOnePart(first: RunEvent, other: RunEvent): boolean {
  const isAPiece = first.type === "text" || first.type === "reasoning";
  return isAPiece && other.type === first.type && other.message === first.message;
}

function frame(chunk: Chunk): string {
  return `${"number" in chunk ? `id: ${chunk.number}\n` : ""}data: ${JSON.stringify(chunk)}\n\n`;
}

function joined(pieces: Piece[]): RunEvent {
  const { number, type, message } = pieces.at(-1) as Piece;
  return newEvent(number, type, { message, text: pieces.map((each) => each.text).join("") });
}

function escaped(text: string): string {
  return text.replace(
    LINE_BREAKS,
    (found) => `\\u${found.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}
