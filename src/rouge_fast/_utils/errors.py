"""Warnings, and the wording that errors share."""

from __future__ import annotations

import sys
import warnings
from collections.abc import Iterable
from importlib import import_module
from types import FrameType, ModuleType


class RougeWarning(UserWarning):
    """A result is probably not what was meant. The message says what to do."""

    __module__ = "rouge_fast"


def warn(message: str) -> None:
    """Give a RougeWarning that points at the first caller outside this package."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] == "rouge_fast":
        frame = frame.f_back
        level += 1
    warnings.warn(message, RougeWarning, stacklevel=level)


def warn_of_dropped_letters(place: str = "a text") -> None:
    warn(
        f'the "ascii" tokenizer dropped most letters of {place}, so its scores mean little;'
        ' use the "unicode" tokenizer'
    )


def unknown_name(option: str, value: object, names: Iterable[str], others: str = "") -> Exception:
    """The error for an option that is none of `names`, nor one of the `others` that it takes."""
    choices = ", ".join(map(repr, names)) + (f", {others}" if others else "")
    if isinstance(value, str):
        return ValueError(f"unknown {option} {value!r}; choose from {choices}")
    return TypeError(f"{option} must be one of {choices}, not {value!r}")


def import_extra(module: str, extra: str, purpose: str) -> ModuleType:
    try:
        return import_module(module)
    except ImportError as error:
        raise ImportError(
            f"{purpose} needs the {extra} extra: pip install 'rouge-fast[{extra}]'", name=module
        ) from error
