"""Masks secrets in error text (REDACT rules).

Every pattern starts at a fixed word and either succeeds or fails before the next place where it
could start again, which keeps the time linear in the text.
"""

import re

MASK = "[REDACTED]"

_URL_PASSWORD = r'(://[^\x00-\x20:/"]*:)[^\x00-\x20/"]+(?=@)'

_SECRET_NAME = (
    r"(?:(?:api|access|secret|private)[_-]?key|secret|token|password|passwd|authorization)"
    r"""(?:\\?["'])?[ \t]*[=:]|(?<![a-z0-9])(?:key|pwd|sig|signature)="""
)
# The quote that opens a value decides where it ends: \"…\", "…", '…' or none.
_SECRET_VALUE = (
    r'(?<=\\")[^"\\\n]+'
    r'|(?<=[^\\]")(?!")[^"\\\n]*(?:\\[^\n][^"\\\n]*)*'
    r"|(?<=')[^'\n]+"
    r"""|(?<!["'])(?!\\["']|\[REDACTED\])(?:(?:basic|bearer|bot) +)?[^\x00-\x20"'&,;]+"""
)
_NAMED_SECRET = rf"""((?:{_SECRET_NAME})[ \t]*(?:\\?["'])?)(?:{_SECRET_VALUE})"""

_BEARER_TOKEN = r"(\bbearer[ \t]+)[a-z0-9._~+/=-]+"

_API_KEY = (
    r"()(?:\bsk-[\w*-]{6,}"
    r"|\b(?:AIza|AKIA|ASIA|gh[opsru]_|github_pat_|gsk_|hf_|sk_|xai-|xox[abprs]-)[\w*-]{16,}"
    r"|\beyJ[\w.-]{20,}"
    r"|[0-9]{8,10}:AA[\w-]{30,})"
)

# Group 1 of each pattern is the part that stays.
_PATTERNS = (
    re.compile(_URL_PASSWORD),
    re.compile(_NAMED_SECRET, re.ASCII | re.IGNORECASE),
    re.compile(_BEARER_TOKEN, re.ASCII | re.IGNORECASE),
    re.compile(_API_KEY, re.ASCII),
)


def redact(text: str) -> str:
    """Replace API keys, bearer tokens, URL passwords and named secrets with `[REDACTED]`."""
    for pattern in _PATTERNS:
        text = pattern.sub(_mask, text)
    return text


def _mask(match: re.Match[str]) -> str:
    return match[1] + MASK
