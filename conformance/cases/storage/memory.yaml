# Each party works on what the other wrote, in tables that either of them made.
area: storage
op: ledger
needs: [memory]
match: partial
cases:
  - id: the-reference-finds-what-the-port-started
    description: Tags and outputs are in their tables, where the reference finds, exports and prunes them.
    rules: [STORE-1, STORE-9, LEDGER-14]
    turns:
      - port: &write
          - {do: observe, run_id: a, terminal: failed/provider}
          - {at: 10, do: start, run_id: a, parent: p, tags: &tags {😀: "<\"\\/\t\x1f\x7f\u2028>", Ａ: é, b: "", Z: "007"}}
          - {do: start, run_id: b, tags: {Z: "7"}}
          - {at: 20, do: finish, run_id: a, terminal: failed/provider, code: quota, output: "half\n😀"}
          - {do: finish, run_id: b, terminal: ok/completion}
      - &side-tables
        sql: ["SELECT run_id, name, value, created_at FROM run_terminal_tags WHERE name IN ('Z', 'b') ORDER BY value"]
        expect:
          - {run_id: a, name: b, value: "", created_at: 1767225600000}
          - {run_id: a, name: Z, value: "007", created_at: 1767225600000}
          - {run_id: b, name: Z, value: "7", created_at: 1767225600010}
      - reference: &read-and-prune
          - {do: runs, tags: *tags, until: "2026-01-01T00:00:00.001Z", expect: [{run_id: a}]}
          - {do: runs, parent: p, code: quota, expect: [{run_id: a}]}
          - {do: summary, by: "tag:Z", expect: [{"tag:Z": "007", runs: 1}, {"tag:Z": "7", runs: 1}]}
          - do: export
            expect:
              - "{\"run_id\":\"a\",\"key\":null,\"terminal\":{\"kind\":\"failed\",\"source\":\"provider\",\"detail\":null},\"status\":\"failure\",\"sealed\":true,\
                \"created_at\":\"2026-01-01T00:00:00.000Z\",\"started_at\":\"2026-01-01T00:00:00.010Z\",\"updated_at\":\"2026-01-01T00:00:00.020Z\",\
                \"sealed_at\":\"2026-01-01T00:00:00.020Z\",\"lease_ms\":30000,\"lease_expires_at\":null,\"code\":\"quota\",\"parent\":\"p\",\
                \"tags\":{\"Z\":\"007\",\"b\":\"\",\"Ａ\":\"é\",\"😀\":\"<\\\"\\\\/\\t\\u001f\x7f\u2028>\"},\"output\":\"half\\n😀\",\"history\":[\
                {\"kind\":\"failed\",\"source\":\"provider\",\"detail\":null,\"at\":\"2026-01-01T00:00:00.000Z\",\"late\":false},\
                {\"kind\":\"failed\",\"source\":\"provider\",\"detail\":null,\"at\":\"2026-01-01T00:00:00.020Z\",\"late\":false}]}"
              - '{"run_id":"b","key":null,"terminal":{"kind":"ok","source":"completion","detail":null},"status":"success","sealed":true,"created_at":"2026-01-01T00:00:00.010Z","started_at":"2026-01-01T00:00:00.010Z","updated_at":"2026-01-01T00:00:00.020Z","sealed_at":"2026-01-01T00:00:00.020Z","lease_ms":30000,"lease_expires_at":null,"tags":{"Z":"7"},"history":[{"kind":"ok","source":"completion","detail":null,"at":"2026-01-01T00:00:00.020Z","late":false}]}'
          - {do: prune, before: "2027-01-01T00:00:00Z", expect: 2}
      - &nothing-is-left
        sql:
          - >-
            SELECT run_id FROM run_terminal_tags UNION ALL SELECT run_id FROM run_terminal_outputs
            UNION ALL SELECT run_id FROM run_terminal_history
        expect: []

  - id: the-port-finds-what-the-reference-started
    description: The same, the other way round.
    rules: [STORE-1, STORE-9, LEDGER-14]
    turns: [{reference: *write}, *side-tables, {port: *read-and-prune}, *nothing-is-left]

  - id: the-reference-finds-what-the-port-imported
    description: An import fills the same tables, and one that replaces a run leaves no older rows there.
    rules: [STORE-1, STORE-9, MEMORY-6]
    turns:
      - port: &import
          - do: import
            rows:
              - &open
                run_id: b
                sealed: false
                created_at: &t10 "2026-01-01T00:00:00.010Z"
                started_at: *t10
                updated_at: *t10
                lease_ms: 30000
                lease_expires_at: "2026-01-01T00:00:30.010Z"
                tags: {Z: "7"}
                history: []
          - do: import
            rows:
              - &sealed
                <<: *open
                terminal: ok/completion
                status: success
                sealed: true
                updated_at: &t20 "2026-01-01T00:00:00.020Z"
                sealed_at: *t20
                lease_expires_at: null
                history: [{kind: ok, source: completion, at: *t20, late: false}]
              - <<: *sealed
                run_id: a
                terminal: failed/provider
                status: failure
                created_at: &t0 "2026-01-01T00:00:00Z"
                code: quota
                parent: p
                tags: *tags
                output: "half\n😀"
                history:
                  - {kind: failed, source: provider, at: *t0, late: false}
                  - {kind: failed, source: provider, at: *t20, late: false}
            expect: {added: 1, updated: 1}
      - *side-tables
      - reference: *read-and-prune
      - *nothing-is-left

  - id: the-port-finds-what-the-reference-imported
    description: The same, the other way round.
    rules: [STORE-1, STORE-9, MEMORY-6]
    turns: [{reference: *import}, *side-tables, {port: *read-and-prune}, *nothing-is-left]

  - id: the-reference-writes-in-the-ports-tables
    description: The columns that the port made are in their order, and a cut output keeps its mark both ways.
    rules: [STORE-1, STORE-9]
    turns:
      - port: [{do: runs, expect: []}]
      - reference: *write
      - *side-tables
      - port: *read-and-prune
      - *nothing-is-left
      - port: [{do: import, rows: [{<<: *sealed, output: "", output_cut: true}]}]
      - sql: ["SELECT run_id, output, is_cut FROM run_terminal_outputs"]
        expect: [{run_id: b, output: "", is_cut: 1}]
      - reference: [{do: import, rows: [{<<: *sealed, run_id: c, output: x, output_cut: true}]}]
      - port: [{do: outcome, run_id: c, expect: {output: x, output_cut: true}}]
