area: secrets
op: redact
cases:
  - id: an-arrow-after-a-short-name
    description: A short name takes `=` but not `=>`, and the `>` of an arrow is never a secret.
    rules: [REDACT-2]
    examples:
      - {input: "key=>abc sig=> 'abc' token=>", expect: "key=>abc sig=> 'abc' token=>"}
      - {input: "key= >abc token:>abc api_key=>abc", expect: "key= [REDACTED] token:[REDACTED] api_key=>[REDACTED]"}
