area: live_runs
op: live
match: partial
cases:
  - id: replay-and-then-live
    description: A reader gets what it missed at once, and the rest as it comes.
    rules: [LIVE-1, LIVE-2]
    input:
      timeline:
        - {at: 0, do: run}
        - {at: 10, do: emit, text: Hel}
        - {at: 20, do: read}
        - {at: 30, do: emit, text: lo}
        - {at: 40, do: return}
      until: 100
    expect:
      runs: [{reason: completed, output: Hello}]
      readers: [{pieces: [[20, Hel], [30, lo]], ended_at: 40}]

  - id: resume
    description: A client that reconnects skips what it has, even pieces that are still to come.
    rules: [LIVE-2]
    input:
      timeline:
        - {at: 0, do: run}
        - {at: 10, do: emit, text: one}
        - {at: 10, do: emit, text: ""}
        - {at: 10, do: emit, text: two}
        - {at: 20, do: read, after: 1}
        - {at: 20, do: read, after: 3}
        - {at: 20, do: read, after: 9}
        - {at: 30, do: emit, text: three}
        - {at: 40, do: emit, text: four}
        - {at: 50, do: return}
      until: 100
    expect:
      readers:
        - {pieces: [[20, two], [30, three], [40, four]], ended_at: 50}
        - {pieces: [[40, four]], ended_at: 50}
        - {pieces: [], ended_at: 50}

  - id: after-the-end
    description: A handle outlives its run. A returned text is the output, but no piece.
    rules: [LIVE-1, LIVE-2]
    input:
      timeline:
        - {at: 0, do: run}
        - {at: 10, do: emit, text: Hel}
        - {at: 20, do: return, text: Hello}
        - {at: 30, do: read}
      until: 100
    expect:
      readers: [{pieces: [[30, Hel]], ended_at: 30}]
      open: []

  - id: nothing-after-a-signal
    description: A stopped run's stream has no more pieces, and ends when the outcome is there.
    rules: [LIVE-2]
    input:
      timeline:
        - {at: 0, do: run, on_interrupt: ignore}
        - {at: 0, do: read}
        - {at: 10, do: emit, text: Hel}
        - {at: 20, do: stop}
        - {at: 30, do: emit, text: lo}
        - {at: 40, do: return}
      until: 100
    expect:
      readers: [{pieces: [[10, Hel]], ended_at: 40}]

  - id: a-reader-leaves
    description: The run and the other readers go on.
    rules: [LIVE-3]
    input:
      timeline:
        - {at: 0, do: run}
        - {at: 0, do: read, take: 1}
        - {at: 0, do: read}
        - {at: 10, do: emit, text: Hel}
        - {at: 20, do: emit, text: lo}
        - {at: 30, do: return}
      until: 100
    expect:
      runs: [{reason: completed, interrupted_at: null}]
      readers:
        - {pieces: [[10, Hel]], ended_at: 10}
        - {pieces: [[10, Hel], [20, lo]], ended_at: 30}
