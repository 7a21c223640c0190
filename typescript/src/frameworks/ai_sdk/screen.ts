/** Shows what the SDK's own `toUIMessageStream` would, beside text, calls and results. */

import type { Part } from "../../contract/part.js";
import type { Call } from "../../reply/call.js";
import type { Json } from "../../reply/chunks.js";
import { asJson } from "../../reply/tools.js";

/** For one call of a model. It takes the parts of the model's stream, and those of `streamText`'s. */
export class Screen {
  /** Bounds of blocks wait for something to show, since a call that says nothing has no message. */
  readonly #bounds: Part[] = [];
  /** By kind: the block that gets the next piece. */
  readonly #current = new Map<string, string>();
  /** By block: a client keeps only the latest, and some providers repeat it with every piece. */
  readonly #metadata = new Map<string, string | undefined>();
  readonly #begunCalls = new Set<string>();
  #hasShown = false;

  constructor(
    private readonly call: Call,
    private readonly tools: Json,
  ) {}

  /** Call it before the part's text or call is told. */
  read(part: Json): void {
    const { type, id, providerMetadata } = part;
    if (/^(text|reasoning)-(start|delta|end)$/.test(type)) this.#readBlock(part);
    else if (type === "tool-input-start") this.#beginCall(id, part);
    else if (type === "tool-call") this.#beginCall(part.toolCallId, part);
    else if (type === "tool-input-delta") {
      if (part.delta) this.#show({ type, toolCallId: id, inputTextDelta: part.delta });
    } else if (type === "source") {
      const { sourceType, url, mediaType, title, filename } = part;
      const fields = { sourceId: id, url, mediaType, title, filename, providerMetadata };
      this.#show({ type: `source-${sourceType}`, ...fields });
    } else if (type === "file" || type === "reasoning-file") {
      const { mediaType } = part.file ?? part;
      this.#show({ type, mediaType, url: urlOf(mediaType, part), providerMetadata });
    } else if (type === "custom") this.#show({ type, kind: part.kind, providerMetadata });
  }

  /** What is to be said of a call beside its name and input, if anything. */
  noteOn(part: Json): Part | undefined {
    const fields = this.#fieldsOf(part);
    const type = part.invalid ? "tool-input-error" : "tool-input-available";
    const isNews = part.invalid || Object.values(fields).some(Boolean);
    return isNews ? { type, toolCallId: part.toolCallId, ...fields } : undefined;
  }

  #readBlock({ type, id = "", citations, providerMetadata: given, delta, text }: Json): void {
    const [kind, stage] = type.split("-");
    const [block, json] = [`${kind} ${id}`, given && JSON.stringify(given)];
    const providerMetadata = stage === "start" || json !== this.#metadata.get(block) ? given : null;
    if (json) this.#metadata.set(block, json);
    const bound = { type, id: String(id), citations, providerMetadata };
    const isNews = Boolean(citations ?? providerMetadata);
    if (stage === "start") this.#bounds.push(bound);
    else if (stage === "delta") {
      if (isNews || this.#current.get(kind) !== id) this.#bounds.push(bound);
      if (isNews || (delta ?? text)) this.#show();
    } else if (isNews) this.#show(bound);
    // Once the call has ended its message may be remembered, and a later event would undo that.
    else if (!this.call.hasEnded) {
      this.#bounds.push(bound);
      if (this.#hasShown || this.#metadata.has(block)) this.#show();
    }
    if (stage !== "end") this.#current.set(kind, id);
  }

  /** It keeps the call's place among the parts, until its input has been checked. */
  #beginCall(toolCallId: string, part: Json): void {
    if (this.#begunCalls.has(toolCallId)) return;
    this.#begunCalls.add(toolCallId);
    const { toolName, inputEncoding } = part;
    const fields = { toolCallId, toolName: toolName || "unknown", inputEncoding };
    const all = this.#fieldsOf(part);
    const more = part.type === "tool-call" ? { dynamic: all.dynamic } : all;
    this.#show({ type: "tool-input-start", ...fields, ...more });
  }

  #fieldsOf(part: Json) {
    const tool = Object.hasOwn(this.tools ?? {}, part.toolName) && this.tools[part.toolName];
    // The SDK calls every invalid call dynamic, and so each call of a tool that it lacks.
    const isUnknown = this.tools ? !part.providerExecuted : /NoSuchTool/.test(part.error?.name);
    const isDynamic = (part.type === "tool-call" && isUnknown) || (part.dynamic && !part.invalid);
    return {
      dynamic: (tool ? tool.type === "dynamic" : isDynamic) || undefined,
      title: tool ? tool.title : part.title,
      toolMetadata: tool ? tool.metadata : part.toolMetadata,
      providerExecuted: part.providerExecuted,
      providerMetadata: part.providerMetadata,
    };
  }

  #show(...parts: Part[]): void {
    this.#hasShown = true;
    for (const part of [...this.#bounds.splice(0), ...parts]) this.call.show(part);
  }
}

/** An app's own `onFinish` is to save the message under the id that our stream gives the client. */
export function nameMessages(result: Json, id: string): void {
  const own = result.toUIMessageStream?.bind(result);
  if (!own) return;
  result.toUIMessageStream = (options: Json) => own({ ...options, generateMessageId: () => id });
}

/** A result that others will replace, or what is to be said of the last beside its output. */
export function partOfResult(part: Json): Part | undefined {
  const { type, toolCallId, providerMetadata, preliminary } = part;
  if (type === "tool-output-denied") return { type, toolCallId };
  const fields = { type: "tool-output-available", toolCallId, providerMetadata };
  if (preliminary) return { ...fields, output: part.output ?? part.result, preliminary };
  return providerMetadata && fields;
}

/** An approval's request or response. */
export function partOfApproval(part: Json): Part {
  const { type, toolCall, approvalId, approved, reason, isAutomatic, signature } = part;
  const fields = { type, toolCallId: toolCall.toolCallId, approvalId, approved, reason };
  if (type === "tool-approval-response") return fields;
  // The SDK checks the answer against the input that its schema was given, and hides that here.
  const key = Object.getOwnPropertySymbols(toolCall).find(
    (each) => each.description === "ai-sdk-tool-call-input-schema-input",
  );
  const isSame = !key || asText(toolCall[key]) === asText(toolCall.input);
  return { ...fields, isAutomatic, signature, inputSchemaInput: isSame ? null : toolCall[key] };
}

function asText(value: unknown): string {
  return JSON.stringify(asJson(value));
}

function urlOf(mediaType: string, { file, data: given }: Json): string {
  if (given?.type === "url") return String(given.url);
  const data = file?.base64 ?? (given.type === "data" ? given.data : given);
  const base64 = typeof data === "string" ? data : Buffer.from(data).toString("base64");
  return `data:${mediaType};base64,${base64}`;
}
