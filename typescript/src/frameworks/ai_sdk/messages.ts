/** The SDK's own messages, to and from what a chat remembers. It exports nothing that makes them. */

import { attempt } from "../../contract/complaint.js";
import { checkJson } from "../../contract/json_value.js";
import { MAY_HAVE_RUN } from "../../contract/project.js";
import { isForTheClient } from "../../contract/request.js";
import type { Json } from "../../reply/chunks.js";
import { asId } from "../../reply/tools.js";
import { DENIED, type Entry, type Result, type Step } from "../chat.js";

const DEPTH_IN_AN_ITEM = 3;

/** A value that a ledger would not keep exactly, such as a huge number, is kept as its JSON text. */
export function packed(value: object): unknown {
  const text = JSON.stringify(value, function (this: Json, name, each) {
    const isBytes = this[name] instanceof Uint8Array || this[name] instanceof ArrayBuffer;
    return isBytes ? Buffer.from(this[name]).toString("base64") : each;
  });
  return attempt(() => checkJson("value", JSON.parse(text), DEPTH_IN_AN_ITEM)) ?? text;
}

export function unpacked(value: Json): Json {
  return typeof value === "string" ? JSON.parse(value) : value;
}

/** The assistant's message for the content of one call of a model. */
export async function messageOf(content: Json[], tools: Json): Promise<Json> {
  const parts = await Promise.all(content.map((part) => partOf(part, tools)));
  return { role: "assistant", content: parts.filter(Boolean) };
}

async function partOf(part: Json, tools: Json): Promise<Json> {
  const { type, text, toolCallId, toolName, providerExecuted } = part;
  const common = { type, providerOptions: part.providerMetadata };
  switch (type) {
    case "text":
      return (text || part.providerMetadata) && { ...common, text };
    case "reasoning":
      return { ...common, text };
    case "custom":
      return { ...common, kind: part.kind };
    case "file":
    case "reasoning-file":
      return { ...common, data: part.file.base64, mediaType: part.file.mediaType };
    case "tool-call": {
      const input = part.invalid && typeof part.input !== "object" ? {} : part.input;
      return { ...common, toolCallId, toolName, input, providerExecuted };
    }
    case "tool-result":
    case "tool-error": {
      if (part.preliminary) return undefined;
      const output = await outputOf(part, tools?.[toolName]);
      return { ...common, type: "tool-result", toolCallId, toolName, output };
    }
  }
}

/** What the model is told of a part that ends a call. */
export async function outputOf(part: Json, tool: Json): Promise<Json> {
  const { type, toolCallId, input, output, error } = part;
  if (type === "tool-result") {
    return tool?.toModelOutput?.({ toolCallId, input, output }) ?? plainOutput(output);
  }
  if (type !== "tool-error") return { type: "execution-denied", reason: part.reason };
  if (part.providerExecuted) return { type: "error-json", value: error ?? null };
  const isText = typeof error === "string" || error instanceof Error;
  const value = isText ? String(error) : error == null ? "unknown error" : JSON.stringify(error);
  return { type: "error-text", value };
}

function plainOutput(output: unknown): Json {
  return { type: typeof output === "string" ? "text" : "json", value: output ?? null };
}

/** The chat so far. */
export class Messages {
  readonly list: Json[] = [];
  readonly #fromTheClient: [part: Json, answered: Json][] = [];

  constructor(chat: Entry[]) {
    for (const entry of chat) {
      if (entry.type === "step") this.#addStep(entry);
      else if (entry.type === "cut_off")
        this.#add("assistant", [{ type: "text", text: entry.text }]);
      else if (typeof entry.content === "string") this.#add("user", entry.content);
      else this.#add("user", entry.content.map(userPartOf));
    }
    this.#closeProvidersCalls();
  }

  /** A tool's `toModelOutput` may be async, and so cannot be asked when the settings are made. */
  async convertClientsOutputs(tools: Json): Promise<void> {
    for (const [part, answered] of this.#fromTheClient.splice(0)) {
      part.output = await outputOf(answered, tools?.[part.toolName]);
    }
  }

