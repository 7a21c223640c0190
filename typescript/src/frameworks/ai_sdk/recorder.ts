/** For `remember`: gives the SDK the chat so far, and remembers each step as it happens. */

import type { Json } from "../../reply/chunks.js";
import { asId } from "../../reply/tools.js";
import type { Run } from "../../supervisor/run.js";
import { lastStepOf } from "../chat.js";
import { refuseIfSignalled } from "../guard.js";
import { Memory, ownChat } from "../memory.js";
import { Messages, messageOf, outputOf, packed, unpacked } from "./messages.js";

const MOST_LAG_MS = 10_000; // A transform may hold a call back until its tool has run.

export class Recorder {
  readonly #messages: Messages;
  #settings: Json;
  /** The calls of the latest remembered message that have no result. */
  #open: Set<string>;
  #draft = new Draft();

  private constructor(
    private readonly run: Run,
    readonly memory: Memory,
  ) {
    this.#messages = new Messages(memory.chat);
    this.#open = new Set(lastStepOf(memory.chat)?.pending.map(({ call }) => call.id));
  }

  static async open(run: Run): Promise<Recorder> {
    return new Recorder(
      run,
      await Memory.open(run, "ai-sdk", (each) => unpacked(each).value ?? null),
    );
  }

  /** Gives the settings' `messages`. */
  begin(settings: Json): Json[] {
    if (this.#settings) {
      throw new TypeError("guard: `remember` has one agent, so give others { shown: false }");
    }
    for (const name of ["prompt", "messages"].filter((each) => settings[each] != null)) {
      throw ownChat(name, settings[name]);
    }
    this.#settings = settings;
    return this.#messages.list;
  }

