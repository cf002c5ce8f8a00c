"""How a subcommand tells the user that something is wrong."""

import argparse
import warnings
from typing import NoReturn

from rouge_fast import RougeWarning


class InputError(Exception):
    """Bad usage or input. The message names the place and the cure; the command exits with 2."""


class Parser(argparse.ArgumentParser):
    """The parser of a subcommand. A mistake gives one message instead of a page of usage."""

    def __init__(self, command: str, *, description: str, examples: str = "") -> None:
        super().__init__(
            prog=f"rouge-fast {command}",
            description=description,
            epilog=f"examples:\n{examples}" if examples else None,
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,  # or every new option could break somebody's script
        )

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see '{self.prog} --help')")


def warn(message: str) -> None:
    """Put one line on standard error, once however often it is given."""
    warnings.warn(message, RougeWarning, stacklevel=2)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
