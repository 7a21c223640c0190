# Every secret here is made up.
area: secrets
op: redact
cases:
  - id: any-scheme
    description: Whatever the scheme is called, the credentials after it go.
    rules: [REDACT-8]
    examples:
      - input:  'Authorization: Token abc was refused'
        expect: 'Authorization: [REDACTED] was refused'
      - input:  'proxy-authorization = AWS4-HMAC-SHA256 Credential=abc, next'
        expect: 'proxy-authorization = [REDACTED], next'
      - input:  'Authorization: [REDACTED] was refused'
        expect: 'Authorization: [REDACTED] was refused'

  - id: as-languages-print-them
    description: Python's bytes and pairs, and the maps of JavaScript, Ruby and PHP.
    rules: [REDACT-2]
    examples:
      - input:  "api_key=b'abc' token=u\"d e\" password=bcd"
        expect: "api_key=b'[REDACTED]' token=u\"[REDACTED]\" password=[REDACTED]"
      - input:  "Map { 'x-api-key' => 'abc', token=>def, 'secret' => '' }"
        expect: "Map { 'x-api-key' => '[REDACTED]', token=>[REDACTED], 'secret' => '' }"
      - input:  "[(b'x-api-key', b'abc'), ('authorization', 'Token abc'), ('sort-key', 3)]"
        expect: "[(b'x-api-key', b'[REDACTED]'), ('authorization', '[REDACTED]'), ('sort-key', 3)]"

  - id: more-names
    description: A name may be spelt as words, as providers do in their errors.
    rules: [REDACT-2]
    examples:
      - input:  'Invalid API key: abc; Incorrect API key provided: def'
        expect: 'Invalid API key: [REDACTED]; Incorrect API key provided: [REDACTED]'
      - input:  'AccountName=shop;AccountKey=ab+/c==;SharedAccessKey=d'
        expect: 'AccountName=shop;AccountKey=[REDACTED];SharedAccessKey=[REDACTED]'
      - input:  'Ocp-Apim-Subscription-Key: a authKey=b MASTER_KEY=c signing key: d encryptionKey=e passphrase=f'
        expect: 'Ocp-Apim-Subscription-Key: [REDACTED] authKey=[REDACTED] MASTER_KEY=[REDACTED] signing key: [REDACTED] encryptionKey=[REDACTED] passphrase=[REDACTED]'

  - id: a-slash-in-a-password
    description: It is still a password, unless it begins as a port does.
    rules: [REDACT-6]
    examples:
      - input:  'postgresql://app:ab/cd+e@db:5432/runs'
        expect: 'postgresql://app:[REDACTED]@db:5432/runs'
      - input:  'redis://:/12/x@cache amqp://u:12a/x@mq'
        expect: 'redis://:[REDACTED]@cache amqp://u:[REDACTED]@mq'
      - input:  'http://[::1]:80/@ada http://host:80?a=/@ada https://u:pw@host/@ada'
        expect: 'http://[::1]:80/@ada http://host:80?a=/@ada https://u:[REDACTED]@host/@ada'

  - id: webhooks
    description: Whoever has a chat webhook's URL can post to it.
    rules: [REDACT-7]
    examples:
      - input:  'POST https://hooks.slack.com/services/T0000/B0000/abcdefghij failed'
        expect: 'POST https://hooks.slack.com/services/[REDACTED] failed'
      - input:  'https://discord.com/api/webhooks/123456789/abc-def_ghij?wait=true'
        expect: 'https://discord.com/api/webhooks/[REDACTED]?wait=true'
      - input:  'https://x.webhook.office.com/webhookb2/aa-bb@cc-dd/IncomingWebhook/ee'
        expect: 'https://x.webhook.office.com/webhookb2/[REDACTED]'
      - input:  '/bot/v2/hook/0123456789abcdef0123 /hooks/0123456789abcdef0123 /webhook/stripe'
        expect: '/bot/v2/hook/[REDACTED] /hooks/[REDACTED] /webhook/stripe'

  - id: more-prefixes
    description: The keys of other providers that gateways use.
    rules: [REDACT-4]
    examples:
      - input:  'csk-0123456789abcdef fw_0123456789abcdef lsv2_0123456789abcdef nvapi-0123456789abcdef'
        expect: &four '[REDACTED] [REDACTED] [REDACTED] [REDACTED]'
      - input:  'pcsk_0123456789abcdef pplx-0123456789abcdef r8_0123456789abcdef tgp_v1_0123456789abcdef'
        expect: *four
      - input:  'tvly-0123456789abcdef glpat-0123456789abcdef rk_0123456789abcdef whsec_0123456789abcdef'
        expect: *four
      - input:  'xapp-0123456789abcdef xoxc-0123456789abcdef xoxe-0123456789abcdef ya29.0123456789.abcdef0123'
        expect: *four
      - input:  'ABSK0123456789+/abcd== bedrock-api-key-0123456789+/abcd'
        expect: '[REDACTED] [REDACTED]'
