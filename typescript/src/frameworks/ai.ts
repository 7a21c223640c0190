/** `run-terminal/frameworks/ai`: `follow` for the Vercel AI SDK. */

import { checkBoolean, checkOptions } from "../contract/checks.js";
import { RunFailedError } from "../contract/thrown.js";
import type { Json } from "../reply/chunks.js";
import { ProviderError } from "../reply/errors.js";
import type { Reply } from "../reply/reader.js";
import { driverOf, type Run } from "../supervisor/run.js";
import { checkHook } from "../supervisor/runtime/hooks.js";
import { Recorder } from "./ai_sdk/recorder.js";
import { nameMessages, partOfApproval } from "./ai_sdk/screen.js";
import { Steps } from "./ai_sdk/steps.js";
import { isAnswered } from "./ai_sdk/stop_when.js";
import { Unanswered } from "./ai_sdk/unanswered.js";
import { type FollowOptions, following, wrongArgument } from "./guard.js";
import { refuseOlderVersions } from "./versions.js";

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
  /** Give the model the key's chat so far, and remember each step. It needs a ledger and a key. */
  remember?: boolean | undefined;
  /** As for `toUIMessageStream`: it is given each part, and what it gives is the message's metadata. */
  messageMetadata?: ((event: { part: Json }) => unknown) | undefined;
}

const EXPECTED = "the result of streamText(guard({ ... }))";
const A_FUNCTION = "a function, as in follow(run, (guard) => streamText(guard({ model, prompt })))";
const CODES = { AI_NoOutputGeneratedError: "provider_error" };

/** Gives the result of `(guard) => streamText(guard({ ... }))`, once it is complete. */
export function follow<Result extends StreamResult>(
  run: Run,
  start: (guard: RememberingGuard) => Result | PromiseLike<Result>,
  options: AiOptions & { remember: true },
): Promise<Result>;
export function follow<Result extends StreamResult>(
  run: Run,
  start: (guard: Guard) => Result | PromiseLike<Result>,
  options?: AiOptions,
): Promise<Result>;
export async function follow(run: Run, start: Json, options: AiOptions = {}): Promise<unknown> {
  driverOf("run", run);
  refuseOlderVersions("ai");
  if (typeof start !== "function") throw wrongArgument("start", start, A_FUNCTION);
  const names = ["accept", "remember", "messageMetadata"];
  const { accept, remember, messageMetadata } = checkOptions(options, names);
  if (messageMetadata) checkHook("messageMetadata", messageMetadata, "a function of { part }");
  const remembers = checkBoolean("remember", remember ?? false);
  const recorder = remembers ? await Recorder.open(run) : undefined;
  let steps: Steps | undefined;
  const read = async (reply: Reply) => {
    steps = new Steps(run, reply, recorder);
    const result: Json = await start(steps.guard.bind(steps));
    const parts = result?.fullStream; // Each read of this property makes a new stream.
    if (!parts) throw wrongArgument("result", result, EXPECTED);
    nameMessages(result, run.runId);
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
    const conditions = stoppedBy !== "approval" && steps.settings?.stopWhen;
    if (stoppedBy === "model") {
      if (hasASchema(result)) await result.output; // It throws if the answer does not fit.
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
  return following(run, read, { accept, codes: CODES }).finally(() => steps?.close());
}

/** Gives what ended the loop, in the words of the SDK's `stoppedBy`. */
async function readToTheEnd(
  run: Run,
  parts: AsyncIterable<Json>,
  steps: Steps,
  onPart: (part: Json) => void,
): Promise<string> {
  let last: Json;
  for await (const part of parts) {
    if (run.stopped) break;
    if (part.type === "finish") last = part;
    else if (part.type === "abort") {
      throw new ProviderError(`the call was aborted: ${part.reason ?? "no reason given"}`);
    } else await steps.read(part);
    onPart(part);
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
