/** The LangChain callback handler that tells a `Reply` of a graph's calls and tools. */

import type { Call } from "../../reply/call.js";
import type { Json } from "../../reply/chunks.js";
import type { Reply } from "../../reply/reader.js";
import { driverOf, type Run } from "../../supervisor/run.js";
import { afterTheTools, Tool } from "../tools.js";
import { Interrupts } from "./interrupts.js";
import { MessageReader, textOf, toolMessagesIn, waitingCallsIn } from "./messages.js";
import {
  type CallInANode,
  lacksACheckpointer,
  needsACheckpointer,
  type Recorder,
} from "./recorder.js";
import { Spans } from "./spans.js";
import { ToolUses } from "./tool_uses.js";

const HIDING_TAGS = ["nostream", "langsmith:nostream"];
const AGENTS_MODEL = "model_request"; // The node in which `createAgent` calls its model.

interface Request {
  call: Call;
  reader: MessageReader;
  isShown: boolean;
  isInATool: boolean;
  hasSeveralChoices: boolean;
  signal: AbortSignal | undefined;
}

export class Handler {
  readonly name = "run-terminal";
  // With these two, what a method throws is thrown at the call, where the graph's retries see it.
  readonly awaitHandlers = true;
  readonly raiseError = true;

  readonly interrupts = new Interrupts();
  readonly #run: Run;
  readonly #reply: Reply;
  readonly #spans = new Spans();
  readonly #open = new Map<string, Request>();
  readonly #byMessageId = new Map<string, Request>();
  readonly #lastAsked = new WeakMap<object, { call: Call; about: unknown }>();
  /** The ids of the tool calls whose results are still to be shown. */
  readonly #awaited = new Set<string>();
  readonly #answered = new Set<string>();
  readonly #hiddenCalls = new Set<string>();
  readonly #uses: ToolUses;
  readonly #recorder: Recorder | undefined;
  readonly #callOfTool = new Map<string, CallInANode>();

  constructor(run: Run, reply: Reply, recorder?: Recorder) {
    this.#recorder = recorder;
    this.#run = run;
    this.#reply = reply;
    this.#uses = new ToolUses(run, (id, output) => this.#giveResult(id, output));
  }

