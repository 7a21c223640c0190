"""Reads a `postgresql://` URL into libpq's settings, by the rules URL-n. It needs no driver."""

import re
from collections.abc import Mapping
from urllib.parse import unquote

from ...errors import LedgerError

Settings = dict[str, str]

_PARTS = re.compile(r"[^:]*://(?:([^:@]*)(?::([^@]*))?@)?([^/?]*)/?([^?]*)\??(.*)", re.DOTALL)
_HOST = re.compile(r"(?:\[([^\]]+)\]|([^:\[\]]*))(?::(.*))?", re.DOTALL)
_ENCRYPTING = ("require", "no-verify", "verify-ca", "verify-full")
_METHOD = "(password|md5|gss|sspi|scram-sha-256|oauth|none)"
_ANY = ".*"
_TLS_VERSION = r"TLSv1(\.[123])?"
# The values that each setting takes.
_ALSO_FROM_THE_ENVIRONMENT = {
    **dict.fromkeys(("host", "dbname", "user", "password", "options", "application_name"), _ANY),
    **dict.fromkeys(("sslrootcert", "sslcert", "sslkey", "sslcrl", "sslcrldir"), _ANY),
    **dict.fromkeys(("hostaddr", "service", "requirepeer"), _ANY),
    "port": r"\d{0,5}(,\d{0,5})*",
    "connect_timeout": r"-?\d+",
    "target_session_attrs": "any|read-write|read-only|primary|standby|prefer-standby",
    "load_balance_hosts": "disable|random",
    "sslmode": "|".join(("disable", "allow", "prefer", *_ENCRYPTING)),
    "sslnegotiation": "postgres|direct",
    "sslcertmode": "disable|allow|require",
    "sslsni": "0|1",
    "ssl_min_protocol_version": _TLS_VERSION,
    "ssl_max_protocol_version": _TLS_VERSION,
    "channel_binding": "disable|prefer|require",
    "gssencmode": "disable|prefer|require",
    "require_auth": f"{_METHOD}(,{_METHOD})*|!{_METHOD}(,!{_METHOD})*",
}
_SERVER_TIMEOUTS = ("statement_timeout", "lock_timeout", "idle_in_transaction_session_timeout")
_VALUES = {
    **_ALSO_FROM_THE_ENVIRONMENT,
    **dict.fromkeys(("query_timeout", "tcp_user_timeout", *_SERVER_TIMEOUTS), r"\d+"),
    **dict.fromkeys(("keepalives", "keepalives_idle"), r"\d+"),
    **dict.fromkeys(("keepalives_interval", "keepalives_count"), r"\d+"),
    **dict.fromkeys(("schema", "fallback_application_name", "passfile", "sslpassword"), _ANY),
    **dict.fromkeys(("sslcompression", "sslkeylogfile", "replication"), _ANY),
    **dict.fromkeys(("krbsrvname", "gsslib", "gssdelegation"), _ANY),
    **dict.fromkeys(("min_protocol_version", "max_protocol_version"), _ANY),
    **dict.fromkeys(("scram_client_key", "scram_server_key"), _ANY),
    **dict.fromkeys(("oauth_issuer", "oauth_scope"), _ANY),
    **dict.fromkeys(("oauth_client_id", "oauth_client_secret"), _ANY),
    "ssl": "true|1|require|no-verify|false|0",
    "requiressl": "0|1",
    "uselibpqcompat": "true|false",
}
_ODD_VARIABLES = {
    "dbname": "PGDATABASE",
    "application_name": "PGAPPNAME",
    "connect_timeout": "PGCONNECT_TIMEOUT",
}
_FOR_OTHER_CLIENTS = re.compile(
    "pgbouncer|supa|workaround|connection_limit|pool_timeout|socket_timeout|statement_cache_size"
    "|max_(idle_)?connection_lifetime|pool_(max|min)_conns|client_encoding"
)


def read_settings(url: str, environment: Mapping[str, str]) -> Settings:
    """`url` has passed `is_postgres`."""
    given = _read_url(url.rstrip(" \t\r\n"))
    settings = _inherited(given, environment) | given
    for name, value in settings.items():
        if "\0" in value or not re.fullmatch(_VALUES[name], value, re.ASCII | re.DOTALL):
            raise invalid(f"{name} has a value that it does not take")
    ports = settings.get("port", "").count(",")
    if ports and ports != settings.get("host", settings.get("hostaddr", "")).count(","):
        raise invalid("give one port, or one for each host")
    _settle_tls(settings, given, environment)
    _settle_server_options(settings)
    return settings


