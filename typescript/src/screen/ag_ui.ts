/** AG-UI's `HttpAgent`: what it posts, and the messages that it makes of events. */

import { checkId, checkObject, checkOptionalText, checkWord } from "../contract/checks.js";
import { attempt } from "../contract/complaint.js";
import { ContractError } from "../contract/errors.js";
import { type InputRequest, isForTheClient } from "../contract/request.js";
import { isAQuestion } from "../frameworks/chat.js";
import type { Turn } from "../ledger/model/turn.js";
import {
  type Client,
  type Json,
  lastOf,
  objectOrEmpty,
  objectsIn,
  picked,
  textIn,
  without,
} from "./client.js";
import { patched } from "./json_patch.js";

const MEDIA = ["image", "audio", "video"];

export const agUiClient: Client = {
  name: "ag-ui",

  read(body) {
    const [chat, name] = [checkId("threadId", body.threadId), checkId("runId", body.runId)];
    const [post, last] = [{ chat, name, body }, objectsIn("messages", body.messages).at(-1)];
    if (resumeOf(body).size > 0) return post;
    if (!last) {
      throw new ContractError("not_a_message", "messages", [], "a list with the new message");
    }
    const [field, message] = last;
    if (message.role !== "user") return post;
    checkId(`${field}.id`, message.id);
    // Its posts do not say what they are for, but a run of a known message is another try.
    const intent = "regenerate";
    if (typeof message.content === "string") {
      const parts = [{ type: "text", text: message.content }];
      return { ...post, message: without(message, "content"), parts, intent };
    }
    const halves = objectsIn(`${field}.content`, message.content).map(split);
    const [parts, content] = [halves.map(([part]) => part), halves.map(([, rest]) => rest)];
    return { ...post, message: { ...message, content }, parts, intent };
  },

  /** Requests' ids may repeat, so the reply that the client has tells which run it means. */
  pausedTurn({ body }, turns) {
    const said = lastOf<Json>(body.messages, ({ role }) => role === "user" || role === "assistant");
    const shown = lastOf(turns, ({ runId, resumes }) =>
      said?.role === "assistant" ? String(said.id).startsWith(`${runId}-`) : !resumes,
    );
    if (!shown) return undefined;
    const meant = [shown];
    for (const turn of turns.slice(turns.indexOf(shown) + 1)) {
      if (!turn.resumes || turn.events.some((event: Json) => event.message)) break;
      meant.push(turn);
    }
    return lastOf(meant, ({ outcome }) => outcome?.requests.length);
  },

  answer({ body }, paused, request) {
    const entry = resumeOf(body).get(request.id);
    if (entry) {
      const payload = entry.status === "resolved" ? (entry.payload ?? null) : null;
      const fields = objectOrEmpty(payload);
      if (isForTheClient(request) || (isAQuestion(request) && !("approved" in fields))) {
        return { value: payload };
      }
      const reason = checkOptionalText("reason", fields.reason);
      return { value: payload === true || fields.approved === true, reason };
    }
    const endsTheSearch = ({ role, toolCallId }: Json) =>
      role !== "tool" || names(toolCallId, request, paused);
    const result = isForTheClient(request) && lastOf<Json>(body.messages, endsTheSearch);
    if (result?.role !== "tool") return undefined;
    const error = checkOptionalText("error", result.error);
    return error ? { value: { error }, reason: error } : { value: result.content ?? null };
  },

  userMessage(id, parts, posted) {
    const isText = parts.length === 1 && parts[0].type === "text";
    const message = posted ?? { id, role: "user", ...(!isText && { content: parts.map(bare) }) };
    const content = message.content?.map((rest: Json, at: number) => joined(parts[at], rest));
    return { ...message, content: content ?? parts[0].text };
  },

  fold(chunks) {
    const reply = new Reply();
    for (const chunk of chunks) reply.add(chunk);
    return reply.messages;
  },
};

/** A client adds the results of its own tools to a paused run's events by itself. */
export function resultsAdded(paused: Turn, chunks: Json[], answers: Json): Json[] {
  const calls = chunks.filter(({ type }) => type === "TOOL_CALL_START");
  return (paused.outcome?.requests ?? []).filter(isForTheClient).flatMap((request) => {
    const toolCallId = lastOf(calls, (each) => names(each.toolCallId, request, paused))?.toolCallId;
    if (!(toolCallId && Object.hasOwn(answers, request.id))) return [];
    const answer = answers[request.id];
    const content = typeof answer === "string" ? answer : JSON.stringify(answer);
    return { type: "TOOL_CALL_RESULT", messageId: `${toolCallId}-result`, toolCallId, content };
  });
}

/** Whether it is the client's id for the request's call, whose own id may have been taken. */
function names(id: unknown, { tool_call_id: call }: InputRequest, { runId }: Turn): boolean {
  return Boolean(call) && (id === call || String(id).startsWith(`${call}-${runId}-`));
}

