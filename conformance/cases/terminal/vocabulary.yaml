area: terminal
op: terminal.describe
cases:
  - id: ok
    description: Kind `ok` collapses to `success` from every source; the source decides stickiness.
    rules: [TERMINAL-1, TERMINAL-6, TERMINAL-7]
    examples:
      - {input: {terminal: ok/completion}, expect: {status: success, sticky: false}}
      - {input: {terminal: ok/idle}, expect: {status: success, sticky: false}}
      - {input: {terminal: ok/provider}, expect: {status: success, sticky: false}}
      - {input: {terminal: ok/run_budget}, expect: {status: success, sticky: true}}
      - {input: {terminal: ok/external}, expect: {status: success, sticky: true}}
      - {input: {terminal: ok/superseded}, expect: {status: success, sticky: true}}

  - id: failed
    description: Kind `failed` collapses to `failure` from every source; the source decides stickiness.
    rules: [TERMINAL-1, TERMINAL-6, TERMINAL-7]
    examples:
      - {input: {terminal: failed/completion}, expect: {status: failure, sticky: false}}
      - {input: {terminal: failed/idle}, expect: {status: failure, sticky: false}}
      - {input: {terminal: failed/provider}, expect: {status: failure, sticky: false}}
      - {input: {terminal: failed/run_budget}, expect: {status: failure, sticky: true}}
      - {input: {terminal: failed/external}, expect: {status: failure, sticky: true}}
      - {input: {terminal: failed/superseded}, expect: {status: failure, sticky: true}}

  - id: timeout
    description: Kind `timeout` collapses to `timeout` from every source; the source decides stickiness.
    rules: [TERMINAL-1, TERMINAL-6, TERMINAL-7]
    examples:
      - {input: {terminal: timeout/completion}, expect: {status: timeout, sticky: false}}
      - {input: {terminal: timeout/idle}, expect: {status: timeout, sticky: false}}
      - {input: {terminal: timeout/provider}, expect: {status: timeout, sticky: false}}
      - {input: {terminal: timeout/run_budget}, expect: {status: timeout, sticky: true}}
      - {input: {terminal: timeout/external}, expect: {status: timeout, sticky: true}}
      - {input: {terminal: timeout/superseded}, expect: {status: timeout, sticky: true}}

  - id: aborted
    description: Kind `aborted` collapses to `cancelled` from every source; the source decides stickiness.
    rules: [TERMINAL-1, TERMINAL-6, TERMINAL-7]
    examples:
      - {input: {terminal: aborted/completion}, expect: {status: cancelled, sticky: false}}
      - {input: {terminal: aborted/idle}, expect: {status: cancelled, sticky: false}}
      - {input: {terminal: aborted/provider}, expect: {status: cancelled, sticky: false}}
      - {input: {terminal: aborted/run_budget}, expect: {status: cancelled, sticky: true}}
      - {input: {terminal: aborted/external}, expect: {status: cancelled, sticky: true}}
      - {input: {terminal: aborted/superseded}, expect: {status: cancelled, sticky: true}}
