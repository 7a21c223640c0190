/** Tabs that hold the official clients. It takes orders as the player's workers do. */

import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { HttpAgent } from "@ag-ui/client";
import * as ai7 from "ai";
import * as ai6 from "ai-6";
import { serve } from "../../tools/chats/server.mjs";

let change = Promise.withResolvers();

function changed() {
  change.resolve();
  change = Promise.withResolvers();
}

async function until(isSo) {
  while (!isSo()) await change.promise;
}

/** Each request goes to the next of its URLs. If it `insists`, it repeats those that got nowhere. */
class Tab {
  requests = 0;
  busy = 0;
  asked = 0; // How often it was told to run its own tool.

  constructor(protocol, chat, urls, insists = false) {
    Object.assign(this, { protocol, id: chat, urls, insists });
  }

  fetch = async (path, init) => {
    const headers = { ...init?.headers, "x-user": "ann", "x-protocol": this.protocol };
    for (; ; await sleep(50)) {
      const url = this.urls[this.requests++ % this.urls.length] + path.replace(/^\/api/, "");
      try {
        let response = await fetch(url, { ...init, headers });
        if (response.headers.get("content-type") === "application/json") {
          response = new Response(await response.text(), response); // It may break off too.
        }
        if (this.insists && response.status === 503) continue;
        if (path === "/api") this.posted = response.status;
        changed();
        return response;
      } catch (error) {
        if (!this.insists || init?.signal?.aborted) throw error;
      }
    }
  };

  use(urls) {
    [this.urls, this.requests] = [urls, 0];
  }

  /** Does something that posts, and gives the status without waiting for the reply. */
  async post(command, ...given) {
    this.posted = undefined;
    await this[command](...given);
    await until(() => this.posted || !this.busy);
    return this.posted;
  }

  async reload(joins = true) {
    await this.leave();
    await this.settle();
    await this.load(joins);
  }

  async history() {
    return (await this.fetch(`/${this.id}`)).json();
  }

  async stop(body = {}) {
    const headers = { "content-type": "application/json" };
    const init = { method: "POST", headers, body: JSON.stringify(body) };
    return (await (await this.fetch(`/${this.id}/stop`, init)).json()).stopped;
  }

  during(promise) {
    this.busy++;
    promise.then(() => {
      this.busy--;
      changed();
    });
  }

  async wait_for(text) {
    await until(() => !this.busy || (this.screen()[0].at(-1) === text && this.hasReply()));
    return this.screen()[0];
  }

  /** Whether it shows something after the user's last message. */
  hasReply() {
    const { role, parts, content, toolCalls } = this.messages().at(-1);
    return (
      role !== "user" && Boolean(content || toolCalls || parts?.some((p) => p.text || p.toolCallId))
    );
  }

  async settle() {
    await until(() => !this.busy);
    return this.screen();
  }

  times_asked() {
    return this.asked;
  }
}

class UseChatTab extends Tab {
  async load(joins = true) {
    const ai = this.protocol === "ai-sdk-6" ? ai6 : ai7;
    const set = (messages) => {
      state.messages = structuredClone(messages);
      changed();
    };
    const state = {
      status: "ready",
      messages: await this.history(),
      pushMessage: (message) => set([...state.messages, message]),
      popMessage: () => set(state.messages.slice(0, -1)),
      replaceMessage: (at, message) => set(state.messages.with(at, message)),
      snapshot: (value) => structuredClone(value),
    };
    this.chat = new (class extends ai.AbstractChat {})({
      id: this.id,
      state,
      transport: new ai.DefaultChatTransport({ api: "/api", fetch: this.fetch }),
      onToolCall: ({ toolCall }) => {
        if (toolCall.toolName === "locate") this.asked++;
      },
    });
    this.wouldSend = () =>
      ai.lastAssistantMessageIsCompleteWithApprovalResponses(this.chat) ||
      ai.lastAssistantMessageIsCompleteWithToolCalls(this.chat);
    if (joins) this.during(this.chat.resumeStream());
  }

  send(text, url, id) {
    const files = url ? [{ type: "file", mediaType: "image/png", filename: "a.png", url }] : [];
    const parts = [...files, { type: "text", text }];
    this.during(this.chat.sendMessage({ id, parts, metadata: { from: "a tab" } }));
  }

  edit(at, text) {
    const { id } = this.chat.messages.filter(({ role }) => role === "user").at(at);
    this.during(this.chat.sendMessage({ text, messageId: id }));
  }

  regenerate() {
    this.during(this.chat.regenerate());
  }

  async answer(approved, reason) {
    for (const { state, approval } of this.chat.messages.flatMap(({ parts }) => parts)) {
      if (state !== "approval-requested") continue;
      await this.chat.addToolApprovalResponse({
        id: approval.id,
        approved,
        reason: reason ?? undefined,
      });
    }
    this.#goOn();
  }

