// The loop that the manual builds from the kit.

import { readFileSync } from "node:fs";
import OpenAI from "openai";

const page = readFileSync(new URL("../../../docs/other-frameworks.md", import.meta.url), "utf8");
const code = page.match(/^```js own-loop\.mjs\n(.*?)^```/ms)[1].replace(
  /from "(.+)"/g, // A module with no file cannot look for packages.
  (_, name) => `from "${import.meta.resolve(name)}"`,
);
const { follow } = await import(`data:text/javascript,${encodeURIComponent(code)}`);

export function answer(run, { url, model, act }) {
  const client = new OpenAI({ baseURL: `${url}/v1`, apiKey: "none" });
  const perform = ({ name, id, input }) => act(name, id, input.order, run.signal);
  return follow(run, client, { model }, perform, ["refund"]);
}
