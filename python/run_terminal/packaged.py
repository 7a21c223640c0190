"""Finds the schemas, SQL and cases, which exist once in git and are copied into the wheel."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
_ROOT = _PACKAGE / "data" if (_PACKAGE / "data").is_dir() else _PACKAGE.parents[1]

SCHEMA_DIRECTORY = _ROOT / "schema"
CONFORMANCE_DIRECTORY = _ROOT / "conformance"
