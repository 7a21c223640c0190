/** `toSse` and `toResponse`: read a handle for as long as a client listens (SSE-2). */

import {
  checkBoolean,
  checkDuration,
  checkOptionalText,
  checkOptions,
} from "../contract/checks.js";
import { ContractError } from "../contract/errors.js";
import type { RunEvent } from "../contract/event.js";
import type { Ledger } from "../ledger/ledger.js";
import { DrainingError } from "../supervisor/errors.js";
import { type Reading, RunHandle, sizeOf } from "../supervisor/handle.js";
import { systemClock, within } from "../supervisor/runtime/clock.js";
import { consoleLogger, type Logger, warningsTo } from "../supervisor/runtime/log.js";
import { ReadAhead } from "../supervisor/runtime/reading.js";
import { type Chunk, checkKnownCalls, type PausedRun } from "./encoder.js";
import {
  chunksOf,
  encoderFor,
  endMark,
  frames,
  KEEP_ALIVE,
  SSE_HEADERS,
  type SseProtocol,
} from "./wire.js";

export interface SseOptions {
  reasoning?: boolean | undefined;
  tools?: boolean | undefined;
  /** Send the text of errors, and not only a plain sentence. */
  errors?: boolean | undefined;
  /** Send models' names, child runs' ids, a paused run's result and its requests' own keys. */
  internals?: boolean | undefined;
  after?: number | undefined;
  threadId?: string | undefined;
  runId?: string | undefined;
  /** For AG-UI: the ids of the calls that the thread has, so that a new call gets one of its own. */
  knownCalls?: readonly string[] | undefined;
  /** With it, a run that resumes another is sent as the rest of that one's reply. */
  ledger?: Ledger | undefined;
  /** The client has the paused part of the reply, so that is not sent again. */
  continues?: boolean | undefined;
  keepAliveMs?: number | undefined;
  signal?: AbortSignal | undefined;
  logger?: Logger | undefined;
}

const OPTIONS = [
  ...["reasoning", "tools", "errors", "after", "threadId", "runId", "ledger", "continues"],
  ...["internals", "knownCalls", "keepAliveMs", "signal", "logger"],
];

/** The text of a run's server-sent events. Leaving it ends the read, and not the run. */
export function toSse<Result>(
  handle: RunHandle<Result>,
  protocol: SseProtocol,
  options: SseOptions = {},
): Reading<string> {
  if (!(handle instanceof RunHandle)) {
    throw new ContractError("not_a_handle", "handle", handle, "a RunHandle");
  }
  const { after, ledger, signal, logger = consoleLogger } = checkOptions(options, OPTIONS);
  const encoder = encoderFor(protocol, handle.runId, {
    reasoning: checkBoolean("reasoning", options.reasoning ?? true),
    tools: checkBoolean("tools", options.tools ?? true),
    errors: checkBoolean("errors", options.errors ?? false),
    internals: checkBoolean("internals", options.internals ?? false),
    continues: checkBoolean("continues", options.continues ?? false),
    threadId: checkOptionalText("thread_id", options.threadId),
    runId: checkOptionalText("run_id", options.runId),
    knownCalls: checkKnownCalls(options.knownCalls ?? []),
  });
  const left = new AbortController();
  const events = handle.events({
    after,
    signal: left.signal,
    untilDrained: true,
  }) as Reading<RunEvent>;
  if (after && protocol !== "events") {
    throw new ContractError("not_a_count", "after", after, `0, since ${protocol} has no cursor`);
  }
  const everyMs = checkDuration("keepAliveMs", options.keepAliveMs ?? 15_000);

  async function* texts(): Reading<string> {
    const [ahead, stopReading] = [new ReadAhead(events, sizeOf), () => left.abort()];
    const unsent: Chunk[] = [];
    let opening = "";
    if (signal?.aborted) stopReading();
    signal?.addEventListener("abort", stopReading);
    try {
      const earlier =
        ledger && protocol !== "events" ? await earlierRuns(ledger, handle.runId) : [];
      // Some servers hold the headers back until there is a body.
      opening = frames(encoder.start(earlier)) || KEEP_ALIVE;
      yield opening;
      for (let dueAt = systemClock.now() + everyMs; ; ) {
        const ready = ahead.untilReady();
        while (!(await within(systemClock, dueAt - systemClock.now(), ready))) {
          yield KEEP_ALIVE;
          dueAt = systemClock.now() + everyMs;
        }
        const batch = ahead.take();
        if (batch.length === 0) break;
        for (const chunk of chunksOf(encoder, batch)) unsent.push(chunk);
        if (unsent.length === 0) continue;
        yield frames(unsent.splice(0));
        dueAt = systemClock.now() + everyMs;
      }
    } catch (error) {
      // The run goes on elsewhere, so the client is to come again.
      if (error instanceof DrainingError) return yield frames(encoder.fail());
      const about = { runId: handle.runId, error };
      if (!left.signal.aborted) warningsTo(logger)("its events could not be sent", about);
      yield frames([...(opening ? unsent : encoder.start([])), ...encoder.fail()]);
    } finally {
      signal?.removeEventListener("abort", stopReading);
      stopReading();
      await ahead.close();
    }
    if (endMark(protocol)) yield endMark(protocol);
  }

  const stream = texts();
  // A generator's own `return` would wait behind a read, which may wait for minutes.
  const leave = stream.return.bind(stream);
  stream.return = (value) => {
    left.abort();
    return leave(value);
  };
  return stream;
}

/** A web `Response` with `toSse` as its body. A dropped connection ends the read. */
export function toResponse<Result>(
  handle: RunHandle<Result>,
  protocol: SseProtocol,
  options: SseOptions = {},
): Response {
  const [texts, utf8] = [toSse(handle, protocol, options), new TextEncoder()];
  let isCancelled = false;
  const source = {
    async pull(controller: ReadableStreamDefaultController<Uint8Array>) {
      const { done, value } = await texts.next();
      if (isCancelled) return;
      if (done) controller.close();
      else controller.enqueue(utf8.encode(value));
    },
    async cancel() {
      isCancelled = true;
      await texts.return();
    },
  };
  return new Response(new ReadableStream(source, { highWaterMark: 0 }), { headers: SSE_HEADERS });
}

async function earlierRuns(ledger: Ledger, lastId: string): Promise<PausedRun[]> {
  const runs = new Map<string, PausedRun>();
  let record = await ledger.get(lastId);
  while (record?.resumes && !runs.has(record.resumes)) {
    const [runId, input] = [record.resumes, (await ledger.inputs(record.runId)).at(-1)];
    const [key, events] = [record.key, (await ledger.events(runId)) as RunEvent[]];
    record = await ledger.get(runId);
    // It has been pruned, and another key may have taken its id since.
    if (events.length === 0 || !record || record.key !== key) break;
    const isObject = typeof input === "object" && input !== null && !Array.isArray(input);
    runs.set(runId, { runId, events, answers: new Map(isObject ? Object.entries(input) : []) });
  }
  return [...runs.values()].reverse();
}
