#!/usr/bin/env node
/** Connects this SDK to the conformance runner: the `run-terminal-adapter` command. */

import { AREAS, OPERATIONS } from "./contract.js";
import * as ledger from "./ledger.js";
import { serve } from "./serve.js";
import * as timeline from "./timeline.js";
import * as urls from "./urls.js";
import * as wallClock from "./wall_clock.js";

void ledger.availableStores().then((stores) =>
  serve(
    {
      name: `run-terminal (TypeScript, Node ${process.versions.node})`,
      areas: [...AREAS, ...ledger.AREAS, ...timeline.AREAS, ...wallClock.AREAS, ...urls.AREAS],
      stores,
    },
    {
      ...OPERATIONS,
      ...timeline.OPERATIONS,
      ledger: ledger.runSteps,
      wall_clock: wallClock.runThroughAJump,
      "url.read": urls.readUrl,
    },
  ),
);
