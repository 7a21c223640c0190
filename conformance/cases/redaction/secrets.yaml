# Every secret here is made up.
area: redaction
op: redact
cases:
  - id: url-passwords
    description: Only the password goes, up to the last @ before the path.
    rules: [REDACT-1]
    examples:
      - input:  'connect to postgresql://app:hunter2@db:5432/runs failed'
        expect: 'connect to postgresql://app:[REDACTED]@db:5432/runs failed'
      - input:  'redis://:p@ss:w0rd@cache/0 and amqp://u:x@mq'
        expect: 'redis://:[REDACTED]@cache/0 and amqp://u:[REDACTED]@mq'
      - input:  'https://example.com:8443/users/@ada'
        expect: 'https://example.com:8443/users/@ada'
      - input:  '{"url":"http://host:80","mail":"ada@example.com"}'
        expect: '{"url":"http://host:80","mail":"ada@example.com"}'
      - input:  'ssh://git@example.com: no route'
        expect: 'ssh://git@example.com: no route'

  - id: named-secrets
    description: A value is masked when its name says that it is a secret.
    rules: [REDACT-2]
    examples:
      - input:  'OPENAI_API_KEY=abc x-api-key: def apiKey = ghi'
        expect: 'OPENAI_API_KEY=[REDACTED] x-api-key: [REDACTED] apiKey = [REDACTED]'
      - input:  'access_key=a&secret-key=b,privateKey=c;client_secret=d'
        expect: 'access_key=[REDACTED]&secret-key=[REDACTED],privateKey=[REDACTED];client_secret=[REDACTED]'
      - input:  "refresh_token:\ta\nPassword=b passwd=c"
        expect: "refresh_token:\t[REDACTED]\nPassword=[REDACTED] passwd=[REDACTED]"
      - input:  'GET /v1/models?key=abc&sig=d%2F&X-Amz-Signature=e&page=2'
        expect: 'GET /v1/models?key=[REDACTED]&sig=[REDACTED]&X-Amz-Signature=[REDACTED]&page=2'
      - input:  'Uid=app;Pwd=abc;'
        expect: 'Uid=app;Pwd=[REDACTED];'

  - id: quoted-values
    description: A quoted value is masked up to its closing quote, or to the end of its line.
    rules: [REDACT-2]
    examples:
      - input:  '{"api_key": "two words", "model": "small"}'
        expect: '{"api_key": "[REDACTED]", "model": "small"}'
      - input:  '{"password":"a\"b\\"} rest'
        expect: '{"password":"[REDACTED]"} rest'
      - input:  '{''token'': ''a "b'', ''n'': 1}'
        expect: '{''token'': ''[REDACTED]'', ''n'': 1}'
      - input:  'body: "{\"secret\": \"a b\"}"'
        expect: 'body: "{\"secret\": \"[REDACTED]\"}"'
      - input:  "password=\"never closed\nnext line"
        expect: "password=\"[REDACTED]\nnext line"
      - input:  'password="" token='''' secret=\"\"'
        expect: 'password="" token='''' secret=\"\"'

  - id: authorization-headers
    description: The scheme is masked together with the credentials.
    rules: [REDACT-2]
    examples:
      - input:  'Authorization: Basic dXNlcjpwYXNz was refused'
        expect: 'Authorization: [REDACTED] was refused'
      - input:  'authorization=Bearer  abc.def'
        expect: 'authorization=[REDACTED]'
      - input:  'Authorization: Bot abc.def'
        expect: 'Authorization: [REDACTED]'

  - id: bearer-tokens
    description: A bearer token is masked wherever it stands.
    rules: [REDACT-3]
    examples:
      - input:  'sent Bearer a1.B_~+/=-, got 401'
        expect: 'sent Bearer [REDACTED], got 401'
      - input:  "BEARER \tabc"
        expect: "BEARER \t[REDACTED]"
      - input:  'the torchbearer left'
        expect: 'the torchbearer left'

  - id: api-keys
    description: Keys are known by their prefixes, also where the provider has starred part of one.
    rules: [REDACT-4]
    examples:
      - input:  'key sk-abc123, sk-proj-Ab_****9z.'
        expect: 'key [REDACTED], [REDACTED].'
      - input:  'AIza0123456789abcdef AKIA0123456789abcdef ASIA0123456789abcdef'
        expect: '[REDACTED] [REDACTED] [REDACTED]'
      - input:  'gho_0123456789abcdef ghp_0123456789abcdef ghr_0123456789abcdef'
        expect: '[REDACTED] [REDACTED] [REDACTED]'
      - input:  'ghs_0123456789abcdef ghu_0123456789abcdef github_pat_0123456789abcdef'
        expect: '[REDACTED] [REDACTED] [REDACTED]'
      - input:  'gsk_0123456789abcdef hf_0123456789abcdef sk_0123456789abcdef xai-0123456789abcdef'
        expect: '[REDACTED] [REDACTED] [REDACTED] [REDACTED]'
      - input:  'xoxa-0123456789abcdef xoxb-0123456789abcdef xoxp-0123456789abcdef'
        expect: '[REDACTED] [REDACTED] [REDACTED]'
      - input:  'xoxr-0123456789abcdef xoxs-0123456789abcdef'
        expect: '[REDACTED] [REDACTED]'
      - input:  '(eyJhbGciOi.eyJzdWIi.c2ln)'
        expect: '([REDACTED])'
      - input:  'POST /bot123456789:AA0123456789abcdef0123456789abcdef/sendMessage'
        expect: 'POST /bot[REDACTED]/sendMessage'

  - id: next-to-other-scripts
    description: Word starts and letter case are ASCII's, so other scripts hide no secret.
    rules: [REDACT-2, REDACT-3, REDACT-4]
    examples:
      - input:  '密钥sk-abc123无效'
        expect: '密钥[REDACTED]无效'
      - input:  'ébearer abcé'
        expect: 'ébearer [REDACTED]é'
      - input:  'ſecret=abc toKen=abc'
        expect: 'ſecret=abc toKen=abc'
      - input:  'token=🔑'
        expect: 'token=[REDACTED]'

  - id: already-masked
    description: Text that has been redacted is not changed again.
    rules: [REDACT-2, REDACT-5]
    examples:
      - input:  'token=[REDACTED] "secret": "[REDACTED]" Bearer [REDACTED]'
        expect: 'token=[REDACTED] "secret": "[REDACTED]" Bearer [REDACTED]'
      - input:  'https://x-access-token:abc@example.com/repo'
        expect: 'https://x-access-token:[REDACTED]@example.com/repo'

  - id: ordinary-text
    description: Words that only resemble secrets are kept.
    rules: [REDACT-5]
    examples:
      - input:  ''
        expect: ''
      - input:  'max_tokens=100 exceeded; the token limit is 50'
        expect: 'max_tokens=100 exceeded; the token limit is 50'
      - input:  'monkey=3 key: missing'
        expect: 'monkey=3 key: missing'
      - input:  'task-0123456789 sk-12345 SK-0123456789 hf_0123456789abcde'
        expect: 'task-0123456789 sk-12345 SK-0123456789 hf_0123456789abcde'
      - input:  "password=\nnext line"
        expect: "password=\nnext line"
      - input:  '$1 \1 \g<0> $&'
        expect: '$1 \1 \g<0> $&'
