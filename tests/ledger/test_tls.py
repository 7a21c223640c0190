"""Each option about security is honoured or refused, by real servers in both SDKs."""

import shutil
import subprocess
import uuid

import pytest

from tests.support.scripts import LANGUAGES
from tests.support.sql import run_sql
from tests.support.writers import Writer
from tools.node import CURRENT, ROOT
from tools.postgres import Server

ACCESS = """
host all tester 127.0.0.1/32 trust
hostssl all scram 127.0.0.1/32 scram-sha-256
hostssl all clear 127.0.0.1/32 password
hostssl all certified 127.0.0.1/32 trust clientcert=verify-ca
"""
TLS, PLAIN = "encrypted", "plain"
# Each row is a URL and its variables, then the kind of connection or a word of the error.
# Node's comes last where it differs. The certificate is for `localhost`, and not for `{ip}`.
OPTIONS = [
    ("tester@{ip}?", TLS),
    ("tester@{ip}?sslmode=disable", PLAIN),
    ("tester@{ip}?sslmode=prefer", TLS),
    ("tester@{ip}?sslmode=require", TLS, "no-verify"),
    ("tester@{ip}? PGSSLMODE=require", TLS, "no-verify"),
    ("tester@{ip}?ssl=true", TLS, "no-verify"),
    ("tester@{ip}?sslmode=require&sslrootcert={root}", TLS, "no-verify"),
    ("tester@{name}?sslmode=require&sslrootcert={root}", TLS),
    ("tester@{ip}?sslmode=require&uselibpqcompat=true", TLS),
    ("tester@{ip}?sslmode=no-verify", TLS),
    ("tester@{ip}? PGSSLMODE=no-verify", TLS),
    ("tester@{ip}?sslmode=no-verify&sslrootcert=missing.crt", "sslrootcert"),
    ("tester@{ip}?sslmode=verify-ca&sslrootcert={root}", TLS),
    ("tester@{ip}?sslmode=verify-ca", "root"),
    ("tester@{ip}?sslmode=verify-full&sslrootcert={root}", "match"),
    ("tester@{name}?sslmode=verify-full PGSSLROOTCERT={root}", TLS),
    ("tester@{name}?sslmode=verify-full", "certificate"),
    ("tester@{name}?sslmode=verify-full NODE_TLS_REJECT_UNAUTHORIZED=0", "certificate"),
    ("tester@{name}?sslmode=verify-full HOME={home}", TLS),
    ("tester@{ip}?sslmode=no-verify HOME={strangers_home}", "certificate"),
    ("tester@{name}?sslrootcert=system", "certificate"),
    ("tester@{name}?sslrootcert=system SSL_CERT_FILE={root}", TLS),
    ("tester@{ip}?sslmode=no-verify&sslrootcert=system", "verify-full"),
    ("tester@{ip}?sslmode=verify-full&ssl=0", "ssl=0"),
    ("tester@{ip}?sslmode=no-verify&ssl_max_protocol_version=TLSv1.2", "version"),
    ("tester@{ip}?channel_binding=require", "binding"),
    ("clear:hunter2@{ip}? PGCHANNELBINDING=require", "binding"),
    ("scram:hunter2@{ip}?channel_binding=require", TLS),
    ("scram:hunter2@{ip}?require_auth=scram-sha-256", TLS),
    ("scram:hunter2@{ip}?require_auth=!password,!none", TLS),
    ("tester@{ip}?require_auth=none", TLS),
    ("tester@{ip}?require_auth=scram-sha-256", "requirement", "require_auth"),
    ("clear:hunter2-wrong@{ip}? PGREQUIREAUTH=!password", "requirement", "require_auth"),
    ("scram:hunter2-wrong@{ip}?", "password authentication failed"),
    ("scram:hunter2-wrong@{ip}?sslmode=allow", "password authentication failed"),
    ("certified@{ip}?", "certificate"),
    ("certified@{ip}? HOME={home}", TLS),
    ("certified@{ip}?sslcertmode=disable HOME={home}", "certificate"),
    ("tester@{ip}? PGSSLCERTMODE=require", "certificate", "sslcertmode"),
    ("tester@{ip}? PGSERVICE=missing", "service"),
    ("tester@{bare}?", PLAIN),
    ("tester@{bare}?sslmode=prefer", PLAIN),
    ("tester@{bare}?sslmode=no-verify", "support SSL"),
    ("tester@{bare}? PGREQUIRESSL=1", "support SSL"),
    ("tester@{bare}?target_session_attrs=standby", "standby", "target_session_attrs"),
]


