import assert from "node:assert/strict";
import test from "node:test";
import { createOpenAI } from "@ai-sdk/openai";
import { streamText } from "ai";
import { Supervisor } from "run-terminal";
import * as ai from "run-terminal/frameworks/ai";
import * as anthropic from "run-terminal/frameworks/anthropic";
import * as openai from "run-terminal/frameworks/openai";

const model = createOpenAI().chat("m");
const outcomeOf = (work) => new Supervisor({ strict: true }).run(work);

test("the AI SDK's result comes back whole, and the user's callbacks have run", async () => {
  const seen = [];
  const outcome = await outcomeOf(async (run) => {
    const settings = { model, prompt: "Hi", onFinish: ({ text }) => seen.push(text) };
    let given;
    const result = await ai.follow(run, (guard) => {
      given = streamText(guard(settings));
      return given;
    });
    seen.push(result === given, await result.finishReason);
  });
  assert.deepEqual([outcome.output, seen], ["Hello", ["Hello", true, "stop"]]);
});

test("a mistaken prompt is not blamed on the provider", async () => {
  const work = (run) =>
    ai.follow(run, (guard) => streamText(guard({ model, messages: [], onError() {} })));
  const { reason, code, retryable } = await outcomeOf(work);
  assert.deepEqual([reason, code, retryable], ["failed", "AI_InvalidPromptError", false]);
});

test("a wrong argument says what was expected", async () => {
  for (const [{ follow }, expected] of [
    [ai, /expected a function.*streamText\(guard.*got Promise/],
    [openai, /expected a stream.*stream: true.*got Object/],
    [anthropic, /expected a stream.*messages\.stream.*got Object/],
  ]) {
    const { code, error } = await outcomeOf((run) => follow(run, Promise.resolve({ text: "Hi" })));
    assert.equal(code, "TypeError");
    assert.match(error, expected);
    await assert.rejects(follow({}, {}), /run: expected/);
  }
});
