"""A port for a server that another process will open."""

import socket


def reserve_port() -> int:
    """The system gives it to nobody else for a minute, but a server may ask for it by number.

    That is because a connection lingers on the side that closed it first.
    """
    with socket.create_server(("127.0.0.1", 0)) as listener:
        with socket.create_connection(listener.getsockname()):
            listener.accept()[0].close()
        return int(listener.getsockname()[1])