def invalid(why: str) -> LedgerError:
    """It quotes no value, since any part of a mistyped URL may be the password."""
    return LedgerError("invalid_target", f"cannot use this PostgreSQL URL: {why}")


def _read_url(url: str) -> Settings:
    parts = _PARTS.fullmatch(url)
    assert parts
    user, password, addresses, dbname, query = parts.groups("")
    matches = [_HOST.fullmatch(address) for address in addresses.split(",")]
    hosts = [match.groups("") for match in matches if match]
    if len(hosts) < len(matches):
        raise invalid("a host has a stray bracket")
    found = {
        "user": user,
        "password": password,
        "host": ",".join(ipv6 or name for ipv6, name, _ in hosts),
        "port": ",".join(port for _, _, port in hosts),
        "dbname": dbname,
    }
    follows_a_secret = False  # An unescaped & would make the rest of it look like an option.
    for option in filter(None, query.split("&")):
        name, equals, value = option.partition("=")
        name = _decode(name)
        if name in _VALUES and equals:
            found[name] = value
        elif not _FOR_OTHER_CLIENTS.fullmatch(name):
            is_quotable = re.fullmatch(r"[\w.-]+", name, re.ASCII) and not follows_a_secret
            problem = "has no value" if name in _VALUES else "is unknown"
            raise invalid(f"{f'the option {name}' if is_quotable else 'an option'} {problem}")
        follows_a_secret |= bool(re.search("password|secret|_key", name))
    # Encoders of forms write the spaces between switches as +.
    found["options"] = re.sub(r"(?<=-c)\+|\+(?=-)", " ", found.get("options", ""))
    return {name: _decode(value) for name, value in found.items() if value}


def _decode(text: str) -> str:
    try:
        return unquote(text, errors="strict").encode().decode()  # Lone surrogates do not encode.
    except UnicodeError:
        raise invalid("it is not UTF-8; check its escapes") from None


def _inherited(given: Settings, environment: Mapping[str, str]) -> Settings:
    variables = {
        name: _ODD_VARIABLES.get(name, f"PG{name.replace('_', '').upper()}")
        for name in _ALSO_FROM_THE_ENVIRONMENT
    }
    found = {name: environment[each] for name, each in variables.items() if environment.get(each)}
    # A service's file comes before the environment, so the driver has to read both.
    service = given.get("service") or found.get("service")
    return {"service": service} if service else found


def _settle_tls(settings: Settings, given: Settings, environment: Mapping[str, str]) -> None:
    """Leaves `sslmode` as the one setting that says whether to encrypt."""
    mode, ssl = settings.get("sslmode"), settings.pop("ssl", None)
    if settings.pop("requiressl", None) == "1":
        ssl = ssl or "1"
    if ssl in ("false", "0"):
        if mode in _ENCRYPTING:
            raise invalid(f"ssl={ssl} contradicts sslmode={mode}")
        mode = "disable"
    elif ssl and mode not in _ENCRYPTING:
        if "sslmode" in given:
            raise invalid(f"ssl={ssl} contradicts sslmode={mode}")
        mode = "no-verify" if ssl == "no-verify" else "require"
    if settings.get("sslrootcert") == "system":
        if "sslmode" not in settings and mode in (None, "require"):
            mode = "verify-full"
        if mode != "verify-full":
            raise invalid("sslrootcert=system needs sslmode=verify-full")
    is_direct = settings.get("sslnegotiation") == "direct"
    if is_direct or (environment.get("PGREQUIRESSL") == "1" and "service" not in settings):
        mode = mode or "require"
    if is_direct and mode not in _ENCRYPTING:
        raise invalid(f"sslnegotiation=direct contradicts sslmode={mode}")
    if mode:
        settings["sslmode"] = mode


def _settle_server_options(settings: Settings) -> None:
    switches = [settings.pop("options")] if "options" in settings else []
    switches += [f"-c{name}={settings.pop(name)}" for name in _SERVER_TIMEOUTS if name in settings]
    # Prisma writes schema=public by default, and a pooler would refuse the switch.
    if (schema := settings.pop("schema", "public")) != "public":
        quoted = re.sub(r"[\\\s]", r"\\\g<0>", schema.replace('"', '""'), flags=re.ASCII)
        switches.append(f'-csearch_path="{quoted}"')
    if switches:
        settings["options"] = " ".join(switches)
