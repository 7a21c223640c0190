area: guards
op: guard
match: partial
cases:
  - id: a-later-step-makes-good
    description: A router that is cut at one token, or a failure that another node makes up for, fails nothing.
    rules: [GUARD-4, GUARD-5]
    examples:
      - input:
          steps: [{do: begin, call: 0, place: [1, router]}, {do: text, call: 0, text: A}, {do: finish, call: 0, text: length}, {do: end, call: 0},
                 {do: begin, call: 1, place: [2, writer]}, {do: text, call: 1, text: Hello}, {do: finish, call: 1, text: stop}, {do: end, call: 1}]
        expect: {code: null}
      - input:
          steps: [{do: begin, call: 0, place: [1, tool, 9], shown: false}, {do: text, call: 0, text: A}, {do: finish, call: 0, text: length}, {do: end, call: 0},
                 {do: begin, call: 1, place: [2]}, {do: text, call: 1, text: Hello}, {do: finish, call: 1, text: stop}, {do: end, call: 1}]
        expect: {code: null}
      - input:
          steps: [{do: begin, call: 0, place: [2]}, {do: text, call: 0, text: A}, {do: finish, call: 0, text: length}, {do: end, call: 0},
                 {do: begin, call: 1, place: [1]}, {do: text, call: 1, text: Hello}, {do: finish, call: 1, text: stop}, {do: end, call: 1}]
        expect: {code: length_truncated}

  - id: branches
    description: They never make each other good, even when they run one at a time, and the order of their ends picks no fault.
    rules: [GUARD-4, GUARD-5]
    examples:
      - input:
          steps: [{do: begin, call: 0, place: [1, a]}, {do: text, call: 0, text: A}, {do: finish, call: 0, text: length}, {do: end, call: 0},
                 {do: begin, call: 1, place: [1, b, 5]}, {do: text, call: 1, text: B}, {do: finish, call: 1, text: stop}, {do: end, call: 1}]
        expect: {code: length_truncated}
      - input:
          steps: [{do: begin, call: 0, place: [1, b]}, {do: text, call: 0, text: B}, {do: finish, call: 0, text: content_filter}, {do: end, call: 0},
                 {do: begin, call: 1, place: [1, a]}, {do: text, call: 1, text: A}, {do: finish, call: 1, text: length}, {do: end, call: 1}]
        expect: {code: length_truncated}
      - input:
          steps: [{do: begin, call: 0, place: [1, a]}, {do: text, call: 0, text: A}, {do: finish, call: 0, text: length}, {do: end, call: 0},
                 {do: begin, call: 1, place: [1, b]}, {do: text, call: 1, text: B}, {do: finish, call: 1, text: content_filter}, {do: end, call: 1}]
        expect: {code: length_truncated}
      - input:
          steps: [{do: begin, call: 0, place: [a]}, {do: text, call: 0, text: B}, {do: finish, call: 0, text: content_filter}, {do: end, call: 0},
                 {do: begin, call: 1, place: [7]}, {do: text, call: 1, text: A}, {do: finish, call: 1, text: length}, {do: end, call: 1}]
        expect: {code: length_truncated}
      - input:
          steps: [{do: begin, call: 0}, {do: text, call: 0, text: A}, {do: finish, call: 0, text: length},
                 {do: begin, call: 1}, {do: text, call: 1, text: B}, {do: finish, call: 1, text: stop},
                 {do: end}, {do: end, call: 1}]
        expect: {code: length_truncated}

  - id: the-last-attempt
    description: Of a chain of failures the last one is told. A call that was given up is neither a fault nor an answer.
    rules: [GUARD-5]
    examples:
      - input:
          steps: [{do: begin, call: 0}, {do: text, call: 0, text: Hel}, {do: end, call: 0},
                 {do: begin, call: 1}, {do: text, call: 1, text: Hello}, {do: finish, call: 1, text: length}, {do: end, call: 1}]
        expect: {code: length_truncated}
      - input:
          steps: [{do: begin, call: 0}, {do: text, call: 0, text: Hel}, {do: finish, call: 0, text: length}, {do: end, call: 0},
                 {do: begin, call: 1}, {do: text, call: 1, text: Hello}, {do: finish, call: 1, text: stop}, {do: abandon, call: 1}]
        expect: {code: length_truncated}
      - input:
          steps: [{do: begin, call: 0}, {do: text, call: 0, text: Hel}, {do: abandon, call: 0},
                 {do: begin, call: 1}, {do: text, call: 1, text: Hel}]
        expect: {code: null}
      - input:
          steps: [{do: begin, call: 0}, {do: text, call: 0, text: Hel}, {do: end, call: 0},
                 {do: forgive}]
        expect: {code: null, events: [{text: Hel}, {type: retract}]}

  - id: an-empty-last-message
    description: It is no fault after an answer that could be seen, and it hides no other fault.
    rules: [GUARD-5]
    examples:
      - input:
          steps: [{do: begin, call: 0}, {do: text, call: 0, text: Hello}, {do: finish, call: 0, text: stop}, {do: end, call: 0},
                 {do: begin, call: 1}, {do: finish, call: 1, text: stop}, {do: end, call: 1}]
        expect: {code: null}
      - input:
          steps: [{do: begin, call: 0, shown: false}, {do: text, call: 0, text: Hello}, {do: finish, call: 0, text: stop}, {do: end, call: 0},
                 {do: begin, call: 1, shown: false}, {do: finish, call: 1, text: stop}, {do: end, call: 1}]
        expect: {code: null}
      - input:
          steps: [{do: begin, call: 0, shown: false}, {do: text, call: 0, text: billing}, {do: finish, call: 0, text: stop}, {do: end, call: 0},
                 {do: begin, call: 1}, {do: finish, call: 1, text: stop}, {do: end, call: 1}]
        expect: {code: empty_reply}
      - input:
          steps: [{do: begin, call: 0, place: [a]}, {do: text, call: 0, text: Hello}, {do: finish, call: 0, text: stop}, {do: end, call: 0},
                 {do: begin, call: 1, place: [b]}, {do: finish, call: 1, text: stop}, {do: end, call: 1}]
        expect: {code: empty_reply}
      - input:
          steps: [{do: begin}, {do: tool_call, id: a, name: b, text: "{}"}, {do: finish, text: tool_calls}, {do: end},
                 {do: begin, call: 1}, {do: finish, call: 1, text: stop}, {do: end, call: 1}]
        expect: {code: empty_reply}
      - input:
          steps: [{do: begin, call: 0}, {do: text, call: 0, text: Hello}, {do: finish, call: 0, text: stop}, {do: end, call: 0},
                 {do: begin, call: 1}, {do: text, call: 1, text: More}, {do: finish, call: 1, text: length}, {do: end, call: 1},
                 {do: begin, call: 2}, {do: finish, call: 2, text: stop}, {do: end, call: 2}]
        expect: {code: length_truncated}

  - id: a-retry-reads-clean
    description: A broken or rejected message is taken back before its replacement's first word, also by another reply.
    rules: [GUARD-6]
    examples:
      - input:
          steps: [{do: begin, call: 0}, {do: text, call: 0, text: Hel}, {do: end, call: 0},
                 {do: begin, call: 1}, {do: text, call: 1, text: Hello}]
        expect: {events: [{text: Hel}, {type: retract, message: 1}, {text: Hello, message: 2}]}
      - input:
          steps: [{do: begin, call: 0}, {do: text, call: 0, text: Hel}, {do: finish, call: 0, text: stop}, {do: end, call: 0},
                 {do: reject},
                 {do: begin, call: 1}, {do: text, call: 1, text: Hello}, {do: finish, call: 1, text: stop}, {do: end, call: 1}]
        expect: {events: [{text: Hel}, {type: retract, message: 1}, {text: Hello, message: 2}]}
      - input:
          steps: [{do: begin, call: 0}, {do: text, call: 0, text: Hel}, {do: end, call: 0}, {do: reject},
                 {do: begin, call: 1}, {do: text, call: 1, text: Hello}]
        expect: {events: [{text: Hel}, {type: retract, message: 1}, {text: Hello, message: 2}]}
      - input:
          steps: [{do: begin, call: 0, place: [5]}, {do: text, call: 0, text: Hel}, {do: end, call: 0},
                 {do: follow_again},
                 {do: begin, call: 1, place: [1]}, {do: text, call: 1, text: Hello}, {do: finish, call: 1, text: stop}, {do: end, call: 1}]
        expect: {events: [{text: Hel}, {type: retract, message: 1}, {text: Hello, message: 2}]}
      - input:
          steps: [{do: begin, call: 0}, {do: text, call: 0, text: Hel}, {do: end, call: 0},
                 {do: follow_again},
                 {do: begin, call: 1}, {do: end, call: 1},
                 {do: follow_again},
                 {do: begin, call: 2}, {do: text, call: 2, text: Hello}, {do: finish, call: 2, text: stop}, {do: end, call: 2}]
        expect: {events: [{text: Hel}, {type: retract, message: 1}, {text: Hello, message: 2}]}
      - input:
          steps: [{do: begin, call: 0}, {do: text, call: 0, text: Hel}, {do: end, call: 0},
                 {do: begin, call: 1, shown: false}, {do: text, call: 1, text: Hello}, {do: finish, call: 1, text: stop}, {do: end, call: 1}]
        expect: {events: [{text: Hel}, {type: retract}]}

  - id: partial-text-survives
    description: Nothing is taken back for a retry that says nothing, for another branch, or for a flaw.
    rules: [GUARD-6]
    examples:
      - input:
          steps: [{do: begin, call: 0}, {do: text, call: 0, text: Hel}, {do: end, call: 0},
                 {do: begin, call: 1}, {do: end, call: 1}]
        expect: {events: [{text: Hel}]}
      - input:
          steps: [{do: begin, call: 0, place: [a]}, {do: text, call: 0, text: Hel}, {do: end, call: 0},
                 {do: begin, call: 1, place: [b]}, {do: text, call: 1, text: Hello}, {do: finish, call: 1, text: stop}, {do: end, call: 1}]
        expect: {events: [{text: Hel}, {text: Hello}]}
      - input:
          steps: [{do: begin, call: 0}, {do: text, call: 0, text: Hel}, {do: finish, call: 0, text: length}, {do: end, call: 0},
                 {do: begin, call: 1}, {do: text, call: 1, text: lo}, {do: finish, call: 1, text: stop}, {do: end, call: 1}]
        expect: {events: [{text: Hel}, {text: lo}]}