  /** Gives a model that repeats the answer, if the run has one from an earlier attempt. */
  async prepare({ stepNumber, messages, model }: Json): Promise<Json> {
    await this.memory.untilStored(); // So a result that the model has read outlives a kill.
    if (stepNumber > 0) return undefined;
    if (!messages.includes(this.#messages.list.at(-1))) {
      throw ownChat("prompt", messages);
    }
    await this.#messages.convertClientsOutputs(this.#settings.tools);
    const parts: Json[] | undefined =
      this.memory.answer && unpacked(this.memory.answer.message).content;
    const hasResult = ({ toolCallId }: Json) =>
      parts?.some((each) => each.type === "tool-result" && each.toolCallId === toolCallId);
    const isWhole = parts?.every((part) => part.type !== "tool-call" || hasResult(part));
    return parts && isWhole ? repeating(model, parts) : undefined;
  }

  beginCall(): void {
    this.#draft = new Draft();
  }

  /** The model has ended a sound message. */
  async endCall(content: Json[]): Promise<void> {
    const draft = this.#draft;
    for (const { type, toolCall } of content) {
      if (type === "tool-approval-request") draft.asked.add(toolCall.toolCallId);
    }
    draft.message = await messageOf(content, this.#settings.tools);
    if (!this.#settings.experimental_transform || draft.hasComeOut) this.#rememberMessage();
  }

  /** What a transform gives is what is shown, so its message is remembered only after that. */
  readTransformed({ type, text }: Json): void {
    const draft = this.#draft;
    if (type === "text-start") draft.texts.push("");
    else if (type === "text-delta") draft.texts.push((draft.texts.pop() ?? "") + text);
    else if (type === "tool-call") draft.callsSeen++;
    else if (type === "finish-step") draft.isFinished = true;
    if (draft.hasComeOut) this.#rememberMessage();
  }

  /** Whether the history has this call. One that a tool makes, as in code mode, is in no message. */
  async tellsOf(id: string): Promise<boolean> {
    const draft = this.#draft;
    if (draft.message) {
      const timer = setTimeout(draft.release, MOST_LAG_MS);
      await draft.released;
      clearTimeout(timer);
      this.#rememberMessage();
    }
    return this.#open.has(id);
  }

  /** Gives what remembers a part that ends a call, so that it can share a commit with its event. */
  async prepareResult(part: Json): Promise<() => void> {
    const id = asId(part.toolCallId ?? part.toolCall.toolCallId);
    const output = packed(await outputOf(part, this.#settings.tools?.[part.toolName]));
    return () => {
      if (this.#open.delete(id)) this.memory.result(id, output);
      else if (!this.#draft.early.has(id)) this.#draft.early.set(id, output);
    };
  }

  /** Only the SDK's own form of a request has all that it checks when the answer comes. */
  rememberRequests(steps: Json[]): void {
    const [message] = steps.at(-1)?.response.messages ?? [];
    for (const part of message?.content ?? []) {
      if (part.type === "tool-approval-request" && !part.isAutomatic)
        this.memory.other(packed(part));
    }
  }

  #rememberMessage(): void {
    const draft = this.#draft;
    const { message } = draft;
    draft.message = undefined;
    if (!message) return;
    draft.release();
    refuseIfSignalled(this.run); // The rest of it was not shown, and its tools cannot begin.
    if (this.#settings.experimental_transform) draft.putTextsInto(message);
    const calls = callsIn(message)
      .filter((part) => !part.providerExecuted || draft.asked.has(part.toolCallId))
      .map(({ toolCallId, toolName, input }) => ({
        id: asId(toolCallId),
        name: asId(toolName),
        input: packed(Object(input ?? {})),
      }));
    this.memory.message(packed(message), calls);
    this.#open = new Set(calls.map(({ id }) => id));
    for (const [id, output] of draft.early)
      if (this.#open.delete(id)) this.memory.result(id, output);
  }
}

/** What is known of one call of the model. */
class Draft {
  /** From the call's end until it is remembered. */
  message: Json;
  /** The SDK answers an invalid or a denied call before the message has ended. */
  readonly early = new Map<string, unknown>();
  /** The provider's own calls that it wants approved. */
  readonly asked = new Set<string>();
  readonly texts: string[] = [];
  callsSeen = 0;
  isFinished = false;
  release!: () => void;
  readonly released = new Promise<void>((resolve) => {
    this.release = resolve;
  });

  get hasComeOut(): boolean {
    const calls = this.message ? callsIn(this.message) : [];
    const hasTools = calls.some((part) => !part.providerExecuted);
    return this.isFinished || (hasTools && this.callsSeen >= calls.length);
  }

  putTextsInto(message: Json): void {
    const parts = message.content.filter((part: Json) => part.type === "text");
    for (const part of parts) {
      part.text = this.texts.splice(0, part === parts.at(-1) ? Infinity : 1).join("");
    }
    message.content = message.content.filter(
      (part: Json) => part.type !== "text" || part.text || part.providerOptions,
    );
  }
}

function callsIn(message: Json): Json[] {
  return message.content.filter((part: Json) => part.type === "tool-call");
}

/** So the SDK makes a result of its own, with the same text and output, and asks no provider. */
function repeating({ specificationVersion, provider, modelId }: Json, content: Json[]): Json {
  const parts = content.flatMap(({ type, text, data, mediaType }, at): Json[] => {
    const id = String(at);
    if (type === "file") return [{ type, mediaType, data: { type: "data", data } }];
    if (type !== "text" && type !== "reasoning") return [];
    return ["start", "delta", "end"].map((stage) => ({
      type: `${type}-${stage}`,
      id,
      delta: text,
    }));
  });
  const usage = { inputTokens: {}, outputTokens: {} };
  const stream = new ReadableStream({
    start(sink) {
      for (const part of parts) sink.enqueue(part);
      sink.enqueue({ type: "finish", finishReason: { unified: "stop" }, usage });
      sink.close();
    },
  });
  const supportedUrls = { "*/*": [/^/] }; // So that no file is downloaded for it.
  const doStream = async () => ({ stream });
  return { specificationVersion, provider, modelId, supportedUrls, doStream };
}