  #add(role: string, content: string | Json[]): void {
    if (content.length > 0) this.list.push({ role, content });
  }

  #addStep(step: Step): void {
    const parts: Json[] = unpacked(step.message).content;
    const calls = parts.filter((part) => part.type === "tool-call");
    const callWith = (id: string) => calls.find((part) => asId(part.toolCallId) === id);
    const isOpen = (id: string) =>
      callWith(id)?.providerExecuted || step.pending.some(({ call }) => call.id === id);
    const requests = step.others.map(unpacked).filter(({ approvalId, toolCallId }) => {
      const id = asId(toolCallId);
      return isOpen(id) && step.requests.get(id)?.id === asId(approvalId);
    });
    const responses = requests.map(({ approvalId, toolCallId }) => ({
      type: "tool-approval-response",
      approvalId,
      approved: step.answers.get(asId(toolCallId)) === true,
      reason: step.reasons.get(asId(toolCallId)),
      providerExecuted: callWith(asId(toolCallId)).providerExecuted,
    }));
    const outputs = step.pending
      .filter(({ request }) => isForTheClient(request))
      .map(({ call, answer }): Result => ({ call, kind: "client", value: answer }));
    const results = [...step.results(), ...outputs]
      .filter(({ call }) => !callWith(call.id).providerExecuted)
      .sort((one, other) => stageOf(step, one) - stageOf(step, other))
      .map((each) => this.#resultPart(callWith(each.call.id), each, stageOf(step, each)));
    this.#add("assistant", [...parts, ...requests]);
    this.#add("tool", [...results, ...responses]);
  }

  #resultPart(call: Json, { kind, value }: Result, stage: number): Json {
    const { toolCallId, toolName } = call;
    const output = {
      remembered: () => withUrls(unpacked(value)),
      client: () => plainOutput(value),
      denied: () => ({ type: "execution-denied", reason: value === DENIED ? undefined : value }),
      missing: () => ({ type: "error-text", value }),
    }[kind]();
    const hasMetadata = stage === 0 && output.type !== "execution-denied";
    const more = hasMetadata && { providerOptions: call.providerOptions };
    const part = { type: "tool-result", toolCallId, toolName, output, ...more };
    const answered = { ...call, type: "tool-result", output: value };
    if (kind === "client") this.#fromTheClient.push([part, answered]);
    return part;
  }

  /** A provider refuses a call of its own tool that has no result when the user speaks again. */
  #closeProvidersCalls(): void {
    const open = new Map<string, [content: Json[], at: number]>();
    for (const { role, content } of this.list) {
      if (role === "user") {
        for (const [parts, at] of open.values()) {
          parts[at] = { type: "text", text: `[${parts[at].toolName}: ${MAY_HAVE_RUN}]` };
        }
        open.clear();
      } else {
        for (const [at, part] of content.entries()) {
          if (part.type !== "tool-call") open.delete(part.toolCallId);
          else if (part.providerExecuted) open.set(part.toolCallId, [content, at]);
        }
      }
    }
  }
}

/** The SDK has results in the order in which they came: the step's, the client's, approved, denied. */
function stageOf({ requests, answers }: Step, { call }: Result): number {
  const request = requests.get(call.id);
  if (!request) return 0;
  return isForTheClient(request) ? 1 : answers.get(call.id) === true ? 2 : 3;
}

function userPartOf(part: Json): Json {
  if (part.type === "text") return { type: "text", text: part.text };
  return { type: "file", data: new URL(part.url), mediaType: part.media_type };
}

/** JSON has made text of the address of a file that a tool gave. */
function withUrls(output: Json): Json {
  if (output.type !== "content") return output;
  const value = output.value.map((part: Json) =>
    part.data?.type === "url"
      ? { ...part, data: { ...part.data, url: new URL(part.data.url) } }
      : part,
  );
  return { ...output, value };
}
