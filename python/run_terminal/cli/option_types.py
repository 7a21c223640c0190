"""Options that more than one command reads."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

import click

from ..views.filters import read_end_of_period, read_seconds, read_tags, read_time_or_age

T = TypeVar("T")


def checked(read: Callable[[Any], T]) -> Callable[[Any], T]:
    def read_or_refuse(given: Any) -> T:
        try:
            return read(given)
        except ValueError as error:  # Older versions of click drop its message.
            raise click.BadParameter(str(error)) from None

    return read_or_refuse


TIME_OR_AGE = click.types.FuncParamType(checked(read_end_of_period))
# For what cannot be undone.
EXACT_TIME_OR_AGE = click.types.FuncParamType(checked(partial(read_time_or_age, assumes_utc=False)))
SECONDS = click.types.FuncParamType(checked(read_seconds))

tags_option = partial(
    click.option,
    "--tag",
    "tags",
    metavar="NAME=VALUE",
    multiple=True,
    callback=lambda _, __, pairs: checked(read_tags)(pairs),
)
