area: protocols
op: project
cases:
  - id: only-on-request
    description: An error's text and its class stay on the server, unless the caller asks for them.
    rules: [PROJECT-6]
    examples:
      - input: {protocol: ai-sdk, outcome: &raised {reason: failed, code: OperationalError, error: SELECT 1 failed on db7}}
        expect: {type: error, errorText: The reply could not be completed.}
      - input: {protocol: ag-ui, outcome: *raised}
        expect: &failed {type: RUN_ERROR, message: The reply could not be completed., code: failed}
      - input: {protocol: ai-sdk, outcome: *raised, errors: true}
        expect: {type: error, errorText: SELECT 1 failed on db7}
      - input: {protocol: ag-ui, outcome: *raised, errors: true}
        expect: {type: RUN_ERROR, message: SELECT 1 failed on db7, code: OperationalError}

  - id: codes
    description: A host's own word is sent, and a class is not, even one of those in lower case.
    rules: [PROJECT-6]
    examples:
      - {input: {protocol: ag-ui, outcome: {reason: failed, code: gaierror}}, expect: *failed}
      - {input: {protocol: ag-ui, outcome: {reason: failed, code: error}}, expect: *failed}
      - {input: {protocol: ag-ui, outcome: {reason: failed, code: Timeout}}, expect: *failed}
      - input: {protocol: ag-ui, outcome: {reason: failed, code: plan.over-3_error}}
        expect: {type: RUN_ERROR, message: The reply could not be completed., code: plan.over-3_error}
      - input: {protocol: ag-ui, outcome: {reason: hard_timeout, code: token_budget}}
        expect: {type: RUN_ERROR, message: The reply used up its budget., code: token_budget}
