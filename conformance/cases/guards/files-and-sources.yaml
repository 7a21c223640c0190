area: guards
op: guard
match: partial
cases:
  - id: the-media-type-of-a-file
    description: Only an address that begins with `data:` has one of its own, and an image without an address is no part.
    rules: [CHUNK-11]
    input:
      steps:
        - {do: begin}
        - do: chunk
          format: chat_completions
          chunk: {choices: [{delta: {images: [null, {image_url: {url: "https://example.com/data:image/png,"}}], annotations: [null]}}]}
    expect: {events: [{type: part, value: {type: file, mediaType: application/octet-stream}}]}

  - id: a-picture-when-it-is-done
    description: It has its own format. Neither an item that is only added nor another tool's result is a file.
    rules: [CHUNK-11, CHUNK-12]
    input:
      steps:
        - {do: begin}
        - {do: chunk, format: responses, chunk: {type: response.output_item.added, item: &picture {type: image_generation_call, id: p, output_format: webp, result: AAAA}}}
        - {do: chunk, format: responses, chunk: {type: response.output_item.done, item: *picture}}
        - {do: chunk, format: responses, chunk: {type: response.output_item.done, item: {type: web_search_call, id: w, result: found}}}
    expect:
      events:
        - {type: tool_call, id: p}
        - {type: tool_result, id: p}
        - {type: part, value: {type: file, url: "data:image/webp;base64,AAAA", mediaType: image/webp}}
        - {type: tool_call, id: w}
        - {type: tool_result, id: w, output: found}

  - id: a-source-in-a-hidden-call
    description: It adds nothing, and restarts the idle clock.
    rules: [GUARD-2, CHUNK-11]
    input:
      steps:
        - {do: begin, shown: false}
        - &cite {do: chunk, format: responses, chunk: {type: response.output_text.annotation.added, annotation: {url: "https://example.com"}}}
    expect: {events: [], idle_clock: [runs, restarted]}

  - id: a-source-begins-a-replacement
    description: A part is an event like any other, so the abandoned message is retracted ahead of it.
    rules: [GUARD-6, CHUNK-11]
    input:
      steps: [{do: begin}, {do: text, text: Half}, {do: abandon}, {do: begin, call: 1}, {<<: *cite, call: 1}]
    expect: {events: [{type: text, message: 1}, {type: retract, message: 1}, {type: part, message: 2}]}

  - id: an-unknown-field-of-a-delta
    description: It is progress, though a role is not.
    rules: [CHUNK-1]
    input:
      steps:
        - {do: begin}
        - {do: chunk, format: chat_completions, chunk: {choices: [{delta: {role: assistant}}]}}
        - {do: chunk, format: chat_completions, chunk: {choices: [{delta: {executed_tools: [search]}}]}}
    expect: {idle_clock: [runs, runs, restarted]}
