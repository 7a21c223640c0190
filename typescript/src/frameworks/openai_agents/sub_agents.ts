/** Guards the calls of an agent that is used as a tool. Its runner inherits the model provider. */

import type { Json } from "../../reply/chunks.js";
import type { Reply } from "../../reply/reader.js";
import { refusesAStream } from "../refused_stream.js";
import { EventReader } from "./events.js";
import type { ToolUses } from "./tool_uses.js";
import type { Turns } from "./turns.js";

export function hidingSubAgents(sdk: Json, provider: Json, reply: Reply, turns: Turns): object {
  return {
    async getModel(name?: string) {
      const model = await provider.getModel(name);
      return turns.isInATool ? hidden(sdk, model, name, reply, turns.uses) : model;
    },
  };
}

function hidden(
  sdk: Json,
  model: Json,
  name: string | undefined,
  reply: Reply,
  uses: ToolUses,
): object {
  async function* guard(request: Json, events: AsyncIterable<Json>) {
    uses.endNested([request.input].flat().map((item) => item.callId));
    // A sub-agent's turns all begin alike, and so they share a branch.
    const place = [JSON.stringify([request.systemInstructions, request.input[0]])];
    const reader = new EventReader(reply.beginCall({ model: name, place, shown: false }));
    try {
      for await (const event of events) {
        reader.read(event);
        if (event.type === "response_done") await uses.beginNested(event.response.output);
        yield event;
      }
      reader.call.end();
    } catch (error) {
      if (!request.signal?.aborted) reader.fail(error);
      throw error;
    } finally {
      reader.call.abandon();
    }
  }

  async function* streamed(request: Json) {
    yield* model.getStreamedResponse(request);
  }

  /** Only a stream shows the idle clock that a model is at work. Other models may not have one. */
  async function* whole(request: Json) {
    try {
      if (
        model instanceof sdk.OpenAIResponsesModel ||
        model instanceof sdk.OpenAIChatCompletionsModel
      ) {
        for await (const event of streamed(request)) {
          yield event.type === "response_done"
            ? { ...event, response: asWhole(event.response) }
            : event;
        }
        return;
      }
    } catch (error) {
      if (!refusesAStream(error)) throw error;
    }
    yield { type: "response_done", response: await model.getResponse(request) };
  }

  function asWhole({ id: responseId, usage, ...rest }: Json): Json {
    return { ...rest, responseId, usage: new sdk.Usage(usage) };
  }

  return {
    supportsPromptModelSelection: model.supportsPromptModelSelection,
    getRetryAdvice: model.getRetryAdvice?.bind(model),
    getStreamedResponse: (request: Json) => guard(request, streamed(request)),
    async getResponse(request: Json) {
      let response: Json;
      for await (const event of guard(request, whole(request))) {
        if (event.type === "response_done") response = event.response;
      }
      return response;
    },
  };
}
