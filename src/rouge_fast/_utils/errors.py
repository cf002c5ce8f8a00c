"""The error and the warning for bad input, and the wording that their messages share."""

from __future__ import annotations

import sys
import warnings
from contextvars import ContextVar

TYPE_CHECKING = False  # Importing `typing` would delay the first score.
if TYPE_CHECKING:
    from collections.abc import Iterable
    from types import FrameType, ModuleType
    from typing import Any, TypeVar

    _Self = TypeVar("_Self", bound="_Located")

# The command sets this. Messages then name its flags, and long work shows its progress.
IN_COMMAND = ContextVar("rouge_fast.in_command", default=False)

# What to install for each extra whose package has another name.
_PACKAGES = {"icu": "icu4py", "punkt": "nltk", "snowball": "PyStemmer"}
_PACKAGES["dask"] = "'dask[dataframe,distributed]'"
_ESCAPES = {code: repr(chr(code))[1:-1] for code in (*range(32), *range(127, 160))}
_ANY_VALUE: Any = object()


class _Located(Exception):
    """A problem and its place. The message is made from the fields each time it is shown."""

    # These are also the values in an object that was pickled before it had the fields.
    side: str | None = None
    row: int | None = None
    path: str | None = None
    line: int | None = None
    option: str | None = None
    place: str | None = None

    def __init__(
        self,
        problem: object = "",
        *details: object,
        side: str | None = None,
        row: int | None = None,
        path: str | None = None,
        line: int | None = None,
        option: str | None = None,
        place: str | None = None,
    ) -> None:
        super().__init__(problem, *details)
        self._at(side=side, row=row, path=path, line=line, option=option, place=place)

    @property
    def problem(self) -> str:
        """What is wrong and how to fix it, without the place."""
        return super().__str__()

    def _at(self: _Self, **fields: Any) -> _Self:
        """Set fields that the code which found the problem did not know, and return the object."""
        vars(self).update(fields)
        return self

    def __str__(self) -> str:
        place = self.place
        if place is None and self.path is not None:
            place = self.path if self.line is None else f"{self.path}, line {self.line}"
        elif place is None and self.row is not None:
            place = f"{self.side}[{self.row}]" if self.side else f"row {self.row}"
        return f"{place}: {self.problem}" if place else self.problem


class InputError(_Located, ValueError):
    """A text, a file or an option cannot be used. The message says where and how to fix it.

    A field is None where it is unknown or does not apply.

    Parameters
    ----------
    problem
        What is wrong and how to fix it, without the place.
    side
        ``"predictions"`` or ``"references"``.
    row
        The position of the item, from 0.
    path, line
        The file, and the line or row in it, from 1.
    option
        The keyword that was wrong, or that fixes the problem, such as ``"max_tokens"``.
    place
        The words for the place in the message, if the other fields cannot give them.

    Examples
    --------
    >>> from rouge_fast import Scorer
    >>> try:
    ...     Scorer(max_tokens=2).score_batch(predictions=["a", "a b c"], references=["a", "b"])
    ... except InputError as error:
    ...     print(error.side, error.row, error.option)
    predictions 1 max_tokens
    """

    __module__ = "rouge_fast"


class RougeWarning(_Located, UserWarning):
    """A result is probably not what was meant. The message says what to do.

    Parameters
    ----------
    problem, side, row, path, line, option, place
        The same as in `InputError`.

    Examples
    --------
    >>> print(RougeWarning("the text is empty", side="references", row=3))
    references[3]: the text is empty
    """

    __module__ = "rouge_fast"


def spell_option(keyword: str, value: object = _ANY_VALUE) -> str:
    """Return an option as the user writes it: a flag in the command, and a keyword in Python.

    Examples
    --------
    >>> spell_option("max_tokens"), spell_option("clean", ["html"])
    ('max_tokens=', 'clean=["html"]')
    """
    import json
    import shlex

    if not IN_COMMAND.get():
        literal = json.dumps(value, ensure_ascii=False) if isinstance(value, str | list) else value
        return f"{keyword}=" if value is _ANY_VALUE else f"{keyword}={literal}"
    name = keyword.replace("_", "-")
    if value is _ANY_VALUE or isinstance(value, bool):
        return f"--no-{name}" if value is False else f"--{name}"
    text = ",".join(map(str, value)) if isinstance(value, list) else str(value)
    return f"--{name} {shlex.quote(text)}"


def warn(problem: str | RougeWarning, **fields: Any) -> None:
    """Give a RougeWarning that points at the first caller outside this package."""
    warning = RougeWarning(problem, **fields) if isinstance(problem, str) else problem
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] == "rouge_fast":
        frame = frame.f_back
        level += 1
    warnings.warn(warning, stacklevel=level)


def dropped_letters(scorer: str | None = None, **fields: Any) -> RougeWarning:
    """Return the warning that a dialect, or else the "ascii" tokenizer, could not read a text."""
    problem = "dropped most letters of a text, so its scores mean little"
    if scorer:
        return RougeWarning(f"{scorer} {problem}", **fields)
    problem = f'the "ascii" tokenizer {problem}; use {spell_option("tokenizer", "unicode")}'
    return RougeWarning(problem, option="tokenizer", **fields)


def warn_of_dropped_letters(**fields: Any) -> None:
    warn(dropped_letters(**fields))


def unknown_name(option: str, value: object, names: Iterable[str], others: str = "") -> Exception:
    """Return the error for a value that is not in `names`. `others` is what else Python takes."""
    choices = ", ".join([*map(repr, names), *[others] * bool(others and not IN_COMMAND.get())])
    if isinstance(value, str):
        name = spell_option(option).rstrip("=")
        return InputError(f"unknown {name} {value!r}; choose from {choices}", option=option)
    return TypeError(f"{option} must be one of {choices}, not {value!r}")


def import_extra(module: str, extra: str, purpose: str) -> ModuleType:
    from importlib import import_module

    try:
        return import_module(module)
    except ImportError as error:
        package = _PACKAGES.get(extra, extra)
        problem = f"{purpose} needs a package that is missing: pip install {package}"
        raise type(error)(problem, name=module) from error


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def one_line(text: str) -> str:
    """Escape line breaks and terminal codes, which a file's name or a field may hold."""
    return text.translate(_ESCAPES)
