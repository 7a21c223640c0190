"""A throwaway PostgreSQL server, from the installed binaries."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Self

from tools.ports import reserve_port

URL_VARIABLE = "RUN_TERMINAL_TEST_POSTGRES"
HOW_TO_GET = (
    "needs PostgreSQL: install its server (apt-get install postgresql, brew install postgresql), "
    f"or set {URL_VARIABLE} to a URL"
)


def find_binaries() -> Path | None:
    on_path = shutil.which("initdb")
    candidates = [Path(on_path).resolve()] if on_path else []
    candidates += sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), reverse=True)
    return candidates[0].parent if candidates else None


class Server:
    def __init__(
        self,
        binaries: Path,
        *,
        fsync: bool = False,
        tls: bool = False,
        access: str = "",
        standby_of: "Server | None" = None,
    ) -> None:
        """`access` replaces pg_hba.conf, which otherwise trusts everyone."""
        self._access = access
        self._primary = standby_of
        self._tls = tls
        self._fsync = "on" if fsync else "off"  # Only a power cut could tell the difference.
        self._binaries = binaries
        self._folder = Path(tempfile.mkdtemp(prefix="run-terminal-postgres-"))
        self._user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root.
        self._port = reserve_port()
        self.certificate = self._folder / "data/server.crt"
        self.address = f"127.0.0.1:{self._port}"
        self.url = f"postgresql://tester@{self.address}/postgres"

    def __enter__(self) -> Self:
        if self._user:
            shutil.chown(self._folder, self._user)
        if self._primary:
            self._run("pg_basebackup", "-d", self._primary.url, "-R", "-c", "fast", "--no-sync")
        else:
            self._run("initdb", "-U", "tester", "-A", "trust", "-E", "UTF8", "--no-locale", "-N")
        if self._access:
            (self._folder / "data/pg_hba.conf").write_text(self._access)
        if self._tls:
            self._make_certificate()
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        shutil.rmtree(self._folder)

    def start(self) -> None:
        options = f"-p {self._port} -c listen_addresses=127.0.0.1 -c unix_socket_directories=''"
        options += f" -c fsync={self._fsync} -c ssl={self._tls}"
        self._run("pg_ctl", "start", "--wait", "--log", str(self._folder / "log"), "-o", options)

    def stop(self, mode: str = "fast") -> None:
        if (self._folder / "data/postmaster.pid").exists():
            self._run("pg_ctl", "stop", "--wait", "--mode", mode)

    def promote(self) -> None:
        self._run("pg_ctl", "promote", "--wait")

    def _make_certificate(self) -> None:
        """Signed by itself, and for the name localhost, which is not the one in `url`."""
        key = ("-newkey", "rsa:2048", "-nodes", "-keyout", "server.key", "-out", "server.crt")
        command = ["openssl", "req", "-x509", "-subj", "/CN=localhost", *key]
        subprocess.run(
            command, user=self._user, cwd=self._folder / "data", check=True, capture_output=True
        )

    def _run(self, program: str, *arguments: str) -> None:
        command = [str(self._binaries / program), "-D", str(self._folder / "data"), *arguments]
        subprocess.run(
            command, user=self._user, cwd=self._folder, check=True, stdout=subprocess.DEVNULL
        )
