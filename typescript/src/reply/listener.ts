/** What a reply needs of its run. */

import type { Part } from "../contract/part.js";
import type { InputRequest } from "../contract/request.js";
import type { Report } from "../contract/usage.js";

export interface Message {
  emit(text: string): void;
  reason(text: string): void;
  toolCall(id: string, name: string, input: unknown): void;
  show(part: Part): void;
  retract(): void;
}

export interface Listener {
  /** Those of the run's earlier replies that a retry is still to take back. */
  readonly unreplaced: Set<Message>;
  message(): Message;
  toolResult(id: string, result: { output?: unknown; error?: string }): void;
  show(part: Part): void;
  touch(): void;
  paused(wait: () => Promise<void>): unknown;
  requestInput(requests: readonly InputRequest[]): void;
  count(report: Report): void;
  refuseIfSignalled(): void;
}
