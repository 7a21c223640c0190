area: resolve
op: resolve
match: partial
cases:
  - id: nothing
    description: With no observations there is no ending.
    rules: [RESOLVE-7]
    input: {observations: []}
    expect: {terminal: null, status: null}

  - id: all-six-signals
    description: Without times, all 720 orders of the ordinary signals give the stop.
    rules: [RESOLVE-1, RESOLVE-3, RESOLVE-4, RESOLVE-5]
    any_order: true
    input:
      observations:
        [ok/completion, failed/provider, timeout/idle, timeout/run_budget, aborted/external, aborted/superseded]
    expect: {terminal: aborted/external, status: cancelled}

  - id: earlier-sticky-signal
    description: A budget that fired before the stop is the ending.
    rules: [RESOLVE-1, RESOLVE-2]
    any_order: true
    input:
      observations:
        - timeout/run_budget @ 2026-03-01T09:30:00.001Z
        - aborted/external @ 2026-03-01T09:30:00.002Z
    expect: {terminal: timeout/run_budget}

  - id: sorted-then-folded
    description: The earliest signal is only where the fold starts.
    rules: [RESOLVE-1]
    any_order: true
    input:
      observations:
        - ok/completion @ 2026-03-01T09:30:00Z
        - timeout/idle @ 2026-03-01T09:30:01Z
        - failed/external @ 2026-03-01T09:30:02Z
    expect: {terminal: timeout/idle}

  - id: unstamped-last
    description: A signal with no time comes after every signal that has one.
    rules: [RESOLVE-2]
    any_order: true
    examples:
      - input: {observations: [aborted/external, "timeout/run_budget @ 9999-12-31T23:59:59.999Z"]}
        expect: {terminal: timeout/run_budget}
      - input: {observations: [aborted/external, "timeout/run_budget @ 1970-01-01T00:00:00Z"]}
        expect: {terminal: timeout/run_budget}
      - input: {observations: [aborted/external, {kind: timeout, source: run_budget, at: null}]}
        expect: {terminal: aborted/external}

  - id: offsets
    description: Times are instants. 10:00 at +02:00 is before 09:00 in UTC.
    rules: [RESOLVE-2]
    any_order: true
    input:
      observations:
        - timeout/run_budget @ 2026-03-01T10:00:00+02:00
        - aborted/external @ 2026-03-01T09:00:00Z
    expect: {terminal: timeout/run_budget}

  - id: same-millisecond
    description: Digits past the millisecond are dropped, also before 1970, so these times tie.
    rules: [RESOLVE-2, RESOLVE-4]
    any_order: true
    examples:
      - input:
          observations:
            - timeout/run_budget @ 2026-03-01T09:30:00.123001Z
            - aborted/external @ 2026-03-01T09:30:00.123999Z
        expect: {terminal: aborted/external}
      - input:
          observations:
            - timeout/run_budget @ 1969-12-31T23:59:59.999Z
            - aborted/external @ 1969-12-31T23:59:59.9999Z
        expect: {terminal: aborted/external}

  - id: sticky-before-stronger
    description: A sticky signal sorts first even when its kind is weaker, and then it is final.
    rules: [RESOLVE-3]
    any_order: true
    input: {observations: [aborted/idle, ok/run_budget]}
    expect: {terminal: ok/run_budget}

  - id: kind-before-source
    description: Among sticky signals, the kind counts before the source.
    rules: [RESOLVE-4]
    any_order: true
    examples:
      - {input: {observations: [ok/external, failed/superseded]}, expect: {terminal: failed/superseded}}
      - {input: {observations: [failed/external, timeout/superseded]}, expect: {terminal: timeout/superseded}}
      - {input: {observations: [timeout/external, aborted/run_budget]}, expect: {terminal: aborted/run_budget}}

  - id: source-before-detail
    description: Each source comes before the next, whatever their details.
    rules: [RESOLVE-5]
    any_order: true
    examples:
      - {input: {observations: [failed/external, failed/superseded (a)]}, expect: {terminal: failed/external}}
      - {input: {observations: [failed/superseded, failed/run_budget (a)]}, expect: {terminal: failed/superseded}}
      - {input: {observations: [failed/run_budget, failed/provider (a)]}, expect: {terminal: failed/run_budget}}
      - {input: {observations: [failed/provider, failed/idle (a)]}, expect: {terminal: failed/provider}}
      - {input: {observations: [failed/idle, failed/completion (a)]}, expect: {terminal: failed/idle}}

  - id: detail-before-none
    description: Of two like signals, the one that says something wins.
    rules: [RESOLVE-6]
    any_order: true
    examples:
      - {input: {observations: [ok/idle, ok/idle (zzz), ok/idle]}, expect: {terminal: ok/idle (zzz)}}
      - {input: {observations: [ok/idle, ok/idle (), ok/idle (a)]}, expect: {terminal: ok/idle ()}}

  - id: details-by-code-point
    description: Neither a locale nor UTF-16 orders details. U+FF5E comes before an emoji.
    rules: [RESOLVE-6]
    any_order: true
    examples:
      - {input: {observations: [ok/idle (a), ok/idle (B)]}, expect: {terminal: ok/idle (B)}}
      - {input: {observations: [ok/idle (9), ok/idle (10)]}, expect: {terminal: ok/idle (10)}}
      - {input: {observations: [ok/idle (ab), ok/idle (aa), ok/idle (aa)]}, expect: {terminal: ok/idle (aa)}}
      - {input: {observations: [ok/idle (a), "ok/idle (a\0)"]}, expect: {terminal: ok/idle (a)}}
      - {input: {observations: [ok/idle (😀), ok/idle (～)]}, expect: {terminal: ok/idle (～)}}
      - {input: {observations: [ok/idle (😀b), ok/idle (😀a)]}, expect: {terminal: ok/idle (😀a)}}
