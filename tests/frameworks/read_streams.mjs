/** Gives each stream on its input to the official client, and prints the error that it ends with. */

import { json } from "node:stream/consumers";
import { HttpAgent } from "@ag-ui/client";
import { Chat } from "@ai-sdk/react";
import { DefaultChatTransport } from "ai";
import * as ai5 from "ai-5";
import * as ai6 from "ai-6";
import { SSE_HEADERS } from "run-terminal";

async function readWith(sdk, fetch) {
  let error;
  const stream = await new sdk.DefaultChatTransport({ fetch }).sendMessages({ messages: [] });
  const onError = ({ message }) => {
    error ??= message;
  };
  await Array.fromAsync(sdk.readUIMessageStream({ stream, onError }));
  return error;
}

const READERS = {
  "ai-sdk-5": (fetch) => readWith(ai5, fetch),
  "ai-sdk-6": (fetch) => readWith(ai6, fetch),
  "ai-sdk": (fetch) => READERS["ai-sdk-7"](fetch),
  async "ai-sdk-7"(fetch) {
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
