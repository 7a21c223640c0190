/** `run-terminal/frameworks`: the kit to write a `follow` for any framework. */

export type { Call, ToolResult } from "../reply/call.js";
export {
  readAnthropicMessages,
  readChatCompletions,
  readConverseStream,
  readResponses,
} from "../reply/chunks.js";
export type { GivenCounts as Counts } from "../reply/counts.js";
export type { CallOptions, Flaw, Reply } from "../reply/reader.js";
export { type GuardModelOptions, guardModel } from "./ai_sdk/model.js";
export type { CutOff, Step, UserSaid } from "./chat.js";
export { type FollowOptions, following } from "./guard.js";
export { Memory } from "./memory.js";
export { type Tool, usingTool } from "./tools.js";
