/** The AI SDK's `Chat`: what it posts, and the messages that it makes of chunks. */

import { checkId, checkOptionalId, checkOptionalText, checkWord } from "../contract/checks.js";
import { ContractError } from "../contract/errors.js";
import { isForTheClient } from "../contract/request.js";
import {
  type Client,
  isObject,
  type Json,
  lastOf,
  objectOrEmpty,
  objectsIn,
  picked,
  textIn,
  without,
} from "./client.js";

const CONTENT = new Map(Object.entries({ text: "text", file: "url" }));
const TOOL_STATES: Record<string, string> = {
  "tool-input-start": "input-streaming",
  "tool-input-available": "input-available",
  "tool-input-error": "output-error",
  "tool-approval-request": "approval-requested",
  "tool-approval-response": "approval-responded",
  "tool-output-available": "output-available",
  "tool-output-error": "output-error",
  "tool-output-denied": "output-denied",
};
const WHOLE_PARTS = ["file", "reasoning-file", "source-url", "source-document", "custom"];

export const aiSdkClient: Client = {
  name: "ai-sdk",

  read(body) {
    const post = { chat: checkId("id", body.id), name: checkOptionalId("runId", body.runId), body };
    const [field, message] = subjectOf(body);
    const given = objectsIn(`${field}.parts`, message.parts);
    if (checkWord("role", message.role, ["user", "assistant"]) === "assistant") return post;
    checkId(`${field}.id`, message.id);
    const [parts, rest]: [Json[], Json[]] = [[], []];
    for (const [at, part] of given) {
      const type = textIn(at, part, "type");
      if (type === "text") parts.push({ type, text: textIn(at, part, "text") });
      if (type === "file") {
        parts.push({
          type,
          url: textIn(at, part, "url"),
          media_type: textIn(at, part, "mediaType"),
        });
      }
      const content = CONTENT.get(type);
      rest.push(content ? without(part, content) : part);
    }
    const sent = body.messageId ? "edit" : "send";
    const intent = body.trigger === "regenerate-message" ? "regenerate" : sent;
    return { ...post, message: { ...message, parts: rest }, parts, intent };
  },

  pausedTurn({ body }, turns) {
    const runId = subjectOf(body)[1].metadata?.run_id;
    return turns.find((turn) => turn.runId === runId);
  },

  answer({ body }, _, request) {
    const [given, call] = [objectOrEmpty(body.answers), request.tool_call_id];
    if (Object.hasOwn(given, request.id)) return { value: given[request.id] };
    const part = lastOf<Json>(subjectOf(body)[1].parts, (p) => call && p.toolCallId === call) ?? {};
    if (!isForTheClient(request)) {
      const { approved, reason } = objectOrEmpty(part.approval);
      if (typeof approved !== "boolean") return undefined;
      return { value: approved, reason: checkOptionalText("reason", reason) };
    }
    if (part.state === "output-error") {
      const error = textIn("part", part, "errorText");
      return { value: { error }, reason: error };
    }
    return part.state === "output-available" ? { value: part.output ?? null } : undefined;
  },

  userMessage(id, parts, posted) {
    const bare = ({ type, media_type }: Json) =>
      type === "text" ? { type } : { type, mediaType: media_type };
    const [message, content] = [posted ?? { id, role: "user", parts: parts.map(bare) }, [...parts]];
    const filled = (part: Json) => {
      const name = CONTENT.get(part.type);
      return name ? { ...part, [name]: content.shift()[name] } : part;
    };
    return { ...message, parts: message.parts.map(filled) };
  },

  fold(chunks) {
    const reply = new Reply();
    for (const chunk of chunks) reply.add(chunk);
    return [reply.message];
  },
};

/** The message that the post is about. An approval may be in one before the last. */
function subjectOf(body: Json): [string, Json] {
  const messages = objectsIn("messages", body.messages);
  const id = body.trigger === "regenerate-message" ? undefined : body.messageId;
  const subject = messages.find(([, each]) => id && each.id === id) ?? messages.at(-1);
  if (subject) return subject;
  throw new ContractError("not_a_message", "messages", [], "a list with the new message");
}

