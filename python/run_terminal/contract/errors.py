"""The one error for a value that the contract refuses."""

from .text import MAX_ID, quote

_EXPECTED = {
    "not_an_object": "an object",
    "not_a_list": "a list",
    "not_a_terminal": "a RunTerminal",
    "not_a_run": "the `run` that the work is given",
    "not_text": "text",
    "not_a_number": "a finite number",
    "not_a_boolean": "true or false",
    "invalid_time": "a time with an offset, such as 2026-03-01T09:30:00.000Z",
    "invalid_duration": "a positive, finite duration",
    "invalid_id": f"text of 1 to {MAX_ID} code points, without NUL or lone surrogates",
    "already_started": "a run that has not started yet (a retry takes a new id)",
    "not_resumable": "this key's latest run, which ended as input_required",
    "already_resumed": "a run that no other has resumed",
    "not_replaceable": "a run of this key",
    "already_begun": "a call that no earlier attempt of this run has begun",
    "key_of_ancestor": "a key that no ancestor of this run holds",
}


class ContractError(ValueError):
    """A refused value. `code` and `field` are the same in every SDK."""

    def __init__(self, code: str, field: str, value: object, expected: str | None = None) -> None:
        super().__init__(code, field, value, expected)
        self.code = code
        self.field = field
        self.value = value
        self.expected = expected or _EXPECTED[code]

    def __str__(self) -> str:
        return f"{self.field}: expected {self.expected}, got {quote(self.value)}"

    def __repr__(self) -> str:
        # The default would print the raw value, which may hold a secret.
        return f"{type(self).__name__}({str(self)!r})"


def unknown_word(field: str, value: object, allowed: tuple[str, ...]) -> ContractError:
    return ContractError(f"unknown_{field}", field, value, "one of " + ", ".join(allowed))
