/** `run-terminal/frameworks/openai-agents`: `follow` for an agent of the OpenAI Agents SDK. */

// biome-ignore lint/suspicious/noTsIgnore: the build has no framework, and a user of this module has.
// @ts-ignore
import type * as agents from "@openai/agents";
import { checkBoolean } from "../contract/checks.js";
import { messageOf } from "../contract/thrown.js";
import type { Json } from "../reply/chunks.js";
import type { Reply } from "../reply/reader.js";
import type { Asked } from "../reply/requests.js";
import { asId } from "../reply/tools.js";
import type { Run } from "../supervisor/run.js";
import { lastStepOf } from "./chat.js";
import { type FollowOptions, following, wrongArgument } from "./guard.js";
import { Memory } from "./memory.js";
import {
  FRAMEWORK,
  History,
  outputOf,
  pauseOf,
  resultsOf,
  withUniqueIds,
} from "./openai_agents/history.js";
import { checkAgents, refuseAnotherChat } from "./openai_agents/refusals.js";
import { rehearse, richItemOf, type Start } from "./openai_agents/rehearsal.js";
import { hidingSubAgents } from "./openai_agents/sub_agents.js";
import { ToolUses } from "./openai_agents/tool_uses.js";
import { Turns } from "./openai_agents/turns.js";
import { refuseOlderVersions } from "./versions.js";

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
export function follow<Agent extends AnyAgent, Context = undefined>(
  run: Run,
  agent: Agent,
  input: string | agents.AgentInputItem[] | agents.RunState<Context, Agent>,
  options?: Options<Context, Agent>,
): Promise<agents.StreamedRunResult<Context, Agent>>;
/** The agent is given the chat of the run's key, and each step is added to it. */
export function follow<Agent extends AnyAgent, Context = undefined>(
  run: Run,
  agent: Agent,
  options: Options<Context, Agent> & { remember: true },
): Promise<agents.StreamedRunResult<Context, Agent>>;
export async function follow(run: Run, agent: Json, third: Json, fourth?: Json): Promise<Json> {
  const hasNoInput = fourth === undefined && third?.remember !== undefined;
  const [input, options] = hasNoInput ? [undefined, third] : [third, fourth];
  const { accept, remember = false, ...given } = options ?? {};
  const read = async (reply: Reply): Promise<Json> => {
    refuseOlderVersions("@openai/agents");
    const sdk = await loadFramework();
    if (typeof agent?.asTool !== "function") {
      throw wrongArgument("agent", agent, "an Agent of @openai/agents");
    }
    if (checkBoolean("remember", remember)) {
      refuseAnotherChat({ input, ...given });
      return runRemembering(sdk, run, reply, agent, given);
    }
    if (input == null) {
      throw wrongArgument("input", input, "the agent's input, or else { remember: true }");
    }
    return runAgent(sdk, run, reply, { agent, input }, given);
  };
  return following(run, read, { accept, codes: CODES });
}

async function runRemembering(sdk: Json, run: Run, reply: Reply, agent: Json, given: Json) {
  checkAgents(agent);
  const memory = await Memory.open(run, FRAMEWORK, outputOf);
  if (memory.answer?.message.is_cut) {
    const call = reply.beginCall({ shown: false }); // It fails as it did before.
    call.cached();
    call.content();
    call.finish("length");
    call.end();
  }
  const step = lastStepOf(memory.chat);
  const answers = step && pauseOf(step) && (await run.history()).at(-1)?.input;
  const answered = step?.pending.map(({ call }) => call.id) ?? [];
  const start = await rehearse(sdk, agent, memory.chat, answers, {
    ...given.runner?.config,
    ...given,
  });
  for (const [id, item] of step ? resultsOf(step) : []) {
    if (!answered.includes(id)) continue;
    reply.toolResult(id, { error: outputOf(item) }); // The rehearsal found that it cannot go on.
    memory.result(id, item);
  }
  if (start.result) return start.result;
  const history = new History(memory, (call, output) => richItemOf(sdk, call, output));
  const result = await runAgent(sdk, run, reply, start, given, history);
  await memory.untilStored();
  return result;
}

async function runAgent(
  sdk: Json,
  run: Run,
  reply: Reply,
  { agent, input }: Start,
  { runner: theirs, ...given }: Json,
  history?: History,
): Promise<Json> {
  const uses = new ToolUses(run, reply, history);
  const [turns, runner] = [new Turns(reply, uses), new sdk.Runner(theirs?.config)];
  const { config } = runner;
  config.modelProvider = hidingSubAgents(sdk, config.modelProvider, reply, turns);
  turns.listenTo(runner);
  runner.on("agent_handoff", (...[, from, to]: Json[]) => {
    const handoffs = history ? from.handoffs.map(sdk.getHandoff) : [];
    const names = handoffs
      .filter((each: Json) => each.agent === to)
      .map((each: Json) => each.toolName);
    history?.takeHandoff(names, sdk.getTransferMessage(to));
  });
  for (const hook of theirs ? HOOKS : []) {
    runner.on(hook, (...details: unknown[]) => theirs.emit(hook, ...details));
  }
  const endStep = async () => {
    if (!history || uses.isSignalled) return;
    history.watch(await started);
    history.endStep();
  };
  const beforeRequest = async (modelData: Json) => {
    await endStep();
    return history ? { ...modelData, input: withUniqueIds(modelData.input) } : modelData;
  };
  const started = runner.run(agent, input, {
    ...given,
    stream: true,
    signal: AbortSignal.any([run.signal, turns.signal, given.signal].filter(Boolean)),
    callModelInputFilter: turns.after(
      given.callModelInputFilter ?? config.callModelInputFilter,
      beforeRequest,
      ({ model }) => nameOf(model || config.model || sdk.getDefaultModel()),
    ),
    errorHandlers: turns.heeding(given.errorHandlers),
  });
  const result = await started;
  history?.watch(result);
  await turns.read(result).catch((error) => {
    if (turns.cutText) history?.keepCut(turns.cutText);
    throw error;
  });
  if (result.cancelled) given.signal?.throwIfAborted();
  const answer = turns.isAnsweredByAHandler && result.finalOutput;
  if (typeof answer === "string") run.message().emit(answer);
  if (turns.isAnsweredByAHandler) history?.keepHandlersAnswer();
  else await endStep();
  if (result.interruptions.length > 0) {
    const paused = history ? uses.openIds : [];
    const requests = result.interruptions.map((each: Json) =>
      paused.length > 0 && each.agent !== result.lastAgent
        ? nestedRequestOf(each, result.state, paused)
        : requestOf(each),
    );
    history?.keepPause(paused.map(asId), requests);
    uses.pause(result.interruptions);
    reply.requestInput(requests);
  }
  return result;
}

/** Of the SDK's own classes, the one for Chat Completions keeps its model's name to itself. */
function nameOf(model: Json): string | undefined {
  return [model, model._model, model.model].find((each) => typeof each === "string");
}

/** A history has only the call of the agent within which another asks. */
function nestedRequestOf(item: Json, state: Json, paused: string[]): Asked {
  const asked = requestOf(item);
  const states = Object.entries<string>(state.toJSON().pendingAgentToolRuns);
  const [key] = states.find(([, text]) => text.includes(JSON.stringify(asked.id))) ?? [];
  const outer = paused.find((id) => key?.endsWith(`:${id}`)) ?? paused[0];
  return { ...asked, id: `${outer}/${asked.id}`, tool_call_id: outer };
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
