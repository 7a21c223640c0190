area: resolve
op: observation.read
cases:
  - id: without-a-time
    description: The time is optional, and unknown keys are dropped.
    rules: [RESOLVE-8]
    input: {run_id: a, kind: aborted, source: external, detail: stop}
    expect: {kind: aborted, source: external, detail: stop, at: null}

  - id: written-in-utc
    description: A time is written in UTC with three decimals, however it was given.
    rules: [RESOLVE-8, RESOLVE-9]
    examples:
      - input: {kind: ok, source: idle, at: "2026-03-01T09:30:00Z"}
        expect: {kind: ok, source: idle, detail: null, at: "2026-03-01T09:30:00.000Z"}
      - input: {kind: ok, source: idle, at: "2026-03-01T09:30:00.5-00:00"}
        expect: {kind: ok, source: idle, detail: null, at: "2026-03-01T09:30:00.500Z"}
      - input: {kind: ok, source: idle, at: "2026-03-01T00:15:00.999999999999+05:45"}
        expect: {kind: ok, source: idle, detail: null, at: "2026-02-28T18:30:00.999Z"}
      - input: {kind: ok, source: idle, at: "2000-02-29T23:59:59-23:59"}
        expect: {kind: ok, source: idle, detail: null, at: "2000-03-01T23:58:59.000Z"}
      - input: {kind: ok, source: idle, at: "0001-01-01T00:00:00Z"}
        expect: {kind: ok, source: idle, detail: null, at: "0001-01-01T00:00:00.000Z"}

  - id: long-fractions
    description: A fraction's leading zeros count, however many digits follow them.
    rules: [RESOLVE-2, RESOLVE-9]
    input: {kind: ok, source: idle, at: "2026-03-01T09:30:00.0123456789Z"}
    expect: {kind: ok, source: idle, detail: null, at: "2026-03-01T09:30:00.012Z"}

  - id: before-1970
    description: Digits are dropped from the text, so an early time is not moved towards 1970.
    rules: [RESOLVE-2, RESOLVE-8]
    input: {kind: ok, source: idle, at: "1969-12-31T23:59:59.9999Z"}
    expect: {kind: ok, source: idle, detail: null, at: "1969-12-31T23:59:59.999Z"}

  - id: the-date-as-written
    description: An offset may lead into the first or last day, and no days are skipped in 1582.
    rules: [RESOLVE-9]
    examples:
      - input: {kind: ok, source: idle, at: "0001-01-02T00:00:00+01:00"}
        expect: {kind: ok, source: idle, detail: null, at: "0001-01-01T23:00:00.000Z"}
      - input: {kind: ok, source: idle, at: "9999-12-30T23:30:00-01:00"}
        expect: {kind: ok, source: idle, detail: null, at: "9999-12-31T00:30:00.000Z"}
      - input: {kind: ok, source: idle, at: "1582-10-10T00:00:00+00:00"}
        expect: {kind: ok, source: idle, detail: null, at: "1582-10-10T00:00:00.000Z"}

  - id: ambiguous-times
    description: A time with no offset, a date alone and a bare number name no single instant.
    rules: [RESOLVE-9]
    examples:
      - input: {kind: ok, source: idle, at: "2026-03-01T09:30:00"}
        refuse: &time {code: invalid_time, field: at}
      - {input: {kind: ok, source: idle, at: "2026-03-01"}, refuse: *time}
      - {input: {kind: ok, source: idle, at: 1772357400}, refuse: *time}
      - {input: {kind: ok, source: idle, at: 0}, refuse: *time}
      - {input: {kind: ok, source: idle, at: ""}, refuse: *time}
      - {input: {kind: ok, source: idle, at: ["2026-03-01T09:30:00Z"]}, refuse: *time}

  - id: other-spellings
    description: Only one spelling is stored, so that every language reads it alike.
    rules: [RESOLVE-9]
    examples:
      - {input: {kind: ok, source: idle, at: "2026-03-01 09:30:00Z"}, refuse: *time}
      - {input: {kind: ok, source: idle, at: "2026-03-01t09:30:00z"}, refuse: *time}
      - {input: {kind: ok, source: idle, at: "2026-03-01T09:30Z"}, refuse: *time}
      - {input: {kind: ok, source: idle, at: "2026-03-01T9:30:00Z"}, refuse: *time}
      - {input: {kind: ok, source: idle, at: "0001-01-01T00:00:00+00:00"}, refuse: *time}
      - {input: {kind: ok, source: idle, at: "9999-12-31T00:00:00-00:00"}, refuse: *time}
      - {input: {kind: ok, source: idle, at: "2026-03-01T09:30:00+0100"}, refuse: *time}
      - {input: {kind: ok, source: idle, at: "2026-03-01T09:30:00,5Z"}, refuse: *time}
      - {input: {kind: ok, source: idle, at: "2026-03-01T09:30:00.Z"}, refuse: *time}
      - {input: {kind: ok, source: idle, at: "2026-03-01T09:30:00Z\n"}, refuse: *time}
      - {input: {kind: ok, source: idle, at: " 2026-03-01T09:30:00Z"}, refuse: *time}
      - {input: {kind: ok, source: idle, at: "２０２６-03-01T09:30:00Z"}, refuse: *time}
      - {input: {kind: ok, source: idle, at: "2026-03-01T09:30:00.1234567８Z"}, refuse: *time}

  - id: impossible-times
    description: A time that does not exist is refused, not rolled over.
    rules: [RESOLVE-9]
    examples:
      - {input: {kind: ok, source: idle, at: "2026-02-29T09:30:00Z"}, refuse: *time}
      - {input: {kind: ok, source: idle, at: "1900-02-29T09:30:00Z"}, refuse: *time}
      - {input: {kind: ok, source: idle, at: "2026-04-31T09:30:00Z"}, refuse: *time}
      - {input: {kind: ok, source: idle, at: "2026-13-01T09:30:00Z"}, refuse: *time}
      - {input: {kind: ok, source: idle, at: "2026-03-01T24:00:00Z"}, refuse: *time}
      - {input: {kind: ok, source: idle, at: "2026-03-01T23:59:60Z"}, refuse: *time}
      - {input: {kind: ok, source: idle, at: "2026-03-01T09:30:00+24:00"}, refuse: *time}
      - {input: {kind: ok, source: idle, at: "2026-03-01T09:30:00+01:60"}, refuse: *time}
      - {input: {kind: ok, source: idle, at: "0000-06-01T00:00:00Z"}, refuse: *time}
      - {input: {kind: ok, source: idle, at: "0001-01-01T00:00:00+01:00"}, refuse: *time}
      - {input: {kind: ok, source: idle, at: "9999-12-31T23:30:00-01:00"}, refuse: *time}

  - id: bad-rows
    description: The row must be an object, and its terminal is checked before its time.
    rules: [RESOLVE-8]
    examples:
      - {input: [ok, idle], refuse: {code: not_an_object, field: observation}}
      - {input: {kind: done, source: idle, at: noon}, refuse: {code: unknown_kind, field: kind}}