function resumeOf(body: Json): Map<string, Json> {
  const entries = objectsIn("resume", body.resume ?? []);
  return new Map(entries.map(([field, entry]) => [textIn(field, entry, "interruptId"), entry]));
}

/** Into what a model is given, and the rest. */
function split([place, part]: [string, Json]): [Json, Json] {
  const type = checkWord("type", part.type, ["text", ...MEDIA, "document"]);
  if (type === "text") return [{ type, text: textIn(place, part, "text") }, without(part, "text")];
  const field = `${place}.source`;
  const source = checkObject(field, part.source);
  const value = textIn(field, source, "value");
  const usual = MEDIA.includes(type) ? `${type}/*` : "application/octet-stream";
  const mediaType = source.mimeType == null ? usual : textIn(field, source, "mimeType");
  const url = source.type === "data" ? `data:${mediaType};base64,${value}` : value;
  const rest = { ...part, source: without(source, "value") };
  return [{ type: "file", url, media_type: mediaType }, rest];
}

function bare({ type, media_type: mimeType }: Json): Json {
  if (type === "text") return { type };
  const [kind] = mimeType.split("/");
  return { type: MEDIA.includes(kind) ? kind : "document", source: { type: "url", mimeType } };
}

function joined({ type, text, url }: Json, rest: Json): Json {
  if (type === "text") return { ...rest, text };
  const value = rest.source.type === "data" ? url.slice(url.indexOf(",") + 1) : url;
  return { ...rest, source: { ...rest.source, value } };
}

class Reply {
  readonly messages: Json[] = [];
  readonly #byId = new Map<string, Json>();
  readonly #calls = new Map<string, Json>();
  readonly #owners = new Map<string, Json>(); // The message of each call.

  add(chunk: Json): void {
    const target = this.#apply(chunk);
    if (target && chunk.metadata) target.metadata = { ...target.metadata, ...chunk.metadata };
  }

  /** Gives the message or call that the event is about. */
  #apply(chunk: Json): Json {
    const [message, call] = [this.#byId.get(chunk.messageId), this.#calls.get(chunk.toolCallId)];
    switch (chunk.type) {
      case "TEXT_MESSAGE_START":
      case "REASONING_MESSAGE_START": {
        const fields = picked(chunk, "role", "name", "subagentRunId");
        return this.#message(chunk.messageId, { role: "assistant", content: "", ...fields });
      }
      case "TEXT_MESSAGE_CONTENT":
      case "REASONING_MESSAGE_CONTENT":
        message.content = (message.content ?? "") + chunk.delta;
        return message;
      case "TEXT_MESSAGE_END":
      case "REASONING_MESSAGE_END":
        return message;
      case "TOOL_CALL_START":
        return this.#call(chunk);
      case "TOOL_CALL_ARGS":
        call.function.arguments += chunk.delta;
        return call;
      case "TOOL_CALL_END":
        return call;
      case "TOOL_CALL_RESULT":
        return this.#result(chunk);
      case "ACTIVITY_SNAPSHOT": {
        const fields = picked(chunk, "activityType", "content", "subagentRunId");
        const activity = this.#message(chunk.messageId, { role: "activity", ...fields });
        return Object.assign(activity, chunk.replace !== false && fields);
      }
      case "ACTIVITY_DELTA": {
        if (message?.role !== "activity") return undefined;
        const content = attempt(() => patched(message.content, chunk.patch));
        return Object.assign(message, content && { content, activityType: chunk.activityType });
      }
      case "REASONING_ENCRYPTED_VALUE": {
        const entity = (chunk.subtype === "tool-call" ? this.#calls : this.#byId).get(
          chunk.entityId,
        );
        if (entity) entity.encryptedValue = chunk.encryptedValue;
      }
    }
  }

  #message(id: string, fields: Json, at = this.messages.length): Json {
    if (!this.#byId.has(id)) {
      this.#byId.set(id, { id, ...fields });
      this.messages.splice(at, 0, this.#byId.get(id));
    }
    return this.#byId.get(id);
  }

  #call({ toolCallId: id, toolCallName: name, parentMessageId }: Json): Json {
    if (!this.#calls.has(id)) {
      const message = this.#message(parentMessageId ?? id, { role: "assistant" });
      this.#calls.set(id, { id, type: "function" });
      this.#owners.set(id, message);
      message.toolCalls = [...(message.toolCalls ?? []), this.#calls.get(id)];
    }
    return Object.assign(this.#calls.get(id), { function: { name, arguments: "" } });
  }

  /** It stands after its call's message, and the results that are there already. */
  #result({ messageId, toolCallId, content }: Json): Json {
    let at = this.messages.indexOf(this.#owners.get(toolCallId)) + 1 || this.messages.length;
    while (["tool", "activity"].includes(this.messages[at]?.role)) at++;
    return Object.assign(this.#message(messageId, { role: "tool", toolCallId }, at), { content });
  }
}
