"""The `run-terminal` command."""

import io
import sys
from typing import NoReturn

import click

from ..conformance.client import AdapterError
from ..contract.errors import ContractError
from ..files.limits import InputError
from ..ledger.errors import LedgerError
from ..ledger.stores.target import masked
from . import browse, conform, deliveries, fold, operate, show, transfer, ui, validate, wait
from .output import UNUSABLE, complain


@click.group(
    commands=[
        fold.fold,
        validate.validate,
        conform.conform,
        browse.runs,
        browse.now,
        show.show,
        ui.ui,
        wait.wait,
        wait.tail,
        operate.stop,
        operate.recover,
        operate.prune,
        operate.erase,
        operate.migrate,
        deliveries.deliveries,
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
    # While click can still tell a closed pipe from a fault.
    context.call_on_close(sys.stdout.flush)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="\n")
    try:
        commands(prog_name="run-terminal", standalone_mode=False)
    except click.Abort:
        sys.exit("interrupted")
    except click.ClickException as error:
        usage = io.StringIO()
        error.show(usage)
        _refuse(usage.getvalue())
    except (AdapterError, ContractError, InputError, LedgerError, OSError) as error:
        _refuse(f"run-terminal: {error}")


def _refuse(message: str) -> NoReturn:
    """A message may quote any argument, such as a server's URL that stands where a file belongs."""
    for argument in sys.argv[1:]:
        value = argument.partition("=")[2] if argument.startswith("--") else argument
        message = message.replace(value, masked(value))
    complain(*message.splitlines())
    sys.exit(UNUSABLE)
