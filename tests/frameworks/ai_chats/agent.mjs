// The work of the chats that meet faults. Run as a program, this is a worker that has it.

import { appendFileSync } from "node:fs";
import { createAnthropic } from "@ai-sdk/anthropic";
import { createOpenAI } from "@ai-sdk/openai";
import { isStepCount, streamText, tool } from "ai";
import { Supervisor } from "run-terminal";
import { follow } from "run-terminal/frameworks/ai";
import { openLedger } from "run-terminal/ledger";
import { z } from "zod";

export function modelsAt(url) {
  const settings = { baseURL: `${url}/v1`, apiKey: "none" };
  return { anthropic: createAnthropic(settings)("m"), openai: createOpenAI(settings).chat("m") };
}

/** At each gate it waits for the test, which may then bring about a fault. */
export const replyWith =
  ({ url, effects }) =>
  async (run) => {
    const { key: chat } = run;
    const gate = async (step, signal) => {
      const body = JSON.stringify({ chat, step });
      await (await fetch(`${url}/gate`, { method: "POST", body, signal })).text();
    };
    const toolOf = (name) =>
      tool({
        inputSchema: z.object({}),
        needsApproval: name === "refund",
        async execute(_, { toolCallId: id, abortSignal }) {
          appendFileSync(effects, `${JSON.stringify({ chat, name, id })}\n`);
          await gate(`in ${name}`, abortSignal);
          return `${name} is done`;
        },
      });
    const settings = {
      model: modelsAt(url)[chat.split(" ")[0]],
      tools: { look: toolOf("look"), ship: toolOf("ship"), refund: toolOf("refund") },
      stopWhen: isStepCount(9),
      maxOutputTokens: 99,
      experimental_toolApprovalSecret: "a secret of this test, and of no other",
      onToolExecutionStart: ({ toolCall }) => gate(`before ${toolCall.toolName}`),
      onError() {},
      onWarning() {},
    };
    const turn = run.resumes ? "resume" : "message";
    await gate(`before the ${turn}`, run.signal);
    const result = await follow(run, (guard) => streamText(guard(settings)), { remember: true });
    await gate(`after the ${turn}`, run.signal);
    return result.text;
  };

if (import.meta.main) {
  const setting = JSON.parse(process.argv[2]);
  const { leaseMs, ledger } = setting;
  const supervisor = new Supervisor({ ledger: await openLedger(ledger), leaseMs, tickMs: 50 });
  supervisor.register("reply", replyWith(setting));
  process.on("disconnect", () => process.exit());
  process.on("message", async ({ id, submit, drain }) => {
    await (submit ? supervisor.submit("reply", submit) : supervisor.drain(drain));
    process.send(id);
  });
  process.send("ready");
}
