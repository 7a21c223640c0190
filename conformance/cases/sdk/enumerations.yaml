area: sdk
op: sdk
cases:
  - id: termination-reasons
    description: Programs store and compare these words, so every SDK has the same ones.
    rules: [SDK-9]
    input: {members_of: TerminationReason}
    expect:
      GOAL_MET: goal
      TOOL_COMPLETION: tool_completion
      PROMISE: promise
      NO_TOOL_CALLS: no_tool_calls
      MAX_ITERATIONS: max_iterations
      TIMEOUT: timeout
      BUDGET_EXHAUSTED: budget_exhausted
      DOOM_LOOP: doom_loop
      NEEDS_HELP: needs_help
      INTERRUPTED: interrupted
      CANCELLED: cancelled
      ERROR: error
