// The Node version of following.py: following.mjs URL API CHUNKS

import assert from "node:assert/strict";
import OpenAI from "openai";
import { Supervisor } from "run-terminal";
import { follow } from "run-terminal/frameworks/openai";
import { inTurns } from "./measuring.mjs";

const [baseURL, api, chunks] = process.argv.slice(2);
const client = new OpenAI({ baseURL, apiKey: "none" });
const messages = [{ role: "user", content: `count ${chunks}` }];
const request = () =>
  api === "chat"
    ? client.chat.completions.create({ model: "m", messages, stream: true })
    : client.responses.create({ model: "m", input: messages, stream: true });

async function followed() {
  const work = (run) => follow(run, request());
  return (await new Supervisor().run(work, { idleTimeoutMs: 60_000 })).output;
}

async function bare() {
  const pieces = [];
  for await (const chunk of await request()) {
    if (chunk.choices) pieces.push(chunk.choices[0]?.delta.content ?? "");
    else if (chunk.type === "response.output_text.delta") pieces.push(chunk.delta);
  }
  return pieces.join("");
}

const checked = (read) => async () => assert((await read()).length > Number(chunks));
console.log(JSON.stringify(await inTurns([followed, bare].map(checked), 9)));
