"""`make_app`: a ledger's web view, as an ASGI app."""

try:
    import jinja2  # noqa: F401
    import starlette  # noqa: F401
    import uvicorn  # noqa: F401
except ImportError as error:
    raise ImportError("the web view needs an extra: pip install 'run-terminal[ui]'") from error

from .app import make_app

__all__ = ["make_app"]
