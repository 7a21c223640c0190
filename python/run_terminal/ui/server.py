"""Serves an app on loopback, under a path that nobody can guess.

The token is in the path, since a cookie would also go to every other port of this host.
"""

import secrets
from collections.abc import Callable
from contextlib import suppress
from socket import create_server, socket

import uvicorn
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.responses import PlainTextResponse
from starlette.routing import Mount, Router
from starlette.types import ASGIApp, Receive, Scope, Send

_REFUSAL = "This address lacks the token. Open the link that `run-terminal ui` printed.\n"


def listen(port: int) -> socket:
    try:
        return create_server(("127.0.0.1", port))
    except OSError as error:
        raise OSError(f"cannot listen on port {port}: {error.strerror}") from None


def serve(app: ASGIApp, listener: socket, announce: Callable[[str], None]) -> None:
    token = secrets.token_urlsafe(24)
    mounted = Router([Mount(f"/{token}", app)])

    async def with_the_token(scope: Scope, receive: Receive, send: Send) -> None:
        given = scope["path"].removeprefix("/").partition("/")[0]
        has_it = secrets.compare_digest(given.encode(), token.encode())
        respond = mounted if has_it else PlainTextResponse(_REFUSAL, 403)
        await respond(scope, receive, send)

    # Any site can point its own name at loopback.
    guarded = TrustedHostMiddleware(with_the_token, ["127.0.0.1", "localhost"], www_redirect=False)
    config = uvicorn.Config(
        guarded, log_level="warning", lifespan="off", ws="none", timeout_graceful_shutdown=2
    )
    with suppress(KeyboardInterrupt):
        announce(f"http://127.0.0.1:{listener.getsockname()[1]}/{token}/")
        uvicorn.Server(config).run([listener])
