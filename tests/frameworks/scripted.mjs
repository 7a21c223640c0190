// For tests that need no server: a `fetch` that speaks Chat Completions, and a run's whole story.

import { Supervisor } from "run-terminal";
import { ManualClock } from "run-terminal/testing";

export const IDLE = 30_000;

const delta = (delta, finish_reason = null) => ({ choices: [{ index: 0, delta, finish_reason }] });
export const text = (content) => delta({ role: "assistant", content });
export const finish = (reason) => delta({}, reason);
export const refusal = (refusal) => delta({ role: "assistant", refusal });
export const says = (content, reason = "stop") => [text(content), finish(reason)];

export function call(name, json = "{}", index = 0) {
  const tool = { index, id: `${name}-id`, type: "function", function: { name, arguments: json } };
  return delta({ role: "assistant", tool_calls: [tool] });
}

/** A client's options. Each reply is a list of chunks or an HTTP status, and the last repeats. */
export function scripted(...replies) {
  const requests = [];
  const fetch = async (_, { body }) => {
    const reply = replies[Math.min(requests.push(JSON.parse(body)), replies.length) - 1];
    if (typeof reply === "number") return Response.json({ error: {} }, { status: reply });
    const head = { id: crypto.randomUUID(), model: "m" };
    const events = reply.map((chunk) => `data: ${JSON.stringify({ ...head, ...chunk })}\n\n`);
    return new Response(events.join(""), { headers: { "content-type": "text/event-stream" } });
  };
  return { fetch, requests, baseURL: "http://127.0.0.1/v1", apiKey: "none", maxRetries: 0 };
}

/** `work` also gets a way to stop its run, and one to take far longer than the idle timeout. */
export async function play(work) {
  const [clock, events, seen] = [new ManualClock(), [], {}];
  const controls = { stop: () => handle.stop(), takeLong: () => clock.advance(10 * IDLE) };
  const handle = new Supervisor({ clock }).start(
    async (run) => {
      seen.result = await work(run, controls);
    },
    { timeoutMs: 100 * IDLE, idleTimeoutMs: IDLE, graceMs: null },
  );
  for await (const event of handle.events()) events.push(event);
  const { reason, code, output = null, error, usage, requests } = await handle.outcome();
  const results = events.filter(({ type }) => type === "tool_result");
  return { ...seen, ending: code ?? reason, output, error, usage, requests, results };
}
