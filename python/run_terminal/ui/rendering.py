"""Turns a template into a response. Whatever a template prints is escaped, and stays text."""

import re
from datetime import UTC, datetime
from typing import Any
from urllib.parse import urlencode

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from starlette.responses import HTMLResponse

from ..contract.json_value import json_text
from ..contract.outcome import SHUTDOWN
from ..contract.times import format_time
from ..files.display import harmless
from ..views import events, explain
from ..views.open_runs import STUCK_AFTER, has_lost_its_owner
from ..views.runs import counted, duration, is_short
from ..views.story import explain_change
from .totals import filter_for

STOPPED_HERE = "from the web view"
FAMILIES = ("completed", "stopped", "timeout", "failed", "open")

_MOST_SHOWN = 20_000
_OUR_OWN_DETAILS = (explain.OWNER_LOST.detail, SHUTDOWN.detail, STOPPED_HERE)
_FAMILY_OF = {
    **dict.fromkeys(("completed", "input_required"), "completed"),
    **dict.fromkeys(("stopped", "superseded", "aborted", "input_lapsed"), "stopped"),
    **dict.fromkeys(("idle_timeout", "hard_timeout"), "timeout"),
}
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Renderer:
    def __init__(self, allows_actions: bool, hides_text: bool) -> None:
        def said(text: str, limit: int = _MOST_SHOWN) -> str:
            """Whatever may hold the words of a user or a model goes through this."""
            if hides_text:
                return "(hidden)"
            return text if len(text) <= limit else f"{text[:limit]}…"

        def detail(text: str, limit: int = _MOST_SHOWN) -> str:
            return text if text in _OUR_OWN_DETAILS else said(text, limit)

        self._templates = Environment(
            loader=PackageLoader(__package__ or ""),
            autoescape=True,
            undefined=StrictUndefined,
            finalize=_printable,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        self._templates.globals |= {
            "allows_actions": allows_actions,
            "hides_text": hides_text,
            "link": link,
            "families": FAMILIES,
            "home": "",
            "is_live": False,
            "refresh_from": "",
            "problem": None,
            "stuck_after": STUCK_AFTER,
            "filter_for": filter_for,
        }
        self._templates.filters |= {
            "said": said,
            "detail": detail,
            "family": family_of,
            "json": json_text,
            "spoken": _spoken,
            "duration": duration,
            "counted": counted,
            "number": "{:,}".format,
            "iso": format_time,
            "heading": events.heading,
            "happening": explain.describe,
            "label": explain.label,
            "explained": explain_change,
            "is_short": is_short,
            "has_lost_its_owner": has_lost_its_owner,
        }

    def render(self, template: str, found: dict[str, Any], status: int) -> HTMLResponse:
        page = self._templates.get_template(f"{template}.jinja").render(found, page=template)
        return HTMLResponse(page, status, _HEADERS)


def link(page: str, /, **parameters: object) -> str:
    given = {name: value for name, value in parameters.items() if value is not None}
    return f"{page}?{urlencode(given, doseq=True, safe=':')}".removesuffix("?")


def family_of(ending: str | None) -> str:
    return "open" if ending is None else _FAMILY_OF.get(ending, "failed")


def _spoken(value: Any) -> str:
    """A message as its user saw it, or else the value as JSON."""
    match value:
        case str():
            return value
        case [{"type": "text" | "file"}, *_]:
            return "\n".join(map(_spoken, value))
        case {"type": "text", "text": str(text)}:
            return text
        case {"type": "file", "url": str()}:
            return f"[a file: {value.get('filename') or value.get('media_type')}]"
    return json_text(value)


def _printable(value: object) -> object:
    """Characters that would reorder or hide text are written out. Lines and tabs stay."""
    if value is None:
        return "\N{EN DASH}"
    if isinstance(value, datetime):
        return f"{value.astimezone(UTC):%Y-%m-%d %H:%M:%S}"
    if isinstance(value, str) and not isinstance(value, Markup):
        return re.sub(r"[^\n\t]+", lambda line: harmless(line[0]), value.replace("\r\n", "\n"))
    return value
