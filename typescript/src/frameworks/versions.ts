/** The lowest version of each framework and client that its `follow` is tested with. */

import type { Json } from "../reply/chunks.js";

// package.json declares the same, but for `ai`, whose older clients a project may also have.
export const LOWEST = {
  "@anthropic-ai/sdk": "0.60.0",
  "@langchain/core": "1.5.0",
  "@langchain/langgraph": "1.7.3",
  "@openai/agents": "0.19.0",
  ai: "7.1.1",
  openai: "5.0.0",
};

const found = new Map<string, string | undefined>();

/** An older one may load well, and then pass a cut reply off as whole. */
export function refuseOlderVersions(...names: (keyof typeof LOWEST)[]): void {
  for (const name of names) {
    if (!found.has(name)) found.set(name, versionOf(name));
    const [version, lowest] = [found.get(name), LOWEST[name]];
    if (version && version.localeCompare(lowest, "en", { numeric: true }) < 0) {
      const needs = `this \`follow\` needs ${name} ${lowest} or later, and found ${version}`;
      throw new Error(`${needs}: npm install ${name}@latest`);
    }
  }
}

/** Few export their version or their manifest. In a bundle or on an edge, it is not known. */
function versionOf(name: string): string | undefined {
  try {
    const builtin = (process as Json).getBuiltinModule;
    const [fs, { createRequire }] = [builtin("node:fs"), builtin("node:module")];
    const folders: string[] = createRequire(import.meta.url).resolve.paths(name);
    const manifest = folders.map((each) => `${each}/${name}/package.json`).find(fs.existsSync);
    return JSON.parse(fs.readFileSync(manifest, "utf8")).version;
  } catch {
    return undefined;
  }
}
