/** `chatRoutes`: send, history, resume and stop, for one registered work. */

import { checkCount, checkId, checkObject, checkOptionalId } from "../contract/checks.js";
import { attempt } from "../contract/complaint.js";
import { ContractError, unknownWord } from "../contract/errors.js";
import { checkText } from "../contract/event.js";
import { isForTheClient } from "../contract/request.js";
import type { Turn } from "../ledger/model/turn.js";
import type { ChatProtocol } from "../screen/client.js";
import {
  callsBefore,
  countedAnswers,
  type MessagesOptions,
  toMessages,
} from "../screen/messages.js";
import { readPost, runIdFor, wantedBy } from "../screen/posts.js";
import { type SseOptions, toResponse } from "../sse/stream.js";
import { frames } from "../sse/wire.js";
import type { RunHandle } from "../supervisor/handle.js";
import { makePlan, type RunOptions } from "../supervisor/options.js";
import { checkHook } from "../supervisor/runtime/hooks.js";
import { consoleLogger, type Logger, warningsTo } from "../supervisor/runtime/log.js";
import { LEDGER, REPORTED, Supervisor } from "../supervisor/supervisor.js";
import { checkFiles, checkOrigins } from "./files.js";
import { asJson, MAX_BODY, readBody, refusal } from "./http.js";

const OF_ONE_RUN = [
  ...(["runId", "key", "input", "resumes", "replaces"] as const),
  ...(["parent", "classify", "signal"] as const),
];
const JUST_ENDED_MS = 60_000; // A reply may end between a page's read of the history and its resume.

type Key = string | null | undefined | false;

export interface ChatRoutesOptions
  extends MessagesOptions,
    Omit<RunOptions, (typeof OF_ONE_RUN)[number]> {
  /** Gives the key of this user's chat, or nothing to refuse them. */
  authorize: (request: Request, chatId: string) => Key | Promise<Key>;
  protocol?: ChatProtocol | undefined;
  /** The path that the client posts to. By default, it is `/api/chat`. */
  basePath?: string | undefined;
  /** On a serverless host, it is given each run's end, which includes the supervisor's `onEnd`. */
  waitUntil?: ((done: Promise<void>) => void) | undefined;
  /** In bytes. */
  maxBody?: number | undefined;
  /** Where a user's file may be, such as `https://files.example.com`, unless it is a data URL. */
  fileOrigins?: readonly string[] | undefined;
  logger?: Logger | undefined;
}

