/** Gives each stream on its input to the official client, and prints the error that it ends with. */

import { json } from "node:stream/consumers";
import { HttpAgent } from "@ag-ui/client";
import { Chat } from "@ai-sdk/react";
import { DefaultChatTransport } from "ai";
import { SSE_HEADERS } from "run-terminal";

const READERS = {
  async "ai-sdk"(fetch) {
    const chat = new Chat({ transport: new DefaultChatTransport({ fetch }) });
    await chat.sendMessage({ text: "Hi" });
    return chat.error?.message;
  },
  async "ag-ui"(fetch) {
    let error;
    const onRunErrorEvent = ({ event }) => {
      error = event.message;
    };
    await new HttpAgent({ url: "http://127.0.0.1", fetch }).runAgent({}, { onRunErrorEvent });
    return error;
  },
};

const errors = [];
for (const [protocol, text] of await json(process.stdin)) {
  errors.push(await READERS[protocol](async () => new Response(text, { headers: SSE_HEADERS })));
}
console.log(JSON.stringify(errors));
