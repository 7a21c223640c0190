"""`ui`: serve the web view on this machine."""

import sys

import click

from ..files.limits import InputError
from ..ledger.opening import open_ledger
from .output import say


@click.command()
@click.argument("ledger")
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="[default: any free one]")
@click.option("--allow-actions", is_flag=True, help="Add buttons to stop, retry and discard.")
@click.option("--hide-text", is_flag=True, help="Leave out what users and models said.")
def ui(ledger: str, port: int, allow_actions: bool, hide_text: bool) -> None:
    """Show a ledger in a browser, to whoever is on this machine and has the printed link."""
    try:
        from ..ui import make_app
        from ..ui.server import listen, serve
    except ImportError as error:
        raise InputError(str(error)) from None

    def announce(link: str) -> None:
        say(f"Open {link} and press Ctrl-C here to end.")
        sys.stdout.flush()

    with (
        open_ledger(ledger, create=False, read_only=not allow_actions) as opened,
        listen(port) as socket,
    ):
        # `serve` lets only the requests with its token reach the app.
        app = make_app(
            opened, authorize=lambda _: True, allow_actions=allow_actions, hide_text=hide_text
        )
        serve(app, socket, announce)
