area: messages
op: terminal.read
cases:
  - id: allowed-words
    description: The message for an unknown word lists the allowed ones.
    rules: [MESSAGE-1]
    examples:
      - input: {kind: Aborted, source: external}
        refuse: {code: unknown_kind, message: 'kind: expected one of ok, failed, timeout, aborted, got "Aborted"'}
      - input: {kind: ok, source: user}
        refuse:
          code: unknown_source
          message: 'source: expected one of completion, idle, run_budget, external, provider, superseded, got "user"'

  - id: values-that-are-not-text
    description: A scalar is shown, and a container is only named.
    rules: [MESSAGE-2]
    examples:
      - {input: null, refuse: {code: not_an_object, message: "terminal: expected an object, got nothing"}}
      - {input: 1.5, refuse: {code: not_an_object, message: "terminal: expected an object, got 1.5"}}
      - {input: true, refuse: {code: not_an_object, message: "terminal: expected an object, got true"}}
      - {input: [1], refuse: {code: not_an_object, message: "terminal: expected an object, got a list"}}
      - input: {kind: ok, source: idle, detail: {}}
        refuse: {code: not_text, message: "detail: expected text, got an object"}

  - id: text-is-safe-to-log
    description: Quoted text is masked, escaped and cut.
    rules: [MESSAGE-2]
    examples:
      - input: token=abc
        refuse: {code: not_an_object, message: 'terminal: expected an object, got "token=[REDACTED]"'}
      - input: "\e[2J\n\x7fé😀"
        refuse:
          code: not_an_object
          message: 'terminal: expected an object, got "\u001b[2J\n\u007f\u00e9\ud83d\ude00"'
      - input: {$repeat: ["0123456789", 6]}
        refuse:
          code: not_an_object
          message: 'terminal: expected an object, got "012345678901234567890123456789012345678901234567890123456789"'
      - input: {$repeat: ["0123456789", 6, x, 1]}
        refuse:
          code: not_an_object
          message: 'terminal: expected an object, got "012345678901234567890123456789012345678901234567890123456789"...'

  - id: times
    description: The message for a bad time shows a good one.
    rules: [MESSAGE-1, MESSAGE-3]
    op: observation.read
    input: {kind: ok, source: idle, at: noon}
    refuse:
      code: invalid_time
      message: 'at: expected a time with an offset, such as 2026-03-01T09:30:00.000Z, got "noon"'

  - id: fields-of-an-agent-outcome
    description: Each message says what the field takes, and quotes what it was given.
    rules: [MESSAGE-1, MESSAGE-3]
    op: agent_outcome.read
    examples:
      - input: done
        refuse: {code: not_an_object, message: 'outcome: expected an object, got "done"'}
      - input: {status: done}
        refuse:
          code: unknown_status
          message: 'status: expected one of success, failure, timeout, cancelled, invalid_output, got "done"'
      - input: {status: success, run_id: 7}
        refuse: {code: not_text, message: "run_id: expected text, got 7"}
      - input: {status: success, elapsed_s: "2"}
        refuse: {code: not_a_number, message: 'elapsed_s: expected a finite number, got "2"'}

  - id: decisions
    description: A decision that is not text is quoted like any other value.
    rules: [MESSAGE-1, MESSAGE-3]
    op: decision
    input: true
    refuse: {code: not_text, message: "decision: expected text, got true"}
