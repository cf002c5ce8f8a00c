"""The parser of a subcommand's arguments."""

import argparse
from collections.abc import Mapping
from typing import Any, NoReturn

from rouge_fast._utils.errors import InputError
from rouge_fast.cli._argument_types import names, whole_number

_VALUES: dict[str, dict[str, Any]] = {
    "LIST": {"type": names, "action": "extend"},
    "N": {"type": whole_number(0)},
    "NUMBER": {"type": float},
}


class _StoreOnce(argparse.Action):
    """Refuses a second value for a flag, where argparse would drop the first."""

    def __call__(self, parser: object, namespace: Any, values: Any, flag: Any = None) -> None:
        given = vars(namespace).setdefault("_given", {})
        values = self.const if self.nargs == 0 else values
        if flag and given.setdefault(self.dest, values) != values:
            problem = f"{flag} takes one value, but got {given[self.dest]} and {values}"
            raise InputError(f"{problem}; give only one")
        setattr(namespace, self.dest, values)


class Parser(argparse.ArgumentParser):
    """The parser of a subcommand. A mistake gives one message instead of a page of usage."""

    def __init__(self, command: str, *, description: str, examples: str = "") -> None:
        super().__init__(
            prog=f"rouge-fast {command}",
            usage="%(prog)s [INPUT] [options]",
            description=description,
            epilog=f"examples:\n{examples}" if examples else None,
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,  # Otherwise a new flag could break somebody's script.
        )
        self.register("action", None, _StoreOnce)
        self._titled: dict[str, Any] = {"": self}

    def add_flags(self, title: str, flags: Mapping[str, str], **settings: dict[str, Any]) -> None:
        """Add flags under a title. Each is written as "-o --output FILE", and has its help.

        One without a value is a switch, and one that ends in "..." can be repeated. `settings` has
        more keywords of `add_argument`, by the flag's name in Python.
        """
        group = self._titled[title] = self._titled.get(title) or self.add_argument_group(title)
        for usage, what in flags.items():
            words = usage.removesuffix("...").split()
            keywords: dict[str, Any] = {"action": "store_true"}
            if not words[-1].startswith("-"):
                keywords = _VALUES.get(words[-1], {}) | {"metavar": words.pop()}
                keywords |= {"action": "append", "default": []} if usage.endswith("...") else {}
            keywords |= settings.get(words[-1].lstrip("-").replace("-", "_"), {})
            group.add_argument(*words, help=what, **keywords)

    def error(self, message: str) -> NoReturn:
        if message.startswith("unrecognized arguments: --"):
            from difflib import get_close_matches

            option = message.split()[2].partition("=")[0]
            if near := get_close_matches(option, self._option_string_actions, 1, 0.7):
                raise InputError(f"unknown option {option}; did you mean {near[0]}?")
        raise InputError(f"{message} (see '{self.prog} --help')")
