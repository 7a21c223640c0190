"""A throwaway nginx that puts a server behind TLS, a path prefix and a login."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.support.waiting import until
from tools.ports import reserve_port

_SETTINGS = """
daemon off;
master_process off;
pid pid;
events {{}}
http {{
  access_log off;
  client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .;
  uwsgi_temp_path .; scgi_temp_path .;
  server {{
    listen 127.0.0.1:{port} ssl;
    ssl_certificate crt;
    ssl_certificate_key key;
    location = /login {{ default_type text/html; return 200 "<h1>Sign in</h1>"; }}
    location /ops/runs/ {{
      if ($cookie_session != "staff") {{ return 302 /login; }}
      proxy_pass {upstream};
    }}
  }}
}}
"""
_CERTIFY = "openssl req -x509 -subj /CN=127.0.0.1 -newkey rsa:2048 -nodes -keyout key -out crt"


@contextmanager
def behind_nginx(upstream):
    """Gives the address, for whoever has the cookie session=staff."""
    program = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
    program = program or pytest.skip("needs nginx: apt install nginx-light")
    port, user = reserve_port(), "nobody" if os.geteuid() == 0 else None

    def is_listening():
        assert server.poll() is None, Path(folder, "log").read_text()
        with socket.socket() as client:
            return client.connect_ex(("127.0.0.1", port)) == 0

    with tempfile.TemporaryDirectory(prefix="run-terminal-nginx-") as folder:
        Path(folder, "settings").write_text(_SETTINGS.format(port=port, upstream=upstream))
        subprocess.run(_CERTIFY.split(), cwd=folder, check=True, capture_output=True)
        for each in (folder, *Path(folder).iterdir()) if user else ():
            shutil.chown(each, user)
        command = [program, "-p", folder, "-c", "settings", "-e", "log"]
        with subprocess.Popen(command, cwd=folder, user=user) as server:
            try:
                until(is_listening)
                yield f"https://127.0.0.1:{port}/ops/runs/"
            finally:
                server.kill()
