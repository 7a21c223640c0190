"""A throwaway PgBouncer in transaction mode, in front of a PostgreSQL server."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Self
from urllib.parse import urlsplit

from tools.ports import reserve_port

HOW_TO_GET = "needs PgBouncer: apt-get install pgbouncer, or brew install pgbouncer"

_SETTINGS = """
[databases]
* = host={host} port={server_port}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = trust
auth_file = users
pool_mode = transaction
default_pool_size = {size}
server_idle_timeout = 5
"""


def find_program() -> str | None:
    return shutil.which("pgbouncer") or shutil.which("pgbouncer", path="/usr/sbin")


class Pooler:
    def __init__(self, program: str, server_url: str, size: int) -> None:
        self._program = program
        self._folder = Path(tempfile.mkdtemp(prefix="run-terminal-pgbouncer-"))
        self._port = reserve_port()
        server = urlsplit(server_url)
        places = {"host": server.hostname, "server_port": server.port or 5432, "port": self._port}
        (self._folder / "settings").write_text(_SETTINGS.format(size=size, **places))
        (self._folder / "users").write_text(f'"{server.username}" "{server.password or ""}"\n')
        self.url = f"postgresql://{server.username}@127.0.0.1:{self._port}{server.path}"

    def __enter__(self) -> Self:
        user = "nobody" if os.geteuid() == 0 else None  # It refuses to run as root.
        if user:
            shutil.chown(self._folder, user)
        command = [self._program, "--quiet", "settings"]
        self._process = subprocess.Popen(command, cwd=self._folder, user=user)
        while self._process.poll() is None:
            with socket.socket() as client:
                if client.connect_ex(("127.0.0.1", self._port)) == 0:
                    return self
            time.sleep(0.01)
        raise RuntimeError("PgBouncer did not start")

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        self._process.wait()
        shutil.rmtree(self._folder)
