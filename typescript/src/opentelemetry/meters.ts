/** The metrics of runs, and the age of the oldest delivery that their ledger owes. */

import type {
  Attributes,
  Counter,
  Histogram,
  Meter,
  MeterProvider,
  UpDownCounter,
} from "@opentelemetry/api";
import type { RunOutcome } from "../contract/outcome.js";
import type { Report, TokenCounts } from "../contract/usage.js";
import type { Ledger } from "../ledger/ledger.js";

const SECONDS = Array.from({ length: 13 }, (_, power) => 0.1 * 2 ** power);
const TOKENS = [
  ["inputTokens", "input_tokens", "Input tokens, with the cached ones."],
  ["outputTokens", "output_tokens", "Output tokens, with the reasoning."],
  ["cacheReadTokens", "cache_read.input_tokens", "Input tokens read from a cache."],
  ["cacheWriteTokens", "cache_write.input_tokens", "Input tokens written to a cache."],
  ["reasoningTokens", "reasoning.output_tokens", "Output tokens of reasoning."],
] as const;

// A gauge has one value, so one callback serves all the ledgers of a provider.
const ledgersOf = new WeakMap<MeterProvider, Set<Ledger>>();

export class Meters {
  readonly #ended: Counter;
  readonly #open: UpDownCounter;
  readonly #duration: Histogram;
  readonly #firstOutput: Histogram;
  readonly #tokens: [keyof TokenCounts, Counter][];

  constructor(
    provider: MeterProvider,
    private readonly agent: Attributes,
    ledger: Ledger | undefined,
  ) {
    const meter = provider.getMeter("run-terminal");
    const histogram = (name: string, unit: string, description: string, buckets: number[]) =>
      meter.createHistogram(name, {
        unit,
        description,
        advice: { explicitBucketBoundaries: buckets },
      });
    this.#ended = meter.createCounter("run_terminal.runs", {
      unit: "{run}",
      description: "Runs that have ended.",
    });
    this.#open = meter.createUpDownCounter("run_terminal.open_runs", {
      unit: "{run}",
      description: "Runs that have no outcome yet.",
    });
    this.#duration = histogram(
      "gen_ai.invoke_agent.duration",
      "s",
      "From a run's call to its outcome.",
      SECONDS,
    );
    this.#firstOutput = histogram(
      "run_terminal.time_to_first_output",
      "s",
      "From a run's call to its first message.",
      SECONDS,
    );
    this.#tokens = TOKENS.map(([kind, name, description]) => [
      kind,
      meter.createCounter(`gen_ai.client.inference.usage.${name}`, {
        unit: "{token}",
        description,
      }),
    ]);
    if (ledger) watchDeliveries(meter, provider, ledger);
  }

  begin(): void {
    this.#open.add(1, this.agent);
  }

  end(outcome: RunOutcome | undefined, ending: Attributes, firstOutputAfterMs?: number): void {
    const { agent } = this;
    this.#open.add(-1, agent);
    if (!outcome) return;
    this.#ended.add(1, { ...agent, ...ending });
    this.#duration.record((outcome.durationMs ?? 0) / 1000, { ...agent, ...ending });
    if (firstOutputAfterMs !== undefined)
      this.#firstOutput.record(firstOutputAfterMs / 1000, agent);
  }

  count({ usage, askedModel, provider }: Report): void {
    const call = {
      "gen_ai.provider.name": provider || "unknown",
      ...(askedModel && { "gen_ai.request.model": askedModel }),
    };
    for (const [model, tokens] of Object.entries(usage.byModel)) {
      const named = { "gen_ai.response.model": model, "gen_ai.token.modality": "unknown" };
      for (const [kind, counter] of this.#tokens) {
        if (tokens[kind]) counter.add(tokens[kind], { ...this.agent, ...call, ...named });
      }
    }
  }
}

function watchDeliveries(meter: Meter, provider: MeterProvider, ledger: Ledger): void {
  if (ledgersOf.get(provider)?.add(ledger)) return;
  const ledgers = new Set([ledger]);
  ledgersOf.set(provider, ledgers);
  const about = { unit: "s", description: "How long the oldest delivery has been owed." };
  meter
    .createObservableGauge("run_terminal.oldest_delivery.age", about)
    .addCallback(async (result) => {
      const ages: number[] = [];
      for (const each of ledgers) {
        try {
          const since = await each.owedSince();
          ages.push(since ? Math.max(Date.now() - since.getTime(), 0) / 1000 : 0);
        } catch (error) {
          // A gap in the metric is truer than a zero.
          if (Object(error).code === "closed") ledgers.delete(each);
        }
      }
      if (ages.length > 0) result.observe(Math.max(...ages));
    });
}
