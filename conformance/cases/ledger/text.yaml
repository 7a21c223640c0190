area: ledger
op: ledger
match: partial
cases:
  - id: unstorable-characters
    description: NUL and lone surrogates are replaced. Emoji, and empty against absent, are kept.
    rules: [LEDGER-10]
    steps:
      - {do: observe, run_id: a, terminal: "ok/idle (a\0b\ud83d😀)", expect: {terminal: "ok/idle (a\ufffdb\ufffd😀)"}}
      - {do: observe, run_id: b, terminal: ok/idle (), expect: {terminal: ok/idle ()}}
      - {do: observe, run_id: c, terminal: ok/idle (007), expect: {terminal: ok/idle (007)}}

  - id: long-detail
    description: A detail is cut at 4,096 code points, never inside an emoji.
    rules: [LEDGER-10]
    steps:
      - do: observe
        run_id: a
        terminal: {kind: failed, source: provider, detail: {$repeat: [x, 1, 😀, 4096]}}
        expect: {terminal: {detail: {$repeat: [x, 1, 😀, 4095]}}}

  - id: provider-error-quotes-a-key
    description: A key is masked before it is stored, also where the cut would have split it.
    rules: [LEDGER-10]
    steps:
      - do: finish
        run_id: a
        terminal: failed/provider (bad key sk-test-0123456789)
        expect: {terminal: "failed/provider (bad key [REDACTED])"}
      - {do: history, run_id: a, expect: [{detail: "bad key [REDACTED]"}]}
      - do: observe
        run_id: b
        terminal: {kind: failed, source: provider, detail: {$repeat: [" ", 4090, sk-test-0123456789, 1]}}
        expect: {terminal: {detail: {$repeat: [" ", 4090, "[REDAC", 1]}}}

  - id: only-failures-are-masked
    description: A failure is of kind `failed` or from the provider. A user's own words are kept.
    rules: [LEDGER-10, OUTCOME-10]
    steps:
      - {do: observe, run_id: a, terminal: failed/idle (token=abc), expect: {terminal: &masked {detail: "token=[REDACTED]"}}}
      - {do: observe, run_id: b, terminal: timeout/provider (token=abc), expect: {terminal: *masked}}
      - {do: observe, run_id: c, terminal: aborted/external (token=abc), expect: {terminal: {detail: token=abc}}}

  - id: ids-are-text
    description: Ids and keys are never read as SQL, patterns or numbers.
    rules: [LEDGER-12]
    steps:
      - {do: start, run_id: &odd "'); DROP TABLE x; -- \"{now}\" :key %s $1 \\", key: "%"}
      - {do: start, run_id: "007", key: "_"}
      - {do: start, run_id: "7"}
      - {do: start, run_id: &longest {$repeat: [😀, 512]}, key: *longest}
      - {do: stop, key: "%", expect: [{run_id: *odd}]}
      - {do: stop, key: *longest, expect: [{run_id: *longest}]}
      - {do: heartbeat, run_ids: [*longest, *odd, "007"], expect: [{run_id: *odd}, {run_id: *longest}]}

  - id: bad-ids
    description: An id that could not be stored exactly is refused, not altered.
    rules: [LEDGER-12]
    steps:
      - {do: start, run_id: "", refuse: &id {code: invalid_id, field: run_id}}
      - {do: start, run_id: 7, refuse: *id}
      - {do: get, run_id: {$repeat: [x, 513]}, refuse: *id}
      - {do: observe, run_id: "a\0", terminal: ok/idle, refuse: *id}
      - {do: finish, run_id: "\ud83d", terminal: ok/idle, refuse: *id}
      - {do: start, run_id: a, key: "", refuse: &key {code: invalid_id, field: key}}
      - {do: stop, key: "\0", refuse: *key}
      - {do: runs, expect: []}
