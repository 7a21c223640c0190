/** `run-terminal/agent`: a prompt in, one true outcome out. */

export type { TerminalReason } from "../contract/outcome.js";
export { Agent, type AgentOptions, type Handler } from "./agent.js";
export {
  AgentCancelledError,
  AgentRunError,
  AgentShutdownError,
  AgentTimeoutError,
  ProviderError,
} from "./errors.js";
