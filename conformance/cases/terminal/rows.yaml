area: terminal
op: terminal.read
cases:
  - id: round-trip
    description: A stored stop is read back as it was written.
    rules: [TERMINAL-4]
    input: {kind: aborted, source: external, detail: user /stop}
    expect: {kind: aborted, source: external, detail: user /stop}

  - id: create
    description: A new terminal is written with three keys, whether or not it has a detail.
    rules: [TERMINAL-1, TERMINAL-4]
    op: terminal.create
    examples:
      - input: {kind: failed, source: provider}
        expect: {kind: failed, source: provider, detail: null}
      - input: {kind: timeout, source: idle, detail: quiet}
        expect: {kind: timeout, source: idle, detail: quiet}

  - id: empty-is-not-absent
    description: A missing detail and a null one are the same. An empty one is different.
    rules: [TERMINAL-3]
    examples:
      - {input: {kind: ok, source: idle}, expect: {kind: ok, source: idle, detail: null}}
      - {input: {kind: ok, source: idle, detail: null}, expect: {kind: ok, source: idle, detail: null}}
      - {input: {kind: ok, source: idle, detail: ""}, expect: {kind: ok, source: idle, detail: ""}}

  - id: unknown-keys
    description: Keys from a newer writer are dropped, and so are keys that differ only in case.
    rules: [TERMINAL-4, TERMINAL-5]
    input: {kind: ok, source: completion, attempt: 3, Detail: other, __proto__: {detail: x}}
    expect: {kind: ok, source: completion, detail: null}

  - id: hard-text
    description: Emoji, NUL, line separators, decomposed letters and outer spaces are kept exactly.
    rules: [TERMINAL-3]
    examples:
      - {input: &emoji {kind: ok, source: idle, detail: "🛑 停止 👩‍💻"}, expect: *emoji}
      - {input: &nul {kind: ok, source: idle, detail: "before\0after"}, expect: *nul}
      - {input: &lines {kind: ok, source: idle, detail: "a\r\nb\u2028c\u0085d"}, expect: *lines}
      - {input: &accent {kind: ok, source: idle, detail: " e\u0301 \ufeff"}, expect: *accent}
      - {input: &quotes {kind: ok, source: idle, detail: "\"'\\<&>"}, expect: *quotes}
      - {input: &long {kind: ok, source: idle, detail: {$repeat: [x, 100000]}}, expect: *long}

  - id: words-that-yaml-retypes
    description: Text that looks like a boolean, a null, a number or a date stays text.
    rules: [TERMINAL-3]
    examples:
      - {input: &no {kind: ok, source: idle, detail: "no"}, expect: *no}
      - {input: &true {kind: ok, source: idle, detail: "true"}, expect: *true}
      - {input: &null {kind: ok, source: idle, detail: "null"}, expect: *null}
      - {input: &octal {kind: ok, source: idle, detail: "007"}, expect: *octal}
      - {input: &float {kind: ok, source: idle, detail: "1e3"}, expect: *float}
      - {input: &clock {kind: ok, source: idle, detail: "12:30"}, expect: *clock}
      - {input: &date {kind: ok, source: idle, detail: "2026-03-01"}, expect: *date}

  - id: equality
    description: Terminals are equal by value, in all three fields.
    rules: [TERMINAL-8]
    op: terminal.equals
    examples:
      - {input: {terminals: [aborted/external (stop), aborted/external (stop)]}, expect: true}
      - {input: {terminals: [ok/completion, ok/completion]}, expect: true}
      - {input: {terminals: [ok/idle, failed/idle]}, expect: false}
      - {input: {terminals: [ok/idle, ok/provider]}, expect: false}
      - {input: {terminals: [ok/idle (a), ok/idle (b)]}, expect: false}
      - {input: {terminals: [ok/idle (), ok/idle]}, expect: false}
