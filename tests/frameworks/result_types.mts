// Compiled, never run: each `follow` gives its framework's own type.

import Anthropic from "@anthropic-ai/sdk";
import { generateText, Output, streamText, ToolLoopAgent, tool } from "ai";
import OpenAI from "openai";
import type { Run } from "run-terminal";
import * as ai from "run-terminal/frameworks/ai";
import * as anthropic from "run-terminal/frameworks/anthropic";
import * as openai from "run-terminal/frameworks/openai";
import { z } from "zod";

export async function work(run: Run): Promise<(string | null)[]> {
  const request = { model: "m", messages: [], max_tokens: 1 };
  const client = new OpenAI();
  const result = await ai.follow(run, (guard) => streamText(guard({ model: "m", prompt: "Hi" })));
  const completion = await openai.follow(run, client.chat.completions.stream(request));
  const response = await openai.follow(run, client.responses.stream({ model: "m" }));
  const message = await anthropic.follow(run, new Anthropic().messages.stream(request));
  const text = await openai.follow(run, client.responses.create({ model: "m", stream: true }));
  // @ts-expect-error: it is not a stream.
  await openai.follow(run, client.responses.create({ model: "m" }));
  // @ts-expect-error: none of them is `any`.
  const _: number[] = [result, completion, response, message, text].slice();
  return [await result.text, completion.id, response.output_text, message.stop_reason, text];
}

export async function requested(run: Run): Promise<(string | null | undefined)[]> {
  const [client, { messages }] = [new OpenAI(), new Anthropic()];
  const completion = await openai.follow(run, client.chat.completions, {
    model: "m",
    messages: [{ role: "user", content: "Hi" }],
  });
  const response = await openai.follow(run, client.responses, { model: "m", input: "Hi" });
  const message = await anthropic.follow(run, messages, { model: "m", messages: [], max_tokens: 1 });
  // @ts-expect-error: the request is the client's own type.
  await openai.follow(run, client.chat.completions, { model: "m", mesages: [] });
  // @ts-expect-error: it is not `any`.
  const _: number = completion;
  return [completion.choices[0]?.message.content, response.output_text, message.stop_reason];
}

/** `guard` keeps the types of the tools and the output, in the result and in the callbacks. */
export async function guarded(run: Run): Promise<number[]> {
  const schema = z.object({ cents: z.number() });
  const tools = { refund: tool({ inputSchema: schema, execute: ({ cents }) => cents }) };
  const output = Output.object({ schema });
  const seen: (number | undefined)[] = [];
  const streamed = await ai.follow(run, (guard) =>
    streamText(
      guard({
        model: "m",
        messages: [{ role: "user", content: "Hi" }],
        tools,
        output,
        onStepEnd: (step) => void seen.push(step.staticToolResults[0]?.output),
      }),
    ),
  );
  const agent = new ToolLoopAgent({ model: "m", tools, output });
  const answered = await ai.follow(run, async (guard) => {
    await generateText(guard({ model: "m", prompt: "Hi" }, { shown: false }));
    return new ToolLoopAgent(guard(agent.settings)).stream({ prompt: "Hi" });
  });
  // @ts-expect-error: it has begun without a guard.
  await ai.follow(run, agent.stream({ prompt: "Hi" }));
  // @ts-expect-error: it is not `any`.
  (await streamed.output).euros;
  // @ts-expect-error: it is not `any`.
  (await answered.output).euros;
  // @ts-expect-error: it is not a stream.
  await ai.follow(run, (guard) => generateText(guard({ model: "m", prompt: "Hi" })));
  const outputs = await Promise.all([streamed.output, answered.output]);
  return outputs.map(({ cents }) => cents);
}

/** With `remember`, the settings need no prompt. */
export async function remembering(run: Run): Promise<number[]> {
  const schema = z.object({ cents: z.number() });
  const tools = { refund: tool({ inputSchema: schema, execute: ({ cents }) => cents }) };
  const output = Output.object({ schema });
  const streamed = await ai.follow(
    run,
    (guard) => streamText(guard({ model: "m", tools, output })),
    { remember: true },
  );
  const agent = new ToolLoopAgent({ model: "m", tools, output });
  const answered = await ai.follow(
    run,
    async (guard) => {
      await generateText(guard({ model: "m", prompt: "Hi" }, { shown: false }));
      const settings = guard(agent.settings);
      return new ToolLoopAgent(settings).stream({ messages: settings.messages });
    },
    { remember: true },
  );
  // @ts-expect-error: it is not `any`.
  (await streamed.output).euros;
  // @ts-expect-error: only `remember` gives it a chat.
  await ai.follow(run, (guard) => streamText(guard({ model: "m" })));
  return [(await streamed.output).cents, (await answered.output).cents];
}

export async function misspelt(run: Run): Promise<void> {
  await ai.follow(run, (guard) => streamText(guard({ model: "m", prompt: "Hi", temperature: 1 })));
  // @ts-expect-error: the AI SDK alone would refuse it too.
  await ai.follow(run, (guard) => streamText(guard({ model: "m", prompt: "Hi", temprature: 1 })));
  // @ts-expect-error: also where the chat is remembered.
  await ai.follow(run, (guard) => streamText(guard({ model: "m", tool: {} })), { remember: true });
}
