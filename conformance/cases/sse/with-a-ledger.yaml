area: sse
op: turns
needs: [turns, stored_events]
match: partial
cases:
  - id: a-chain-of-approvals
    description: The paused runs come first, oldest first, each with the answer of the run after it. The same request id is first granted and then denied.
    rules: [SSE-15, SSE-8, SSE-9]
    input:
      ledger: &ledger {lease_ms: 3000, tick_ms: 100, timeout_ms: 1000}
      keep_events_ms: 10000
      timeline:
        - &z {at: 0, do: submit, run_id: z, key: chat, input: Pay}
        - &call {at: 10, do: tool_call, run_id: z, message: m, id: c1, name: pay}
        - &ask {at: 10, do: request_input, run_id: z, requests: [{id: r, tool_call_id: c1}]}
        - &pause {at: 10, do: return, run_id: z}
        - &b {at: 20, do: submit, run_id: b, key: chat, resumes: z, input: {r: true}}
        - {at: 30, do: tool_result, run_id: b, id: c1, value: 0}
        - {at: 30, do: tool_call, run_id: b, message: m, id: c2, name: pay}
        - {at: 30, do: request_input, run_id: b, requests: [{id: r, tool_call_id: c2}]}
        - {at: 30, do: return, run_id: b}
        - {at: 40, do: submit, run_id: c, key: chat, resumes: b, input: {r: false}}
        - {at: 50, do: attach, run_id: c, protocol: ai-sdk-7}
        - {at: 50, do: attach, run_id: c, protocol: ai-sdk, options: {continues: true}, take: 2}
        - {at: 50, do: attach, run_id: c, protocol: ag-ui}
        - {at: 50, do: attach, run_id: c, protocol: events}
      until: 60
    expect:
      attachments:
        - events:
            - {type: start, messageId: z, messageMetadata: {run_id: c}}
            - {type: start-step}
            - {type: tool-input-available, toolCallId: c1}
            - {type: tool-approval-request, toolCallId: c1}
            - {type: finish-step}
            - {type: tool-approval-response, approved: true}
            - {type: tool-output-available, toolCallId: c1, output: 0}
            - {type: start-step}
            - {type: tool-input-available, toolCallId: c2}
            - {type: tool-approval-request, toolCallId: c2}
            - {type: finish-step}
            - {type: tool-approval-response, approved: false}
            - &denied {type: tool-output-denied, toolCallId: c2}
        - events: [{type: start}, *denied]
        - events: [{type: RUN_STARTED, runId: c}, {type: TOOL_CALL_RESULT, toolCallId: c2}]
        - events: []

  - id: an-answer-that-is-no-object
    description: A list answers no request, not even one whose id is an index.
    rules: [SSE-8]
    input:
      ledger: *ledger
      keep_events_ms: 10000
      timeline:
        - *z
        - *call
        - {<<: *ask, requests: [{id: "0", tool_call_id: c1}]}
        - *pause
        - {<<: *b, input: [false]}
        - {at: 30, do: attach, run_id: b, protocol: ag-ui}
      until: 60
    expect: {attachments: [{events: [{type: RUN_STARTED}]}]}

  - id: which-runs-and-which-answers
    description: The answer is the run's own input, which is the last of its inputs. A run that has gone, or has another key, is no earlier run.
    rules: [SSE-8, TURN-2]
    input:
      ledger: *ledger
      timeline:
        - {at: 0, do: elsewhere, step: {do: import, rows: [
            {<<: &sealed {key: chat, terminal: ok/completion, status: success, sealed: true, lease_ms: 1000, created_at: &t "1970-01-01T00:00:00Z",
                          started_at: *t, updated_at: *t, sealed_at: *t, history: [{kind: ok, source: completion, at: *t, late: false}]},
             run_id: z, code: input_required, requests: [{id: r, tool_call_id: c1, tool: pay}]},
            {<<: *sealed, run_id: x, turn: 1, input: {r: true}, passed_to: b},
            {<<: *sealed, run_id: b, turn: 2, input: {r: false}, resumes: z},
            {<<: *sealed, run_id: other, key: another, resumes: z, input: {r: false}},
            {<<: *sealed, run_id: orphan, resumes: pruned}]}}
        - {at: 10, do: attach, run_id: b, protocol: ag-ui}
        - {at: 10, do: attach, run_id: other, protocol: ai-sdk, take: 2}
        - {at: 10, do: attach, run_id: orphan, protocol: ai-sdk, take: 2}
      until: 60
    expect:
      attachments:
        - events: [{type: RUN_STARTED}, {type: TOOL_CALL_RESULT, toolCallId: c1}, {type: RUN_FINISHED}]
        - events: [{messageId: other}, {type: message-metadata}]
        - events: [{messageId: orphan}, {type: message-metadata}]

  - id: an-earlier-run-cannot-be-read
    description: The stream still has its first chunk, and then fails. Our own protocol does not read earlier runs.
    rules: [SSE-15, SSE-2]
    input:
      ledger: *ledger
      keep_events_ms: 10000
      timeline:
        - *z
        - *call
        - *ask
        - *pause
        - *b
        - {at: 30, do: damage, run_id: z}
        - {at: 40, do: attach, run_id: b, protocol: ai-sdk}
        - {at: 40, do: attach, run_id: b, protocol: events}
        - {at: 50, do: return, run_id: b}
      until: 60
    expect:
      warned: true
      attachments:
        - raised: null
          events: [{type: start, messageId: b}, &failed {messageMetadata: {ending: stream_failed}}, {type: error}, {type: "[DONE]"}]
        - events: [{type: end}]

  - id: a-read-fails-halfway
    description: Another process's run is pruned. Each stream closes what is open and fails, without beginning again.
    rules: [SSE-15, SSE-2]
    input:
      ledger: *ledger
      timeline:
        - {at: 0, do: elsewhere, step: {do: start, run_id: a, keep_events_ms: 1}}
        - {at: 0, do: elsewhere, step: {do: append_events, run_id: a, events: [{number: 1, type: text, message: 1, text: Hel}]}}
        - {at: 10, do: attach, protocol: ai-sdk}
        - {at: 10, do: attach, protocol: ag-ui}
        - {at: 10, do: attach, protocol: events}
        - {at: 20, do: elsewhere, step: {do: finish, run_id: a, terminal: ok/completion}}
        - {at: 20, do: elsewhere, step: {do: prune, before: "2000-01-01T00:00:00Z"}}
      until: 500
    expect:
      warned: true
      attachments:
        - raised: null
          events: [{type: start}, {type: start-step}, {type: text-start}, {delta: Hel}, {type: text-end}, {type: finish-step}, *failed, {type: error}, {type: "[DONE]"}]
        - events: [{type: RUN_STARTED}, {type: TEXT_MESSAGE_START}, {delta: Hel}, {type: TEXT_MESSAGE_END}, {type: RUN_ERROR, code: stream_failed}]
        - events: [{text: Hel}, {type: error, code: stream_failed}]

  - id: eleven-earlier-runs
    description: The reply has the id of the very first.
    rules: [SSE-8, SSE-9]
    input:
      ledger: *ledger
      timeline:
        - at: 0
          do: elsewhere
          step:
            do: import
            rows:
              - {<<: *sealed, run_id: r0}
              - {<<: *sealed, run_id: r1, resumes: r0}
              - {<<: *sealed, run_id: r2, resumes: r1}
              - {<<: *sealed, run_id: r3, resumes: r2}
              - {<<: *sealed, run_id: r4, resumes: r3}
              - {<<: *sealed, run_id: r5, resumes: r4}
              - {<<: *sealed, run_id: r6, resumes: r5}
              - {<<: *sealed, run_id: r7, resumes: r6}
              - {<<: *sealed, run_id: r8, resumes: r7}
              - {<<: *sealed, run_id: r9, resumes: r8}
              - {<<: *sealed, run_id: r10, resumes: r9}
              - {<<: *sealed, run_id: r11, resumes: r10}
        - {at: 10, do: attach, run_id: r11, protocol: ai-sdk, take: 1}
      until: 60
    expect: {attachments: [{events: [{messageId: r0}]}]}
