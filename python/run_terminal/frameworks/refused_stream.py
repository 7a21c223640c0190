"""Tells when a provider turns down only the stream, for which `follow` asked and not the user."""

import re

from ..contract.complaint import complaint_in, read_field

# No provider has a code for this, but each names the stream, its options or the right to it.
_A_STREAM = re.compile("(?<!up)(?<!down)stream|include_usage", re.IGNORECASE)


def refuses_a_stream(error: Exception) -> bool:
    status, said = complaint_in(error).status, f"{error} {read_field(error, 'body')}"
    return status == 422 or (status in (400, 403, 501) and bool(_A_STREAM.search(said)))