  /** LangChain asks as each call begins. Its stream would jumble several choices into one. */
  get lc_prefer_streaming(): boolean {
    return ![...this.#open.values()].some((request) => request.hasSeveralChoices);
  }

  /** Whether a model wrote this message during this reply. */
  knows(message: Json): boolean {
    return this.#byMessageId.has(message?.id);
  }

  /** The graph may end with a message that was hidden, or that it has since rewritten. */
  showAnswer(message: Json): void {
    const request = this.#byMessageId.get(message?.id);
    if (!request || request.isInATool) return;
    if (request.isShown && request.call.wholeText === textOf(message)) return;
    request.call.reject();
    this.#reply.forgive();
    if (textOf(message)) this.#run.message().emit(textOf(message));
  }

  handleChainStart(...[, state, id, parentId, , metadata]: Json[]): void {
    this.#spans.begin(id, parentId, metadata);
    this.interrupts.note(state);
    const { isInATool, isAnothers, isNode } = this.#spans.of(id);
    if (isInATool || isAnothers) return;
    if (isNode) this.#recorder?.beginNode(id, parentId, state, metadata);
    // A call of an earlier run that is denied gets a result, although its tool never begins.
    for (const call of waitingCallsIn(state)) {
      if (!this.#answered.has(call.id)) this.#awaited.add(call.id);
    }
  }

  /** Results are read from a node's output, which is after any middleware has retried or masked. */
  handleChainEnd(output: unknown, id: string): void {
    const span = this.#spans.end(id);
    if (!span?.isNode) return;
    for (const [callId, message] of this.#awaited.size > 0 ? toolMessagesIn(output) : []) {
      this.#giveResult(callId, message);
    }
    this.#recorder?.endNode(id, output);
    this.#uses.endNode(span.host, { givesResults: false });
  }

  /** Until a signal, a retry or a resumption of the node may still give its tools' results. */
  handleChainError(error: Json, id: string): void {
    const span = this.#spans.end(id);
    const givesResults = Boolean(driverOf("run", this.#run).state.terminal);
    if (!span?.isNode) return;
    if (this.#recorder && error?.is_bubble_up && !givesResults) this.#uses.giveAsTheyAre(span.host);
    this.#uses.endNode(span.host, { givesResults });
  }

  handleRetrieverStart = this.handleChainStart;
  handleRetrieverEnd = this.handleChainError;
  handleRetrieverError = this.handleChainError;

  async handleToolStart(...[, , id, parentId, , metadata, name, callId]: Json[]): Promise<void> {
    const { host, isInATool: isNested, isAnothers } = this.#spans.of(parentId);
    this.#spans.beginTool(id, parentId);
    if (isAnothers) {
      // That `follow` writes the tool down, and is the one to refuse it.
      if (!driverOf("run", this.#run).state.terminal) this.#reply.beginTool(id);
      return;
    }
    const recorder = this.#recorder;
    const call = { id: callId, node: metadata?.langgraph_checkpoint_ns };
    if (recorder && !recorder.admit(call, name, { isNested, isBusy: this.#uses.isBusy })) {
      await this.#run.remember().catch(() => {}); // Meanwhile the node's other tools ask to begin.
      if (!isNested) await this.#uses.afterThoseOf(host);
      throw recorder.halt();
    }
    const isTold = Boolean(recorder) && !isNested;
    if (isTold) this.#callOfTool.set(id, call);
    const isShown = Boolean(callId) && !isNested && !this.#hiddenCalls.has(callId);
    // A resumed graph begins with tools that an earlier run has called.
    if (isShown) this.#awaited.add(callId);
    const tool = new Tool(this.#reply, callId ?? id, { isNested, isShown, isTold });
    await this.#uses.begin(id, host, tool).catch((refusal) => {
      recorder?.refuse(refusal);
      throw recorder?.halt() ?? refusal;
    });
  }

  handleToolEnd(output: unknown, id: string): void {
    this.#spans.end(id);
    this.#reply.endTool(id);
    const call = this.#callOfTool.get(id);
    if (call) this.#recorder?.endTool(call);
    this.#uses.end(id, output);
  }

  async handleToolError(error: Json, id: string): Promise<void> {
    const [{ host }, call] = [this.#spans.of(id), this.#callOfTool.get(id)];
    const cannotPause = this.#recorder && lacksACheckpointer(error);
    if (cannotPause) this.#recorder?.refuse(needsACheckpointer());
    const thrown = cannotPause ? this.#recorder?.halt() : error;
    this.handleToolEnd(thrown, id);
    if (call && thrown?.interrupts) {
      this.#recorder?.pauseTool(call, thrown.interrupts);
      await this.#uses.afterThoseOf(host);
    }
    if (cannotPause) throw thrown;
  }

  async handleLLMStart(...[, [prompt], id, parentId, extra, tags, metadata]: Json[]) {
    const { place, host, isInATool, isAnothers } = this.#spans.of(parentId);
    if (isAnothers) return;
    if (!isInATool && driverOf("run", this.#run).isLettingToolsFinish) {
      this.#uses.giveUp(host);
      await afterTheTools(this.#reply);
    }
    const isShown = !(isInATool || HIDING_TAGS.some((tag) => tags?.includes(tag)));
    this.#recorder?.beginModelCall();
    const model = metadata?.ls_model_name;
    const call = this.#reply.beginCall({ model, place, shown: isShown });
    call.provider = metadata?.ls_provider;
    // Providers' packages name their model. A fake does not, and has no finish reason to give.
    const reader = new MessageReader(call, { isFromAProvider: Boolean(model) });
    const [signal, hasSeveralChoices] = [extra?.options?.signal, extra?.invocation_params?.n > 1];
    this.#open.set(id, { call, reader, isShown, isInATool, hasSeveralChoices, signal });
    if (isShown && metadata?.langgraph_node === AGENTS_MODEL) this.#noteAsking(host, call, prompt);
  }

  handleChatModelStart = this.handleLLMStart;

  handleLLMNewToken(token: Json, at: Json, id: string, _: Json, __: Json, fields: Json): void {
    if (!at?.completion) this.#open.get(id)?.reader.readPiece(token, fields?.chunk);
  }

  handleLLMEnd(output: Json, id: string): void {
    const request = this.#open.get(id);
    if (!(request && this.#open.delete(id))) return;
    const generation = output.generations[0]?.[0];
    if (!request.isInATool) this.#recorder?.endModelCall(generation?.message);
    const { id: messageId, tool_calls: tools = [] } = generation?.message ?? {};
    request.reader.readWhole(generation);
    request.call.end();
    if (messageId) this.#byMessageId.set(messageId, request);
    if (request.isInATool) return;
    for (const tool of tools) (request.isShown ? this.#awaited : this.#hiddenCalls).add(tool.id);
  }

  handleLLMError(error: Json, id: string): void {
    const request = this.#open.get(id);
    if (!(request && this.#open.delete(id))) return;
    const { call, signal } = request;
    // LangGraph cancels the other branches when one fails, and a program may race two calls.
    if (signal?.aborted && signal.reason?.name !== "TimeoutError") call.abandon();
    else {
      // Both packages for Gemini throw at a blocked prompt, which is no failure of the provider.
      if (error?.blockReason) call.finish("content_filter");
      else call.fail(error);
      call.end({ throwing: false });
    }
  }

  #giveResult(id: string, message: Json): void {
    if (!this.#awaited.delete(id)) return;
    this.#recorder?.takeResult(id, message);
    this.#answered.add(id);
    if (message?.status === "error") this.#reply.toolResult(id, { error: textOf(message) });
    else this.#reply.toolResult(id, { output: message?.content });
  }

  /** A middleware that asks about the same chat again, in one turn, has rejected the last answer. */
  #noteAsking(node: object, call: Call, prompt: Json): void {
    const chat = [prompt].flat().filter((message) => message.type !== "system");
    const before = this.#lastAsked.get(node);
    if (before?.call.hasEnded && chat.includes(before.about)) before.call.reject();
    this.#lastAsked.set(node, { call, about: chat.at(-1) });
  }
}
