/** Tabs that hold the official clients. It takes a command on each line, and answers with a screen. */

import { randomUUID } from "node:crypto";
import { createInterface } from "node:readline";
import { HttpAgent } from "@ag-ui/client";
import { Chat } from "@ai-sdk/react";
import { DefaultChatTransport, lastAssistantMessageIsCompleteWithApprovalResponses } from "ai";

let onChange = () => {};
const changed = () => onChange();

class UseChatTab {
  constructor(root, id, messages = []) {
    this.chat = new Chat({
      id,
      messages,
      transport: new DefaultChatTransport({ api: `${root}/api/chat` }),
      sendAutomaticallyWhen: lastAssistantMessageIsCompleteWithApprovalResponses,
    });
    this.chat["~registerMessagesCallback"](changed);
    this.chat["~registerStatusCallback"](() => {
      this.isBusy = ["submitted", "streaming"].includes(this.chat.status);
      changed();
    });
  }

  send(text) {
    this.isBusy = true;
    this.chat.sendMessage({ text });
  }

  answer(approved) {
    this.isBusy = true;
    const { approval } = this.chat.lastMessage.parts.find((p) => p.state === "approval-requested");
    this.chat.addToolApprovalResponse({ id: approval.id, approved });
  }

  resume() {
    this.isBusy = true;
    this.chat.resumeStream().then(() => {
      this.isBusy = false;
      changed();
    });
  }

  copy(root) {
    return new UseChatTab(root, this.chat.id, structuredClone(this.chat.messages));
  }

  leave() {
    return this.chat.stop();
  }

  screen() {
    const replies = this.chat.messages.filter(({ role }) => role === "assistant");
    const parts = replies.flatMap(({ parts }) => parts).filter((p) => p.type !== "step-start");
    const show = ({ type, text, state, output, errorText }) => {
      if (type === "text") return text;
      if (type === "reasoning") return `(${text})`;
      const result = state === "output-denied" ? "The call was denied." : (output ?? errorText);
      return `${type.replace("tool-", "")}: ${result ?? "..."}`;
    };
    const ending = replies.at(-1)?.metadata?.ending;
    return { shows: parts.map(show), ending, error: this.chat.error?.message };
  }
}

class AgUiTab {
  constructor(root, threadId, initialMessages = []) {
    this.agent = new HttpAgent({ url: `${root}/agent`, threadId, initialMessages });
    this.last = { messages: [], parameters: { runId: "elsewhere" } };
  }

  #run(parameters) {
    this.last = { messages: structuredClone(this.agent.messages), parameters };
    Object.assign(this, { isBusy: true, ending: undefined, error: undefined });
    const endings = { success: "completed", cancelled: "stopped", interrupt: "input_required" };
    const subscriber = {
      onMessagesChanged: changed,
      onRunErrorEvent: ({ event }) => {
        [this.ending, this.error] = [event.code, event.message];
      },
      onRunFinishedEvent: ({ event }) => {
        [this.ending, this.interrupts] = [endings[event.outcome.type], event.outcome.interrupts];
      },
    };
    const failed = (error) => {
      this.error = error.message;
    };
    const ended = () => {
      this.isBusy = false;
      changed();
    };
    this.agent.runAgent(parameters, subscriber).catch(failed).then(ended);
  }

  send(content) {
    this.agent.addMessage({ id: randomUUID(), role: "user", content });
    this.#run({ runId: randomUUID() });
  }

  answer(approved) {
    const answer = ({ id }) => ({ interruptId: id, status: "resolved", payload: { approved } });
    this.#run({ runId: randomUUID(), resume: this.interrupts.map(answer) });
  }

  resume() {
    this.agent.setMessages(this.last.messages);
    this.#run(this.last.parameters);
  }

  copy(root) {
    const tab = new AgUiTab(root, this.agent.threadId, structuredClone(this.agent.messages));
    return Object.assign(tab, { last: this.last, interrupts: this.interrupts });
  }

  leave() {
    this.agent.abortRun();
  }

  screen() {
    const { messages } = this.agent;
    const resultOf = (id) => {
      const results = messages.filter((each) => each.toolCallId === id);
      const texts = results.map(({ content }) => content.replace(/^{"error":"(.*)"}$/, "$1"));
      return texts.join() || "...";
    };
    const show = ({ role, content, toolCalls = [] }) => {
      if (role === "reasoning") return `(${content})`;
      const calls = toolCalls.map((call) => `${call.function.name}: ${resultOf(call.id)}`);
      return role === "assistant" ? [...(content ? [content] : []), ...calls] : [];
    };
    return { shows: messages.flatMap(show), ending: this.ending, error: this.error };
  }
}

const tabs = [];

async function until(isSo) {
  while (!isSo()) await new Promise((resolve) => (onChange = resolve));
}

const COMMANDS = {
  open: (_, client, root, id) =>
    tabs.push(new (client === "ag-ui" ? AgUiTab : UseChatTab)(root, id)) - 1,
  copy: (tab, root) => tabs.push(tab.copy(root)) - 1,
  async wait_for(tab, text) {
    await until(() => !tab.isBusy || tab.screen().shows.includes(text));
    return tab.screen().shows;
  },
  async settle(tab) {
    await until(() => !tab.isBusy);
    const { shows, ending = null, error = null } = tab.screen();
    return [shows, ending, error];
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const [command, number, ...given] = JSON.parse(line);
  const tab = tabs[number];
  const answer = await (COMMANDS[command]?.(tab, ...given) ?? tab[command](...given));
  console.log(JSON.stringify(answer ?? null));
}
