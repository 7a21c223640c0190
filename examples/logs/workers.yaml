# What the workers saw. Their logs are in Central European Time.
- run_id: run-102
  at: 2026-03-01T10:31:10.350+01:00
  kind: failed
  source: provider
  detail: connection reset
- run_id: run-103
  at: 2026-03-01T10:33:15+01:00
  kind: timeout
  source: idle
- run_id: run-103
  at: 2026-03-01T10:33:29.800+01:00
  kind: timeout
  source: run_budget
- run_id: run-105
  at: 2026-03-01T10:36:42+01:00
  kind: failed
  source: provider
  detail: 429 rate limit
