area: memory
op: ledger
match: partial
cases:
  - id: a-whole-answer
    description: The parent, the tags, the code and the output are kept, and the export has them in order.
    rules: [MEMORY-1, MEMORY-3, MEMORY-4, MEMORY-5]
    steps:
      - {do: start, run_id: a, parent: p, tags: {model: small, chat: "42"}, expect: {parent: p, tags: {chat: "42"}}}
      - {do: outcome, run_id: a, expect: null}
      - {do: outcome, run_id: unknown, expect: null}
      - {do: finish, run_id: a, terminal: failed/provider (slow down), code: rate_limited, output: Hel, expect: {code: rate_limited}}
      - do: outcome
        run_id: a
        expect: {reason: failed, error: slow down, output: Hel, code: rate_limited, run_id: a, terminal: failed/provider (slow down)}
      - do: export
        expect:
          - '{"run_id":"a","key":null,"terminal":{"kind":"failed","source":"provider","detail":"slow down"},"status":"failure","sealed":true,"created_at":"2026-01-01T00:00:00.000Z","started_at":"2026-01-01T00:00:00.000Z","updated_at":"2026-01-01T00:00:00.000Z","sealed_at":"2026-01-01T00:00:00.000Z","lease_ms":30000,"lease_expires_at":null,"code":"rate_limited","parent":"p","tags":{"chat":"42","model":"small"},"output":"Hel","history":[{"kind":"failed","source":"provider","detail":"slow down","at":"2026-01-01T00:00:00.000Z","late":false}]}'

  - id: only-the-sealing-call-counts
    description: A code goes with its terminal, and a finish that comes late stores nothing.
    rules: [MEMORY-3, MEMORY-4]
    steps:
      - {do: observe, run_id: stopped, terminal: aborted/external}
      - {do: finish, run_id: stopped, terminal: failed/provider, code: quota, output: Hel}
      - {do: outcome, run_id: stopped, expect: {reason: cancelled, output: Hel}}
      - {do: finish, run_id: late, terminal: failed/provider}
      - {do: finish, run_id: late, terminal: failed/provider, code: quota, output: Hel}
      - {do: outcome, run_id: late, expect: {output: null}}
      - {do: observe, run_id: same, terminal: failed/provider}
      - {do: finish, run_id: same, terminal: failed/provider, code: quota, output: ""}
      - {do: outcome, run_id: same, expect: {output: ""}}
      - {do: runs, code: quota, expect: [{run_id: same}]}

  - id: any-text-is-stored
    description: NUL does not fail a write, and a long output is cut and marked.
    rules: [MEMORY-2, MEMORY-4, MEMORY-5]
    steps:
      - {do: start, run_id: a, tags: {"n\0": "v\0'\"", __proto__: ""}, expect: {tags: {"n\uFFFD": "v\uFFFD'\"", __proto__: ""}}}
      - {do: runs, tags: {"n\0": "v\0'\""}, expect: [{run_id: a}]}
      - {do: finish, run_id: a, terminal: ok/completion, output: {$repeat: ["\0", 1, x, 999998, "😀", 2]}}
      - {do: outcome, run_id: a, expect: {output: {$repeat: ["\uFFFD", 1, x, 999998, "😀", 1]}, output_cut: true}}

  - id: limits-of-tags
    description: Tags past their limits are refused, and nothing is stored.
    rules: [MEMORY-2]
    steps:
      - {do: start, run_id: a, tags: {chat: 42}, refuse: &bad {code: invalid_tags, field: tags}}
      - {do: start, run_id: a, tags: {"42": x}, refuse: *bad}
      - {do: start, run_id: a, tags: {"": x}, refuse: *bad}
      - {do: start, run_id: a, tags: {nnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnn: x}, refuse: *bad}
      - {do: start, run_id: a, tags: {name: {$repeat: [x, 257]}}, refuse: *bad}
      - {do: start, run_id: a, tags: {a: "", b: "", c: "", d: "", e: "", f: "", g: "", h: "", i: "", j: "", k: "", l: "", m: "", nn: "", o: "", p: "", q: ""}, refuse: *bad}
      - {do: get, run_id: a, expect: null}
      - {do: start, run_id: a, tags: {name: {$repeat: ["😀", 256]}}}

  - id: a-refused-start-keeps-no-tags
    description: A second start of a run leaves the first one's tags as they were.
    rules: [MEMORY-1]
    steps:
      - {do: start, run_id: a, tags: {model: small}}
      - {do: start, run_id: a, tags: {chat: "7"}, refuse: {code: already_started, field: run_id}}
      - {do: runs, tags: {chat: "7"}, expect: []}

  - id: an-import-carries-it-all
    description: An imported run can be read, found and delivered, and a row never takes anything away.
    rules: [MEMORY-6]
    steps:
      - do: import
        rows:
          - &row
            run_id: a
            key: chat
            terminal: ok/completion
            status: success
            sealed: true
            created_at: &t "2026-01-01T00:00:00Z"
            started_at: *t
            updated_at: *t
            sealed_at: *t
            lease_ms: 1000
            code: input_required
            parent: p
            tags: {model: small}
            delivery: owed
            attempts: 2
            turn: 5
            output: Hel
            output_cut: true
            history: [{kind: ok, source: completion, at: *t, late: false}]
      - {do: runs, tags: {model: small}, parent: p, expect: [{run_id: a}]}
      - {do: claim, expect: [{attempt: 3, outcome: {output: Hel, output_cut: true, code: input_required}}]}
      - {do: import, rows: [{<<: *row, delivery: delivered}], expect: {updated: 1}}
      - {do: import, rows: [*row], expect: {unchanged: 1}}
      - {do: import, rows: [{<<: *row, output: other}], refuse: {code: import_conflict}}
      - {do: import, rows: [{<<: *row, tags: {model: large}}], refuse: {code: import_conflict}}
      - {do: import, rows: [{<<: *row, output: null}], refuse: {code: inconsistent_row, field: output_cut}}
      - {do: import, rows: [{<<: *row, output: "\0"}], refuse: {code: inconsistent_row, field: output}}
      - {do: import, rows: [{<<: *row, started_at: null, lease_ms: null}], refuse: {code: inconsistent_row, field: delivery}}
      - {do: runs, tags: {model: small}, expect: [{delivery: delivered}]}

  - id: a-pruned-run-leaves-nothing
    description: Its id can be used again, without its old output or tags. Runs that never started go only on request.
    rules: [MEMORY-7]
    steps:
      - {do: start, run_id: a, tags: {model: small}}
      - {do: finish, run_id: a, terminal: ok/completion, output: old}
      - {do: observe, run_id: typo, terminal: aborted/external}
      - {do: start, run_id: open}
      - {at: 2000, do: observe, run_id: recent, terminal: aborted/external}
      - {do: prune, before: "2026-01-01T00:00:01Z", expect: 1}
      - {do: prune, before: "2026-01-01T00:00:01Z", unstarted: true, expect: 1}
      - {do: finish, run_id: a, terminal: ok/completion}
      - {do: outcome, run_id: a, expect: {output: null}}
      - {do: runs, tags: {model: small}, expect: []}
      - {do: runs, expect: [{run_id: open}, {run_id: a}, {run_id: recent}]}
