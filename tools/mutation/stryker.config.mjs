// Stryker runs on a copy of the sources in build/mutation/stryker, where this file is copied too.

const adapter = ["contract", "ledger", "serve"].map((name) => `src/adapter/${name}.ts`).join(" ");

export default {
  mutate: ["src/contract/*.ts"],
  // No type check, so that a mutant counts even where the compiler would have caught it.
  buildCommand:
    `esbuild ${adapter} --bundle --splitting --packages=external --platform=node ` +
    "--format=esm --target=es2022 --outdir=bundle --out-extension:.js=.mjs",
  commandRunner: { command: "sh judge.sh" },
  concurrency: 1,
  timeoutMS: 120_000, // Only for a judge that is stuck, which fails the whole run.
  reporters: ["json"],
  logLevel: "warn",
};
