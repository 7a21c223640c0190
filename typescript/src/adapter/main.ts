#!/usr/bin/env node
/** Connects this SDK to the conformance runner: the `run-terminal-adapter` command. */

import { AREAS, OPERATIONS } from "./contract.js";
import { availableStores, runSteps } from "./ledger.js";
import { serve } from "./serve.js";
import * as timeline from "./timeline.js";

void availableStores().then((stores) =>
  serve(
    {
      name: `run-terminal (TypeScript, Node ${process.versions.node})`,
      areas: [...AREAS, "ledger", ...timeline.AREAS],
      stores,
    },
    { ...OPERATIONS, ledger: runSteps, ...timeline.OPERATIONS },
  ),
);
