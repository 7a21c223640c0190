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
import type { Ledger } from "../ledger/ledger.js";
import type { Plan } from "../supervisor/core/plan.js";

const SECONDS = Array.from({ length: 13 }, (_, power) => 0.1 * 2 ** power);
const TOKENS = Array.from({ length: 14 }, (_, power) => 4 ** power);

// A gauge has one value, so one callback serves all the ledgers of a provider.
const ledgersOf = new WeakMap<MeterProvider, Set<Ledger>>();

export class Meters {
  readonly #ended: Counter;
  readonly #open: UpDownCounter;
  readonly #duration: Histogram;
  readonly #firstOutput: Histogram;
  readonly #tokens: Histogram;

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
    this.#tokens = histogram(
      "gen_ai.client.token.usage",
      "{token}",
      "Number of input and output tokens used.",
      TOKENS,
    );
    if (ledger) watchDeliveries(meter, provider, ledger);
  }

  begin(): void {
    this.#open.add(1, this.agent);
  }

  end(
    plan: Plan,
    outcome: RunOutcome | undefined,
    ending: Attributes,
    firstOutputAfterMs?: number,
  ): void {
    const { agent } = this;
    this.#open.add(-1, agent);
    if (!outcome) return;
    this.#ended.add(1, { ...agent, ...ending });
    this.#duration.record((outcome.durationMs ?? 0) / 1000, { ...agent, ...ending });
    if (firstOutputAfterMs !== undefined)
      this.#firstOutput.record(firstOutputAfterMs / 1000, agent);
    // A child's tokens are its parent's too.
    for (const [model, tokens] of plan.parent ? [] : Object.entries(outcome.usage.byModel)) {
      for (const kind of ["input", "output"] as const) {
        const named = { "gen_ai.request.model": model, "gen_ai.token.type": kind };
        this.#tokens.record(tokens[`${kind}Tokens`], { ...agent, ...named });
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