export function chatRoutes(
  supervisor: Supervisor,
  name: string,
  options: ChatRoutesOptions,
): (request: Request) => Promise<Response> {
  if (!(supervisor instanceof Supervisor)) {
    throw new ContractError("not_a_supervisor", "supervisor", supervisor, "a Supervisor");
  }
  const ledger = supervisor[LEDGER];
  if (!ledger) throw new ContractError("needs_a_ledger", "chatRoutes", ledger, "a ledger");
  checkObject("options", options);
  const { authorize, protocol = "ai-sdk", basePath = "/api/chat", waitUntil, ...others } = options;
  const { reasoning, tools, errors, maxBody = MAX_BODY, logger, ...rest } = others;
  const { fileOrigins = [], ...runOptions } = rest;
  const [shown, warn] = [{ reasoning, tools, errors }, warningsTo(logger ?? consoleLogger)];
  const base = checkText("basePath", basePath).split("/").filter(Boolean);
  // A bad option is refused now, and not at the first request.
  const single = OF_ONE_RUN.find((option) => option in runOptions);
  if (single) throw unknownWord("option", single, ["those that all of a chat's runs can share"]);
  makePlan(() => {}, { ...runOptions, key: "chat" });
  toMessages([], protocol, shown);
  checkId("name", name);
  checkCount("maxBody", maxBody);
  const origins = checkOrigins("fileOrigins", fileOrigins);
  checkHook("authorize", authorize, "a function that takes the request and the chat's id");
  if (waitUntil != null) checkHook("waitUntil", waitUntil, "a function that takes a promise");

  async function route(request: Request): Promise<Response> {
    const { pathname } = new URL(request.url);
    const segments = pathname.slice(1).replace(/\/$/, "").split("/").filter(Boolean);
    const [escaped, action, ...more] = segments.slice(base.length);
    const isOurs = base.every((each, at) => each === segments[at]) && more.length === 0;
    if (!(isOurs && [undefined, "stream", "stop"].includes(action))) {
      throw new ContractError("not_found", "path", pathname, `a chat's route under ${basePath}`);
    }
    const method = escaped === undefined || action === "stop" ? "POST" : "GET";
    if (request.method !== method) {
      throw new ContractError("wrong_method", "method", request.method, method);
    }
    if (escaped === undefined) return post(request);
    const chat = checkId(
      "chat",
      attempt(() => decodeURIComponent(escaped)),
    );
    const key = await keyOf(request, chat);
    if (action) return action === "stop" ? stop(request, key) : resume(key, chat);
    return asJson(toMessages(await supervisor.history(key), protocol, shown));
  }

  async function keyOf(request: Request, chat: string): Promise<string> {
    try {
      const key = await authorize(request, chat);
      if (key) return checkId("key", key);
    } catch (cause) {
      // Whatever its class, it is not the client's to read.
      throw new Error(`authorize failed: ${cause}`, { cause });
    }
    throw new ContractError("forbidden", "chat", chat, "a chat of this user");
  }

  async function post(request: Request): Promise<Response> {
    const posted = readPost(protocol, await readBody(request, maxBody));
    checkFiles(posted, origins);
    const key = await keyOf(request, posted.chat);
    let turns = await supervisor.history(key);
    const wanted = wantedBy(posted, protocol, key, turns);
    const handle = await (wanted.input
      ? supervisor.submit<string>(name, { ...runOptions, ...wanted, key })
      : supervisor.attach(wanted.runId));
    if (!handle) return nothing();
    const given = { threadId: posted.chat, runId: posted.name, continues: !posted.message };
    const [isAgUi, isStale] = [protocol === "ag-ui", !handle.isNew || wanted.replaces];
    const hasLost = !(posted.message || handle.isNew || isAgUi);
    // No other stream uses them.
    if (wanted.input && isStale && (isAgUi || hasLost)) turns = await supervisor.history(key);
    const response = stream(handle, turns, given);
    if (!hasLost) return response;
    const counted = new TextEncoder().encode(frames(countedAnswers(turns, handle.runId, protocol)));
    const afterThem = new TransformStream({ start: (controller) => controller.enqueue(counted) });
    return new Response(response.body?.pipeThrough(afterThem), response);
  }

  async function resume(key: string, threadId: string): Promise<Response> {
    const turns = await supervisor.history(key, { last: protocol === "ag-ui" ? undefined : 1 });
    const last = turns.at(-1);
    const handle = last && (await isToBeSent(last, key)) && (await supervisor.attach(last.runId));
    return handle ? stream(handle, turns, { threadId }) : nothing();
  }

  async function isToBeSent({ outcome, resumes, events }: Turn, key: string): Promise<boolean> {
    if (!outcome) return true;
    if (["ai-sdk-5", "ag-ui"].includes(protocol)) return false; // They would show it twice.
    if (outcome.requests.some(isForTheClient)) return true;
    const hasRetracted = events.some(({ type }) => type === "retract");
    // The history says it better than this stream can.
    if ((resumes || hasRetracted) && protocol !== "ai-sdk-7") return false;
    return Boolean(await supervisor.attach({ key, endedWithinMs: JUST_ENDED_MS }));
  }

  async function stop(request: Request, key: string): Promise<Response> {
    const body = checkObject("body", await readBody(request, maxBody));
    const names = ["messageId", "runId"].flatMap((each) => checkOptionalId(each, body[each]) ?? []);
    // The ledger keeps a stop for a run that has not started yet.
    const stops = await Promise.all(names.map((each) => supervisor.stop(runIdFor(key, each))));
    return asJson({ stopped: (await supervisor.stop({ key })) || stops.includes(true) });
  }

  function stream(handle: RunHandle, turns: Turn[], given: SseOptions): Response {
    // Also for another process's run, which this one may take over.
    waitUntil?.(handle.outcome().then(reported, reported));
    const knownCalls = protocol === "ag-ui" ? callsBefore(turns, handle.runId, shown) : [];
    return toResponse(handle, protocol, { ...given, ...shown, knownCalls, ledger, logger });
  }

  const reported = () => supervisor[REPORTED]();
  return (request) => route(request).catch((error) => refusal(error, warn));
}

function nothing(): Response {
  return new Response(null, { status: 204, headers: { "cache-control": "no-store" } });
}
