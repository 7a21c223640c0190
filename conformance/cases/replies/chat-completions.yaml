area: replies
op: reply
match: partial
cases:
  - id: a-normal-answer
    description: The role, a keep-alive and the usage figures are no progress.
    rules: [CHUNK-1, REPLY-1]
    input:
      format: chat_completions
      chunks:
        - {id: c1, object: chat.completion.chunk, choices: [{index: 0, delta: {role: assistant, content: ""}}]}
        - &hel {choices: [{index: 0, delta: {content: Hel}, finish_reason: null}]}
        - {choices: [{index: 0, delta: {content: null, tool_calls: [], audio: {}, index: 1}}]}
        - {choices: [{delta: {content: lo}}]}
        - &stop {choices: [{index: 0, delta: {}, finish_reason: stop}]}
        - {choices: [], usage: {total_tokens: 2}}
    expect:
      pieces: [Hel, lo]
      idle_clock: [runs, restarted, runs, restarted, runs, runs]
      code: null
      error: null

  - id: cut-off
    description: A stream that only ends has proved nothing.
    rules: [REPLY-3]
    examples:
      - input: {format: chat_completions, chunks: [*hel]}
        expect: {pieces: [Hel], code: provider_error, error: "provider_error: the stream ended with no finish reason"}
      - input: {format: chat_completions, chunks: []}
        expect: {code: provider_error}

  - id: length-and-then-stop
    description: Some servers send a last chunk with `stop`, whatever came before.
    rules: [REPLY-3, REPLY-4]
    examples:
      - input:
          format: chat_completions
          chunks: [*hel, &length {choices: [{delta: {}, finish_reason: length}]}, *stop]
        expect: &truncated {code: length_truncated, error: "length_truncated: the finish reason was length"}
      - input: {format: chat_completions, chunks: [*hel, *stop, *length]}
        expect: *truncated
      - input: {format: chat_completions, chunks: [*stop, *hel]}
        expect: {code: null}

  - id: empty
    description: A normal finish with nothing to show is no answer, even after reasoning.
    rules: [REPLY-3]
    examples:
      - input: {format: chat_completions, chunks: [*stop]}
        expect: {code: empty_reply, error: "empty_reply: the model gave no text and no tool call"}
      - input:
          format: chat_completions
          chunks:
            - {choices: [{delta: {reasoning_content: Hm}}]}
            - {choices: [{delta: {content: " \n\0"}}]}
            - *stop
        expect: {pieces: [" \n\0"], idle_clock: [restarted, restarted, runs], code: empty_reply}
      - input:
          format: chat_completions
          chunks: [{choices: [{delta: {content: "!"}}]}, {choices: [{delta: {content: " "}}]}, *stop]
        expect: {code: null}

  - id: answers-without-text
    description: A tool call, a sound and a picture are answers too.
    rules: [CHUNK-1]
    examples:
      - input:
          format: chat_completions
          chunks:
            - {choices: [{delta: {tool_calls: [{index: 0, id: call_1, function: {name: look}}]}}]}
            - {choices: [{delta: {}, finish_reason: tool_calls}]}
        expect: &answered {pieces: [], idle_clock: [restarted, runs], code: null}
      - input: {format: chat_completions, chunks: [{choices: [{delta: {function_call: {name: look}}}]}, *stop]}
        expect: *answered
      - input: {format: chat_completions, chunks: [{choices: [{delta: {audio: {data: AA}}}]}, *stop]}
        expect: *answered
      - input: {format: chat_completions, chunks: [{choices: [{delta: {images: [{type: image_url}]}}]}, *stop]}
        expect: *answered

  - id: content-in-parts
    description: Mistral's reasoning models send a list, in which only the text is for the user.
    rules: [CHUNK-1]
    input:
      format: chat_completions
      chunks:
        - {choices: [{delta: {content: [{type: thinking, thinking: [{type: text, text: Hm}]}]}}]}
        - {choices: [{delta: {content: [{type: text, text: Hel}, {type: text, text: lo}]}}]}
        - *stop
    expect: {pieces: [Hel, lo], idle_clock: [restarted, restarted, runs], code: null}

  - id: a-refusal
    description: A refusal comes in pieces and ends with a normal stop.
    rules: [CHUNK-1, REPLY-1, REPLY-3]
    input:
      format: chat_completions
      chunks:
        - {choices: [{delta: {refusal: "I cannot "}}]}
        - {choices: [{delta: {refusal: help.}}]}
        - *stop
    expect: {pieces: [], idle_clock: [restarted, restarted, runs], code: refused, error: "refused: I cannot help."}

  - id: errors-in-the-stream
    description: Wherever a server puts its error, the first one's text is kept, with secrets masked.
    rules: [CHUNK-1, REPLY-3]
    examples:
      - input:
          format: chat_completions
          chunks: [*hel, {error: {message: bad token=abc}}, {error: later}, *stop]
        expect: {pieces: [Hel], code: provider_error, error: "bad token=[REDACTED]"}
      - input:
          format: chat_completions
          chunks: [{choices: [{delta: {}, finish_reason: error, error: {code: 502, message: upstream}}]}]
        expect: {code: provider_error, error: upstream}
      - input: {format: chat_completions, chunks: [*hel, {choices: [], x_groq: {error: over_capacity}}]}
        expect: {code: provider_error, error: over_capacity}
      - input: {format: chat_completions, chunks: [*hel, *stop, {error: {code: 1}}]}
        expect: {code: provider_error, error: the stream reported an error}

  - id: other-choices-and-junk
    description: Only the first choice is the reply, and no shape of chunk breaks the reader.
    rules: [CHUNK-1]
    input:
      format: chat_completions
      chunks:
        - {choices: [{index: 1, delta: {content: other}, finish_reason: length}]}
        - null
        - {choices: none, error: {}, x_groq: null}
        - {choices: [null, {delta: text}, {delta: [1]}, {delta: null, finish_reason: 7, error: true}]}
        - {choices: [{delta: {content: {text: odd}, refusal: [odd]}}]}
        - *hel
        - *stop
    expect: {pieces: [Hel], idle_clock: [runs, runs, runs, runs, runs, restarted, runs], code: null}
