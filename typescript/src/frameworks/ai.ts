/** `run-terminal/frameworks/ai`: `follow` for the Vercel AI SDK. */

import { RunFailedError } from "../contract/thrown.js";
import type { Json } from "../reply/chunks.js";
import { ProviderError } from "../reply/errors.js";
import type { Call, Reply } from "../reply/reader.js";
import type { Run } from "../supervisor/run.js";
import { following, providerError, wrongArgument } from "./following.js";

interface StreamResult {
  readonly fullStream: AsyncIterable<unknown>;
}

const EXPECTED = "the result of streamText({ ..., abortSignal: run.signal })";

/** Gives the same result back, once it is complete. Only `abortSignal: run.signal` can stop it. */
export async function follow<Result extends StreamResult>(
  run: Run,
  given: Result | PromiseLike<Result>,
): Promise<Result> {
  const result = await given;
  await following(run, async (reply) => {
    const parts = result?.fullStream; // Each read of this property makes a new stream.
    if (!parts) throw wrongArgument("result", result, EXPECTED);
    const steps = new Steps(reply);
    for await (const part of parts) {
      if (run.stopped) return;
      steps.read(part);
    }
    steps.end();
  });
  return result;
}

class Steps {
  #call: Call;
  #isInStep = false;
  #last: Json;
  #ownError: { thrown: unknown } | undefined;
  readonly #unanswered = new Set<string>();

  constructor(private readonly reply: Reply) {
    this.#call = reply.beginCall();
  }

  read(part: Json): void {
    const [reply, call] = [this.reply, this.#call];
    switch (part.type) {
      case "text-delta":
        call.text(part.text);
        break;
      case "reasoning-delta":
      case "tool-input-delta":
      case "source":
        call.progress();
        break;
      case "file":
        call.content();
        break;
      case "tool-call":
        call.content();
        reply.beginTool(part.toolCallId);
        break;
      case "tool-result":
      case "tool-error":
      case "tool-output-denied":
        if (!part.preliminary) reply.endTool(part.toolCallId);
        break;
      case "tool-approval-request":
        this.#unanswered.add(part.approvalId);
        break;
      case "tool-approval-response":
        this.#unanswered.delete(part.approvalId);
        break;
      case "start-step":
        call.end();
        [this.#call, this.#isInStep] = [reply.beginCall(), true];
        break;
      case "finish-step":
        // "interrupted" is its word for a stream that gave no reason.
        if (part.finishReason !== "interrupted") {
          call.finish(part.rawFinishReason ?? part.finishReason, part.finishReason);
          call.finish(part.finishReason === "content-filter" ? part.finishReason : undefined);
        }
        reply.endTools();
        this.#isInStep = false;
        break;
      case "error":
        this.#fail(part.error);
        break;
      case "abort":
        call.fail(new ProviderError(`the call was aborted: ${part.reason ?? "no reason given"}`));
        break;
      case "finish":
        this.#last = part;
    }
  }

  end(): void {
    this.#call.end();
    if (this.#ownError) throw this.#ownError.thrown;
    if (this.reply.fault()) return;
    const { stoppedBy, finishReason } = this.#last ?? {};
    if (this.#unanswered.size > 0 || stoppedBy === "tool-without-execute") {
      this.reply.listener.requestInput();
    } else if (stoppedBy === "stop-condition" || finishReason === "tool-calls") {
      const message = "`stopWhen` ended the loop before the model had answered";
      throw new RunFailedError(message, { code: "step_limit" });
    }
  }

  #fail(error: Json): void {
    const last = error?.lastError ?? error; // After its retries.
    if (this.#isInStep) this.#call.fail(providerError(error, undefined));
    else if (typeof last?.isRetryable === "boolean") {
      this.#call.fail(providerError(error, last.statusCode));
    } else this.#ownError ??= { thrown: error }; // A mistaken prompt or callback, for example.
  }
}