class Reply {
  readonly #parts: Json[] = [];
  #step = 0; // Where the latest one's parts begin.
  readonly #named = new Map<string, Json>();
  readonly #calls = new Map<string, [number, Json]>();
  readonly message: Json = { id: "", role: "assistant", parts: this.#parts };

  add(chunk: Json): void {
    const { type } = chunk;
    if (WHOLE_PARTS.includes(type) || type === "steering-message") this.#parts.push({ ...chunk });
    else if (/^(text|reasoning)-/.test(type)) this.#addText(chunk, type.split("-"));
    else if (type === "tool-input-delta") this.#addToInput(chunk);
    else if (TOOL_STATES[type]) this.#addToCall(chunk, TOOL_STATES[type]);
    else if (type.startsWith("data-") && !chunk.transient) this.#addData(chunk);
    else if (type === "start-step") this.#step = this.#parts.push({ type: "step-start" });
    else if (type === "reset-step") {
      this.#parts.length = this.#step;
      for (const [id, [at]] of this.#calls) if (at >= this.#step) this.#calls.delete(id);
    } else if (type === "start" && chunk.messageId) this.message.id = chunk.messageId;
    if (chunk.messageMetadata != null) {
      this.message.metadata = merged(this.message.metadata, chunk.messageMetadata);
    }
  }

  #addText(chunk: Json, [type, stage]: string[]): void {
    const name = `${type} ${chunk.id}`;
    if (stage === "start") {
      const named = type === "reasoning" && { id: chunk.id };
      this.#parts.push({ type, ...named, text: "", state: "streaming" });
      this.#named.set(name, this.#parts.at(-1));
    }
    const part = this.#named.get(name);
    part.text += chunk.delta ?? "";
    Object.assign(part, picked(chunk, "providerMetadata", "citations"));
    if (stage === "end") part.state = "done";
  }

  #addData(chunk: Json): void {
    const { type, id } = chunk;
    const part = id != null && this.#parts.find((each) => each.type === type && each.id === id);
    if (part) part.data = chunk.data;
    else this.#parts.push({ ...chunk });
  }

  #addToInput({ toolCallId, inputTextDelta }: Json): void {
    const part = this.#calls.get(toolCallId)?.[1];
    part.rawInput = (part.rawInput ?? "") + inputTextDelta;
  }

  #addToCall(chunk: Json, state: string): void {
    const part = this.#partOfCall(chunk);
    if (!part) return;
    Object.assign(part, { state }, picked(chunk, "providerExecuted", "title", "toolMetadata"));
    if (part.providerExecuted === false) delete part.providerExecuted;
    if (chunk.type !== "tool-output-error") delete part.rawInput;
    if (chunk.providerMetadata != null) {
      const name = state.startsWith("output") ? "resultProviderMetadata" : "callProviderMetadata";
      part[name] = chunk.providerMetadata;
    }
    if (chunk.type === "tool-approval-request") {
      const { approvalId: id, approvalDescriptor: descriptor, reason: requestReason } = chunk;
      part.approval = {
        ...picked({ id, descriptor, requestReason }, "id", "descriptor", "requestReason"),
        ...picked(chunk, "inputSchemaInput", "isAutomatic", "signature"),
      };
    } else if (chunk.type === "tool-approval-response") {
      Object.assign(part.approval, picked(chunk, "approved", "reason"));
    } else if (chunk.type !== "tool-output-denied") {
      for (const name of ["output", "errorText", "preliminary"]) delete part[name];
      for (const name of ["input", "output", "errorText", "preliminary"]) {
        if (chunk[name] !== undefined) part[name] = chunk[name];
      }
    }
  }

  #partOfCall({ type, approvalId, toolCallId, toolName, dynamic }: Json): Json {
    if (type === "tool-approval-response") {
      return this.#parts.find((part) => part.approval?.id === approvalId);
    }
    const [at, known] = this.#calls.get(toolCallId) ?? [-1];
    if (!type.startsWith("tool-input") || at >= this.#step) return known;
    const named = dynamic ? { type: "dynamic-tool", toolName } : { type: `tool-${toolName}` };
    const part = { ...named, toolCallId };
    this.#calls.set(toolCallId, [this.#parts.push(part) - 1, part]);
    return part;
  }
}

function merged(old: Json, given: Json): Json {
  if (!(isObject(old) && isObject(given))) return given;
  const changes = Object.entries(given).map(([name, value]) => [name, merged(old[name], value)]);
  return { ...old, ...Object.fromEntries(changes) };
}
