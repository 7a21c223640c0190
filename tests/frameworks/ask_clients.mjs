// The Node version of ask_clients.py. Here only the caller can name the model of a `create`.

import Anthropic from "@anthropic-ai/sdk";
import OpenAI from "openai";
import { Supervisor } from "run-terminal";
import * as anthropic from "run-terminal/frameworks/anthropic";
import * as openai from "run-terminal/frameworks/openai";

async function work(api, form, request, run) {
  const client = new (api === "messages" ? Anthropic : OpenAI)({ maxRetries: 0 });
  const { follow } = api === "messages" ? anthropic : openai;
  const resource = (api === "completions" ? client.chat : client)[api];
  if (form === "request") await follow(run, resource, request);
  else await follow(run, resource.create({ ...request, stream: true }), { model: request.model });
}

for (const [api, form, request] of JSON.parse(process.argv[2])) {
  const handle = new Supervisor().start((run) => work(api, form, request, run));
  const events = [];
  for await (const event of handle.events()) {
    events.push(event);
    if (event.text === "Stop me") await handle.stop();
  }
  console.log(JSON.stringify({ outcome: await handle.outcome(), events: events.slice(0, -1) }));
}
