// Compiled, never run: each `follow` gives its framework's own type.

import Anthropic from "@anthropic-ai/sdk";
import { streamText } from "ai";
import OpenAI from "openai";
import type { Run } from "run-terminal";
import * as ai from "run-terminal/frameworks/ai";
import * as anthropic from "run-terminal/frameworks/anthropic";
import * as openai from "run-terminal/frameworks/openai";

export async function work(run: Run): Promise<(string | null)[]> {
  const request = { model: "m", messages: [], max_tokens: 1 };
  const client = new OpenAI();
  const result = await ai.follow(run, streamText(request));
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
