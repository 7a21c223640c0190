/** The `reply` operation: chunks go through the reply reader, which speaks to a recorder. */

import { readAnthropicMessages, readChatCompletions, readResponses } from "../reply/chunks.js";
import { ProviderError } from "../reply/errors.js";
import { type Call, Reply } from "../reply/reader.js";
import type { Given } from "./serve.js";

const READERS: Given = {
  chat_completions: readChatCompletions,
  responses: readResponses,
  anthropic_messages: readAnthropicMessages,
};

class Recorder {
  readonly pieces: string[] = [];
  wasActive = false;
  wantsInput = false;
  pauses = 0;

  emit(text: string): void {
    this.pieces.push(text);
    this.touch();
  }

  touch(): void {
    this.wasActive = true;
  }

  async paused(wait: () => Promise<void>): Promise<void> {
    this.pauses++;
    await wait();
    this.pauses--;
  }

  requestInput(): void {
    this.wantsInput = true;
  }
}

export async function readReply({ format, chunks }: Given): Promise<unknown> {
  const [recorder, clock] = [new Recorder(), [] as string[]];
  const reply = new Reply(recorder);
  const calls = new Map<number, Call>(format === "events" ? [] : [[0, reply.beginCall()]]);
  for (const chunk of chunks) {
    recorder.wasActive = false;
    if (format === "events") apply(chunk, reply, calls);
    else READERS[format](calls.get(0), chunk);
    await undefined; // A pause ends a moment after its tool.
    clock.push(recorder.pauses ? "held" : recorder.wasActive ? "restarted" : "runs");
  }
  for (const call of calls.values()) call.end();
  const fault = reply.fault();
  return {
    pieces: recorder.pieces,
    idle_clock: clock,
    code: fault?.code ?? (recorder.wantsInput ? "input_required" : null),
    error: fault?.message ?? null,
  };
}

function apply(event: Given, reply: Reply, calls: Map<number, Call>): void {
  const { turn: number = 0, text = "" } = event;
  const call = calls.get(number) ?? reply.beginCall(event.speaker);
  calls.set(number, call);
  if (event.do === "text") call.text(text);
  else if (event.do === "finish") call.finish(text, event.normalized);
  else if (event.do === "error") call.fail(new ProviderError(text, event.status));
  else if (event.do === "end") call.end();
  else if (event.do === "begin_tool") reply.beginTool(text);
  else if (event.do === "end_tool") reply.endTool(text);
}
