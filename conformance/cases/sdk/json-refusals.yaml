area: sdk
op: sdk
match: partial
cases:
  - id: what-is-no-json
    description: The message has the path to the part at fault, with at most 60 characters of each key, and says what is wrong there.
    rules: [MESSAGE-4, EVENT-4, EVENT-5, EVENT-9]
    examples:
      - input: {new: RunOutcome, reason: completed, requests: [{id: r, rows: [1, {number: Infinity}]}]}
        refuse: {code: not_json, message: "requests[0].rows[1]: expected JSON, whose numbers are finite, got Infinity"}
      - input: {new: RunOutcome, reason: completed, requests: [{id: r, kkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkk: 9007199254740992}]}
        refuse:
          code: not_json
          message: >-
            requests[0].kkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkk:
            expected a number that every language reads exactly (write a long id as text), got 9007199254740992
      - input: {new: RunOutcome, reason: completed, requests: [{id: r, who: {new: RunTerminal, kind: ok, source: idle}}]}
        refuse: {code: not_json, message: "requests[0].who: expected JSON, which a value of type RunTerminal is not, got an object"}
      - input: {new: RunOutcome, reason: completed, requests: [{new: RunOutcome, reason: failed}]}
        refuse: {code: not_json, message: "requests[0]: expected JSON, which a value of type RunOutcome is not, got an object"}
      - input: {new: RunOutcome, reason: completed, requests: [{id: r, message: {$repeat: [x, 999975]}}]}
        expect: {requests: [{id: r}]}
      - input: {new: RunOutcome, reason: completed, requests: [{id: r, message: {$repeat: [x, 999976]}}]}
        refuse: {code: too_large, message: "requests: expected at most 1000000 code points of JSON, got a list"}

  - id: an-output-that-is-no-json
    description: Too deep a value is named as a whole, since its path would be as long as it is deep.
    rules: [MESSAGE-4, EVENT-4, EVENT-8]
    op: ending.read
    needs: [endings]
    examples:
      - input: {reason: completed, output_json: true, output: "{"}
        refuse: {code: not_json, message: 'output: expected the text of a JSON value, got "{"'}
      - input: {reason: completed, output_json: true}
        refuse: {code: not_json, message: "output: expected the text of a JSON value, got nothing"}
      - input: {reason: completed, output_json: true, output: {$repeat: ["[", 101, "]", 101]}}
        refuse: {code: not_json, message: "output: expected JSON, at most 100 levels deep, got a list"}
      - input: {reason: completed, output_json: true, output: {$repeat: ['{"a":', 101, "1", 1, "}", 101]}}
        refuse: {code: not_json, message: "output: expected JSON, at most 100 levels deep, got an object"}
      - input: {reason: completed, output_json: true, output: &deep {$repeat: ['{"a":', 100, "1", 1, "}", 100]}}
        expect: {output: *deep}
      - input: {reason: completed, output_json: true, output: &digits '["\"12345678901234567","12345678901234567",0.12345678901234568,9007199254740992]'}
        expect: {output: *digits}

  - id: fields-of-an-outcome
    description: Each refusal names its field, and what it was given.
    rules: [MESSAGE-1, MESSAGE-3, ENDING-1, TURN-8]
    examples:
      - input: {new: RunOutcome, reason: failed, code: ""}
        refuse: {code: invalid_id, field: code}
      - input: {new: RunOutcome, reason: failed, abandoned: 1}
        refuse: {code: not_a_boolean, message: "abandoned: expected true or false, got 1"}
      - input: {new: RunOutcome, reason: failed, requests: r}
        refuse: {code: not_a_list, message: 'requests: expected a list, got "r"'}
      - input: {new: RunOutcome, reason: failed, requests: [{id: r}, 7]}
        refuse: {code: not_an_object, message: "requests[1]: expected an object, got 7"}
      - input: {new: RunOutcome, reason: failed, requests: [{id: 7}]}
        refuse: {code: invalid_id, field: "requests[0].id"}
      - input: {new: RunOutcome, reason: failed, requests: [{id: r, tool_call_id: 7}]}
        refuse: {code: invalid_id, field: "requests[0].tool_call_id"}
      - input: {new: RunOutcome, reason: failed, requests: [{id: r, message: 7}]}
        refuse: {code: not_text, field: "requests[0].message"}
      - input: {call: project, with: [done, http]}
        refuse: {code: not_an_outcome, message: 'outcome: expected a RunOutcome, got "done"'}

  - id: a-usage-by-itself
    description: It is written and read like the other values, and its refusals name their fields.
    rules: [USAGE-1, SDK-5, MESSAGE-3]
    needs: [usage]
    examples:
      - input: {call: Usage.to_dict, with: [{call: Usage.from_dict, with: [{by_model: {m: {output_tokens: 2}}}]}]}
        expect: {input_tokens: 0, output_tokens: 2, unmeasured: 0, by_model: {m: {output_tokens: 2}}}
      - input: {call: Tokens.to_dict, with: [&tokens {new: Tokens}]}
        expect: {input_tokens: 0, output_tokens: 0, cache_read_tokens: 0, cache_write_tokens: 0, reasoning_tokens: 0}
      - {input: {set: unmeasured, of: {new: Usage, unmeasured: 1}, to: 2}, expect: {unmeasured: 1}}
      - {input: {set: input_tokens, of: *tokens, to: 2}, expect: {input_tokens: 0}}
      - {input: {call: Usage.from_dict, with: [7]}, refuse: {code: not_an_object, field: usage}}
      - {input: {call: Usage.from_dict, with: [{}]}, refuse: {code: not_an_object, field: by_model}}
      - {input: {call: Usage.from_dict, with: [{by_model: {"": {}}}]}, refuse: {code: invalid_id, field: model}}
      - {input: {call: Usage.from_dict, with: [{by_model: {m: 7}}]}, refuse: {code: not_an_object, field: tokens}}
      - input: {call: Usage.from_dict, with: [{by_model: {m: {output_tokens: -1}}}]}
        refuse: {code: invalid_count, message: "output_tokens: expected a whole number from 0 to 9007199254740991, got -1"}
      - input: {call: Usage.from_dict, with: [{by_model: {}, unmeasured: -1}]}
        refuse: {code: invalid_count, message: "unmeasured: expected a whole number from 0 to 2147483647, got -1"}

  - id: the-text-of-an-event
    description: Its refusal is worded like the rest.
    rules: [EVENT-1, MESSAGE-3]
    op: event.read
    needs: [events]
    input: {number: 1, type: text, message: 1, text: 7}
    refuse: {code: not_text, message: "text: expected text, got 7"}

  - id: wording-of-a-resumption
    description: The two refusals say which run could be resumed.
    rules: [MESSAGE-4, TURN-9]
    op: ledger
    needs: [turns]
    steps:
      - do: start
        run_id: b
        resumes: a
        refuse: {code: not_resumable, message: 'resumes: expected this key''s latest run, which ended as input_required, got "a"'}
      - {do: start, run_id: a}
      - {do: finish, run_id: a, terminal: ok/completion, code: input_required}
      - {do: start, run_id: b, resumes: a}
      - do: start
        run_id: c
        resumes: a
        refuse: {code: already_resumed, message: 'resumes: expected a run that no other has resumed, got "a"'}

  - id: a-wait-in-a-row
    description: A ledger's row refuses the wait that an outcome would pass over.
    rules: [USAGE-1, MESSAGE-3]
    op: ledger
    needs: [usage]
    steps:
      - do: import
        rows:
          - {run_id: b, sealed: false, history: [], retry_after_ms: -1, created_at: &then "2026-01-01T00:00:00.000Z", updated_at: *then}
        refuse: {code: invalid_count, message: "retry_after_ms: expected a whole number from 0 to 31536000000, got -1"}

  - id: stored-requests
    description: Requests that were stored are read whatever their numbers, and the largest float is finite.
    rules: [EVENT-4, EVENT-9, TURN-8]
    op: ending.read
    needs: [endings]
    input: {reason: completed, requests: &stored [{id: r, value: [9007199254740992, 1.7976931348623157e+308]}]}
    expect: {requests: *stored}
