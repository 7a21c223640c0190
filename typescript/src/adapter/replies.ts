/** The `reply` and `guard` operations: the reply reader takes steps, and tells a recorder. */

import { checkRequests, type InputRequest } from "../contract/request.js";
import { codeOf, messageOf, RunFailedError, retryAfterOf } from "../contract/thrown.js";
import { Meter, type Report, usageToDict } from "../contract/usage.js";
import type { Call } from "../reply/call.js";
import {
  readAnthropicMessages,
  readChatCompletions,
  readConverseStream,
  readResponses,
} from "../reply/chunks.js";
import type { Listener, Message } from "../reply/listener.js";
import { Reply } from "../reply/reader.js";
import { camelKeys, type Given } from "./serve.js";
import { buildException } from "./thrown.js";

const READERS: Given = {
  chat_completions: readChatCompletions,
  responses: readResponses,
  anthropic_messages: readAnthropicMessages,
  converse_stream: readConverseStream,
};

const FORMS: Given = {
  record: (fields: object) => Object.assign(new (class {})(), fields),
  model: (value: unknown) => ({ toJSON: () => value }),
  digits: BigInt,
};

class Recorder implements Listener {
  readonly events: Given[] = [];
  readonly unreplaced = new Set<Message>();
  meter = new Meter();
  wasActive = false;
  wantsInput = false;
  isSignalled = false;
  requests: readonly InputRequest[] = [];
  pauses = 0;
  #messages = 0;

  message(): Message {
    let message = 0;
    const add = (type: string, fields = {}) => {
      message ||= ++this.#messages;
      this.#add(type, { message, ...fields });
    };
    return {
      emit: (text) => add("text", { text }),
      reason: (text) => add("reasoning", { text }),
      toolCall: (id, name, input) => add("tool_call", { id, name, input }),
      show: (value) => add("part", { value }),
      retract: () => message && add("retract"),
    };
  }

  toolResult(id: string, result: object): void {
    this.#add("tool_result", { id, ...result });
  }

  show(value: object): void {
    this.#add("part", { value });
  }

  touch(): void {
    this.wasActive = true;
  }

  async paused(wait: () => Promise<void>): Promise<void> {
    this.pauses++;
    await wait();
    this.pauses--;
  }

  requestInput(requests: readonly InputRequest[]): void {
    this.requests = checkRequests([...this.requests, ...requests]);
    this.wantsInput = true;
  }

  count(report: Report): void {
    this.meter = this.meter.after(report);
  }

  refuseIfSignalled(): void {
    if (this.isSignalled) throw new RunFailedError("", { code: "interrupted" });
  }

  #add(type: string, fields: object): void {
    this.events.push({ type, ...fields });
    this.touch();
  }
}

/** One call's chunks, or else events, whose calls begin by themselves and own their tools. */
export async function readReply({ format, chunks }: Given): Promise<unknown> {
  const [player, clock] = [new Player({}), [] as string[]];
  if (format !== "events") await player.play({ do: "begin" });
  for (const chunk of chunks) {
    const step = format === "events" ? asStep(chunk) : { do: "chunk", format, chunk };
    const { call = 0, speaker = "" } = step;
    if (!player.calls.has(call)) await player.play({ do: "begin", call, place: [speaker] });
    clock.push(await player.play(step));
  }
  for (const call of player.calls.keys()) await player.play({ do: "end", call });
  const { events, code, error } = player.report();
  const pieces = events.filter(({ type }) => type === "text").map(({ text }) => text);
  return { pieces, idle_clock: clock, code, error };
}

export async function guard(given: Given): Promise<unknown> {
  const [player, clock] = [new Player(given), [] as string[]];
  for (const step of given.steps) clock.push(await player.play(step));
  return { ...player.report(), idle_clock: clock };
}

function asStep(event: Given): Given {
  const thrown = {
    type: "APIError",
    family: "provider",
    message: event.text,
    status: event.status,
  };
  const does = event.do.replace(/_tool$/, "_own_tool");
  return { ...event, do: does, call: event.turn, id: event.text, thrown };
}

class Player {
  readonly calls = new Map<number, Call>();
  readonly #recorder = new Recorder();
  readonly #raised: object[] = [];
  readonly #measured: unknown[] = [];
  #reply: Reply;

  constructor(private readonly given: Given) {
    this.#reply = new Reply(this.#recorder, given.accept ?? [], given.codes ?? {});
  }

  /** Tells what became of the idle clock. */
  async play(step: Given): Promise<string> {
    const recorder = this.#recorder;
    recorder.wasActive = false;
    try {
      this.#actions(step)[step.do]();
    } catch (thrown) {
      if (!["begin", "begin_tool", "end"].includes(step.do)) throw thrown;
      this.#raised.push({ call: step.call ?? 0, code: codeOf(thrown) });
    }
    await undefined; // A pause ends a moment after its tool.
    return recorder.pauses ? "held" : recorder.wasActive ? "restarted" : "runs";
  }

  report() {
    this.#reply.close();
    const [{ events, meter, wantsInput, requests }, fault] = [this.#recorder, this.#reply.fault()];
    return {
      events,
      raised: this.#raised,
      code: fault ? codeOf(fault) : wantsInput ? "input_required" : null,
      error: fault ? messageOf(fault) : null,
      retry_after_ms: retryAfterOf(fault) ?? null,
      usage: usageToDict(meter.usage) ?? null,
      ...(this.#measured.length > 0 && { measured: this.#measured }),
      ...(requests.length > 0 && { requests }),
    };
  }

  #actions(step: Given): Given {
    const { call: number = 0, text = "", id = "", model, place, shown, form, error } = step;
    const json = "chunk" in step ? step.chunk : step.output;
    const value = form ? FORMS[form](json) : json;
    const [call, reply] = [this.calls.get(number) as Call, this.#reply];
    return {
      begin: () => this.calls.set(number, reply.beginCall({ model, place, shown })),
      chunk: () => READERS[step.format](call, value),
      text: () => call.text(text),
      reasoning: () => call.reasoning(text),
      tool_call: () => call.toolCall(id, step.name, text),
      usage: () => call.usage(camelKeys(step.counts)),
      finish: () => call.finish(text, step.normalized),
      error: () => call.fail(buildException(step.thrown)),
      end: () => call.end(),
      abandon: () => call.abandon(),
      cached: () => call.cached(),
      reject: () => call.reject(),
      begin_own_tool: () => call.beginTool(id),
      end_own_tool: () => call.endTool(id, { output: value, error }),
      begin_tool: () => reply.beginTool(id),
      tool_result: () => reply.toolResult(id, { output: value, error }),
      request_input: () => reply.requestInput(step.requests),
      accept: () => reply.accept(text),
      hold_tool: () => call.holdTool(id),
      release_tool: () => call.releaseTool(id, step.note),
      measure: () => this.#measured.push(usageToDict(this.#recorder.meter.usage) ?? null),
      signal: () => {
        this.#recorder.isSignalled = true;
      },
      forgive: () => reply.forgive(),
      follow_again: () => {
        reply.close();
        this.#reply = new Reply(this.#recorder, this.given.accept ?? [], this.given.codes ?? {});
      },
    };
  }
}