  async provide(output, errorText) {
    const { toolCallId } = this.chat.lastMessage.parts.findLast((p) => p.type === "tool-locate");
    const result = errorText ? { state: "output-error", errorText } : { output };
    await this.chat.addToolOutput({ tool: "locate", toolCallId, ...result });
    this.#goOn();
  }

  #goOn() {
    if (this.wouldSend()) this.during(this.chat.sendMessage());
  }

  leave() {
    return this.chat.stop();
  }

  messages() {
    return this.chat.messages;
  }

  screen() {
    const replies = this.chat.messages.filter(({ role }) => role === "assistant");
    const show = ({ type, text, state, output, errorText }) => {
      if (type === "text") return text || [];
      if (type === "reasoning") return `(${text})`;
      if (!type.startsWith("tool-")) return [];
      const result = state === "output-denied" ? "The call was denied." : (output ?? errorText);
      return `${type.replace("tool-", "")}: ${result ?? "..."}`;
    };
    const shows = replies.flatMap(({ parts }) => parts).flatMap(show);
    return [shows, replies.at(-1)?.metadata?.ending ?? null, this.chat.error?.message ?? null];
  }
}

class AgUiTab extends Tab {
  async load(joins = true) {
    const initialMessages = await this.history();
    this.agent = new HttpAgent({
      url: "/api",
      threadId: this.id,
      initialMessages,
      fetch: this.fetch,
    });
    const { runId, interrupts } = initialMessages.at(-1)?.metadata ?? {};
    Object.assign(this, { interrupts, ending: undefined, error: undefined });
    if (runId && joins) this.#run({ runId });
  }

  #run(parameters) {
    Object.assign(this, { ending: undefined, error: undefined });
    const endings = { success: "completed", cancelled: "stopped", interrupt: "input_required" };
    const subscriber = {
      onMessagesChanged: changed,
      onToolCallEndEvent: ({ toolCallName }) => {
        if (toolCallName === "locate") this.asked++;
      },
      onRunErrorEvent: ({ event }) => {
        [this.ending, this.error] = [event.code, event.message];
      },
      onRunFinishedEvent: ({ event: { outcome } }) => {
        this.ending = outcome.pendingToolCallIds ? "input_required" : endings[outcome.type];
        this.interrupts = outcome.interrupts;
      },
    };
    const failed = (error) => {
      this.error = error.message;
    };
    this.during(this.agent.runAgent(parameters, subscriber).catch(failed));
  }

  send(text, url, runId) {
    const source = { type: "data", mimeType: "image/png", value: url?.split(",")[1] };
    const parts = [
      { type: "image", source },
      { type: "text", text },
    ];
    this.agent.addMessage({ id: randomUUID(), role: "user", content: url ? parts : text });
    this.#run({ runId: runId ?? undefined });
  }

  edit(at, content) {
    const { messages } = this.agent;
    const message = messages.filter(({ role }) => role === "user").at(at);
    const edited = { id: message.id, role: "user", content: content ?? message.content };
    this.agent.setMessages([...messages.slice(0, messages.indexOf(message)), edited]);
    this.#run({});
  }

  regenerate() {
    this.edit(-1);
  }

  answer(approved, reason) {
    const payload = { approved, reason };
    const answer = ({ id }) => ({ interruptId: id, status: "resolved", payload });
    this.#run({ resume: this.interrupts.map(answer) });
  }

  provide(output, error) {
    const { id } = this.agent.messages.flatMap(({ toolCalls }) => toolCalls ?? []).at(-1);
    const result = error ? { content: JSON.stringify({ error }), error } : { content: output };
    this.agent.addMessage({ id: randomUUID(), role: "tool", toolCallId: id, ...result });
    this.#run({});
  }

  leave() {
    this.agent.abortRun();
  }

  messages() {
    return this.agent.messages;
  }

  screen() {
    const { messages } = this.agent;
    const resultOf = (id) => {
      const results = messages.filter((each) => each.toolCallId === id);
      const texts = results.map(({ content }) => content.replace(/^{"error":"(.*?)".*}$/, "$1"));
      return texts.join() || "...";
    };
    const show = ({ role, content, toolCalls = [] }) => {
      if (role === "reasoning") return `(${content})`;
      const calls = toolCalls.map((call) => `${call.function.name}: ${resultOf(call.id)}`);
      return role === "assistant" ? [...(content ? [content] : []), ...calls] : [];
    };
    return [messages.flatMap(show), this.ending ?? null, this.error ?? null];
  }
}

const tabs = new Map();
const jobs = {
  async open(number, { given }) {
    tabs.set(number, new (given[0] === "ag-ui" ? AgUiTab : UseChatTab)(...given));
    await tabs.get(number).load();
    return number;
  },
  close: (_, { tab }) => tabs.delete(tab),
  use: (_, { tab, command, given }) => tabs.get(tab)[command](...given),
};
await serve(jobs, () => {});
