/** `run-terminal/frameworks/ai`: `follow` for the Vercel AI SDK. */

import { checkBoolean, checkOptions } from "../contract/checks.js";
import { RunFailedError } from "../contract/thrown.js";
import type { Json } from "../reply/chunks.js";
import { ProviderError } from "../reply/errors.js";
import type { Reply } from "../reply/reader.js";
import type { Run } from "../supervisor/run.js";
import { checkHook } from "../supervisor/runtime/hooks.js";
import { Recorder } from "./ai_sdk/recorder.js";
import { nameMessages, partOfApproval } from "./ai_sdk/screen.js";
import { GuardedSteps, type Steps, WatchedSteps } from "./ai_sdk/steps.js";
import { isAnswered, type StopCondition } from "./ai_sdk/stop_when.js";
import { Unanswered } from "./ai_sdk/unanswered.js";
import { type FollowOptions, following, wrongArgument } from "./guard.js";

interface StreamResult {
  readonly fullStream: AsyncIterable<unknown>;
}

// biome-ignore lint/suspicious/noTsIgnore: the types of `ai` are there only where it is installed.
/** @ts-ignore Without them, any name passes. */
type Sdk = typeof import("ai");
type NamesOf<Call> = Call extends
  | ((given: infer Given) => unknown)
  | (new (
      given: infer Given,
    ) => unknown)
  ? keyof Given
  : never;
type Setting = [unknown] extends [Sdk]
  ? PropertyKey
  : NamesOf<Sdk[keyof Sdk & ("streamText" | "generateText" | "ToolLoopAgent")]>;
/** A compiler looks for unknown names only in a literal that goes straight to its function. */
type Known<Settings> = {
  [Name in Exclude<keyof Settings, Setting>]: "the AI SDK has no such setting";
};

/** Gives a copy of the settings of `streamText`, `generateText` or an agent, with each call guarded. */
export type Guard = <Settings extends { model: unknown } & Known<Settings>>(
  settings: Settings,
  options?: { shown?: boolean },
) => Settings;

/** With `remember`, the settings of the agent that is shown have no prompt, and get the chat so far. */
export type RememberingGuard = <
  Settings extends { model: unknown } & Known<Settings>,
  Shown extends boolean = true,
>(
  settings: Settings,
  options?: { shown?: Shown },
) => Settings & (Shown extends false ? unknown : { messages: Json[] });

export interface AiOptions extends FollowOptions {
  /** The one that `streamText` was given, if a tool call may be the answer. `guard` sees it itself. */
  stopWhen?: StopCondition | readonly StopCondition[] | undefined;
  /** Give the model the key's chat so far, and remember each step. It needs a ledger and a key. */
  remember?: boolean | undefined;
  /** As for `toUIMessageStream`: it is given each part, and what it gives is the message's metadata. */
  messageMetadata?: ((event: { part: Json }) => unknown) | undefined;
}

const EXPECTED = "the result of streamText({ ..., abortSignal: run.signal })";
const A_FUNCTION = "(guard) => streamText(guard({ model })), since `remember` gives it the chat";
const CODES = { AI_NoOutputGeneratedError: "provider_error" };

/**
 * Gives the result of `(guard) => streamText(guard({ ... }))`, once it is complete.
 * A result that has begun already can only be watched, and only `abortSignal: run.signal` stops it.
 */
export function follow<Result extends StreamResult>(
  run: Run,
  start: (guard: RememberingGuard) => Result | PromiseLike<Result>,
  options: AiOptions & { remember: true },
): Promise<Result>;
export function follow<Result extends StreamResult>(
  run: Run,
  given: Result | PromiseLike<Result> | ((guard: Guard) => Result | PromiseLike<Result>),
  options?: AiOptions,
): Promise<Result>;
export async function follow(run: Run, given: Json, options: AiOptions = {}): Promise<unknown> {
  const names = ["accept", "stopWhen", "remember", "messageMetadata"];
  const { accept, stopWhen, remember, messageMetadata } = checkOptions(options, names);
  if (messageMetadata) checkHook("messageMetadata", messageMetadata, "a function of { part }");
  const remembers = checkBoolean("remember", remember ?? false);
  if (remembers && typeof given !== "function") throw wrongArgument("start", given, A_FUNCTION);
  const recorder = remembers ? await Recorder.open(run) : undefined;
  const begun = typeof given === "function" ? undefined : await given;
  let guarded: GuardedSteps | undefined;
  const read = async (reply: Reply) => {
    if (typeof given === "function") guarded = new GuardedSteps(run, reply, recorder);
    const result: Json = guarded ? await given(guarded.guard.bind(guarded)) : begun;
    const parts = result?.fullStream; // Each read of this property makes a new stream.
    if (!parts) throw wrongArgument("result", result, EXPECTED);
    nameMessages(result, run.runId);
    const steps: Steps = guarded ?? new WatchedSteps(run, reply);
    const unanswered = new Unanswered();
    const onPart = (part: Json) => {
      unanswered.read(part);
      if (part.type.startsWith("tool-approval")) reply.show(partOfApproval(part));
      const metadata = messageMetadata?.({ part });
      if (metadata != null) reply.show({ type: "message-metadata", messageMetadata: metadata });
    };
    const ending = await readToTheEnd(run, parts, steps, onPart);
    const stoppedBy = unanswered.needsApproval ? "approval" : ending;
    if (run.stopped || reply.fault()) return result;
    await recorder?.memory.untilStored();
    const conditions = stoppedBy !== "approval" && (stopWhen ?? guarded?.settings?.stopWhen);
    if (stoppedBy === "model") {
      if (hasASchema(result)) await result.output; // It throws if the answer does not fit.
      await steps.settle?.(result);
    } else if (conditions && (await isAnswered(conditions, (await result.steps) ?? []))) {
      return result;
    } else if (stoppedBy !== "stop-condition") {
      recorder?.rememberRequests(await result.steps);
      reply.requestInput(unanswered.requests());
    } else if (!accept?.includes("step_limit")) {
      const message = "`stopWhen` ended the loop before the model had answered";
      throw new RunFailedError(message, { code: "step_limit" });
    }
    return result;
  };
  return following(run, read, { accept, codes: CODES }).finally(() => guarded?.close());
}

/** Gives what ended the loop, in the words of the SDK's `stoppedBy`. */
async function readToTheEnd(
  run: Run,
  parts: AsyncIterable<Json>,
  steps: Steps,
  onPart: (part: Json) => void,
): Promise<string> {
  let last: Json;
  try {
    for await (const part of parts) {
      if (run.stopped) break;
      if (part.type === "finish") last = part;
      else if (part.type === "abort") {
        throw new ProviderError(`the call was aborted: ${part.reason ?? "no reason given"}`);
      } else await steps.read(part);
      onPart(part);
    }
  } catch (thrown) {
    steps.fail?.(thrown);
    throw thrown;
  }
  steps.end();
  return last?.stoppedBy ?? (last?.finishReason === "tool-calls" ? "stop-condition" : "model");
}

/** To read `output` is to play the whole stream again. Only this refusal tells if that is needed. */
function hasASchema(result: Json): boolean {
  try {
    result.elementStream?.cancel().catch(() => {});
    return true;
  } catch (refusal) {
    return (refusal as Json).functionality !== "element streams in text mode";
  }
}
