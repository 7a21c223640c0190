"""The `run-terminal` command."""

import io
import sys

import click

from ..conformance.client import AdapterError
from ..contract.errors import ContractError
from ..files.limits import InputError
from ..ledger.errors import LedgerError
from . import browse, conform, fold, operate, transfer, validate
from .output import UNUSABLE, complain


@click.group(
    commands=[
        fold.fold,
        validate.validate,
        conform.conform,
        browse.runs,
        browse.show,
        operate.stop,
        operate.recover,
        operate.prune,
        transfer.export,
        transfer.import_,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="Exit status: 0 fine, 1 bad rows or failed cases, 2 a wrong call or unreadable input.",
)
@click.version_option(package_name="run-terminal", message="run-terminal %(version)s")
@click.pass_context
def commands(context: click.Context) -> None:
    """One authoritative answer to how an agent run ended."""
    context.call_on_close(
        sys.stdout.flush
    )  # While click can still tell a closed pipe from a fault.


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="\n")
    try:
        commands(prog_name="run-terminal")
    except (AdapterError, ContractError, InputError, LedgerError, OSError) as error:
        complain(*f"run-terminal: {error}".splitlines())
        sys.exit(UNUSABLE)
