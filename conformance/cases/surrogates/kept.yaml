area: surrogates
cases:
  - id: in-a-detail
    description: Text that was cut inside an emoji is still a legal detail.
    rules: [SURROGATE-1]
    op: terminal.read
    examples:
      - {input: &high {kind: ok, source: idle, detail: "cut \ud83d"}, expect: *high}
      - {input: &reversed {kind: ok, source: idle, detail: "\ude00\ud83d"}, expect: *reversed}

  - id: in-an-outcome
    description: An output and an error keep their surrogates.
    rules: [SURROGATE-1]
    op: outcome.read
    input: {reason: failed, output: "\ud83d", error: "\udc00"}
    expect: {reason: failed, output: "\ud83d", error: "\udc00", terminal: null, succeeded: false}

  - id: sorted-by-number
    description: U+D83D sorts before U+E000, and before the emoji that it could have begun.
    rules: [SURROGATE-1, RESOLVE-6]
    op: resolve
    any_order: true
    input: {observations: ["ok/idle (\ud83d\uffff)", "ok/idle (\ue000)", ok/idle (😀)]}
    expect: {terminal: "ok/idle (\ud83d\uffff)", status: success}
