import { generateText, streamText, tool } from "ai";
import { follow } from "run-terminal/frameworks/ai";
import { converse, inBranches, inputSchema, settingsOf } from "./ai_sdk.mjs";

export function answer(setting) {
  const [{ run, accept, shape }, settings] = [setting, settingsOf(setting)];
  const ask = (prompt) => {
    const start = (guard) => {
      const execute = async () =>
        (await generateText(guard({ ...settings, prompt: "sub" }, { shown: false }))).text;
      const more = shape === "sub-agent" && { delegate: tool({ inputSchema, execute }) };
      return streamText(guard({ ...settings, prompt, tools: { ...settings.tools, ...more } }));
    };
    return run ? follow(run, start, { accept }) : start((each) => each);
  };
  return inBranches(setting, (prompt) => converse(setting, prompt, ask));
}
