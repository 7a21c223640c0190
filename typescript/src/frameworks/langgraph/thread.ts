/** Under `remember`, runs a graph on its key's thread, which is first made to match the history. */

import { attempt } from "../../contract/complaint.js";
import { ContractError } from "../../contract/errors.js";
import type { Json } from "../../reply/chunks.js";
import type { Reply } from "../../reply/reader.js";
import type { Asked } from "../../reply/requests.js";
import { driverOf, type Run } from "../../supervisor/run.js";
import { isAQuestion, type Step } from "../chat.js";
import { refuseIfSignalled, wrongArgument } from "../guard.js";
import { Memory, ownChat } from "../memory.js";
import { FRAMEWORK, History, isAnInput, outputOf } from "./history.js";
import { textOf } from "./messages.js";
import { chatIn, lacksACheckpointer, needsACheckpointer, Recorder } from "./recorder.js";

/** It has `requests` if the graph has paused. */
export type Invoked = { result: Json; requests: Asked[] | undefined };
type Invoke = (input: Json, config: Json, recorder: Recorder) => Promise<Invoked>;

const REMOVE_ALL = { type: "remove", id: "__remove_all__" };
const MESSAGES =
  "a state whose `messages` has LangGraph's own reducer, such as MessagesAnnotation, " +
  "since `remember` puts the chat there";
const NO_CHAT_OF_ITS_OWN =
  "one without { checkpointer: true }, since it would keep a second chat, " +
  "and tell the model of messages that were replaced or erased";
const NO_PARTIAL_MASK =
  "none that masks only the latest message, since one whose turn was cut short would go unmasked: " +
  "mask a message before you submit it, or all messages in a beforeModel of your own";
const NO_EARLIER_CHAT =
  "one whose thread has no messages from before `remember`, since the model would lose them: " +
  "go on with this chat without `remember`, give it a new key, " +
  "or delete the thread with checkpointer.deleteThread(key)";

export class Thread {
  readonly #run: Run;
  readonly #graph: Json;
  readonly #input: Json;
  readonly #config: Json;
  readonly #isSaved: boolean;

