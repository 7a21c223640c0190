/** The operation `sse`, which plays events through an encoder, and a timeline's use of `toSse`. */

import {
  RunEvent,
  type RunHandle,
  RunOutcome,
  type SseOptions,
  type Turn,
  toMessages,
  toSse,
} from "../index.js";
import { readPost, wantedBy } from "../screen/posts.js";
import { encoderFor, endMark, frames } from "../sse/wire.js";
import { camelKeys, type Given } from "./serve.js";

export async function* readChunks(handle: RunHandle<unknown>, action: Given, stage: SseOptions) {
  const options = { ...camelKeys(action.options ?? {}), after: action.after, ...stage };
  for await (const text of toSse(handle, action.protocol, options)) {
    for (const line of text.split("\n")) {
      if (stage.signal?.aborted || !line.startsWith("data: ")) continue;
      const data = line.slice("data: ".length);
      yield data === "[DONE]" ? { type: data } : JSON.parse(data);
    }
  }
}

export function encode(given: Given): unknown {
  const {
    thread_id: threadId,
    run_id: runId,
    known_calls: knownCalls,
    ...flags
  } = given.options ?? {};
  const defaults = {
    reasoning: true,
    tools: true,
    errors: false,
    internals: false,
    continues: false,
  };
  const encoder = encoderFor(given.protocol, "r", {
    ...defaults,
    ...flags,
    threadId,
    runId,
    knownCalls,
  });
  const earlier = (given.earlier ?? []).map((each: Given) => ({
    runId: each.run_id,
    events: eventsOf(each),
    answers: new Map(Object.entries(each.answers ?? {})),
  }));
  const [chunks, events] = [encoder.start(earlier), eventsOf(given)];
  const end = events.findIndex(({ type }) => type === "end");
  for (const event of events.slice(0, end + 1 || undefined)) chunks.push(...encoder.add(event));
  if (end < 0) chunks.push(...encoder.fail());
  return given.as_text ? frames(chunks) + endMark(given.protocol) : chunks;
}

export function showHistory(given: Given): unknown {
  return toMessages(turnsOf(given), given.protocol, given.options);
}

export function planPost(given: Given): unknown {
  const post = readPost(given.protocol, given.body);
  const wanted = wantedBy(post, given.protocol, given.key ?? "k", turnsOf(given));
  const { runId, input = null, resumes = null, replaces = null } = wanted;
  return { chat: post.chat, run_id: runId, input, resumes, replaces };
}

function turnsOf(given: Given): Turn[] {
  return (given.turns ?? []).map(({ run_id, input, resumes, outcome, events = [] }: Given) => ({
    runId: run_id,
    input: input ?? null,
    resumes: resumes ?? null,
    outcome: outcome ? RunOutcome.fromDict(outcome) : null,
    events: eventsOf({ events }),
  }));
}

function eventsOf(run: Given): RunEvent[] {
  return run.events.map((row: Given, at: number) => RunEvent.fromDict({ number: at + 1, ...row }));
}
