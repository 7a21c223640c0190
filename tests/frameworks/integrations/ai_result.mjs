import { setImmediate } from "node:timers/promises";
import { streamText } from "ai";
import { follow } from "run-terminal/frameworks/ai";
import { converse, inBranches, settingsOf } from "./ai_sdk.mjs";

export function answer(setting) {
  const { run, accept } = setting;
  const ask = (prompt) => {
    const result = streamText({
      ...settingsOf(setting),
      prompt,
      abortSignal: run?.signal,
      // Else a tool that stops its run at once races the event of its own call.
      onToolExecutionStart: () => setImmediate(),
    });
    return run ? follow(run, result, { accept }) : result;
  };
  return inBranches(setting, (prompt) => converse(setting, prompt, ask));
}
