// Asks for a refund with the official client, approves it, and prints what the screen has shown.

import { Chat } from "@ai-sdk/react";
import { DefaultChatTransport, isToolUIPart } from "ai";

const api = `${process.argv[2]}/api/chat`;
const open = async () => {
  const messages = await (await fetch(`${api}/first`)).json();
  return new Chat({ id: "first", messages, transport: new DefaultChatTransport({ api }) });
};
const screenOf = (chat) =>
  chat.messages
    .flatMap(({ parts }) => parts.map((part) => (isToolUIPart(part) ? part.state : part.text)))
    .filter(Boolean);

const asking = await open();
await asking.sendMessage({ text: "call refund" });
const approving = await open();
const { id } = approving.lastMessage.parts.find(isToolUIPart).approval;
await approving.addToolApprovalResponse({ id, approved: true });
await approving.sendMessage();
console.log(JSON.stringify([asking, approving, await open()].map(screenOf)));
