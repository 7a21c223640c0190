area: replies
op: reply
match: partial
cases:
  - id: nothing-before-the-colon
    description: A reason that begins with a colon is not empty, and names no known word.
    rules: [FINISH-2, FINISH-6]
    op: finish_reason
    examples:
      - {input: {reason: ": stop"}, expect: provider_error}
      - {input: {reason: " stop"}, expect: provider_error}

  - id: only-the-exact-pause
    description: Another spelling of `pause_turn` is a normal stop, as the FINISH rules have it.
    rules: [REPLY-3]
    examples:
      - input: {format: events, chunks: [{do: text, text: Hello}, {do: finish, text: PAUSE_TURN}]}
        expect: {code: null}
