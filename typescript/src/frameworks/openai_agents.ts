/** `run-terminal/frameworks/openai-agents`: `follow` for an agent of the OpenAI Agents SDK. */

// biome-ignore lint/suspicious/noTsIgnore: the build has no framework, and a user of this module has.
// @ts-ignore
import type * as agents from "@openai/agents";
import { messageOf } from "../contract/thrown.js";
import type { Json } from "../reply/chunks.js";
import type { Reply } from "../reply/reader.js";
import type { Asked } from "../reply/requests.js";
import type { Run } from "../supervisor/run.js";
import { type FollowOptions, following, wrongArgument } from "./guard.js";
import { hidingSubAgents } from "./openai_agents/sub_agents.js";
import { ToolUses } from "./openai_agents/tool_uses.js";
import { Turns } from "./openai_agents/turns.js";

type AnyAgent = agents.Agent<Json, Json>;

export type Options<Context, Agent extends AnyAgent> = FollowOptions &
  Omit<agents.StreamRunOptions<Context, Agent>, "stream"> & {
    /** Its configuration and its listeners apply. */
    runner?: agents.Runner | undefined;
  };

const CODES = {
  MaxTurnsExceededError: "step_limit",
  InputGuardrailTripwireTriggered: "guardrail",
  OutputGuardrailTripwireTriggered: "guardrail",
  ToolInputGuardrailTripwireTriggered: "guardrail",
  ToolOutputGuardrailTripwireTriggered: "guardrail",
  ModelRefusalError: "refused",
  ModelTimeoutError: "provider_error",
};
const HOOKS = ["agent_start", "agent_end", "agent_handoff", "agent_tool_start", "agent_tool_end"];

/** Gives the result of `run(agent, input, { ...options, stream: true })`, once it is complete. */
export async function follow<Agent extends AnyAgent, Context = undefined>(
  run: Run,
  agent: Agent,
  input: string | agents.AgentInputItem[] | agents.RunState<Context, Agent>,
  options?: Options<Context, Agent>,
): Promise<agents.StreamedRunResult<Context, Agent>> {
  const { accept, runner: theirs, ...given }: Json = options ?? {};
  const read = async (reply: Reply): Promise<Json> => {
    const sdk = await loadFramework();
    if (typeof (agent as Json)?.asTool !== "function") {
      throw wrongArgument("agent", agent, "an Agent of @openai/agents");
    }
    const [turns, runner] = [
      new Turns(reply, new ToolUses(run, reply)),
      new sdk.Runner(theirs?.config),
    ];
    const { config } = runner;
    config.modelProvider = hidingSubAgents(sdk, config.modelProvider, reply, turns);
    turns.listenTo(runner);
    for (const hook of theirs ? HOOKS : []) {
      runner.on(hook, (...details: unknown[]) => theirs.emit(hook, ...details));
    }
    const result = await runner.run(agent, input, {
      ...given,
      stream: true,
      signal: AbortSignal.any([run.signal, turns.signal, given.signal].filter(Boolean)),
      callModelInputFilter: turns.after(given.callModelInputFilter ?? config.callModelInputFilter),
      errorHandlers: turns.heeding(given.errorHandlers),
    });
    await turns.read(result);
    if (result.cancelled) given.signal?.throwIfAborted();
    const answer = turns.isAnsweredByAHandler && result.finalOutput;
    if (typeof answer === "string") run.message().emit(answer);
    if (result.interruptions.length > 0) {
      turns.uses.pause(result.interruptions);
      reply.requestInput(result.interruptions.map(requestOf));
    }
    return result;
  };
  return following(run, read, { accept, codes: CODES });
}

function requestOf({ name, rawItem }: Json): Asked {
  const { callId, action, operation, providerData: hosted } = rawItem;
  if (rawItem.type === "hosted_tool_call") {
    const input = hosted?.arguments ?? rawItem.arguments;
    return { id: hosted?.id ?? rawItem.id, tool: hosted?.name ?? name, input };
  }
  const input = rawItem.arguments ?? action ?? operation;
  return { id: callId, tool_call_id: callId, tool: name, input };
}

async function loadFramework(): Promise<Json> {
  try {
    // biome-ignore lint/suspicious/noTsIgnore: as above.
    // @ts-ignore
    return await import("@openai/agents"); // Within `try`, bundlers take it as optional.
  } catch (cause) {
    const advice = "this `follow` needs its framework: npm install @openai/agents";
    throw new Error(`${advice} (${messageOf(cause)})`);
  }
}
