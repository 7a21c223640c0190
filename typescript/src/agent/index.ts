/** `run-terminal/agent`: a prompt in, one true outcome out. */

export type { TerminalReason } from "../contract/outcome.js";
export { ProviderError } from "../reply/errors.js";
export { Agent, type AgentOptions, type Handler } from "./agent.js";
export {
  AgentCancelledError,
  AgentRunError,
  AgentShutdownError,
  AgentTimeoutError,
} from "./errors.js";