@pytest.fixture(scope="module")
def places(postgres_binaries, tmp_path_factory):
    with Server(postgres_binaries, tls=True, access=ACCESS) as server:
        run_sql(
            server.url,
            "SET password_encryption = 'scram-sha-256'",
            *(
                f"CREATE USER {user} SUPERUSER PASSWORD 'hunter2'"
                for user in ("scram", "clear", "certified")
            ),
            "ALTER SYSTEM SET ssl_ca_file = 'server.crt'",
            "ALTER SYSTEM SET ssl_min_protocol_version = 'TLSv1.3'",
        )
        server.stop()
        server.start()
        ours, theirs = (tmp_path_factory.mktemp("home") / ".postgresql" for _ in range(2))
        ours.mkdir()
        theirs.mkdir()
        for name in ("root.crt", "postgresql.crt", "postgresql.key"):
            shutil.copy(server.certificate.with_suffix(name[-4:]), ours / name)
        request = "openssl req -x509 -subj /CN=other -newkey ed25519 -nodes -keyout k -out root.crt"
        subprocess.run(request.split(), cwd=theirs, check=True, capture_output=True)
        with Server(postgres_binaries) as bare:
            yield {
                "ip": f"{server.address}/postgres",
                "name": f"{server.address.replace('127.0.0.1', 'localhost')}/postgres",
                "bare": f"{bare.address}/postgres",
                "root": server.certificate,
                "home": ours.parent,
                "strangers_home": theirs.parent,
            }


@pytest.fixture(scope="module", params=LANGUAGES)
def language(request, typescript):
    return request.param


@pytest.fixture(scope="module")
def start_writer(language, tmp_path_factory):
    """Gives one process for each set of variables, with a home that has no certificates."""
    writers = {}

    def start(*variables):
        if variables not in writers:
            with pytest.MonkeyPatch.context() as patch:
                patch.setenv("HOME", str(tmp_path_factory.mktemp("home")))
                for variable in variables:
                    patch.setenv(*variable.split("="))
                writers[variables] = Writer(language)
        return writers[variables]

    yield start
    for writer in writers.values():
        writer.process.communicate()


@pytest.mark.parametrize("row", OPTIONS, ids=lambda row: row[0])
def test_an_option_is_honoured_or_refused(language, start_writer, places, row):
    url, *variables = (word.format(**places) for word in row[0].split())
    writer, name = start_writer(*variables), uuid.uuid4().hex
    writer.send("open", target=f"postgresql://{url.replace('?', f'?application_name={name}&')}")
    expected, answer = row[1 if language == "python" else -1], writer.answer()
    if expected in (TLS, PLAIN):
        assert "error" not in answer
        sql = "SELECT ssl FROM pg_stat_ssl JOIN pg_stat_activity USING (pid)"
        server = "postgresql://tester@" + url.partition("@")[2].partition("?")[0]
        assert run_sql(server, f"{sql} WHERE application_name = '{name}'") == [(expected == TLS,)]
    else:
        assert expected in answer["error"]["message"]
        assert "hunter2" not in answer["error"]["message"]


@pytest.mark.parametrize(
    ("options", "warnings"),
    [
        ("sslmode=prefer", 1),
        ("sslmode=allow", 1),
        ("sslrootcert={root}", 1),
        ("sslmode=verify-ca&sslrootcert={root}", 1),
        ("sslmode=prefer&uselibpqcompat=true", 0),
        ("sslmode=no-verify", 0),
        ("", 0),
    ],
)
def test_node_warns_once_where_pg_would_check(typescript, places, options, warnings):
    script = """import { openLedger } from "run-terminal/ledger";
    for (const _ of [1, 2]) await (await openLedger(process.argv[1])).close();"""
    url = f"postgresql://scram:hunter2@{{ip}}?{options}".format(**places)
    command = [CURRENT.program, "--input-type=module", "--eval", script, url]
    said = subprocess.run(command, cwd=ROOT, check=True, capture_output=True, text=True).stderr
    assert (said.count("RUN_TERMINAL_TLS"), "hunter2" in said) == (warnings, False)
