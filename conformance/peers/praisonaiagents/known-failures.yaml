# The cases that praisonaiagents 1.7.17 fails, and why. `make peers` holds it to this list.
#
# It was not written against this specification, so a failure is in the first group only where its
# own documentation promises what the case expects.
#
# One departure has no entry. It documents `merge_run_terminal` as order-independent, but of two
# sticky signals the first one stays. MERGE-2 asks for just that, so it passes the merge cases.

- case: outcome/exceptions/error-quotes-a-key
  group: Departs from its own documentation
  reason: >-
    The API key stays in `error`. The docstrings of `RunOutcome` and `from_exception`, and the Run
    Outcome page's table of fields, call that message redacted; the same page also gives it as
    `str(exc)`, which is what it is.

- case: outcome/exceptions/operating-system-errors
  group: &ours A rule that only run-terminal has
  reason: >-
    It goes by the type's name alone, as documented, so `ConnectionAbortedError` is `aborted` and
    `InterruptedError` is `cancelled`.

- case: outcome/exceptions/empty-message
  group: *ours
  reason: The error is `str(exc)`, as documented, also when that is empty.

- case: outcome/terminals/*
  group: *ours
  reason: It has no `RunOutcome.from_terminal`.

- case: outcome/rows/equality
  group: *ours
  reason: Its `RunOutcome` has no `terminal` field. The examples without one compare as expected.

- case: outcome/rows/round-trip
  group: *ours
  reason: &no-from-dict It has no `RunOutcome.from_dict`.

- case: outcome/rows/stored-secret
  group: *ours
  reason: *no-from-dict

- case: outcome/rows/refusals
  group: *ours
  reason: *no-from-dict

- case: surrogates/kept/in-an-outcome
  group: *ours
  reason: *no-from-dict

- case: surrogates/kept/sorted-by-number
  group: *ours
  reason: It has no `resolve`.

# A case goes by the first entry that matches it, so this one comes before the wildcard.
- case: terminal/refusals/not-an-object
  group: *ours
  reason: It raises a `TypeError`, which has no code and no field.

- case: terminal/refusals/*
  group: *ours
  reason: >-
    It accepts any kind, source and detail, and raises a `KeyError` for a missing key. Its
    vocabulary is closed by type hints, and it promises no check at run time.

- case: finish_reason/providers/truncated
  group: *ours
  reason: >-
    It does not know `max_output_tokens` or `model_context_window_exceeded`, and documents that an
    unknown word gives `None`.

- case: finish_reason/providers/filtered
  group: *ours
  reason: >-
    It knows only words that contain `content_filter`, and documents that an unknown word gives
    `None`.

- case: finish_reason/providers/anything-else
  group: *ours
  reason: It has no `provider_error`, and documents that any unknown value gives `None`.

- case: agent_outcome/rows/*
  group: *ours
  reason: It has no `AgentRunOutcome.from_dict`.

- case: agent_outcome/decisions/anything-else
  group: *ours
  reason: It refuses a decision that is not text with a `TypeError`, which has no code and no field.
