/** Follows one stream of an official client. OpenAI's and Anthropic's work alike. */

import { checkOptions } from "../contract/checks.js";
import { attempt } from "../contract/complaint.js";
import { classifyFinishReason } from "../contract/finish_reason.js";
import { isFromAProvider, messageOf } from "../contract/thrown.js";
import type { Call } from "../reply/call.js";
import type { Json } from "../reply/chunks.js";
import { ProviderError, translate } from "../reply/errors.js";
import type { Reply } from "../reply/reader.js";
import type { Run } from "../supervisor/run.js";
import { type FollowOptions, following, wrongArgument } from "./guard.js";
import { refuseOlderVersions } from "./versions.js";

export type ClientStream = AsyncIterable<unknown> & { controller: AbortController };
export type StreamOptions = FollowOptions & { model?: string | undefined };
export interface Client {
  provider: string;
  read(call: Call, chunk: unknown): void;
  expected: string;
}
type Opened = { stream: Json; chunks: AsyncIterator<unknown> };

// Usage figures follow the finish reason, and a connection that is read to its end can be reused.
const LINGER_MS = 1000;
const FINAL_RESULTS = ["finalChatCompletion", "finalResponse", "finalMessage"];

/** `given` is a stream, or else the client's resource, and then a request precedes the options. */
export async function followStream(
  run: Run,
  given: Json,
  rest: Json[],
  client: Client,
): Promise<unknown> {
  const isAResource = typeof given?.stream === "function" && typeof given.create === "function";
  const [request, options = {}] = isAResource ? rest : [undefined, ...rest];
  if (isAResource && Object(request) !== request) {
    throw wrongArgument("request", request, "an object");
  }
  const { accept, model = request?.model } = checkOptions<StreamOptions>(options, [
    "accept",
    "model",
  ]);
  const follow = async (reply: Reply) => {
    refuseOlderVersions(client.provider === "openai" ? "openai" : "@anthropic-ai/sdk");
    const call = beginCall(reply, given, model);
    call.provider = client.provider;
    let result: unknown;
    try {
      // `.stream()` has already begun, and would drop the events that come before we listen.
      const opened = isAResource
        ? await send(run, given, request, client)
        : listenTo(typeof given?.then === "function" ? await given : given, client);
      result = await readToTheEnd(run, opened, call, client.read);
    } catch (thrown) {
      call.fail(thrown);
    }
    call.end();
    return result;
  };
  return following(run, follow, { accept });
}

/** Chat Completions tells its usage only if asked, and a few servers refuse to be asked. */
export async function askingForUsage<Request extends object, Result>(
  create: (request: Request) => PromiseLike<Result>,
  request: Request,
): Promise<Result> {
  const options = (request as Json).stream_options;
  if (options?.include_usage === undefined) {
    try {
      return await create({ ...request, stream_options: { ...options, include_usage: true } });
    } catch (thrown) {
      const { status, error } = Object(thrown);
      // The client drops a body that is not in OpenAI's form, so that one may have said anything.
      const mayBeARefusal = status === 422 || (status === 400 && error === undefined);
      const said = `${messageOf(thrown)} ${attempt(() => JSON.stringify(error))}`;
      if (!(mayBeARefusal || /stream_options|include_usage/.test(said))) throw thrown;
    }
  }
  return create(request);
}

function send(run: Run, resource: Json, request: Json, client: Client): Promise<Opened> {
  const connect = async (body: object) => {
    const opened = listenTo(resource.stream(body, { signal: run.signal }), client);
    const connected = new Promise((resolve) => opened.stream.once("connect", resolve));
    await Promise.race([connected, opened.stream.done()]);
    return opened;
  };
  const mustAsk = client.provider === "openai" && "messages" in request;
  return mustAsk ? askingForUsage(connect, request) : connect(request);
}

function listenTo(stream: Json, { expected }: Client): Opened {
  if (!(stream?.[Symbol.asyncIterator] && stream.controller)) {
    throw wrongArgument("stream", stream, expected);
  }
  return { stream, chunks: stream[Symbol.asyncIterator]() };
}

/** The request was made before `follow` was called, so a run that has stopped must end it. */
function beginCall(reply: Reply, given: Json, model: string | undefined): Call {
  try {
    return reply.beginCall({ model });
  } catch (interruption) {
    const drop = (stream: Json) => {
      stream?.on?.("abort", () => {}); // Unheard, a helper's abort is an unhandled rejection.
      stream?.controller?.abort();
    };
    Promise.resolve(given).then(drop, () => {});
    throw interruption;
  }
}

async function readToTheEnd(
  run: Run,
  { stream, chunks }: Opened,
  call: Call,
  read: Client["read"],
): Promise<unknown> {
  const finalResult = FINAL_RESULTS.find((name) => name in stream);
  const abort = () => stream.controller.abort();
  let lingering: ReturnType<typeof setTimeout> | undefined;
  run.signal.addEventListener("abort", abort);
  try {
    if (run.stopped) abort();
    for await (const chunk of { [Symbol.asyncIterator]: () => chunks }) {
      read(call, chunk);
      if (call.finishReason && !lingering && !finalResult) {
        lingering = setTimeout(abort, LINGER_MS);
        call.beginTool(lingering); // This silence is no stall.
      }
    }
    return finalResult ? await stream[finalResult]() : call.wholeText;
  } catch (thrown) {
    // A helper complains in its own way of a reply that was cut short.
    const flaw = !isFromAProvider(thrown) && classifyFinishReason(call.finishReason);
    const message = `${flaw}: the finish reason was ${call.finishReason}`;
    throw translate(
      flaw ? new ProviderError(message, undefined, { code: flaw }) : thrown,
      {},
      true,
    );
  } finally {
    clearTimeout(lingering);
    run.signal.removeEventListener("abort", abort);
  }
}
