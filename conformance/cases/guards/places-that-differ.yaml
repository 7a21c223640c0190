area: guards
op: guard
match: partial
cases:
  - id: a-place-and-its-extension
    description: Time decides between them, whichever is the longer, and no place is the empty list.
    rules: [GUARD-4]
    examples:
      - input:
          steps: [{do: begin, place: [1]}, &end {do: end}, {do: begin, call: 1, place: [1, a]},
                  &text {do: text, call: 1, text: A}, &stop {do: finish, call: 1, text: stop}, &end-1 {do: end, call: 1}]
        expect: {code: null}
      - input: {steps: [{do: begin, place: [1]}, *end, {do: begin, call: 1}, *text, *stop, *end-1]}
        expect: {code: null}

  - id: a-step-and-a-branch
    description: Neither comes after the other, even if the branch is named with digits.
    rules: [GUARD-4]
    examples:
      - input: {steps: [{do: begin, place: ["1"]}, *end, {do: begin, call: 1, place: [2]}, *text, *stop, *end-1]}
        expect: {code: provider_error}
      - input: {steps: [{do: begin, place: [1]}, *end, {do: begin, call: 1, place: ["2"]}, *text, *stop, *end-1]}
        expect: {code: provider_error}

  - id: the-first-of-two-faults
    description: The fault with the first place, or else the one that began first, is the reply's in either order of ending.
    rules: [GUARD-5]
    examples:
      - input: {steps: [{do: begin, place: [a]}, {do: begin, call: 1, place: [a, 1]}, &refusal {do: finish, text: refusal}, *end, *end-1]}
        expect: &first {code: refused}
      - {input: {steps: [{do: begin, call: 1, place: [a, 1]}, {do: begin, place: [a]}, *refusal, *end-1, *end]}, expect: *first}
      - {input: {steps: [{do: begin, call: 1, place: [a, b]}, {do: begin, place: [a]}, *refusal, *end, *end-1]}, expect: *first}
      - {input: {steps: [{do: begin, call: 1, place: [a, b]}, {do: begin, place: [a]}, *refusal, *end-1, *end]}, expect: *first}
      - {input: {steps: [{do: begin, call: 1, place: [a]}, {do: begin, place: [1]}, *refusal, *end, *end-1]}, expect: *first}
      - {input: {steps: [{do: begin, call: 1, place: [a]}, {do: begin, place: [1]}, *refusal, *end-1, *end]}, expect: *first}
      - {input: {steps: [&begin {do: begin}, {do: begin, call: 1}, *refusal, *end-1, *end]}, expect: *first}
      - {input: {steps: [*begin, {do: begin, call: 1}, *refusal, *end, *end-1]}, expect: *first}

  - id: a-hidden-call-that-broke
    description: It has no message to retract, in its reply or in the next.
    rules: [GUARD-2, GUARD-6]
    examples:
      - input: {steps: [&hidden {do: begin, shown: false}, *end, {do: begin, call: 1}, *text]}
        expect: &only-text {events: [{type: text}]}
      - input: {steps: [*hidden, *end, {do: follow_again}, {do: begin, call: 1}, *text]}
        expect: *only-text
