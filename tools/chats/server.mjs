// The Node version of server.py.

import { writeSync } from "node:fs";
import { createInterface } from "node:readline";

export const now = () => Number(process.hrtime.bigint()) / 1e9; // The clock of Python's time.monotonic

export function tell(fields) {
  const line = Buffer.from(`${JSON.stringify({ at: now(), ...fields })}\n`);
  for (let sent = 0; sent < line.length; ) {
    try {
      sent += writeSync(1, line, sent);
    } catch (error) {
      if (error.code !== "EAGAIN") throw error;
    }
  }
}

export const jobsOf = (supervisor, work = "reply") => ({
  async submit(_, { run_id: runId, if_busy: ifBusy, ...options }) {
    return (await supervisor.submit(work, { runId, ifBusy, ...options })).isNew;
  },
  stop: (_, { run_id, key, detail }) => supervisor.stop(run_id ?? { key }, { detail }),
  async read(ticket, { run_id, after, until_drained: untilDrained = true }) {
    const handle = await supervisor.attach(run_id);
    for await (const event of handle.events({ after, untilDrained })) tell({ ticket, event });
  },
  reload: async (_, { key }) =>
    (await supervisor.history(key)).map(({ runId, events }) => ({ run_id: runId, events })),
});

export async function serve(jobs, atTheEnd) {
  async function obey({ ticket, do: job, ...options }) {
    try {
      tell({ ticket, answer: (await jobs[job](ticket, options)) ?? null });
    } catch (error) {
      tell({ ticket, error: error.code ?? String(error) });
    }
  }

  tell({ ticket: 0, answer: "ready" });
  const underWay = new Set();
  for await (const line of createInterface(process.stdin)) {
    const job = obey(JSON.parse(line)).then(() => underWay.delete(job));
    underWay.add(job);
  }
  await atTheEnd();
  await Promise.all(underWay);
}
