area: guards
op: ending.from_exception
cases:
  - id: only-a-providers-wait
    description: A tool's error has no wait, whatever its headers say, and neither has a group's member after the hundredth.
    rules: [ERROR-3, ERROR-4]
    examples:
      - input: {thrown: {type: Busy, status: 429, headers: &wait {retry-after: "2"}}}
        expect: &busy {reason: failed, output: null, error: Busy, terminal: null, code: Busy, retryable: false}
      - input:
          thrown:
            type: Group
            members:
              - &ten {type: Inner, members: [&x {type: Busy}, *x, *x, *x, *x, *x, *x, *x, *x, *x]}
              - {type: Inner, members: [*ten, *ten, *ten, *ten, *ten, *ten, *ten, *ten, *ten]}
              - {type: APIError, family: provider, status: 429, headers: *wait}
        expect: {<<: *busy, error: {$repeat: ["Busy; ", 99, Busy, 1]}}
