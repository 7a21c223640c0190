area: terminal
op: terminal.read
cases:
  - id: unknown-kind
    description: A kind that this reader does not know is an error, never a guess.
    rules: [TERMINAL-2]
    examples:
      - {input: {kind: paused, source: external}, refuse: &kind {code: unknown_kind, field: kind}}
      - {input: {kind: Aborted, source: external}, refuse: *kind}
      - {input: {kind: "ok ", source: completion}, refuse: *kind}
      - {input: {kind: "", source: completion}, refuse: *kind}
      - {input: {kind: constructor, source: completion}, refuse: *kind}
      - {input: {kind: 0, source: completion}, refuse: *kind}
      - {input: {kind: [ok], source: completion}, refuse: *kind}

  - id: unknown-source
    description: An unknown source is an error, since it might be a sticky one.
    rules: [TERMINAL-2]
    examples:
      - {input: {kind: aborted, source: user}, refuse: &source {code: unknown_source, field: source}}
      - {input: {kind: timeout, source: runBudget}, refuse: *source}
      - {input: {kind: timeout, source: true}, refuse: *source}
      - {input: {kind: timeout, source: {}}, refuse: *source}

  - id: missing-words
    description: A kind and a source are required.
    rules: [TERMINAL-2]
    examples:
      - {input: {source: idle}, refuse: *kind}
      - {input: {kind: null, source: idle}, refuse: *kind}
      - {input: {kind: ok}, refuse: *source}

  - id: exact-keys
    description: A key in another letter case is an unknown key.
    rules: [TERMINAL-5]
    input: {Kind: ok, source: idle}
    refuse: *kind

  - id: detail-is-not-text
    description: A detail is not turned into text, and a false or zero one is not absent.
    rules: [TERMINAL-3]
    examples:
      - {input: {kind: ok, source: idle, detail: 404}, refuse: &detail {code: not_text, field: detail}}
      - {input: {kind: ok, source: idle, detail: 0}, refuse: *detail}
      - {input: {kind: ok, source: idle, detail: false}, refuse: *detail}
      - {input: {kind: ok, source: idle, detail: []}, refuse: *detail}
      - {input: {kind: ok, source: idle, detail: {text: x}}, refuse: *detail}

  - id: first-bad-field
    description: The kind is checked before the source, and the source before the detail.
    rules: [TERMINAL-2, TERMINAL-3]
    examples:
      - {input: {detail: 1, source: x, kind: x}, refuse: *kind}
      - {input: {detail: 1, source: x, kind: ok}, refuse: *source}

  - id: not-an-object
    description: Only an object can be read.
    rules: [TERMINAL-5]
    examples:
      - {input: null, refuse: &object {code: not_an_object, field: terminal}}
      - {input: cancelled, refuse: *object}
      - {input: 7, refuse: *object}
      - {input: [aborted, external], refuse: *object}

  - id: on-creation
    description: Creating a terminal checks as much as reading one.
    rules: [TERMINAL-2, TERMINAL-3]
    op: terminal.create
    examples:
      - {input: {kind: cancelled, source: external}, refuse: *kind}
      - {input: {kind: aborted, source: stop}, refuse: *source}
      - {input: {kind: aborted, source: external, detail: 1}, refuse: *detail}
