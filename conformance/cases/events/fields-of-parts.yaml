area: events
op: events
match: partial
cases:
  - id: the-least-of-each-type
    description: The fields of its row are all that a part needs.
    rules: [EVENT-10]
    input:
      timeline:
        - {at: 0, do: run}
        - {at: 1, do: show, value: {type: source-url, sourceId: x, url: "data:,"}}
        - {at: 1, do: show, value: {type: source-document, sourceId: x, mediaType: text/plain, title: x}}
        - {at: 1, do: show, value: {type: file, url: "data:,", mediaType: text/plain}}
        - {at: 1, do: show, value: {type: reasoning-file, url: "data:,", mediaType: text/plain}}
        - {at: 1, do: show, value: {type: custom, kind: x}}
        - {at: 1, do: show, value: {type: steering-message, id: x, parts: []}}
        - {at: 1, do: show, value: {type: message-metadata, messageMetadata: {}}}
        - {at: 1, do: show, value: {type: text-start, id: x}}
        - {at: 1, do: show, value: {type: text-delta, id: x}}
        - {at: 1, do: show, value: {type: text-end, id: x}}
        - {at: 1, do: show, value: {type: reasoning-start, id: x}}
        - {at: 1, do: show, value: {type: reasoning-delta, id: x}}
        - {at: 1, do: show, value: {type: reasoning-end, id: x}}
        - {at: 1, do: show, value: {type: tool-input-start, toolCallId: x, toolName: x}}
        - {at: 1, do: show, value: {type: tool-input-delta, toolCallId: x, inputTextDelta: x}}
        - {at: 1, do: show, value: {type: tool-input-available, toolCallId: x}}
        - {at: 1, do: show, value: {type: tool-input-error, toolCallId: x}}
        - {at: 1, do: show, value: {type: tool-approval-request, toolCallId: x, approvalId: x}}
        - {at: 1, do: show, value: {type: tool-approval-response, toolCallId: x, approvalId: x, approved: true}}
        - {at: 1, do: show, value: {type: tool-output-available, toolCallId: x}}
        - {at: 1, do: show, value: {type: tool-output-error, toolCallId: x}}
        - {at: 1, do: show, value: {type: tool-output-denied, toolCallId: x}}
        - {at: 1, do: show, value: {type: STATE_SNAPSHOT, snapshot: {}}}
        - {at: 1, do: show, value: {type: STATE_DELTA, delta: []}}
        - {at: 1, do: show, value: {type: ACTIVITY_SNAPSHOT, messageId: x, activityType: x, content: {}}}
        - {at: 1, do: show, value: {type: ACTIVITY_DELTA, messageId: x, activityType: x, patch: []}}
        - {at: 1, do: show, value: {type: REASONING_ENCRYPTED_VALUE, subtype: x, entityId: x, encryptedValue: x}}
        - {at: 1, do: show, value: {type: RAW, event: {}}}
      until: 10
    expect:
      runs:
        - refused: []

  - id: one-field-short
    description: Each of these lacks the last field of its row.
    rules: [EVENT-10]
    input:
      timeline:
        - {at: 0, do: run}
        - {at: 1, do: show, value: {type: source-url, sourceId: x}}
        - {at: 1, do: show, value: {type: source-document, sourceId: x, mediaType: text/plain}}
        - {at: 1, do: show, value: {type: file, url: "data:,"}}
        - {at: 1, do: show, value: {type: reasoning-file, url: "data:,"}}
        - {at: 1, do: show, value: {type: custom}}
        - {at: 1, do: show, value: {type: steering-message, id: x}}
        - {at: 1, do: show, value: {type: message-metadata}}
        - {at: 1, do: show, value: {type: text-start}}
        - {at: 1, do: show, value: {type: text-delta}}
        - {at: 1, do: show, value: {type: text-end}}
        - {at: 1, do: show, value: {type: reasoning-start}}
        - {at: 1, do: show, value: {type: reasoning-delta}}
        - {at: 1, do: show, value: {type: reasoning-end}}
        - {at: 1, do: show, value: {type: tool-input-start, toolCallId: x}}
        - {at: 1, do: show, value: {type: tool-input-delta, toolCallId: x}}
        - {at: 1, do: show, value: {type: tool-input-available}}
        - {at: 1, do: show, value: {type: tool-input-error}}
        - {at: 1, do: show, value: {type: tool-approval-request, toolCallId: x}}
        - {at: 1, do: show, value: {type: tool-approval-response, toolCallId: x, approvalId: x}}
        - {at: 1, do: show, value: {type: tool-output-available}}
        - {at: 1, do: show, value: {type: tool-output-error}}
        - {at: 1, do: show, value: {type: tool-output-denied}}
        - {at: 1, do: show, value: {type: STATE_SNAPSHOT}}
        - {at: 1, do: show, value: {type: STATE_DELTA}}
        - {at: 1, do: show, value: {type: ACTIVITY_SNAPSHOT, messageId: x, activityType: x}}
        - {at: 1, do: show, value: {type: ACTIVITY_DELTA, messageId: x, activityType: x}}
        - {at: 1, do: show, value: {type: REASONING_ENCRYPTED_VALUE, subtype: x, entityId: x}}
        - {at: 1, do: show, value: {type: RAW}}
      until: 10
    expect:
      runs:
        - refused: [incomplete_part url, incomplete_part title, incomplete_part mediaType, incomplete_part mediaType,
            incomplete_part kind, incomplete_part parts, incomplete_part messageMetadata, incomplete_part id,
            incomplete_part id, incomplete_part id, incomplete_part id, incomplete_part id, incomplete_part id,
            incomplete_part toolName, incomplete_part inputTextDelta, incomplete_part toolCallId,
            incomplete_part toolCallId, incomplete_part approvalId, incomplete_part approved, incomplete_part toolCallId,
            incomplete_part toolCallId, incomplete_part toolCallId, incomplete_part snapshot, incomplete_part delta,
            incomplete_part content, incomplete_part patch, incomplete_part encryptedValue, incomplete_part event]

  - id: texts
    description: Ids, names, addresses, titles and reasons are text in a part of any type.
    rules: [EVENT-10]
    input:
      timeline:
        - {at: 0, do: run}
        - {at: 1, do: show, value: {type: data-x, id: 7}}
        - {at: 1, do: show, value: {type: data-x, sourceId: 7}}
        - {at: 1, do: show, value: {type: data-x, url: 7}}
        - {at: 1, do: show, value: {type: data-x, mediaType: 7}}
        - {at: 1, do: show, value: {type: data-x, title: 7}}
        - {at: 1, do: show, value: {type: data-x, filename: 7}}
        - {at: 1, do: show, value: {type: data-x, kind: 7}}
        - {at: 1, do: show, value: {type: data-x, toolCallId: 7}}
        - {at: 1, do: show, value: {type: data-x, toolName: 7}}
        - {at: 1, do: show, value: {type: data-x, inputTextDelta: 7}}
        - {at: 1, do: show, value: {type: data-x, approvalId: 7}}
        - {at: 1, do: show, value: {type: data-x, reason: 7}}
        - {at: 1, do: show, value: {type: data-x, signature: 7}}
        - {at: 1, do: show, value: {type: data-x, messageId: 7}}
        - {at: 1, do: show, value: {type: data-x, activityType: 7}}
        - {at: 1, do: show, value: {type: data-x, subtype: 7}}
        - {at: 1, do: show, value: {type: data-x, entityId: 7}}
        - {at: 1, do: show, value: {type: data-x, encryptedValue: 7}}
      until: 10
    expect:
      runs:
        - refused: [not_text id, not_text sourceId, not_text url, not_text mediaType, not_text title, not_text filename,
            not_text kind, not_text toolCallId, not_text toolName, not_text inputTextDelta, not_text approvalId,
            not_text reason, not_text signature, not_text messageId, not_text activityType, not_text subtype,
            not_text entityId, not_text encryptedValue]

  - id: flags-and-objects
    description: A flag is true or false, and metadata is an object. A null field counts as missing.
    rules: [EVENT-10]
    input:
      timeline:
        - {at: 0, do: run}
        - {at: 1, do: show, value: {type: data-x, transient: x}}
        - {at: 1, do: show, value: {type: data-x, dynamic: x}}
        - {at: 1, do: show, value: {type: data-x, preliminary: x}}
        - {at: 1, do: show, value: {type: data-x, providerExecuted: x}}
        - {at: 1, do: show, value: {type: data-x, isAutomatic: x}}
        - {at: 1, do: show, value: {type: data-x, approved: x}}
        - {at: 1, do: show, value: {type: data-x, providerMetadata: x}}
        - {at: 1, do: show, value: {type: data-x, toolMetadata: x}}
        - {at: 1, do: show, value: {type: data-x, id: null, transient: null, toolMetadata: null}}
      until: 10
    expect:
      runs:
        - refused: [not_a_boolean transient, not_a_boolean dynamic, not_a_boolean preliminary, not_a_boolean providerExecuted,
            not_a_boolean isAutomatic, not_a_boolean approved, not_an_object providerMetadata,
            not_an_object toolMetadata]

  - id: no-type-or-no-json
    description: A type is text, and the whole part is JSON.
    rules: [EVENT-10]
    input:
      timeline:
        - {at: 0, do: run}
        - {at: 1, do: show, value: {data: 1}}
        - {at: 1, do: show, value: {type: 7}}
        - {at: 1, do: show, value: {type: data-x, data: $nan}}
      until: 10
    expect:
      runs:
        - refused: [unknown_type type, unknown_type type, not_json part.data]
