"""A chat's back end, as an ASGI app."""

try:
    import starlette  # noqa: F401
except ImportError as error:
    raise ImportError("chat routes need an extra: pip install 'run-terminal[web]'") from error

from .routes import chat_routes
from .shutdown import drain_on_shutdown

__all__ = ["chat_routes", "drain_on_shutdown"]
