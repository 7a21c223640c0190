# All 600 merge inputs. Each grid has one current terminal, and a cell for each observed terminal:
# `take` where the observed one wins, `keep` where the current one stays. Rows are the observed kind.
# Columns are the observed source, with the three sticky ones last:
#
#     completion, idle, provider, run_budget, external, superseded
area: merge
op: merge
match: partial
cases:
  - id: from-nothing
    description: Anything wins over no terminal.
    rules: [MERGE-1]
    grid:
      current: null
      ok:      [take, take, take, take, take, take]
      failed:  [take, take, take, take, take, take]
      timeout: [take, take, take, take, take, take]
      aborted: [take, take, take, take, take, take]

  - id: from-ok-completion
    description: A stronger kind replaces it, and so does a sticky `ok`.
    rules: [MERGE-3, MERGE-4, MERGE-5]
    grid:
      current: ok/completion
      ok:      [keep, keep, keep, take, take, take]
      failed:  [take, take, take, take, take, take]
      timeout: [take, take, take, take, take, take]
      aborted: [take, take, take, take, take, take]

  - id: from-ok-idle
    description: A stronger kind replaces it, and so does a sticky `ok`.
    rules: [MERGE-3, MERGE-4, MERGE-5]
    grid:
      current: ok/idle
      ok:      [keep, keep, keep, take, take, take]
      failed:  [take, take, take, take, take, take]
      timeout: [take, take, take, take, take, take]
      aborted: [take, take, take, take, take, take]

  - id: from-ok-provider
    description: A stronger kind replaces it, and so does a sticky `ok`.
    rules: [MERGE-3, MERGE-4, MERGE-5]
    grid:
      current: ok/provider
      ok:      [keep, keep, keep, take, take, take]
      failed:  [take, take, take, take, take, take]
      timeout: [take, take, take, take, take, take]
      aborted: [take, take, take, take, take, take]

  - id: from-ok-run-budget
    description: It is sticky, so nothing replaces it.
    rules: [MERGE-2]
    grid:
      current: ok/run_budget
      ok:      [keep, keep, keep, keep, keep, keep]
      failed:  [keep, keep, keep, keep, keep, keep]
      timeout: [keep, keep, keep, keep, keep, keep]
      aborted: [keep, keep, keep, keep, keep, keep]

  - id: from-ok-external
    description: It is sticky, so nothing replaces it.
    rules: [MERGE-2]
    grid:
      current: ok/external
      ok:      [keep, keep, keep, keep, keep, keep]
      failed:  [keep, keep, keep, keep, keep, keep]
      timeout: [keep, keep, keep, keep, keep, keep]
      aborted: [keep, keep, keep, keep, keep, keep]

  - id: from-ok-superseded
    description: It is sticky, so nothing replaces it.
    rules: [MERGE-2]
    grid:
      current: ok/superseded
      ok:      [keep, keep, keep, keep, keep, keep]
      failed:  [keep, keep, keep, keep, keep, keep]
      timeout: [keep, keep, keep, keep, keep, keep]
      aborted: [keep, keep, keep, keep, keep, keep]

  - id: from-failed-completion
    description: A stronger kind replaces it, and so does a sticky `failed`.
    rules: [MERGE-3, MERGE-4, MERGE-5]
    grid:
      current: failed/completion
      ok:      [keep, keep, keep, keep, keep, keep]
      failed:  [keep, keep, keep, take, take, take]
      timeout: [take, take, take, take, take, take]
      aborted: [take, take, take, take, take, take]

  - id: from-failed-idle
    description: A stronger kind replaces it, and so does a sticky `failed`.
    rules: [MERGE-3, MERGE-4, MERGE-5]
    grid:
      current: failed/idle
      ok:      [keep, keep, keep, keep, keep, keep]
      failed:  [keep, keep, keep, take, take, take]
      timeout: [take, take, take, take, take, take]
      aborted: [take, take, take, take, take, take]

  - id: from-failed-provider
    description: A stronger kind replaces it, and so does a sticky `failed`.
    rules: [MERGE-3, MERGE-4, MERGE-5]
    grid:
      current: failed/provider
      ok:      [keep, keep, keep, keep, keep, keep]
      failed:  [keep, keep, keep, take, take, take]
      timeout: [take, take, take, take, take, take]
      aborted: [take, take, take, take, take, take]

  - id: from-failed-run-budget
    description: It is sticky, so nothing replaces it.
    rules: [MERGE-2]
    grid:
      current: failed/run_budget
      ok:      [keep, keep, keep, keep, keep, keep]
      failed:  [keep, keep, keep, keep, keep, keep]
      timeout: [keep, keep, keep, keep, keep, keep]
      aborted: [keep, keep, keep, keep, keep, keep]

  - id: from-failed-external
    description: It is sticky, so nothing replaces it.
    rules: [MERGE-2]
    grid:
      current: failed/external
      ok:      [keep, keep, keep, keep, keep, keep]
      failed:  [keep, keep, keep, keep, keep, keep]
      timeout: [keep, keep, keep, keep, keep, keep]
      aborted: [keep, keep, keep, keep, keep, keep]

  - id: from-failed-superseded
    description: It is sticky, so nothing replaces it.
    rules: [MERGE-2]
    grid:
      current: failed/superseded
      ok:      [keep, keep, keep, keep, keep, keep]
      failed:  [keep, keep, keep, keep, keep, keep]
      timeout: [keep, keep, keep, keep, keep, keep]
      aborted: [keep, keep, keep, keep, keep, keep]

  - id: from-timeout-completion
    description: A stronger kind replaces it, and so does a sticky `timeout`.
    rules: [MERGE-3, MERGE-4, MERGE-5]
    grid:
      current: timeout/completion
      ok:      [keep, keep, keep, keep, keep, keep]
      failed:  [keep, keep, keep, keep, keep, keep]
      timeout: [keep, keep, keep, take, take, take]
      aborted: [take, take, take, take, take, take]

  - id: from-timeout-idle
    description: A stronger kind replaces it, and so does a sticky `timeout`.
    rules: [MERGE-3, MERGE-4, MERGE-5]
    grid:
      current: timeout/idle
      ok:      [keep, keep, keep, keep, keep, keep]
      failed:  [keep, keep, keep, keep, keep, keep]
      timeout: [keep, keep, keep, take, take, take]
      aborted: [take, take, take, take, take, take]

  - id: from-timeout-provider
    description: A stronger kind replaces it, and so does a sticky `timeout`.
    rules: [MERGE-3, MERGE-4, MERGE-5]
    grid:
      current: timeout/provider
      ok:      [keep, keep, keep, keep, keep, keep]
      failed:  [keep, keep, keep, keep, keep, keep]
      timeout: [keep, keep, keep, take, take, take]
      aborted: [take, take, take, take, take, take]

  - id: from-timeout-run-budget
    description: It is sticky, so nothing replaces it.
    rules: [MERGE-2]
    grid:
      current: timeout/run_budget
      ok:      [keep, keep, keep, keep, keep, keep]
      failed:  [keep, keep, keep, keep, keep, keep]
      timeout: [keep, keep, keep, keep, keep, keep]
      aborted: [keep, keep, keep, keep, keep, keep]

  - id: from-timeout-external
    description: It is sticky, so nothing replaces it.
    rules: [MERGE-2]
    grid:
      current: timeout/external
      ok:      [keep, keep, keep, keep, keep, keep]
      failed:  [keep, keep, keep, keep, keep, keep]
      timeout: [keep, keep, keep, keep, keep, keep]
      aborted: [keep, keep, keep, keep, keep, keep]

  - id: from-timeout-superseded
    description: It is sticky, so nothing replaces it.
    rules: [MERGE-2]
    grid:
      current: timeout/superseded
      ok:      [keep, keep, keep, keep, keep, keep]
      failed:  [keep, keep, keep, keep, keep, keep]
      timeout: [keep, keep, keep, keep, keep, keep]
      aborted: [keep, keep, keep, keep, keep, keep]

  - id: from-aborted-completion
    description: No kind is stronger, so only a sticky abort replaces it.
    rules: [MERGE-4, MERGE-5]
    grid:
      current: aborted/completion
      ok:      [keep, keep, keep, keep, keep, keep]
      failed:  [keep, keep, keep, keep, keep, keep]
      timeout: [keep, keep, keep, keep, keep, keep]
      aborted: [keep, keep, keep, take, take, take]

  - id: from-aborted-idle
    description: No kind is stronger, so only a sticky abort replaces it.
    rules: [MERGE-4, MERGE-5]
    grid:
      current: aborted/idle
      ok:      [keep, keep, keep, keep, keep, keep]
      failed:  [keep, keep, keep, keep, keep, keep]
      timeout: [keep, keep, keep, keep, keep, keep]
      aborted: [keep, keep, keep, take, take, take]

  - id: from-aborted-provider
    description: No kind is stronger, so only a sticky abort replaces it.
    rules: [MERGE-4, MERGE-5]
    grid:
      current: aborted/provider
      ok:      [keep, keep, keep, keep, keep, keep]
      failed:  [keep, keep, keep, keep, keep, keep]
      timeout: [keep, keep, keep, keep, keep, keep]
      aborted: [keep, keep, keep, take, take, take]

  - id: from-aborted-run-budget
    description: It is sticky, so nothing replaces it.
    rules: [MERGE-2]
    grid:
      current: aborted/run_budget
      ok:      [keep, keep, keep, keep, keep, keep]
      failed:  [keep, keep, keep, keep, keep, keep]
      timeout: [keep, keep, keep, keep, keep, keep]
      aborted: [keep, keep, keep, keep, keep, keep]

  - id: from-aborted-external
    description: It is sticky, so nothing replaces it.
    rules: [MERGE-2]
    grid:
      current: aborted/external
      ok:      [keep, keep, keep, keep, keep, keep]
      failed:  [keep, keep, keep, keep, keep, keep]
      timeout: [keep, keep, keep, keep, keep, keep]
      aborted: [keep, keep, keep, keep, keep, keep]

  - id: from-aborted-superseded
    description: It is sticky, so nothing replaces it.
    rules: [MERGE-2]
    grid:
      current: aborted/superseded
      ok:      [keep, keep, keep, keep, keep, keep]
      failed:  [keep, keep, keep, keep, keep, keep]
      timeout: [keep, keep, keep, keep, keep, keep]
      aborted: [keep, keep, keep, keep, keep, keep]