  constructor(run: Run, agent: Json, input: Json, config: Json) {
    const graph = agent.channels ? agent : agent.graph;
    if (!graph?.channels) {
      throw wrongArgument("graph", agent, "a compiled graph, such as builder.compile()");
    }
    if (!attempt(() => holdsAChat(graph.channels.messages))) {
      const names = [graph.streamChannelsList].flat();
      throw new ContractError("not_with_remember", "graph", names, MESSAGES);
    }
    this.#isSaved = Boolean(graph.checkpointer?.getTuple);
    if (!this.#isSaved && hasMiddleware(graph, "HumanInTheLoopMiddleware"))
      throw needsACheckpointer();
    if (hasMiddleware(graph, "PIIMiddleware")) {
      throw new ContractError("not_with_remember", "middleware", "piiMiddleware", NO_PARTIAL_MASK);
    }
    for (const [name, each] of graph.getSubgraphs(undefined, true)) {
      if (each.checkpointer === true && each.channels.messages) {
        throw new ContractError("not_with_remember", "subgraph", name, NO_CHAT_OF_ITS_OWN);
      }
    }
    const own = { ...graph.config?.configurable, ...config.configurable };
    if (input != null && (typeof input !== "object" || input.messages || input.lg_name)) {
      throw ownChat("input", input.messages ?? input);
    }
    if ((own.thread_id ?? run.key) !== run.key) throw ownChat("thread_id", own.thread_id);
    if (own.checkpoint_id) throw ownChat("checkpoint_id", own.checkpoint_id);
    [this.#run, this.#graph, this.#input] = [run, graph, input];
    // With `sync`, the state keeps up with the history.
    this.#config = { durability: "sync", ...config, configurable: { ...own, thread_id: run.key } };
  }

  async takeTurn(reply: Reply, invoke: Invoke): Promise<Json> {
    const history = new History(await Memory.open(this.#run, FRAMEWORK, outputOf));
    if (this.#isSaved && history.isNew && (await this.#hasAnEarlierChat())) {
      throw new ContractError("not_with_remember", "key", this.#run.key, NO_EARLIER_CHAT);
    }
    const { message, resumed } = history.step;
    if (message.final) return this.#finalState(history); // An earlier attempt got this far.
    let [input, config] =
      resumed && (history.hasOpenCalls() || !history.memory.hasItems)
        ? [resumeOf(history.step), await this.#atThePause(history)]
        : [await this.#matched(history), this.#config];
    for (; ; [input, config] = [await this.#matched(history), this.#config]) {
      const recorder = new Recorder(history);
      const { result, requests } = await invoke(input, config, recorder).catch((error) => {
        this.#endIfSignalled(history);
        throw recorder.refusal ?? (lacksACheckpointer(error) ? needsACheckpointer() : error);
      });
      this.#endIfSignalled(history);
      if (recorder.refusal) throw recorder.refusal;
      const messages = chatIn(result);
      if (recorder.hasSkipped && recorder.asked(requests ?? []).length === 0) continue;
      if (requests) {
        if (!this.#isSaved) throw needsACheckpointer();
        history.rememberPause(idOf(await this.#saved()), recorder.askers);
        reply.requestInput(recorder.asked(requests));
      } else if (isAnAnswer(reply, messages)) {
        if (messages.length > 0) history.seeState(messages); // An output schema may leave them out.
        history.rememberChanges({ isFinal: true });
      }
      await history.memory.untilStored();
      return result;
    }
  }

  /** The screen has the calls of a message whose tools were yet to begin, so the chat keeps it. */
  #endIfSignalled(history: History): void {
    const { terminal } = driverOf("run", this.#run).state;
    if (terminal && history.hasNewCalls()) history.rememberChanges();
    refuseIfSignalled(this.#run);
  }

  /** A thread that has ever had a run's input is ours, though its runs may have been erased. */
  async #hasAnEarlierChat(): Promise<boolean> {
    let saved = await this.#saved();
    if (chatIn(saved.values).length === 0) return false;
    while (!chatIn(saved.values).some(isAnInput)) {
      if (!saved.parentConfig) return true;
      saved = await this.#saved(saved.parentConfig);
    }
    return false;
  }

  /** Gives the input with which the graph goes on from the end of the history. */
  async #matched(history: History): Promise<Json> {
    const [graph, messages] = [this.#graph, history.messages()];
    const update = { messages: [REMOVE_ALL, ...messages] };
    const saved = this.#isSaved ? await this.#saved() : undefined;
    if (!saved?.tasks.length) return { ...this.#input, ...update };
    const ids = chatIn(saved.values).map((each) => each.id);
    const isAlike =
      ids.length === messages.length && messages.every(({ id }, at) => id === ids[at]);
    if (isAlike && isBetweenNodes(saved)) return null;
    await graph.updateState(this.#thread(), null, "__end__"); // This keeps what finished nodes wrote.
    const [node, ...others] = new Set<string>(saved.tasks.map((task: Json) => task.name));
    const runsTools = Array.isArray(graph.nodes[node as string]?.bound?.tools);
    if (runsTools && others.length === 0 && ids.includes(history.step.message.asking)) {
      await graph.updateState(this.#thread(), update, node);
      return null;
    }
    return { ...this.#input, ...update };
  }

  /** An earlier attempt may have gone on from there, and a lost worker from anywhere. */
  async #atThePause(history: History): Promise<Json> {
    if (!this.#isSaved) throw needsACheckpointer();
    const { others, resumed } = history.step;
    const at = this.#thread({ checkpoint_id: others.at(-1).checkpoint_id });
    const id = at.configurable.checkpoint_id;
    let saved = await this.#saved();
    if (history.hasOpenCalls() && resumed?.some(([, answer]) => answer !== false)) {
      while (saved.parentConfig && idOf(saved) > id) saved = await this.#saved(saved.parentConfig);
    }
    if (idOf(saved) === id) return this.#config;
    if (!(await this.#saved(at)).createdAt) {
      throw needsACheckpointer("one without the paused thread");
    }
    return { ...this.#config, ...at };
  }

  async #finalState(history: History): Promise<Json> {
    const channel = this.#graph.channels.messages.fromCheckpoint();
    channel.update([history.messages()]);
    return { ...(this.#isSaved && (await this.#saved()).values), messages: channel.get() };
  }

  #saved(config = this.#thread()): Promise<Json> {
    return this.#graph.getState(config);
  }

  #thread(more = {}): Json {
    return { configurable: { ...this.#config.configurable, ...more } };
  }
}

/** LangGraph knows a `Command` by this name, so it need not be imported. */
class Resume {
  readonly lg_name = "Command";

  constructor(readonly resume: object) {}
}

function resumeOf(step: Step): Resume | null {
  const answers = step.resumed ?? [];
  const resume: Json = {};
  for (const [request, answer] of answers) {
    const why = !answer && step.reasons.get(request.id) && { message: step.denialOf(request.id) };
    const decision = { type: answer ? "approve" : "reject", ...why };
    const batch = request.interrupt_id;
    if (typeof batch === "string") {
      resume[batch] = { decisions: [...(resume[batch]?.decisions ?? []), decision] };
    } else resume[request.id] = isAQuestion(request) ? answer : decision;
  }
  return answers.length > 0 ? new Resume(resume) : null;
}

function holdsAChat(channel: Json): boolean {
  const trial = channel.fromCheckpoint();
  for (const each of [[], [REMOVE_ALL, { type: "human", content: "" }]]) trial.update([each]);
  return trial.get().length === 1;
}

function hasMiddleware(graph: Json, kind: string): boolean {
  const graphs = [graph, ...[...graph.getSubgraphs(undefined, true)].map(([, each]) => each)];
  const names = graphs.flatMap((each) => Object.keys(each.nodes));
  return names.some((name) => name.startsWith(kind));
}

/** No node has got anywhere that the history does not tell of. */
function isBetweenNodes({ tasks }: Json): boolean {
  return !tasks.some((task: Json) => task.state || task.result || task.interrupts.length > 0);
}

/** A text that ran into the limit stays on the screen, and the user may ask for the rest. */
function isAnAnswer(reply: Reply, messages: Json[]): boolean {
  const fault: Json = reply.fault();
  return !fault || (fault.code === "length_truncated" && Boolean(textOf(messages.at(-1) ?? {})));
}

function idOf(saved: Json): string {
  return saved.config.configurable?.checkpoint_id ?? "";
}
