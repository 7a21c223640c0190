area: protocols
op: project
cases:
  - id: completed
    description: A success is a success in each protocol.
    rules: [PROJECT-1, PROJECT-2, PROJECT-3, PROJECT-4, PROJECT-5]
    examples:
      - input: {protocol: a2a, outcome: &completed {reason: completed, run_id: r}}
        expect: TASK_STATE_COMPLETED
      - input: {protocol: ag-ui, outcome: *completed}
        expect: {type: RUN_FINISHED, threadId: r, runId: r, outcome: {type: success}}
      - input: {protocol: ai-sdk, outcome: *completed}
        expect: {type: finish, finishReason: stop}
      - input: {protocol: http, outcome: *completed}
        expect: 200

  - id: input-required
    description: A wait for a person does not pass for a finished task.
    rules: [PROJECT-1, PROJECT-2, PROJECT-3, PROJECT-4, PROJECT-5]
    examples:
      - input: {protocol: a2a, outcome: &input-required {reason: completed, code: input_required, run_id: r}}
        expect: TASK_STATE_INPUT_REQUIRED
      - input: {protocol: ag-ui, outcome: *input-required}
        expect: {type: RUN_FINISHED, threadId: r, runId: r,
                 outcome: {type: interrupt, interrupts: [{id: r, reason: input_required}]}}
      - input: {protocol: ai-sdk, outcome: *input-required}
        expect: {type: finish, finishReason: tool-calls}
      - input: {protocol: http, outcome: *input-required}
        expect: 200

  - id: input-lapsed
    description: A request that nobody can answer any more is no success, and has nothing to click.
    rules: [PROJECT-1, PROJECT-2, PROJECT-3, PROJECT-4, PROJECT-5, PROJECT-6]
    examples:
      - input: {protocol: a2a, outcome: &lapsed {reason: completed, code: input_lapsed, run_id: r}}
        expect: TASK_STATE_CANCELED
      - input: {protocol: ag-ui, outcome: *lapsed}
        expect: {type: RUN_ERROR, message: &has-lapsed "A newer message came first, so the request has lapsed and its tool did not run.", code: input_lapsed}
      - input: {protocol: ai-sdk, outcome: *lapsed}
        expect: {type: error, errorText: *has-lapsed}
      - input: {protocol: http, outcome: *lapsed}
        expect: 409
      - input: {protocol: ag-ui, outcome: {reason: failed, code: input_lapsed}}
        expect: {type: RUN_ERROR, message: The reply could not be completed., code: failed}

  - id: stopped
    description: A stop is neither a success nor an error.
    rules: [PROJECT-1, PROJECT-2, PROJECT-3, PROJECT-4, PROJECT-5]
    examples:
      - input: {protocol: a2a, outcome: &stopped {reason: cancelled, code: refused}}
        expect: TASK_STATE_CANCELED
      - input: {protocol: ag-ui, outcome: *stopped}
        expect: {type: RUN_FINISHED, threadId: "", runId: "", outcome: {type: cancelled}}
      - input: {protocol: ai-sdk, outcome: *stopped}
        expect: {type: abort, reason: stopped}
      - input: {protocol: http, outcome: *stopped}
        expect: 499

  - id: superseded
    description: A newer message cancelled it.
    rules: [PROJECT-1, PROJECT-2, PROJECT-3, PROJECT-4, PROJECT-5]
    examples:
      - input: {protocol: a2a, outcome: &superseded {reason: cancelled, terminal: aborted/superseded, run_id: r}}
        expect: TASK_STATE_CANCELED
      - input: {protocol: ag-ui, outcome: *superseded}
        expect: {type: RUN_FINISHED, threadId: r, runId: r, outcome: {type: cancelled}}
      - input: {protocol: ai-sdk, outcome: *superseded}
        expect: {type: abort, reason: superseded}
      - input: {protocol: http, outcome: *superseded}
        expect: 409

  - id: shutdown
    description: The client did not ask for this, so it is told of an error.
    rules: [PROJECT-1, PROJECT-2, PROJECT-3, PROJECT-4, PROJECT-5]
    examples:
      - input: {protocol: a2a, outcome: &shutdown {reason: aborted}}
        expect: TASK_STATE_FAILED
      - input: {protocol: ag-ui, outcome: *shutdown}
        expect: {type: RUN_ERROR, message: The server shut down before the reply was complete., code: aborted}
      - input: {protocol: ai-sdk, outcome: *shutdown}
        expect: {type: error, errorText: The server shut down before the reply was complete.}
      - input: {protocol: http, outcome: *shutdown}
        expect: 503

  - id: truncated
    description: The AI SDK has a word of its own for this failure.
    rules: [PROJECT-1, PROJECT-2, PROJECT-3, PROJECT-4, PROJECT-5]
    examples:
      - input: {protocol: a2a, outcome: &truncated {reason: failed, error: cut, code: length_truncated}}
        expect: TASK_STATE_FAILED
      - input: {protocol: ag-ui, outcome: *truncated}
        expect: {type: RUN_ERROR, message: The reply was cut off because it was too long., code: length_truncated}
      - input: {protocol: ai-sdk, outcome: *truncated}
        expect: {type: finish, finishReason: length}
      - input: {protocol: http, outcome: *truncated}
        expect: 502

  - id: filtered
    description: The agent declined the task.
    rules: [PROJECT-1, PROJECT-2, PROJECT-3, PROJECT-4, PROJECT-5]
    examples:
      - input: {protocol: a2a, outcome: &filtered {reason: failed, error: blocked, code: content_filtered}}
        expect: TASK_STATE_REJECTED
      - input: {protocol: ag-ui, outcome: *filtered}
        expect: {type: RUN_ERROR, message: The reply was blocked by a content filter., code: content_filtered}
      - input: {protocol: ai-sdk, outcome: *filtered}
        expect: {type: finish, finishReason: content-filter}
      - input: {protocol: http, outcome: *filtered}
        expect: 422

  - id: idle
    description: A silence has no code, but it has a name.
    rules: [PROJECT-1, PROJECT-2, PROJECT-3, PROJECT-4, PROJECT-5]
    examples:
      - input: {protocol: a2a, outcome: &idle {reason: failed, error: silent, terminal: timeout/idle}}
        expect: TASK_STATE_FAILED
      - input: {protocol: ag-ui, outcome: *idle}
        expect: {type: RUN_ERROR, message: The reply stalled., code: idle_timeout}
      - input: {protocol: ai-sdk, outcome: *idle}
        expect: {type: error, errorText: The reply stalled.}
      - input: {protocol: http, outcome: *idle}
        expect: 504

  - id: a-misleading-code
    description: No code turns a failure into a success.
    rules: [PROJECT-1, PROJECT-2, PROJECT-3, PROJECT-4, PROJECT-5]
    examples:
      - input: {protocol: a2a, outcome: &a-misleading-code {reason: failed, error: odd, code: completed, terminal: timeout/provider}}
        expect: TASK_STATE_FAILED
      - input: {protocol: ag-ui, outcome: *a-misleading-code}
        expect: {type: RUN_ERROR, message: The reply could not be completed., code: failed}
      - input: {protocol: ai-sdk, outcome: *a-misleading-code}
        expect: {type: error, errorText: The reply could not be completed.}
      - input: {protocol: http, outcome: *a-misleading-code}
        expect: 500

  - id: other-statuses
    description: A provider's refusal of the gateway's request is not the client's mistake.
    rules: [PROJECT-2, PROJECT-5]
    examples:
      - {input: {protocol: http, outcome: {reason: failed, code: refused}}, expect: 422}
      - {input: {protocol: http, outcome: {reason: failed, code: guardrail}}, expect: 422}
      - {input: {protocol: http, outcome: {reason: failed, code: rate_limited}}, expect: 429}
      - {input: {protocol: http, outcome: {reason: failed, code: provider_error}}, expect: 502}
      - {input: {protocol: http, outcome: {reason: failed, code: bad_request}}, expect: 502}
      - {input: {protocol: http, outcome: {reason: failed, code: provider_rejected}}, expect: 502}
      - {input: {protocol: http, outcome: {reason: failed, code: empty_reply}}, expect: 502}
      - {input: {protocol: http, outcome: {reason: failed, code: step_limit}}, expect: 500}
      - {input: {protocol: http, outcome: {reason: failed, code: input_required}}, expect: 500}
      - {input: {protocol: http, outcome: {reason: failed, code: stopped}}, expect: 500}
      - {input: {protocol: http, outcome: {reason: failed, code: superseded}}, expect: 500}
      - {input: {protocol: http, outcome: {reason: failed, code: constructor}}, expect: 500}
      - {input: {protocol: http, outcome: {reason: failed, terminal: failed/idle}}, expect: 500}
      - {input: {protocol: http, outcome: {reason: hard_timeout, code: refused}}, expect: 504}
      - {input: {protocol: a2a, outcome: {reason: failed, code: guardrail}}, expect: TASK_STATE_REJECTED}

  - id: the-clients-ids
    description: An AG-UI event repeats the ids that its client sent.
    rules: [PROJECT-3]
    input: {protocol: ag-ui, outcome: *completed, thread_id: t, run_id: theirs}
    expect: {type: RUN_FINISHED, threadId: t, runId: theirs, outcome: {type: success}}

  - id: an-unknown-protocol
    description: A misspelt protocol is refused.
    rules: [PROJECT-1]
    input: {protocol: agui, outcome: *completed}
    refuse: {code: unknown_protocol, field: protocol}
