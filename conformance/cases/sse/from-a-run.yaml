area: sse
op: events
needs: [events]
match: partial
cases:
  - id: as-they-come
    description: Each chunk is sent with its event, a late reader gets them all, and one that leaves stops nothing.
    rules: [SSE-15, SSE-1]
    input:
      timeline:
        - &run {at: 0, do: run}
        - {at: 5, do: attach, protocol: ai-sdk}
        - {at: 5, do: attach, protocol: ai-sdk, take: 2}
        - &hello {at: 10, do: emit, text: Hello}
        - {at: 20, do: attach, protocol: ag-ui, options: {thread_id: t, run_id: mine}}
        - &return {at: 30, do: return}
      until: 50
    expect:
      runs: [{reason: completed}]
      warned: false
      attachments:
        - events:
            - {at: 5, type: start, messageId: a}
            - {at: 10, type: start-step}
            - {at: 10, type: text-start, id: a-1}
            - {at: 10, type: text-delta, delta: Hello}
            - {at: 30, type: text-end}
            - {type: finish-step}
            - {type: message-metadata}
            - {type: finish}
            - {at: 30, type: "[DONE]"}
        - events: [{type: start}, {type: start-step}]
        - events:
            - {at: 20, type: RUN_STARTED, threadId: t, runId: mine}
            - {type: TEXT_MESSAGE_START}
            - {at: 20, delta: Hello}
            - {at: 30, type: TEXT_MESSAGE_END}
            - {type: RUN_FINISHED, threadId: t, runId: mine}

  - id: a-cursor
    description: Only our own protocol can go on from an event, and its end comes whatever the cursor is.
    rules: [SSE-16]
    input:
      timeline:
        - *run
        - *hello
        - {at: 10, do: emit, text: " you"}
        - {at: 20, do: attach, protocol: events, after: 1}
        - {at: 20, do: attach, protocol: events, after: 10}
        - {at: 20, do: attach, protocol: ai-sdk, after: 1}
        - {at: 20, do: attach, protocol: ag-ui, after: 1}
        - *return
      until: 50
    expect:
      attachments:
        - events: [{number: 2, text: " you"}, &end {number: 3, type: end}]
        - events: [*end]
        - &refused {events: [], raised: not_a_count}
        - *refused

  - id: options-and-their-defaults
    description: Reasoning and tools are sent unless they are turned off, and errors and internals only if they are turned on.
    rules: [SSE-15, SSE-3, SSE-13]
    input:
      timeline:
        - *run
        - {at: 0, do: attach, protocol: events}
        - {at: 0, do: attach, protocol: events, options: {reasoning: false, errors: true}}
        - {at: 0, do: attach, protocol: events, options: {tools: false, internals: true}}
        - {at: 10, do: reason, message: m, text: Hm}
        - {at: 10, do: tool_result, id: c, error: private}
        - {at: 20, do: run, run_id: k, parent: a}
        - *return
      until: 50
    expect:
      attachments:
        - events: [{type: reasoning}, {error: The tool failed.}, {type: end}]
        - events: [{error: private}, {type: end}]
        - events: [{type: reasoning}, {type: child}, {type: end}]
