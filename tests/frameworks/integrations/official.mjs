// The Node version of official.py.

import Anthropic from "@anthropic-ai/sdk";
import OpenAI from "openai";
import * as anthropic from "run-terminal/frameworks/anthropic";
import * as openai from "run-terminal/frameworks/openai";

const SETTINGS = { apiKey: "none", maxRetries: 0 };

export const openaiClient = ({ url }) => new OpenAI({ ...SETTINGS, baseURL: `${url}/v1` });

export function request(setting) {
  const chat = { model: "m", messages: [{ role: "user", content: setting.prompt }] };
  const client = openaiClient(setting);
  const { messages } = new Anthropic({ ...SETTINGS, baseURL: setting.url });
  const usage = { stream_options: { include_usage: true } };
  return {
    completions: [openai.follow, client.chat.completions, { ...chat, ...usage }],
    responses: [openai.follow, client.responses, { model: "m", input: setting.prompt }],
    messages: [anthropic.follow, messages, { ...chat, max_tokens: 9 }],
  }[setting.dialect];
}

export function textOf(result, dialect) {
  if (dialect === "messages") return result.content.map(({ text = "" }) => text).join("");
  return dialect === "responses" ? result.output_text : result.choices[0].message.content;
}
