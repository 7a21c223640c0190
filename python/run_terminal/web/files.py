"""Says where a user's files may be. A framework or a provider fetches them from its own network."""

import re
from collections.abc import Sequence

from ..contract.errors import ContractError
from ..screen.client import Post

_ORIGIN = re.compile(r"https?://[^\s/\\?#@*]+")
_ORIGINS = 'a list of origins with no path, such as "https://files.example.com"'
_A_FILES_URL = "a data URL, or one at an origin that this server takes files from"


def check_origins(field: str, origins: object) -> list[str]:
    if not isinstance(origins, list | tuple) or not all(
        isinstance(each, str) and _ORIGIN.fullmatch(each) for each in origins
    ):
        raise ContractError("not_a_list", field, origins, _ORIGINS)
    return list(origins)


def check_files(post: Post, origins: Sequence[str]) -> None:
    starts = ("data:", *(f"{origin}/" for origin in origins))
    for at, part in enumerate(post.parts):
        if part["type"] == "file" and not part["url"].startswith(starts):
            raise ContractError("not_a_message", f"input[{at}].url", part["url"], _A_FILES_URL)
