// test_provider_errors.py runs this, and gives it the failures that its server plays.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http2";
import test from "node:test";
import { createAnthropic } from "@ai-sdk/anthropic";
import { createOpenAI } from "@ai-sdk/openai";
import Anthropic from "@anthropic-ai/sdk";
import { BedrockRuntimeClient, ConverseStreamCommand } from "@aws-sdk/client-bedrock-runtime";
import { GoogleGenAI } from "@google/genai";
import { ServiceException } from "@smithy/core/client";
import { NodeHttpHandler } from "@smithy/node-http-handler";
import { generateText, streamText } from "ai";
import { Ollama } from "ollama";
import OpenAI from "openai";
import { Supervisor } from "run-terminal";
import { following } from "run-terminal/frameworks";

const FAILURES = JSON.parse(process.env.FAILURES);
const LOST = ["refused", "reset", "cut"];
const CHAT = { model: "m", messages: [{ role: "user", content: "Hi" }], stream: true };
const options = (baseURL) => ({ baseURL, apiKey: "none", maxRetries: 0 });

async function askBedrock(endpoint, requestHandler) {
  const credentials = { accessKeyId: "none", secretAccessKey: "none" };
  const settings = { endpoint, credentials, requestHandler, region: "us-east-1", maxAttempts: 1 };
  const command = new ConverseStreamCommand({ modelId: "m", messages: [] });
  return (await new BedrockRuntimeClient(settings).send(command)).stream;
}

function askGoogle(baseUrl) {
  const httpOptions = { baseUrl, retryOptions: { attempts: 1 } };
  const { models } = new GoogleGenAI({ apiKey: "none", vertexai: false, httpOptions });
  return models.generateContentStream({ model: "m", contents: "Hi" });
}

async function* askAiSdk(model, url) {
  const request = { model, prompt: "Hi", maxRetries: 0, maxOutputTokens: 9 };
  if (!url.includes("/stream-")) return await generateText(request);
  for await (const part of streamText({ ...request, onError() {} }).fullStream) {
    if (part.type === "error") throw part.error;
  }
}

const CLIENTS = {
  openai: (url) => new OpenAI(options(url)).chat.completions.create(CHAT),
  anthropic: (url) => new Anthropic(options(url)).messages.create({ ...CHAT, max_tokens: 9 }),
  google: askGoogle,
  ollama: (host) => new Ollama({ host }).chat(CHAT),
  bedrock: (url) => askBedrock(url, new NodeHttpHandler()), // That server has no HTTP/2.
  "openai-ai": (url) => askAiSdk(createOpenAI(options(url)).chat("m"), url),
  "anthropic-ai": (url) => askAiSdk(createAnthropic(options(url))("m"), url),
};
// These come as the platform's own errors, and a tool's request could have thrown the same.
const UNMARKED = { openai: ["cut"], google: LOST, ollama: [...LOST, "stream-500"], bedrock: LOST };

const outcomeOf = (work) => new Supervisor().run(work);

function inACall(ask) {
  const read = async (reply) => {
    const call = reply.beginCall();
    try {
      for await (const _ of await ask()) call.progress();
    } catch (thrown) {
      call.fail(thrown);
    }
    call.end();
  };
  return outcomeOf((run) => following(run, read));
}

function withNoFollow(ask) {
  return outcomeOf(async () => void (await Array.fromAsync(await ask())));
}

function assertNamed(outcome, { code, retry_after_ms: wait = null }) {
  const got = [outcome.reason, outcome.code, outcome.retryAfterMs ?? null, outcome.retryable];
  assert.deepEqual(got, ["failed", code, wait, ["rate_limited", "provider_error"].includes(code)]);
}

for (const [client, askAt] of Object.entries(CLIENTS)) {
  for (const [name, failure] of Object.entries(FAILURES[client.split("-")[0]])) {
    test(`${client}: ${name}`, async () => {
      const ask = () => askAt(failure.url);
      assertNamed(await inACall(ask), failure);
      const outcome = await withNoFollow(ask);
      const isUnmarked = UNMARKED[client]?.includes(name);
      assertNamed(outcome, isUnmarked ? { code: outcome.exception.name } : failure);
    });
  }
}

test("Bedrock's own transport, HTTP/2, loses its connection", async (context) => {
  const server = createServer().on("stream", (stream) => {
    stream.on("error", () => {});
    stream.session.destroy(new Error("reset"));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  context.after(() => server.close());
  for (const url of [FAILURES.bedrock.refused.url, `http://127.0.0.1:${server.address().port}`]) {
    assertNamed(await inACall(() => askBedrock(url)), { code: "provider_error" });
  }
});

test("the AI SDK's error after its retries has the code of the last attempt", async () => {
  const urls = [FAILURES.openai[500].url, FAILURES.openai[429].url];
  const inTurn = async (_, request) => {
    const response = await fetch(`${urls.shift()}/`, request);
    const atOnce = urls.length > 0 && { status: 500, headers: { "retry-after-ms": "1" } };
    return atOnce ? new Response(response.body, atOnce) : response;
  };
  const model = createOpenAI({ ...options(urls[0]), fetch: inTurn }).chat("m");
  const outcome = await outcomeOf(() => generateText({ model, prompt: "Hi", maxRetries: 1 }));
  assert.equal(outcome.exception.name, "AI_RetryError");
  assertNamed(outcome, FAILURES.openai[429]);
});

test("an error that is not a provider's keeps its code", async () => {
  const named = (name, fields) => Object.assign(new Error("It failed."), { name }, fields);
  const cause = await CLIENTS.openai(FAILURES.openai[429].url).catch((thrown) => thrown);
  for (const error of [
    named("HTTPError", { response: await fetch(FAILURES.openai[429].url) }),
    named("ApiError", { status: 429 }),
    named("MailError", { status_code: 429, error: "Slow down." }),
    named("LookupError", { cause }),
    named("AI_RetryError", { lastError: named("HTTPError", { status: 429 }) }),
    // Every AWS service's errors have this base, as S3's do.
    new ServiceException({
      name: "SlowDown",
      $fault: "server",
      $metadata: { httpStatusCode: 503 },
    }),
  ]) {
    const fail = () => Promise.reject(error);
    assertNamed(await outcomeOf(fail), { code: error.name });
    assertNamed(await outcomeOf((run) => following(run, fail)), { code: error.name });
  }
});

test("a request that never left is not blamed on the provider", async () => {
  const model = createOpenAI(options(FAILURES.openai[500].url)).chat("m");
  const outcome = await inACall(() => generateText({ model, messages: [] }));
  assertNamed(outcome, { code: "AI_InvalidPromptError" });
});
